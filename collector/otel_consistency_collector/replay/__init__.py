"""Sends a recorded request again, k times, within a budget and with no side effects.

`replayer` picks the `endpoint` and starts a `draw`. That reserves the most it can `cost`, writes each body
(`outgoing`) and posts it through the endpoint's `session`, which holds its `limiter` and `client`. `reply`
says what came back, `cache_detector` whether a cache answered, and `retry` whether to try again.
"""

from .endpoint import Endpoint
from .outgoing import is_cool
from .replayer import Replayer
from .results import Replayed, Wait, WaitCause

__all__ = ["Endpoint", "Replayed", "Replayer", "Wait", "WaitCause", "is_cool"]
