"""Background work that repeats until it is cancelled."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from .model import Unavailable

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LOGS = 60  # About one lasting fault.


async def run_periodically(
    work: Callable[[], Awaitable[object]], *, every: float, at_least_every: float = 0
) -> None:
    """Repeat `work` until cancelled, whatever it raises.

    Slow work is repeated less often, to take a twentieth of the time, up to `at_least_every`.
    """
    logged = -float("inf")
    while True:
        began = time.monotonic()
        try:
            await work()
        except Exception as error:
            if began - logged > _SECONDS_BETWEEN_LOGS:
                logged = began
                _log.warning("%s Trying again.", error, exc_info=not isinstance(error, Unavailable))
        await asyncio.sleep(max(every, min(at_least_every, 20 * (time.monotonic() - began))))
