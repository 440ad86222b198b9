"""What the code around a model call has said about it, carried in a context variable."""

from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from contextvars import ContextVar, Token
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import wrapt
from opentelemetry import trace

from . import _attributes as names
from ._attributes import Attributes

if TYPE_CHECKING:
    from ._hooks.frameworks import _Invocation
    from ._runs import Run
    from ._turns import Turn


@dataclass(frozen=True, slots=True)
class Scope:
    tags: Attributes = field(default_factory=dict)  # Of the run.
    run: "Run | None" = None
    invocation: "_Invocation | None" = None
    site: str = ""
    parent: trace.Span = trace.INVALID_SPAN  # Stands in where OpenTelemetry has no current span.
    is_live: Callable[[], bool] | None = None  # Set in a thread that may outlive what started it.
    # Where the run id is our own invention, one of these lets a conversation's turns become one run.
    is_own_trace: bool = False  # `parent` makes the same steps one trace.
    turn: "Turn | None" = None

    @property
    def span_tags(self) -> Attributes:
        """An invented id gives way, so that messages can join turns. Not in a trial: each has its arm."""
        if not (self.is_own_trace or self.turn) or names.ARM in self.tags:
            return self.tags
        if self.turn:
            return self.tags | {names.RUN_ID: self.turn.run_id}
        return {k: v for k, v in self.tags.items() if k not in (names.RUN_ID, names.CONVERSATION_ID)}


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


class within:
    """A class, since `contextmanager` writes to an exception's traceback, which a frozen one refuses."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def __enter__(self) -> None:
        self._token = enter(self.scope)

    def __exit__(self, *exception: object) -> None:
        self.scope = _scope.get()  # A generator may yield from inside a block of its own, and resume there.
        leave(self._token)


def confined(generator: Any, scope: Scope) -> Any:
    """The generator, made to run within a scope that its consumer, between items, stays outside."""
    return (_ConfinedAsync if isinstance(generator, AsyncGenerator) else _Confined)(generator, scope)


class _Proxy(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """Not a second generator, which an event loop would close in a race with the first."""

    def __init__(self, generator: Any, scope: Scope) -> None:
        super().__init__(generator)
        self._self_within = within(scope)


class _Confined(_Proxy):
    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        with self._self_within:
            return next(self.__wrapped__)

    def send(self, value: Any) -> Any:
        with self._self_within:
            return self.__wrapped__.send(value)


class _ConfinedAsync(_Proxy):
    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        with self._self_within:
            return await anext(self.__wrapped__)

    async def asend(self, value: Any) -> Any:
        with self._self_within:
            return await self.__wrapped__.asend(value)
