"""Finds runs, conversations and agents' names in LangGraph, the OpenAI Agents SDK and Pydantic AI."""

import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from opentelemetry import trace

from .. import _attributes as names
from .. import _scope, _spans
from .._faults import suppress_and_log
from .._scope import Scope
from .._turns import Turn
from .patches import Patches, Wrapper

_reading = suppress_and_log("read a framework's run")


def install(patches: Patches) -> None:
    def langgraph(module: ModuleType) -> None:
        patches.wrap(module.Pregel, "stream", _graph_stream)
        patches.wrap(module.Pregel, "astream", _graph_stream)

    def agents(module: ModuleType) -> None:
        patches.wrap(module.run.AgentRunner, "run", _agents_run)
        patches.wrap(module.run.AgentRunner, "run_streamed", _agents_run_streamed)
        patches.wrap(module.tracing.provider.DefaultTraceProvider, "create_trace", _agents_create_trace)
        patches.wrap(module.tracing.provider.DefaultTraceProvider, "create_span", _agents_create_span)

    patches.when_imported("langgraph.pregel", langgraph)
    patches.when_imported("pydantic_ai.agent", lambda module: patches.wrap(module.Agent, "iter", _agent_iter))
    # `agents` is also a likely name for a package of the user's own.
    patches.when_imported("agents", lambda module: agents(module) if hasattr(module, "RunConfig") else None)


class _Invocation:
    """One call of a framework. What `run()` or an outer invocation has said about the run stands."""

    def __init__(self) -> None:
        self._outer = _scope.current()
        self.scope: Scope = replace(self._outer, tags=dict(self._outer.tags), set_agent=self.name)

    def identify(self, conversation: object) -> None:
        """Tags the conversation, else a new run. Never both: a run id would split it into its turns."""
        tags, outer = self.scope.tags, self._outer.tags
        is_outermost = names.RUN_ID not in outer and names.CONVERSATION_ID not in outer
        if conversation is not None and conversation != "":
            tags.setdefault(names.CONVERSATION_ID, names.tag(conversation))
        elif is_outermost:
            tags[names.RUN_ID] = run_id = uuid.uuid4().hex
            if self._is_untraced():
                self.scope = replace(self.scope, parent=_spans.new_trace(), is_own_trace=True)
            else:
                self.scope = replace(self.scope, turn=Turn(run_id))

    def _is_untraced(self) -> bool:
        """Whether the app has no tracing. Its own traces may hold several invocations, or part of one."""
        spans = trace.get_current_span(), self._outer.parent
        is_in_trace = any(span.get_span_context().is_valid for span in spans)
        return not (is_in_trace or _spans.makes_spans(_spans.destinations.tracer))

    def name(self, agent: object) -> None:
        run = self._outer.run
        if agent and not (run and run.names_its_agent):
            self.scope.tags[names.AGENT] = names.tag(agent)


def _graph_stream(original: Wrapper, graph: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Scopes one run of a graph. `invoke`, `batch` and the event streams all come through here."""
    invocation = _Invocation()
    with _reading:
        configs = (args[1] if len(args) > 1 else kwargs.get("config"), graph.config)
        threads = ((config.get("configurable") or {}).get("thread_id") for config in configs if config)
        invocation.identify(next((thread for thread in threads if thread is not None), None))
        if graph.name != "LangGraph" or names.AGENT not in invocation.scope.tags:  # Its default name.
            invocation.name(graph.name)
    return _scope.scoped_generator(original(graph, *args, **kwargs), invocation.scope)


_group_ids: "WeakKeyDictionary[Any, str]" = WeakKeyDictionary()


def _agents_create_trace(original: Wrapper, provider: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Remembers a trace's group, which the SDK forgets when its tracing is off."""
    created = original(provider, *args, **kwargs)
    if group_id := kwargs.get("group_id"):
        with _reading:
            _group_ids[created] = group_id
    return created


def _agents_create_span(original: Wrapper, provider: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Follows handoffs: each agent that takes over opens a span, even with tracing off."""
    data, set_agent = args[0] if args else kwargs.get("span_data"), _scope.current().set_agent
    if set_agent and getattr(data, "type", None) == "agent":
        set_agent(getattr(data, "name", None))
    return original(provider, *args, **kwargs)


def _agents_scope(args: tuple[Any, ...], options: dict[str, Any]) -> Scope:
    invocation = _Invocation()
    with _reading:
        from agents import get_current_trace  # type: ignore[import-not-found,unused-ignore]

        config, outer_trace = options.get("run_config"), get_current_trace()
        invocation.identify(
            (config.get("group_id") if isinstance(config, dict) else getattr(config, "group_id", None))
            or (_group_ids.get(outer_trace) if outer_trace else None)
            or options.get("conversation_id")
            or getattr(options.get("session"), "session_id", None)
        )
        invocation.name(getattr(args[0] if args else options.get("starting_agent"), "name", None))
    return invocation.scope


async def _agents_run(original: Wrapper, runner: Any, /, *args: Any, **kwargs: Any) -> Any:
    with _scope.within(_agents_scope(args, kwargs)):
        return await original(runner, *args, **kwargs)


def _agents_run_streamed(original: Wrapper, runner: Any, /, *args: Any, **kwargs: Any) -> Any:
    with _scope.within(_agents_scope(args, kwargs)):  # The task that it starts takes the scope along.
        return original(runner, *args, **kwargs)


def _agent_iter(original: Wrapper, agent: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Scopes one run of a Pydantic AI agent. Every way to run one comes through here."""
    return _agent_run(agent, original(agent, *args, **kwargs))


@asynccontextmanager
async def _agent_run(self: Any, manager: Any) -> AsyncIterator[Any]:
    # An unnamed agent is named after its caller's variable, past any frame that holds it as `self`.
    invocation = _Invocation()
    with _scope.within(invocation.scope):
        async with manager as agent_run:
            with _reading:
                invocation.identify(getattr(agent_run, "conversation_id", None))
                invocation.name(self.name)
            yield agent_run
