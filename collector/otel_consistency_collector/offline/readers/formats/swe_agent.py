"""SWE-agent's `.traj`, and mini-swe-agent's `.traj.json`."""

from collections.abc import Iterator
from typing import Any

from ....model import Json
from ....providers.parsing import parse_or_none
from ....providers.shapes import string, table
from ..messages import Reply, role_of
from .format import Format, History, SavedRun
from .shapes import at, holds, items, objects

_SHORTENED = "The agent shortened its history, and the file does not say how: the whole history is replayed."
_SHORTENING = ("last_n_observations", "closed_window", "remove_regex")


def _is_trajectory(record: Json) -> bool:
    has_marks = "trajectory" in record or "replay_config" in record
    return has_marks and holds(record.get("history"), lambda message: "role" in message)


def _is_mini(record: Json) -> bool:
    return string(record.get("trajectory_format")).startswith("mini-swe-agent")


def _runs(record: Json) -> Iterator[SavedRun]:
    if _is_mini(record):
        model = table(at(record, "info", "config", "model"))
        parameters = table(model.get("model_kwargs")) | {"model": string(model.get("model_name"))}
        messages = [each for each in items(record.get("messages")) if role_of(each) != "exit"]
        yield SavedRun(
            {"task_id": record.get("instance_id")},
            [History(prefixed=True, parameters=parameters, messages=messages)],
        )
    else:
        yield from map(_run, [record] if _is_trajectory(record) else objects(record["attempts"]))


def _run(record: Json) -> SavedRun:
    config = parse_or_none(record.get("replay_config")) or record.get("replay_config")
    model = table(at(config, "agent", "model"))
    parameters = table(model.get("completion_kwargs")) | {
        "model": string(model.get("name")),
        "temperature": model.get("temperature"),
        "top_p": model.get("top_p"),
    }
    history = items(record.get("history"))
    agents = list(dict.fromkeys(_agent(message) for message in history if role_of(message) == "system"))
    # Agents that take turns have a system prompt and a history each.
    histories = [[m for m in history if _agent(m) == agent] for agent in agents] if agents[1:] else [history]
    parts = [History(prefixed=True, parameters=parameters, messages=_messages(own)) for own in histories]
    replies = [each for part in parts for each in part.messages if isinstance(each, Reply) and each.is_step]
    # Newer releases save what was sent at each step, which is the history after its processors.
    queries = _queries(record, replies)
    notes = []
    if replies and all(queries):
        pairs = zip(queries, replies, strict=True)
        parts = [
            History(prefixed=True, parameters=parameters, context=_messages(q), messages=[reply])
            for q, reply in pairs
        ]
    elif holds(at(config, "agent", "history_processors"), lambda each: each.get("type") in _SHORTENING):
        notes.append(_SHORTENED)
    fields = {
        "task_id": at(config, "problem_statement", "id"),
        "error": "exit_" in string(at(record, "info", "exit_status")),
    }
    return SavedRun(fields, parts, notes, may_be_empty=True)


def _queries(record: Json, replies: list[Reply]) -> list[Any]:
    """What was sent for each reply, or None. The trajectory also has the attempts that the agent rejected."""
    steps = (
        step
        for step in objects(record.get("trajectory"))
        if holds(step.get("query"), lambda message: "role" in message)
    )
    return [next((step["query"] for step in steps if _gave(step, each.message)), None) for each in replies]


def _gave(step: Json, reply: Json) -> bool:
    shared = step.keys() & reply.keys() & {"action", "thought"}
    return all(string(step[name]).strip() == string(reply[name]).strip() for name in shared)


def _agent(message: Any) -> str:
    return string(at(message, "agent"))


def _messages(history: Any) -> list[Any]:
    found: list[Any] = []
    for message in history:
        if role_of(message) == "assistant":
            # Where it gives up, SWE-agent writes the last reply itself.
            is_own = message.get("is_demo") or string(message.get("content")).startswith("Exit due to")
            found.append(Reply(message, is_step=not is_own))
        elif ids := items(at(message, "tool_call_ids")):
            found.append(message | {"tool_call_id": ids[0]})
        else:
            found.append(message)
    return found


FORMAT = Format(
    name="SWE-agent trajectories",
    recognises=lambda record: (
        _is_trajectory(record) or _is_mini(record) or holds(record.get("attempts"), _is_trajectory)
    ),
    runs=_runs,
)
