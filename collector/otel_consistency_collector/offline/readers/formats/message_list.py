"""An object with a list of messages, such as tau-bench's results and ALTK-Evolve's trajectories."""

from typing import Any

from ....model import InputError, Json
from ..messages import role_of
from .format import Format, History, SavedRun

_NAMES = ("messages", "traj", "trajectory", "conversation")
_OUTCOMES = ("success", "outcome", "reward")
ABOUT_A_RUN = {
    *("run_id", "trace_id", "session_id", "name", "task_id", "trial", *_OUTCOMES),
    *("agent", "agent_name", "tier", "scenario"),
}
_OF_A_RUN = {*ABOUT_A_RUN, "context_messages"}
_OF_A_REQUEST = {
    *("model", "modelId", "tools", "functions", "tool_choice", "response_format", "stream"),
    *("temperature", "top_p", "max_tokens", "max_completion_tokens"),
}
_ASKING_ROLES = ("user", "tool", "function", "system", "developer")
_BOTH = (
    "A record that ends with no reply may be a run or a request, so its replies and its whole are all steps."
)
_FIX = "If it is a saved request, put its body under `request`."
_FOR_A_GATE = (
    "A run ends in a message that got no reply. That last request is no step: it is replayed only for a "
    f"gate, which it must pass too. {_FIX}"
)
_NOT_REPLAYED = f"A run ends in a message that got no reply, which is not replayed. {_FIX}"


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
    is_open = not both and ends_unanswered(record) and all(record.get(name) is None for name in _OUTCOMES)
    for_a_gate = is_open and bool(record.keys() & _OF_A_REQUEST)
    history = History(
        parameters=record,
        context=system + context,
        messages=messages_of(record) or [],
        unanswered=both or for_a_gate,
    )
    notes = [_BOTH] if both else [_FOR_A_GATE] if for_a_gate else [_NOT_REPLAYED] * is_open
    return [SavedRun(record, [history], notes, may_be_request=for_a_gate)]


FORMAT = Format(name="message lists", recognises=lambda record: messages_of(record) is not None, runs=runs)
