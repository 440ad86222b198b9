"""Passes each piece of text in a body through the user's hook."""

import json
from contextlib import suppress
from typing import Any

from .._settings import Redact

# What holds a body together, rather than what anybody said.
_STRUCTURE = {
    *("role", "type", "object", "model", "status", "finish_reason", "stop_reason"),
    *("id", "call_id", "tool_call_id", "tool_use_id", "toolUseId", "responseId"),
    *("modelVersion", "anthropic_version", "mimeType", "finishReason", "stopReason", "done_reason"),
}
_DATA = {"input", "metadata", "variables", "args", "arguments", "response", "json"}


def redacted(value: Any, hook: Redact, name: str = "", *, is_data: bool = False) -> Any:
    """A copy with its text redacted. In data, such as a tool's input, `id` is text like any other."""
    if isinstance(value, str):
        return value if name in _STRUCTURE and not is_data else _text(value, hook)
    if isinstance(value, list):
        return [redacted(item, hook, is_data=is_data) for item in value]
    if isinstance(value, dict):
        is_data = is_data or name in _DATA
        cleaned = {key: redacted(item, hook, key, is_data=is_data) for key, item in value.items()}
        for key in "logprobs", "logprobsResult":
            if isinstance(cleaned.get(key), dict | list) and cleaned != value:
                cleaned[key] = None  # They spell the text out again, in pieces that no hook would know.
        if "done" in cleaned and isinstance(cleaned.get("context"), list):
            cleaned["context"] = None  # Ollama's tokens of the prompt and the reply.
        return cleaned
    return value


def _text(text: str, hook: Redact) -> str:
    plain = text
    if "\\u" in text:  # Arguments and results are often JSON, whose escapes would hide a name from the hook.
        with suppress(ValueError):
            plain = json.dumps(json.loads(text), ensure_ascii=False)
    result = hook(plain)
    if not isinstance(result, str):
        raise TypeError("a redaction hook must return text")
    return text if result == plain else result
