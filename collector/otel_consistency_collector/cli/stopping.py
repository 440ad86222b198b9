"""Ctrl-C and SIGTERM, for the commands that run until they are stopped."""

import asyncio
import signal


def stop_signal() -> asyncio.Event:
    """Set by the first signal. Later ones do nothing, so that they can't cut a shutdown short."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def handle(*_: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)  # Windows has no `loop.add_signal_handler`.
    return stop
