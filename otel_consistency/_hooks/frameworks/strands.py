"""Strands Agents. A call, `invoke_async` and a stream all come through `stream_async`."""

from types import ModuleType
from typing import Any

from ..patches import Patches
from .invocation import Invocation, invocation_of

_DEFAULT_NAME = "Strands Agents"


def install(patches: Patches) -> None:
    def agents(module: ModuleType) -> None:
        patches.wrap(module.Agent, "stream_async", _invoke)
        patches.wrap(module.Agent, "structured_output_async", _invoke)

    def teams(module: ModuleType) -> None:
        patches.wrap(module.graph.Graph, "stream_async", _invoke_team)
        patches.wrap(module.swarm.Swarm, "stream_async", _invoke_team)

    patches.when_imported("strands.agent.agent", agents)
    patches.when_imported("strands.multiagent", teams)


@invocation_of
def _invoke(invocation: Invocation, agent: Any, /, *_: Any, **__: Any) -> None:
    invocation.identify(getattr(agent._session_manager, "session_id", None))
    invocation.name(agent.name, is_default=agent.name == _DEFAULT_NAME)


@invocation_of
def _invoke_team(invocation: Invocation, team: Any, /, *_: Any, **__: Any) -> None:
    invocation.identify(getattr(getattr(team, "session_manager", None), "session_id", None))
