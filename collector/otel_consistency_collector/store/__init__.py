"""The durable state: a module for each table, as functions of a transaction in SQL that both engines run."""

from .engine import Store, Transaction
from .opening import open_store

__all__ = ["Store", "Transaction", "open_store"]
