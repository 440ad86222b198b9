"""ALTK-Evolve's intermediate form, in which each step carries its own request."""

import json
from typing import Any

from ....model import InputError, Json
from .format import Format, History, SavedRun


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


FORMAT = Format(
    name="ALTK-Evolve steps",
    recognises=lambda record: isinstance(record.get("steps"), list),
    runs=lambda record: [SavedRun(record, [_history(record, step) for step in record["steps"]])],
)
