"""Makes a call and its retries one step, whoever does the retrying.

A failed attempt waits here. If its run sends the same request again, that takes its place. If not, it is
recorded as a failed step.
"""

import atexit
import os
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from opentelemetry import trace

from ... import _attributes as names
from ..._faults import suppress_and_log
from ..._scope import Scope
from .transport import Request

WAIT_SECONDS = 65.0  # SDKs back off for up to a minute.
_MAX_BYTES = 64 * 2**20
_BYTES_BESIDE_REQUEST = 2**13
_FINAL_ERRORS = ("CancelledError", "KeyboardInterrupt", "GeneratorExit", "SystemExit")
_RETRYABLE_STATUSES = (307, 308, 408, 409, 424, 425, 429)

_recording = suppress_and_log("record a failed model call")

Key = tuple[object, ...]


class _Attempt(NamedTuple):
    key: Key
    started: int
    size: int
    until: float
    record: Callable[[], None]


# The oldest first. Single operations on the dict need no lock, which the garbage collector could re-enter.
_waiting: dict[int, _Attempt] = {}
_sweeping = threading.Lock()  # Held by the one thread that ends attempts, and never waited for.


def key(request: Request, scope: Scope) -> Key:
    trace_id = trace.get_current_span().get_span_context().trace_id
    run = scope.tags.get(names.RUN_ID) or scope.tags.get(names.CONVERSATION_ID) or trace_id
    return run, request.route.model, request.content


def may_follow(error: str) -> bool:
    """Whether a client might retry after an exception of this type, or a reply with this status."""
    if error.isdecimal():
        return int(error) >= 500 or int(error) in _RETRYABLE_STATUSES
    return bool(error) and error not in _FINAL_ERRORS


def resume(key: Key) -> int:
    """Forgets an attempt that this one repeats, and gives the time at which it began. Else 0."""
    for number, attempt in _waiting.copy().items():
        if attempt.key == key and _waiting.pop(number, None) is not None:
            return attempt.started
    return 0


def hold(key: Key, started: int, size: int, record: Callable[[], None]) -> None:
    attempt = _Attempt(key, started, size + _BYTES_BESIDE_REQUEST, time.monotonic() + WAIT_SECONDS, record)
    _waiting[id(attempt)] = attempt
    held = _waiting.copy()
    if sum(each.size for each in held.values()) > _MAX_BYTES:
        _end(next(iter(held)))
    if _sweeping.acquire(blocking=False):
        atexit.unregister(end_all)
        atexit.register(end_all)  # Anew, so that it comes before the exit of the app's TracerProvider.
        try:
            threading.Thread(target=_sweep, name="otel-consistency-retries", daemon=True).start()
        except RuntimeError:
            _sweeping.release()
            end_all()


def end_all() -> None:
    for number in _waiting.copy():
        _end(number)


def _end(number: int) -> None:
    if attempt := _waiting.pop(number, None):
        with _recording:
            attempt.record()


def _sweep() -> None:
    while True:
        time.sleep(min(1.0, WAIT_SECONDS))
        for number, attempt in _waiting.copy().items():
            if attempt.until <= time.monotonic():
                _end(number)
        _sweeping.release()
        if not (_waiting and _sweeping.acquire(blocking=False)):
            return


def _reset_after_fork() -> None:
    global _sweeping
    _waiting.clear()  # They are the parent's to end.
    _sweeping = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_after_fork)
