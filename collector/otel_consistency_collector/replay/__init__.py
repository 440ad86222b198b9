"""Sends a recorded request again, k times, within a budget and with no side effects.

`replayer` picks the `endpoint` and starts a `draw`. That reserves tokens (`cost`), writes each body
(`outgoing`) and posts it over the endpoint's `link`, which holds its `gate` and `client`. `reply` says what
came back, and `freshness` whether a cache answered.
"""

from .endpoint import Endpoint
from .memory_budget import MemoryBudget
from .outgoing import is_cool
from .replayer import Replayer
from .results import Replayed, Wait, WaitCause

__all__ = ["Endpoint", "MemoryBudget", "Replayed", "Replayer", "Wait", "WaitCause", "is_cool"]
