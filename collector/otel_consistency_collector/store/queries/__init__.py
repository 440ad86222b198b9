"""Named queries that read across tables, in a module for each reader."""
