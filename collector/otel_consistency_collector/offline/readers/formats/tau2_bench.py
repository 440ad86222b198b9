"""tau2-bench's results: a file of simulations, its index of them, or one simulation."""

from collections.abc import Iterator, Sequence
from typing import Any

from ....model import InputError, Json
from ....providers.shapes import count, string, table
from ..messages import Reply, role_of
from .format import Format, History, Result, Results, SavedRun
from .shapes import at, holds, items, objects

_RULE = (
    "As in tau2-bench, only a reward of 1 is a success, and a simulation that ended in an infrastructure "
    "error is left out."
)
_NO_INSTRUCTIONS = (
    "tau2-bench saves its policy but not the instructions around it, so replays go without them."
)
_NO_POLICY = "A simulation on its own names no policy or model. Give the file that has `info` too."


def _is_simulation(record: Json) -> bool:
    return {"task_id", "termination_reason"} <= record.keys() and "reward_info" in record


def _recognises(record: Json) -> bool:
    has_runs = bool(items(record.get("simulations")) or items(record.get("simulation_index")))
    is_whole = has_runs and at(record, "info", "agent_info") is not None
    return is_whole or _is_simulation(record) or holds(record.get("simulations"), _is_simulation)


def _simulations(record: Json) -> Sequence[Any]:
    if _is_simulation(record):
        return [record]
    return items(record.get("simulations")) or items(record.get("simulation_index"))


def _reward(simulation: Json) -> tuple[Any, str]:
    if simulation.get("termination_reason") == "infrastructure_error":
        return None, "Left out {} that ended in an infrastructure error."
    reward = (
        at(simulation, "reward_info", "reward") if "reward_info" in simulation else simulation.get("reward")
    )
    return (0, "Counted {} with no reward as failed.") if reward is None else (reward, "")


def _results(record: Json) -> Results:
    def result(simulation: Json) -> Result:
        reward, note = _reward(simulation)
        rewards = table(simulation.get("reward_info")) | {"reward": reward}
        return Result(simulation | {"reward_info": rewards}, _seen_by_agent(simulation), note)

    runs = map(result, map(table, _simulations(record)))
    domain = string(at(record, "info", "environment_info", "domain_name"))
    return Results(
        runs=runs, task="task_id", outcome="reward_info.reward", rule=_RULE, suite=domain, has_run_ids=True
    )


def _seen_by_agent(simulation: Json) -> list[Any]:
    """The messages without the user's own tool calls and their results."""
    seen: list[Any] = []
    for saved in items(simulation.get("messages")):
        for message in items(at(saved, "tool_messages")) or [saved]:
            if role_of(message) != "tool":
                seen += [] if role_of(message) == "user" and message.get("tool_calls") else [message]
            elif message.get("requestor") != "user":
                failed = message.get("error") is True
                seen.append(message | {"tool_call_id": message.get("id"), "is_error": failed})
    return seen


def _runs(record: Json) -> Iterator[SavedRun]:
    if not items(record.get("simulations")) and "simulation_index" in record:
        raise InputError(
            "it only lists its simulations. Give the files in the folder `simulations` beside it."
        )
    agent, environment = (table(at(record, "info", name)) for name in ("agent_info", "environment_info"))
    parameters = table(agent.get("llm_args")) | {"model": string(agent.get("llm"))}
    if tools := table(environment.get("tool_defs")):
        parameters["tools"] = [_tool(name, table(tool)) for name, tool in tools.items()]
    is_solo = "solo" in string(agent.get("implementation"))
    tasks = {
        str(task.get("id")): (task.get("ticket"), len(items(at(task, "initial_state", "message_history"))))
        for task in objects(record.get("tasks"))
    }
    for simulation in map(table, _simulations(record)):
        if simulation.get("ticks") and not simulation.get("messages"):
            raise InputError(
                "its simulations are of voice, in `ticks`, which can't be replayed. Use `passk`."
            )
        ticket, scripted = tasks.get(str(simulation.get("task_id")), (None, 0))
        policy = simulation.get("policy") or environment.get("policy")
        given = {"policy": policy, "ticket": ticket if is_solo else None}
        prompt = "\n".join(f"<{name}>\n{text}\n</{name}>" for name, text in given.items() if text)
        history = _seen_by_agent({"messages": items(simulation.get("messages"))[:scripted]})
        messages = _seen_by_agent(simulation)[len(history) :]
        if messages and not history and not is_solo and role_of(messages[0]) == "assistant":
            messages[0] = Reply(messages[0], is_step=False)  # The greeting is fixed text.
        context = [{"role": "system", "content": prompt}] * bool(prompt) + history
        fields = {name: simulation.get(name) for name in ("id", "task_id")} | {
            "agent": environment.get("domain_name"),
            "trial": count(simulation.get("trial")),
            "reward": _reward(simulation)[0],
            "error": "error" in string(simulation.get("termination_reason")),
        }
        parts = [History(prefixed=True, parameters=parameters, context=context, messages=messages)]
        yield SavedRun(fields, parts, [_NO_INSTRUCTIONS if policy else _NO_POLICY], may_be_empty=True)


def _tool(name: str, signature: Json) -> Json:
    schema = signature.get("params") or {"type": "object", "properties": {}}
    return {"name": name, "description": string(signature.get("doc")), "parameters": schema}


FORMAT = Format(
    name="tau2-bench results",
    recognises=_recognises,
    long_lists=("simulations", "tasks"),
    results=_results,
    runs=_runs,
)
