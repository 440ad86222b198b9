"""Sends a recorded request again, k times, within a budget and with no side effects."""

from .endpoint import Endpoint
from .memory_budget import MemoryBudget
from .outgoing import is_cool
from .replayer import Replayer
from .results import Replayed, Wait, WaitCause

__all__ = ["Endpoint", "MemoryBudget", "Replayed", "Replayer", "Wait", "WaitCause", "is_cool"]
