"""The durable state, and all the SQL, which both engines run.

`opening` picks one of the `engines` and applies the schema in `formats`. `tables` has a module for each
table, `queries` reads across them, and `maintenance` takes data out.
`batching` lets calls share a transaction.
"""

from .engines.base import Store, Transaction
from .opening import open_store

__all__ = ["Store", "Transaction", "open_store"]
