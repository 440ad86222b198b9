"""An object with a list of messages, such as tau-bench's results and ALTK-Evolve's trajectories."""

from typing import Any

from ....model import InputError, Json
from .format import Format, History, SavedRun
from .shapes import at

_NAMES = ("messages", "traj", "trajectory", "conversation")
_OF_A_RUN = {
    "run_id",
    "id",
    "trace_id",
    "session_id",
    "name",
    "task_id",
    "trial",
    "success",
    "outcome",
    "reward",
}
_NOT_REPLAYED = (
    "A run ends in a message that got no reply, which is not replayed. "
    "If it is a saved request, put its body under `request`."
)


def messages_of(record: Json) -> list[Any] | None:
    return next((record[name] for name in _NAMES if isinstance(record.get(name), list)), None)


def ends_unanswered(record: Json) -> bool:
    messages = record.get("messages")
    return isinstance(messages, list) and bool(messages) and at(messages[-1], "role") in ("user", "tool")


def awaits_reply(record: Json) -> bool:
    """Whether it is a request, and not a run that happens to end with a user's word or a tool's result."""
    if not ends_unanswered(record):
        return False
    replies = [message for message in record["messages"] if at(message, "role") == "assistant"]
    if not replies:
        return all(at(message, "role") for message in record["messages"]) and len(record) > 1
    # A request that holds calls also declares its tools.
    is_whole = bool(record.keys() & {"tools", "functions"}) or not any(r.get("tool_calls") for r in replies)
    return bool(record.keys() & {"model", "modelId"}) and is_whole and not record.keys() & _OF_A_RUN


def runs(record: Json) -> list[SavedRun]:
    context = record.get("context_messages") or []
    if not isinstance(context, list):
        raise InputError("its `context_messages` are not a list.")
    system = [{"role": "system", "content": record["system"]}] if record.get("system") else []
    # It may be a run or a request, so a gate must see both.
    unanswered = "model" in record and awaits_reply(record)
    history = History(
        parameters=record, context=system + context, messages=messages_of(record) or [], unanswered=unanswered
    )
    may_be_request = "model" in record and not record.keys() & {"task_id", "success", "outcome", "reward"}
    return [
        SavedRun(
            record, [history], [_NOT_REPLAYED] * (may_be_request and ends_unanswered(record) > unanswered)
        )
    ]


FORMAT = Format(name="message lists", recognises=lambda record: messages_of(record) is not None, runs=runs)
