"""SQLite and PostgreSQL, behind the `Store` and `Transaction` of `base`."""
