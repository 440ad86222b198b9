"""`serve`: `components` builds the parts, and `processor` joins them into one process and runs it."""
