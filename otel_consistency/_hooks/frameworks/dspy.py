"""DSPy. A call of a program is a run, and where it has several predictors they name its sites."""

from types import ModuleType
from typing import Any

from ..._apis.api import after_tools
from ..patches import Patches
from .invocation import Invocation, invocation_of


def install(patches: Patches) -> None:
    def patch(module: ModuleType) -> None:
        patches.wrap(module.Module, "__call__", _call)
        patches.wrap(module.Module, "acall", _call)

    patches.when_imported("dspy.primitives.module", patch)


@invocation_of
def _call(invocation: Invocation, module: Any, /, *_: Any, **inputs: Any) -> None:
    def site(derived: str) -> str:
        if len(predictors := program.named_predictors()) > 1:
            names = (name for name, predictor in predictors if predictor is module)
            return str(next(names, derived)).removesuffix(".predict")  # ChainOfThought's own.
        # ReAct follows a tool's result with words of its own, as if from the user.
        events = getattr(inputs.get("history"), "messages", None) if "tools" in inputs else None
        calls = events and getattr(events[-1].get("tool_calls"), "tool_calls", None)
        return after_tools(call.name for call in calls) if calls else derived

    program = invocation.subject
    if hasattr(program, "named_predictors"):
        invocation.name_sites(site)
    else:
        invocation.identify()
        invocation.name(type(module).__name__, is_default=type(module).__module__.startswith("dspy."))
        invocation.subject = module
