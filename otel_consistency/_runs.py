"""`run()`, `decision()` and `outcome()`: the calls by which an agent labels its own steps."""

import functools
import inspect
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Token
from dataclasses import replace
from types import TracebackType
from typing import Any, Self, TypeVar, cast

from opentelemetry import context, trace

from . import _attributes as names
from . import _scope
from ._attributes import Attributes
from ._faults import suppress_and_log, warn_once
from ._scope import RunState, Scope
from ._spans import Span

F = TypeVar("F", bound=Callable[..., Any])

# By truth alone, "failure" and half credit would be successes.
_NO_OUTCOME = "outcome() takes True or False, or 1 or 0. It was given something else, and recorded nothing."

_recording = suppress_and_log("record a run")


class _Block(ABC):
    """A stretch of the agent's code, marked by `with`, by `async with` or by decorating a function."""

    _span: Span | None = None

    def __init__(self) -> None:
        self._entries: list[tuple[Token[Scope], Token[context.Context] | None]] = []

    @abstractmethod
    def _fresh(self) -> "_Block":
        """A block like this one, for one call of a decorated function."""

    @abstractmethod
    def _open(self) -> Scope: ...

    def _close(self, error: BaseException | None) -> None:  # noqa: B027
        pass

    def __enter__(self) -> Self:
        scope = self._open()
        self._entries.append((_scope.enter(scope), self._span.attach() if self._span else None))
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        # Tasks that share one block leave it in any order, and each can undo only its own entry.
        entries = self._entries[::-1]
        entry = next((entry for entry in entries if _scope.leave(entry[0])), None)
        if entry:
            Span.detach(entry[1])
        self._entries.remove(entry or entries[0])
        if not self._entries:
            self._close(error)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.__exit__(kind, error, traceback)

    def __call__(self, function: F) -> F:
        def call(*args: Any, **kwargs: Any) -> Any:
            with self._fresh():
                return function(*args, **kwargs)

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            with self._fresh():
                return await function(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Any:
            with self._fresh()._resumable() as scope:
                return (yield from _scope.scoped_generator(function(*args, **kwargs), scope))

        async def generate_async(*args: Any, **kwargs: Any) -> Any:
            with self._fresh()._resumable() as scope:
                items = _scope.scoped_generator(function(*args, **kwargs), scope)
                resume = items.asend
                sent: object = None
                while True:  # What `yield from` does, which an async generator may not use.
                    try:
                        item = await resume(sent)
                    except StopAsyncIteration:
                        return
                    try:
                        resume, sent = items.asend, (yield item)
                    except GeneratorExit:
                        await items.aclose()
                        raise
                    except BaseException as error:
                        resume, sent = items.athrow, error

        wrapper: Callable[..., Any] = call
        if inspect.iscoroutinefunction(function):
            wrapper = call_async
        elif inspect.isgeneratorfunction(function):
            wrapper = generate
        elif inspect.isasyncgenfunction(function):
            wrapper = generate_async
        return cast(F, functools.wraps(function)(wrapper))

    @contextmanager
    def _resumable(self) -> Iterator[Scope]:
        """Keeps the block open for a generator, which is inside it only while it runs."""
        scope = self._open()
        try:
            yield scope
        except BaseException as error:
            self._close(error)
            raise
        self._close(None)


class Run(_Block):
    """One attempt at a task. Made by `run()`."""

    def __init__(self, tags: Attributes) -> None:
        super().__init__()
        self._given = tags
        self._tags = {names.RUN_ID: uuid.uuid4().hex, **tags}
        self._state = RunState(names_its_agent=names.AGENT in tags, set_outcome=self.outcome, is_open=False)
        self._results: Attributes = {}
        self._scope: Scope | None = None

    @property
    def id(self) -> str:
        """Keep it to report the outcome later, or from another process."""
        return str(self._tags[names.RUN_ID])

    def outcome(self, success: bool) -> None:
        """Says whether the attempt succeeded. It may be called after the run's block has ended."""
        if success not in (True, False):
            return warn_once(_NO_OUTCOME)
        self._results = _outcome(success)
        if not self._state.is_open:
            _report(self._results, self._scope or Scope(tags=self._tags))
        return None

    def _fresh(self) -> "Run":
        return Run(self._given)

    def _open(self) -> Scope:
        if self._scope and self._state.is_open:
            return self._scope
        self._state.is_open = True
        outer = _scope.current()
        known = {
            name: outer.tags[name] for name in (names.AGENT, names.CONVERSATION_ID) if name in outer.tags
        }
        self._scope = Scope(tags=known | self._tags, run=self._state)
        with _recording:
            name = f"invoke_agent {self._tags.get(names.AGENT, '')}".rstrip()
            attributes = {names.OPERATION: "invoke_agent", **self._tags}
            self._span = Span(name, trace.SpanKind.INTERNAL, attributes, outer)
            self._scope = replace(self._scope, parent=self._span.as_parent())
        return self._scope

    def _close(self, error: BaseException | None) -> None:
        self._state.is_open = False
        # An exception is no outcome: only the agent's owner can say that the task failed.
        failure = {} if _is_clean_exit(error) else {names.ERROR_TYPE: type(error).__qualname__}
        span, self._span = self._span, None
        if span:
            with _recording:
                span.end({**self._results, **failure})


class _Decision(_Block):
    def __init__(self, site: str) -> None:
        super().__init__()
        self._site = site

    def _fresh(self) -> "_Decision":
        return _Decision(self._site)

    def _open(self) -> Scope:
        return replace(_scope.current(), site=self._site)


def run(
    agent: str | None = None,
    *,
    task_id: object = None,
    run_id: object = None,
    tier: str | None = None,
    scenario: str | None = None,
) -> Run:
    """Groups the model calls of one attempt at a task. A decorated function gets a new run at each call.

    Attempts at the same task share a `task_id`. `run_id` continues a run that began elsewhere.
    `tier` and `scenario` are groups by which Pass^k is broken down.
    """
    if callable(agent):
        raise TypeError('run() takes the name of the agent: write @run("name"), not @run')
    given = {
        names.AGENT: agent,
        names.TASK_ID: task_id,
        names.RUN_ID: run_id,
        names.TIER: tier,
        names.SCENARIO: scenario,
    }
    return Run(names.tags(given))


def decision(name: str) -> _Decision:
    """Names the site of the model calls inside it. Use a fixed name: it becomes a metric label."""
    if callable(name):
        raise TypeError('decision() takes the name of the site: write @decision("name"), not @decision')
    return _Decision(names.tag(name))


def outcome(success: bool) -> None:
    """Says whether the current run succeeded. Outside `run()`, that is the current conversation or trace."""
    scope = _scope.current()
    if scope.run:
        scope.run.set_outcome(success)
    elif success not in (True, False):
        warn_once(_NO_OUTCOME)
    elif scope.tags or any(s.get_span_context().is_valid for s in (trace.get_current_span(), scope.parent)):
        _report(_outcome(success), scope)
    else:
        warn_once(
            "outcome() was called outside any run or trace, and recorded nothing. Call it inside run()."
        )


def _is_clean_exit(error: BaseException | None) -> bool:
    """A cancellation is not one, though it is no `Exception`: that is how an async timeout ends a run."""
    return not error.code if isinstance(error, SystemExit) else isinstance(error, GeneratorExit | None)


def _outcome(success: bool) -> Attributes:
    return {names.OUTCOME: "success" if success else "failure"}


def _report(results: Attributes, scope: Scope) -> None:
    with _recording:
        Span("outcome", trace.SpanKind.INTERNAL, {**scope.span_tags, **results}, scope).end({})
