"""Sends a recorded request again, k times, within a budget and with no side effects.

`configured` makes each `endpoint` from the settings, with the `official` ones and any cloud `credentials`.
`replayer` asks `routing` for a step's, and starts a `draw`.

The draw's `spending` reserves for the `prompt_size`, with any `media`, and the `output_cap`, and charges
each reply's `cost`. The draw writes each body (`outgoing`), in an order that suits the `prompt_cache`, and
posts it through the endpoint's `session`, which holds its `limiter` and `client`. `reply` says what came
back, `cache_detector` whether a cache answered, `refusals` how else to write the request, and `retry`
whether to try again.
"""

from .endpoint import Endpoint
from .outgoing import is_cool
from .replayer import Replayer
from .results import Replayed, Wait, WaitCause

__all__ = ["Endpoint", "Replayed", "Replayer", "Wait", "WaitCause", "is_cool"]
