"""LlamaIndex. Its agents are workflows, and a workflow's run is a run."""

from types import ModuleType
from typing import Any

from ..patches import Patches
from .invocation import Invocation, invocation_of

_DEFAULT_NAME = "Agent"


def install(patches: Patches) -> None:
    def workflows(module: ModuleType) -> None:
        if hasattr(module, "WorkflowMeta"):  # The user may have a package called `workflows`.
            patches.wrap(module.Workflow, "run", _run)

    def agents(module: ModuleType) -> None:
        for kind in module.FunctionAgent, module.ReActAgent, module.CodeActAgent:
            patches.wrap(kind, "take_step", _take_step)

    patches.when_imported("workflows.workflow", workflows)
    patches.when_imported("llama_index.core.agent.workflow", agents)


@invocation_of
def _run(invocation: Invocation, workflow: Any, /, *_: Any, **__: Any) -> None:
    invocation.identify()
    if hasattr(workflow, "take_step"):
        invocation.name(workflow.name, is_default=workflow.name == _DEFAULT_NAME)
    elif not type(workflow).__module__.startswith("llama_index."):
        invocation.name(type(workflow).__name__)


@invocation_of
def _take_step(invocation: Invocation, agent: Any, /, *_: Any, **__: Any) -> None:
    """Follows the handoffs of an AgentWorkflow."""
    invocation.name(agent.name, is_default=agent.name == _DEFAULT_NAME)
