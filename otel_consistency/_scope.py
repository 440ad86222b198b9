"""What the code around a model call has said about it, carried in a context variable."""

from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar, Token
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from opentelemetry import trace

from ._attributes import Attributes

if TYPE_CHECKING:
    from ._runs import Run


@dataclass(frozen=True, slots=True)
class Scope:
    tags: Attributes = field(default_factory=dict)  # Of the run. Every step carries them all.
    run: "Run | None" = None
    site: str = ""
    parent: trace.Span = trace.INVALID_SPAN  # Stands in where OpenTelemetry has no current span.
    is_live: Callable[[], bool] | None = None  # Set in a thread that may outlive what started it.


_NOWHERE = Scope()
_scope = ContextVar("otel_consistency.scope", default=_NOWHERE)


def current() -> Scope:
    scope = _scope.get()
    return scope if scope.is_live is None or scope.is_live() else _NOWHERE


def enter(scope: Scope) -> Token[Scope]:
    return _scope.set(scope)


def leave(token: Token[Scope]) -> bool:
    """False where a generator is closed from another context than it ran in, which has nothing to undo."""
    with suppress(ValueError):
        _scope.reset(token)
        return True
    return False


@contextmanager
def within(scope: Scope) -> Iterator[None]:
    token = enter(scope)
    try:
        yield
    finally:
        leave(token)


Surround = Callable[[], AbstractContextManager[object]]


def surrounded(inner: Generator[Any, Any, Any], surround: Surround) -> Generator[Any, Any, Any]:
    """Runs a generator inside a context that its consumer, between items, stays outside."""
    resume: Callable[[Any], Any] = inner.send
    sent: Any = None
    while True:
        try:
            with surround():
                item = resume(sent)
        except StopIteration as stop:
            return stop.value
        try:
            resume, sent = inner.send, (yield item)
        except BaseException as error:  # GeneratorExit too: throwing it in is what closing does.
            resume, sent = inner.throw, error


async def surrounded_async(inner: AsyncGenerator[Any, Any], surround: Surround) -> AsyncGenerator[Any, Any]:
    resume: Callable[[Any], Any] = inner.asend
    sent: Any = None
    while True:
        try:
            with surround():
                item = await resume(sent)
        except StopAsyncIteration:
            return
        try:
            resume, sent = inner.asend, (yield item)
        except BaseException as error:
            resume, sent = inner.athrow, error
