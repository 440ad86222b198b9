"""An object with a list of messages, such as tau-bench's results and ALTK-Evolve's trajectories."""

from typing import Any

from ....model import InputError, Json
from ..messages import role_of
from .format import Format, History, SavedRun

_NAMES = ("messages", "traj", "trajectory", "conversation")
_OF_A_RUN = {
    *("run_id", "trace_id", "session_id", "name", "task_id", "trial", "success", "outcome", "reward"),
    *("agent", "agent_name", "tier", "scenario", "context_messages"),
}
_OF_A_REQUEST = {"model", "modelId", "tools", "temperature", "max_tokens", "max_completion_tokens"}
_ASKING_ROLES = ("user", "tool", "function", "system", "developer")
_BOTH = (
    "A record that ends with no reply may be a run or a request, so its replies and its whole are all steps."
)
_NOT_REPLAYED = (
    "A run ends in a message that got no reply, which is not replayed. "
    "If it is a saved request, put its body under `request`."
)


def messages_of(record: Json) -> list[Any] | None:
    return next((record[name] for name in _NAMES if isinstance(record.get(name), list)), None)


def ends_unanswered(record: Json) -> bool:
    messages = record.get("messages")
    return isinstance(messages, list) and bool(messages) and role_of(messages[-1]) in _ASKING_ROLES


def replies_of(record: Json) -> list[Json]:
    return [message for message in messages_of(record) or () if role_of(message) == "assistant"]


def may_be_request(record: Json) -> bool:
    """Whether it awaits a reply, and is not a run that just ends with a user's word or a tool's result."""
    if not (ends_unanswered(record) and record.keys() & _OF_A_REQUEST):
        return False
    replies = replies_of(record)
    # A request that holds calls also declares its tools.
    is_whole = bool(record.keys() & {"tools", "functions"}) or not any(r.get("tool_calls") for r in replies)
    return not replies or (is_whole and not record.keys() & _OF_A_RUN)


def runs(record: Json) -> list[SavedRun]:
    context = record.get("context_messages") or []
    if not isinstance(context, list):
        raise InputError("its `context_messages` are not a list.")
    system = [{"role": "system", "content": record["system"]}] if record.get("system") else []
    both = may_be_request(record)  # It may be a run or a request, so a gate must see both.
    history = History(
        parameters=record, context=system + context, messages=messages_of(record) or [], unanswered=both
    )
    is_doubtful = ends_unanswered(record) and "model" in record and not record.keys() & {"task_id", "reward"}
    return [SavedRun(record, [history], [_BOTH] if both else [_NOT_REPLAYED] * is_doubtful)]


FORMAT = Format(name="message lists", recognises=lambda record: messages_of(record) is not None, runs=runs)
