"""Harbor's Agent Trajectory Interchange Format."""

from collections.abc import Iterator
from typing import Any

from ....model import Json
from ....providers.shapes import count, string, table
from ..messages import Reply
from .format import Format, History, SavedRun
from .shapes import at, holds, items, objects

_ROLES = {"system": "system", "user": "user", "agent": "assistant"}
_OF_A_RESULT = ("source_call_id", "subagent_trajectory_ref", "extra", "is_error")
_NO_PROMPT = "The trajectory has no system step, so replays go without the agent's own instructions."


def _recognises(record: Json) -> bool:
    is_named = string(record.get("schema_version")).startswith("ATIF")
    return is_named or holds(record.get("steps"), lambda step: {"step_id", "source"} <= step.keys())


def _runs(record: Json, parent: str = "") -> Iterator[SavedRun]:
    """The trajectory, then those of its subagents."""
    agent = table(record.get("agent"))
    parameters = table(at(agent, "extra", "llm_kwargs")) | {
        "model": string(agent.get("model_name")),
        "temperature": at(agent, "extra", "temperature"),
        "tools": agent.get("tool_definitions"),
    }
    histories: list[list[Any]] = [[]]
    for step in items(record.get("steps")):
        if at(step, "extra", "context_management", "boundary") == "replace":  # The history was compacted.
            prompt = [message for message in histories[0][:1] if at(message, "role") == "system"]
            histories.append(prompt + _results(step, []))
        else:
            histories[-1] += _messages(step) if isinstance(step, dict) else [step]
    name = string(record.get("trajectory_id") or record.get("session_id"))
    name = f"{parent}/{name}" if parent else name
    has_prompt = at(next(iter(histories[0]), None), "role") == "system"
    parts = [History(prefixed=True, parameters=parameters, messages=messages) for messages in histories]
    yield SavedRun({"id": name, "agent": agent.get("name")}, parts, [] if has_prompt else [_NO_PROMPT])
    for inner in objects(record.get("subagent_trajectories")):
        yield from _runs(inner, name)


def _messages(step: Json) -> list[Any]:
    role = _ROLES.get(string(step.get("source")).strip().lower())
    if step.get("message") is None and not (step.get("tool_calls") or step.get("observation")):
        return [None]  # It is reported as a message that can't be read.
    message = {"role": role, "content": _content(step.get("message"))}
    if message["role"] != "assistant":
        return [message, *_results(step, [])]
    calls = [
        {
            "id": at(call, "tool_call_id"),
            "name": at(call, "function_name"),
            "arguments": at(call, "arguments"),
        }
        for call in items(step.get("tool_calls"))
    ]
    message |= {
        "tool_calls": calls or step.get("tool_calls"),  # What is no list is reported.
        "reasoning_content": step.get("reasoning_content") or None,
        "finish_reason": "stop" if step.get("llm_call_count") else None,  # The next step is another call.
    }
    reply = Reply(
        message,
        is_step=not step.get("is_copied_context") and step.get("llm_call_count") != 0,
        model=string(step.get("model_name")),
        input_tokens=count(at(step, "metrics", "prompt_tokens")),
        output_tokens=count(at(step, "metrics", "completion_tokens")),
    )
    return [reply, *_results(step, [call["id"] for call in calls])]


def _results(step: Json, called: list[Any]) -> list[Json]:
    """A tool message for each call. What answers no call was shown to the model as a user's message."""
    if _is_unread(step.get("observation")):
        return [
            {"role": "tool", "observation": str(step["observation"])}
        ]  # It is reported as a message that can't be read.
    answers, loose = [], []
    for result in objects(at(step, "observation", "results")):
        content = _content(result.get("content") or "")
        if result.get("source_call_id"):
            answers.append({"role": "tool", "tool_call_id": result["source_call_id"], "content": content})
        elif content or called:
            loose.append(content)
    answered = [answer["tool_call_id"] for answer in answers]
    if loose and (waiting := [call for call in called if call not in answered]):
        # Agents that type several commands at once get one screen for them all, after the last.
        contents = [""] * (len(waiting) - len(loose)) + loose
        answers += [{"role": "tool", "tool_call_id": c, "content": contents.pop(0)} for c in waiting]
        loose = contents
    return answers + [{"role": "user", "content": content} for content in loose]


def _is_unread(observation: Any) -> bool:
    """Whether an observation holds something in place of the `content` of its `results`."""
    results = at(observation, "results")
    if not isinstance(results, list) or not all(isinstance(result, dict) for result in results):
        is_empty = not any(observation.values()) if isinstance(observation, dict) else not observation
        return not is_empty
    empty = (result for result in results if not result.get("content"))
    return any(value and name not in _OF_A_RESULT for each in empty for name, value in each.items())


def _content(content: Any) -> Any:
    """An image that is a file beside the trajectory stays as it is, and the allow-list skips its steps."""
    if not isinstance(content, list):
        return content
    urls = (string(at(part, "source", "path")) if at(part, "type") == "image" else "" for part in content)
    return [
        {"type": "image_url", "image_url": {"url": url}} if url.startswith(("http", "data:")) else part
        for part, url in zip(content, urls, strict=True)
    ]


FORMAT = Format(name="Harbor ATIF trajectories", recognises=_recognises, runs=_runs)
