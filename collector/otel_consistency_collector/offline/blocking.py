"""Runs a coroutine for a caller that waits, such as a command, a test or a notebook."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")


def run_blocking(work: Callable[[], Awaitable[T]]) -> T:
    """In a thread of its own, since a notebook's thread already runs an event loop.

    Each Ctrl-C cancels the work once and waits for it to wind up. Then it is raised to the caller.
    """
    result: Future[T] = Future()
    started: Future[asyncio.Task[T]] = Future()
    ended = threading.Event()

    async def main() -> T:
        task = asyncio.ensure_future(work())
        started.set_result(task)
        return await task

    def run() -> None:
        try:
            result.set_result(asyncio.run(main()))
        except BaseException as error:
            result.set_exception(error)
        finally:
            ended.set()

    threading.Thread(target=run, name="otel-consistency", daemon=True).start()
    interrupts = 0
    while interrupts < 3:  # The third gives up on work that does not heed cancellation.
        try:
            while not ended.wait(0.2):  # On Windows, a wait with no timeout ignores Ctrl-C.
                pass
            break
        except KeyboardInterrupt:
            interrupts += 1
            task = started.result()
            with suppress(RuntimeError):  # The loop has just closed.
                task.get_loop().call_soon_threadsafe(task.cancel)
    if interrupts:
        raise KeyboardInterrupt
    return result.result()
