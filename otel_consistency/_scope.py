"""The run, site and parent span that apply to a model call, carried in a context variable."""

from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from contextvars import ContextVar, Token
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import wrapt
from opentelemetry import trace

from . import _attributes as names
from ._apis import Api, Json
from ._attributes import Attributes
from ._faults import suppress_and_log
from ._turns import Turn

if TYPE_CHECKING:
    from ._hooks.frameworks.invocation import Invocation

_naming = suppress_and_log("read a framework's name for a site")


@dataclass(slots=True, kw_only=True)
class RunState:
    """What the code inside a `run()` block needs of that run."""

    names_its_agent: bool
    set_outcome: Callable[[bool], None]
    is_open: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """What `run()`, `decision()` and frameworks have said about the calls inside them."""

    tags: Attributes = field(default_factory=dict)  # Of the run.
    run: RunState | None = None
    invocation: "Invocation | None" = None  # Of the innermost framework.
    site: str = ""  # From `decision()`.
    node: Callable[[str], str] | None = None  # A framework's name for a site, given the one we derived.
    on_reply: Callable[[Api, Json], None] | None = None  # Set around a call that guidelines were added to.
    parent: trace.Span = trace.INVALID_SPAN  # Stands in where OpenTelemetry has no current span.
    is_live: Callable[[], bool] | None = None  # Set in a thread that may outlive what started it.
    # Where we generated the run id, one of these lets a conversation's turns become one run.
    is_own_trace: bool = False  # `parent` makes the same steps one trace.
    turn: Turn | None = None

    def site_of(self, api: Api, body: Json) -> str:
        if self.site:
            return self.site
        site = api.site(body)
        if self.node:
            with _naming:
                site = self.node(site)
        return names.tag(site)

    @property
    def span_tags(self) -> Attributes:
        """The tags for a span. A generated run id is left out, so that messages can join turns.

        It stays in a guideline trial, where each run has its own arm.
        """
        if not (self.is_own_trace or self.turn) or names.ARM in self.tags:
            return self.tags
        if self.turn:
            return self.tags | {names.RUN_ID: self.turn.run_id}
        return {k: v for k, v in self.tags.items() if k not in (names.RUN_ID, names.CONVERSATION_ID)}


_EMPTY = Scope()
_scope = ContextVar("otel_consistency.scope", default=_EMPTY)


def current() -> Scope:
    scope = _scope.get()
    return scope if scope.is_live is None or scope.is_live() else _EMPTY


def enter(scope: Scope) -> Token[Scope]:
    return _scope.set(scope)


def leave(token: Token[Scope]) -> bool:
    """Undoes `enter`. False where a generator is closed from another context, which has nothing to undo."""
    with suppress(ValueError):
        _scope.reset(token)
        return True
    return False


class within:
    """Makes a scope current for a block.

    Not a `contextmanager`: that writes to an exception's traceback, which a frozen one refuses.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def __enter__(self) -> None:
        self._token = enter(self.scope)

    def __exit__(self, *exception: object) -> None:
        self.scope = _scope.get()  # A generator may yield from inside a block of its own, and resume there.
        leave(self._token)


def scoped_generator(generator: Any, scope: Scope) -> Any:
    """Wraps a generator so that it runs within a scope, while its consumer stays outside."""
    return (_ScopedAsyncGenerator if isinstance(generator, AsyncGenerator) else _ScopedGenerator)(
        generator, scope
    )


class _GeneratorProxy(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """A proxy for a generator. An event loop would close a second generator in a race with the first."""

    def __init__(self, generator: Any, scope: Scope) -> None:
        super().__init__(generator)
        self._self_within = within(scope)


class _ScopedGenerator(_GeneratorProxy):
    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        with self._self_within:
            return next(self.__wrapped__)

    def send(self, value: Any) -> Any:
        with self._self_within:
            return self.__wrapped__.send(value)


class _ScopedAsyncGenerator(_GeneratorProxy):
    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        with self._self_within:
            return await anext(self.__wrapped__)

    async def asend(self, value: Any) -> Any:
        with self._self_within:
            return await self.__wrapped__.asend(value)
