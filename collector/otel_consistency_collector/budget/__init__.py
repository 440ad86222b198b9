"""The limit on spending, which every paid request passes.

A replay holds a `Reservation` against a `Budget`, which draws on a bucket: a `StoredBucket`, which enforces
the store's `limits` on the `terms` of the settings, or a `MemoryBucket` for a command that runs alone.
"""

from .buckets import MemoryBucket, StoredBucket
from .budget import Bucket, Budget
from .cost import Cost
from .prices import Prices, money_text
from .reservation import Reservation
from .terms import WATCH_SHARE, Supply, Terms, as_served, balance, share_settings

__all__ = [
    "WATCH_SHARE",
    "Bucket",
    "Budget",
    "Cost",
    "MemoryBucket",
    "Prices",
    "Reservation",
    "StoredBucket",
    "Supply",
    "Terms",
    "as_served",
    "balance",
    "money_text",
    "share_settings",
]
