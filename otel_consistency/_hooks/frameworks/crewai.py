"""CrewAI. A kick-off is a run, and a role names an agent. Several tasks of one agent name its sites."""

from types import ModuleType
from typing import Any

from ..patches import Patches
from .invocation import Invocation, invocation_of


def install(patches: Patches) -> None:
    def patch(module: ModuleType) -> None:
        for name in "kickoff", "akickoff":
            patches.wrap(module.Crew, name, _kick_off_crew)
        for name in "execute_task", "aexecute_task":
            patches.wrap(module.Agent, name, _execute_task)
        for name in "kickoff", "kickoff_async":
            patches.wrap(module.Agent, name, _kick_off_agent)
        flow = next(kind for kind in module.Flow.__mro__ if "kickoff_async" in vars(kind))
        patches.wrap(flow, "kickoff_async", _kick_off_flow)

    patches.when_imported("crewai", patch)


@invocation_of
def _kick_off_crew(invocation: Invocation, crew: Any, /, *_: Any, **__: Any) -> None:
    invocation.identify()
    invocation.name(crew.name, is_default=crew.name == "crew")


@invocation_of
def _kick_off_flow(invocation: Invocation, flow: Any, /, *_: Any, **__: Any) -> None:
    if not type(flow).__module__.startswith("crewai."):  # An agent's own loop is a flow too.
        invocation.identify()
        invocation.name(type(flow).__name__)


@invocation_of
def _kick_off_agent(invocation: Invocation, agent: Any, /, *_: Any, **__: Any) -> None:
    invocation.identify()
    invocation.name(_role(agent))


@invocation_of
def _execute_task(invocation: Invocation, agent: Any, /, task: Any, *_: Any, **__: Any) -> None:
    invocation.identify()
    invocation.name(_role(agent))
    tasks = list(getattr(agent.crew, "tasks", ()))
    is_manager = agent is getattr(agent.crew, "manager_agent", None)
    # Under `run(NAME)`, all of a crew's agents have that one name.
    shares_name = bool(invocation.outer.run and invocation.outer.run.names_its_agent)
    if sum(is_manager or shares_name or each.agent is agent for each in tasks) > 1:
        number = next((n for n, each in enumerate(tasks, 1) if each is task), 0)
        if number:  # A description is no name: it is part of the prompt.
            name = task.name if task.name and task.name != task.description else f"task-{number}"
            invocation.name_sites(lambda derived: name)


def _role(agent: Any) -> str:
    """The role as it was written. With the inputs filled in, each run could have another."""
    return str(getattr(agent, "_original_role", None) or agent.role).strip()
