"""The durable state, and all the SQL, which both engines run.

`opening` picks one of the `engines` and applies the schema in `formats`. `tables` has a module for each
table, `queries` reads across them, and `maintenance` takes data out.
`batching` lets calls share a transaction.

SQLite has one writer at a time, but on PostgreSQL transactions run side by side. To write safely:

- Use `store.writing` or `store.transact`. After a deadlock they run the work again, so leave what it does
  outside the store to `tx.after_commit`.
- Before reading a value in order to change it, take `tx.lock(NAME)`, with one name for that subject.
- To change runs, open steps or messages, or to keep them from changing, take `tx.lock(runs.LOCK)` first. It
  is always safe, and ingest waits until you commit. Frequent work locks only its own runs: see `tables.runs`.
- Write counters last.
"""

from .engines.base import Conflict, Store, Transaction
from .opening import open_store

__all__ = ["Conflict", "Store", "Transaction", "open_store"]
