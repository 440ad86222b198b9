"""ALTK-Evolve's trajectories, with a reply in pieces, and its form in which each step has its own request."""

import json
from typing import Any

from ....model import InputError, Json
from ..messages.replies import THINKING
from . import message_list
from .format import Format, History, SavedRun
from .shapes import holds


def _history(record: Json, step: Any) -> History:
    if not isinstance(step, dict) or not isinstance(step.get("messages"), list) or not step["messages"]:
        raise InputError("one of its `steps` has no `messages`.")
    given = step["llm_params"] if isinstance(step.get("llm_params"), dict) else {}
    replies = [_reply(step)] if step.get("raw_response") else []
    return History(
        parameters=record | step | given, context=step["messages"], messages=replies, unanswered=not replies
    )


def _reply(step: Json) -> Json:
    raw = step["raw_response"]
    if step.get("raw_response_type") != "tool_calls":
        return {"role": "assistant", "content": raw}
    try:
        return {"role": "assistant", "tool_calls": json.loads(raw) if isinstance(raw, str) else raw}
    except (ValueError, RecursionError):
        raise InputError("a step's `raw_response` is not the JSON of its tool calls.") from None


def _is_own_message(message: Json) -> bool:
    content = message.get("content")
    is_thought = isinstance(content, str) and content.startswith(THINKING)
    return is_thought or holds(content, lambda part: part.get("type") == "function_response")


FORMAT = Format(
    name="ALTK-Evolve trajectories",
    recognises=lambda record: holds(message_list.messages_of(record), _is_own_message),
    runs=message_list.runs,
)
STEPS = Format(
    name="ALTK-Evolve steps",
    recognises=lambda record: holds(record.get("steps"), lambda step: "messages" in step),
    runs=lambda record: [SavedRun(record, [_history(record, step) for step in record["steps"]])],
)
