"""Google's Agent Development Kit. A session is a conversation."""

from typing import Any

from ..patches import Patches
from .invocation import Invocation, invocation_of


def install(patches: Patches) -> None:
    patches.when_imported("google.adk.runners", lambda module: patches.wrap(module.Runner, "run_async", _run))
    patches.when_imported(
        "google.adk.flows.llm_flows.base_llm_flow",
        lambda module: patches.wrap(module.BaseLlmFlow, "run_async", _run_agent),
    )


@invocation_of
def _run(invocation: Invocation, runner: Any, /, *, session_id: object = None, **_: Any) -> None:
    invocation.identify(session_id)
    invocation.name(getattr(runner.agent, "name", None))


@invocation_of
def _run_agent(invocation: Invocation, flow: Any, /, invocation_context: Any) -> None:
    """Follows sub-agents and transfers."""
    invocation.name(invocation_context.agent.name)
