"""One call into a framework, and what it says about the model calls inside it."""

import inspect
import uuid
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from dataclasses import replace
from typing import Any

from opentelemetry import trace

from ... import _attributes as names
from ... import _scope, _spans
from ..._faults import suppress_and_log
from ..._scope import Scope
from ..._turns import Turn
from ..patches import Wrapper

reading = suppress_and_log("read a framework's run")


class Invocation:
    """What `run()` or an outer invocation has said about the run stands."""

    def __init__(self) -> None:
        self.outer = _scope.current()
        self.subject: Any = self.outer.invocation and self.outer.invocation.subject  # A graph or program.
        self.scope: Scope = replace(self.outer, tags=dict(self.outer.tags), invocation=self)

    def identify(self, conversation: object = None) -> None:
        """Tags the conversation, else a new run. Never both: a run id would split it into its turns."""
        tags, outer = self.scope.tags, self.outer.tags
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
        spans = trace.get_current_span(), self.outer.parent
        is_in_trace = any(span.get_span_context().is_valid for span in spans)
        return not (is_in_trace or _spans.makes_spans(_spans.destinations.tracer))

    def name(self, agent: object, *, is_default: bool = False) -> None:
        """Names the agent. A name that the developer did not choose yields to an outer agent's."""
        run, tags = self.outer.run, self.scope.tags
        if agent and not (run and run.names_its_agent) and not (is_default and names.AGENT in tags):
            tags[names.AGENT] = names.tag(agent)

    def name_sites(self, site: Callable[[str], str]) -> None:
        """Lets a function name this agent's sites. It gets what an outer node or the context gives."""
        outer, agent = self.scope.node, self.scope.tags.get(names.AGENT)

        def node(derived: str) -> str:
            derived = outer(derived) if outer else derived
            # Another agent that runs inside a node has figures of its own, and so keeps its own sites.
            return site(derived) if _scope.current().tags.get(names.AGENT) == agent else derived

        self.scope = replace(self.scope, node=node)


def invocation_of(describe: Callable[..., None]) -> Wrapper:
    """Makes a wrapper that runs a function, coroutine or generator as an invocation.

    `describe` gets the invocation, and then the call's own arguments.
    """

    def wrapper(original: Wrapper, /, *args: Any, **kwargs: Any) -> Any:
        invocation = Invocation()
        with reading:
            describe(invocation, *args, **kwargs)
        with _scope.within(invocation.scope):  # A task that it starts takes the scope along.
            result = original(*args, **kwargs)
        if inspect.iscoroutine(result):
            return _awaited(result, invocation.scope)
        if isinstance(result, Generator | AsyncGenerator):
            return _scope.scoped_generator(result, invocation.scope)
        return result

    return wrapper


async def _awaited(result: Awaitable[Any], scope: Scope) -> Any:
    with _scope.within(scope):
        return await result
