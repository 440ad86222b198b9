"""The durable state: a module for each table, as functions of a transaction in SQL that both engines run.

`engine` is what `sqlite` and `postgres` both offer. `opening` picks one and applies the schema in `formats`.
`records` and `browsing` read across tables, for the estimators and the inspector.
"""

from .engines.base import Store, Transaction
from .opening import open_store

__all__ = ["Store", "Transaction", "open_store"]
