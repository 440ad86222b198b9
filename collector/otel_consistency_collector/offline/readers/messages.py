"""Saved messages, as Chat Completions takes them. Frameworks add their own fields, which providers refuse."""

import json
from collections.abc import Iterable
from typing import Any

from ...model import InputError, Json
from ...providers.rebuilding.parts import sent_back
from .foreign_messages import unread_part

_FIELDS = {
    "system": ("content", "name"),
    "developer": ("content", "name"),
    "user": ("content", "name"),
    "assistant": ("content", "name", "refusal", "function_call"),
    "tool": ("content", "tool_call_id"),
    "function": ("content", "name"),
}
_OTHER_ROLE_NAMES = {"human": "user", "ai": "assistant"}
_ITEMS = ("function_call", "function_call_output", "reasoning")  # Of the Responses API.
_TEXTS = ("text", "input_text", "output_text")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_CALLS = ("tool_use", "function_call")


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in value or value.get("type") in _ITEMS)


def was_cut_off(saved: Json) -> bool:
    return saved.get("finish_reason") == "length" or saved.get("stop_reason") == "max_tokens"


def with_call_items_joined(messages: Iterable[Any]) -> list[tuple[int, Any]]:
    """Each message with its number. The Responses API writes one reply's text and calls as separate items."""
    joined: list[tuple[int, Any]] = []
    for number, saved in enumerate(messages, 1):
        if not is_message(saved) or "role" in saved or saved["type"] != "function_call":
            joined.append((number, saved))
            continue
        last = joined[-1][1] if joined else None
        if isinstance(last, dict) and last.get("role") == "assistant":
            calls = last["tool_calls"] if isinstance(last.get("tool_calls"), list) else []
            joined[-1] = (joined[-1][0], last | {"tool_calls": [*calls, saved]})
        else:
            joined.append((number, {"role": "assistant", "tool_calls": [saved]}))
    return joined


def chat_messages(saved: Any) -> list[Json]:
    """What one saved message becomes. Raises InputError if it is no message."""
    if not is_message(saved):
        raise InputError("it is not an object with a `role`")
    if "role" not in saved:
        return [_result(saved)] if saved["type"] == "function_call_output" else []
    role = str(saved["role"]).strip().lower()
    role = _OTHER_ROLE_NAMES.get(role, role)
    if role not in _FIELDS:
        raise InputError(f"its `role` is none of {', '.join(_FIELDS)}")
    if cause := unread_part(saved):
        raise InputError(cause)
    message = {"role": role} | {name: saved[name] for name in _FIELDS[role] if saved.get(name) is not None}
    if role == "assistant":
        message |= sent_back(saved)
    content, calls = message.get("content"), saved.get("tool_calls") or []
    if not isinstance(calls, list):
        raise InputError("its `tool_calls` is not a list")
    results: list[Json] = []
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        calls = calls + [part for part in content if part["type"] in _CALLS]
        results = [_result(part) for part in content if part["type"] == "tool_result"]
        content = _parts(content) or None
    elif content is not None:
        content = _text(content)
    if results and content is None:
        return results
    message["content"] = content if content is not None or calls else ""
    if calls and role == "assistant":
        message["tool_calls"] = [_call(call) for call in calls]
    return [*results, message]


def chat_tools(saved: Any) -> list[Json]:
    if not isinstance(saved, list) or not all(isinstance(tool, dict) for tool in saved):
        raise InputError("`tools` is not a list of objects.")
    return [_tool(tool) for tool in saved]


def _tool(tool: Json) -> Json:
    if "function" in tool or "name" not in tool or tool.get("type", "function") != "function":
        return {"type": "function"} | tool
    function = {name: tool[name] for name in ("name", "description", "parameters", "strict") if name in tool}
    if "input_schema" in tool:
        function["parameters"] = tool["input_schema"]
    return {"type": "function", "function": function}


def _parts(content: list[Json]) -> list[Json]:
    return [
        {"type": "text", "text": _text(part.get("text", ""))} if part["type"] in _TEXTS else part
        for part in content
        if part["type"] not in (*_THOUGHTS, *_CALLS, "tool_result")
    ]


def _call(call: Any) -> Json:
    function = call.get("function", call) if isinstance(call, dict) else None
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise InputError("one of its tool calls has no name")
    given = (function[name] for name in ("arguments", "input", "args") if function.get(name) is not None)
    return {
        "id": str(call.get("call_id") or call.get("id") or ""),
        "type": "function",
        "function": {"name": function["name"], "arguments": _text(next(given, {}))},
        **sent_back(call),
    }


def _result(part: Json) -> Json:
    output = part.get("content", part.get("output", ""))
    is_parts = isinstance(output, list) and all(isinstance(item, dict) and "type" in item for item in output)
    return {
        "role": "tool",
        "tool_call_id": str(part.get("tool_use_id") or part.get("call_id") or ""),
        "content": _parts(output) if output and is_parts else _text(output),
    }


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
