"""A module for each table: its row type and its statements, as functions of a transaction."""
