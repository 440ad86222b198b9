"""smolagents. It sends a tool's result as the user's words, so the tool is named from the agent's memory."""

from types import ModuleType
from typing import Any

from ..._apis.api import AFTER_USER, after_tools
from ..patches import Patches
from .invocation import Invocation, invocation_of


def install(patches: Patches) -> None:
    def patch(module: ModuleType) -> None:
        patches.wrap(module.MultiStepAgent, "run", _run)
        patches.wrap(module.MultiStepAgent, "_generate_planning_step", _plan)

    patches.when_imported("smolagents.agents", patch)


@invocation_of
def _run(invocation: Invocation, agent: Any, /, *_: Any, **__: Any) -> None:
    def site(derived: str) -> str:
        calls = derived == AFTER_USER and getattr(agent.memory.steps[-1], "tool_calls", None)
        return after_tools(call.name for call in calls) if calls else derived

    invocation.identify()
    invocation.name(agent.name or type(agent).__name__, is_default=not agent.name)
    invocation.name_sites(site)


@invocation_of
def _plan(invocation: Invocation, /, *_: Any, **__: Any) -> None:
    invocation.name_sites(lambda derived: "planning")
