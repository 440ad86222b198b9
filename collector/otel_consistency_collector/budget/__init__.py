"""The limit on spending, which every paid request passes.

A replay holds a `Reservation` against a `Budget`, which draws on a bucket: a `StoredBucket` for the service
and the commands that share its store, or a `MemoryBucket` for a command that runs alone.
"""

from .buckets import PROBE_SHARE, MemoryBucket, StoredBucket, TokenBucket, main_bucket, probe_bucket
from .budget import Bucket, Budget
from .cost import Cost
from .reservation import Reservation

__all__ = [
    "PROBE_SHARE",
    "Bucket",
    "Budget",
    "Cost",
    "MemoryBucket",
    "Reservation",
    "StoredBucket",
    "TokenBucket",
    "main_bucket",
    "probe_bucket",
]
