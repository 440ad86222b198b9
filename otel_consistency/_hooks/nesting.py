"""Marks a call that is being recorded, so that the layers under it record nothing more."""

from contextvars import ContextVar


class Mark:
    is_open = True  # A task that was started during a call keeps its context, and may outlive it.


current: ContextVar[Mark | None] = ContextVar("otel_consistency.call", default=None)


def is_inside_call() -> bool:
    call = current.get()
    return call is not None and call.is_open
