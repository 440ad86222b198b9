"""Pydantic AI. Every way to run an agent comes through `iter`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from ... import _scope
from ..patches import Patches, Wrapper
from .invocation import Invocation, reading


def install(patches: Patches) -> None:
    patches.when_imported("pydantic_ai.agent", lambda module: patches.wrap(module.Agent, "iter", _iter))


def _iter(original: Wrapper, agent: Any, /, *args: Any, **kwargs: Any) -> Any:
    return _run(agent, original(agent, *args, **kwargs))


@asynccontextmanager
async def _run(self: Any, manager: Any) -> AsyncIterator[Any]:
    # An unnamed agent is named after its caller's variable, past any frame that holds it as `self`.
    invocation = Invocation()
    with _scope.within(invocation.scope):
        async with manager as agent_run:
            with reading:
                invocation.identify(getattr(agent_run, "conversation_id", None))
                invocation.name(self.name)
            yield agent_run
