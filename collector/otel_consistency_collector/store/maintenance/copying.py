"""Copies a store, from either engine to either engine: a back-up, a restore or a move."""

from ...model import InputError
from .. import Store
from ..queries.status import count_runs

_USERS_DATA = ("runs", "guidelines", "probes", "changes")


def copy_store(source: Store, target: Store) -> int:
    """Copy one moment of the source, all of it or nothing, and return the number of runs."""
    with source.read() as reading, target.write() as writing:
        if any(writing.one(f"SELECT 1 FROM {table} LIMIT 1") for table in _USERS_DATA):
            raise InputError("The target already holds data, and was left as it is. Give an empty one.")
        for table in sorted(reading.tables()):
            writing.execute(f"DELETE FROM {table}")
            writing.load(table, reading.dump(table))
        writing.execute("DELETE FROM duties")
        writing.execute("DELETE FROM replicas")
        writing.execute("UPDATE jobs SET held_until = 0")
        writing.execute("UPDATE queue SET lease = NULL, due = 0")
        return count_runs(writing)
