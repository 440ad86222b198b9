"""Sends a recorded request again, k times, within a budget and with no side effects."""

from .endpoint import Endpoint
from .memory_budget import MemoryBudget
from .outgoing import STRESS_TEMPERATURE
from .replayer import Replayer
from .results import Replayed, Wait, WaitCause

__all__ = ["STRESS_TEMPERATURE", "Endpoint", "MemoryBudget", "Replayed", "Replayer", "Wait", "WaitCause"]
