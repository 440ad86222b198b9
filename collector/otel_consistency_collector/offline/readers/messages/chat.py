"""Saved messages, as Chat Completions takes them. Frameworks add their own fields, which providers refuse."""

import json
from typing import Any, TypeGuard

from ....model import InputError, Json
from ....providers.rebuilding.parts import SENT_BACK, sent_back
from ....providers.shapes import string, table, tables
from . import langchain
from .unread import unread_part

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
_CALLS = ("tool_use", "function_call", "tool_call", "invalid_tool_call")
_RESULTS = ("tool_result", "function_response")
_ARGUMENTS = ("arguments", "input", "args", "parameters")
_ABOUT_A_CALL = {
    "id",
    "call_id",
    "type",
    "index",
    "name",
    "function",
    "status",
    "requestor",
    "provider_specific_fields",
    *SENT_BACK,
}


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return "role" in value or value.get("type") in _ITEMS or langchain.is_langchain(value)


def role_of(message: Any) -> str:
    role = string(table(message).get("role")).strip().lower()
    return _OTHER_ROLE_NAMES.get(role, role)


def was_cut_off(saved: Json) -> bool:
    return saved.get("finish_reason") == "length" or saved.get("stop_reason") == "max_tokens"


def with_calls_listed(saved: Json) -> Json:
    """The message with every call in `tool_calls`. Raises InputError if any of it would be overlooked."""
    saved = langchain.unwrapped(saved)
    content, listed = saved.get("content"), saved.get("tool_calls") or []
    if not isinstance(listed, list) or not all(isinstance(call, dict) for call in listed):
        raise InputError("its `tool_calls` must be a list of objects")
    calls = [_call(call) for call in listed]
    if blocks := [part for part in tables(content) if part.get("type") in _CALLS]:
        known = {call["id"] for call in calls}  # LangChain writes a call in both places.
        calls += [call for call in map(_call, blocks) if call["id"] not in known]
        saved = saved | {"content": [part for part in saved["content"] if part not in blocks]}
    message: Json = saved | {"tool_calls": calls} if calls else saved
    if cause := unread_part(message):
        raise InputError(cause)
    return message


def chat_messages(pieces: list[Any]) -> list[Json]:
    """What one saved message, or the pieces of one reply, become. Raises InputError for what is neither."""
    first, *others = map(_converted, pieces)
    for *_, piece in others:
        first[-1] = _joined(first[-1], piece)
    return first


def _converted(saved: Any) -> list[Json]:
    if not is_message(saved):
        raise InputError("it is not an object with a `role`")
    if "role" not in saved:
        return [_result(saved)]
    if (role := role_of(saved)) not in _FIELDS:
        raise InputError(f"its `role` is none of {', '.join(_FIELDS)}")
    saved = with_calls_listed(saved | {"role": role})
    message = {"role": role} | {name: saved[name] for name in _FIELDS[role] if saved.get(name) is not None}
    message |= sent_back(saved) if role == "assistant" else {}
    content, calls = message.get("content"), saved.get("tool_calls")
    results: list[Json] = []
    if role != "tool" and isinstance(content, list):  # Bedrock's blocks of text have no type.
        content = [{"type": "text"} | part if table(part).keys() == {"text"} else part for part in content]
    if _is_parts(content):
        content = list(map(_block, content))
        results = [_result(part) for part in content if part["type"] in _RESULTS]
        if signed := [part for part in content if _is_signed_thought(part)]:
            message.setdefault("thinking_blocks", signed)
        content = _parts(content) or None
    elif content is not None:
        content = _text(content)
    if results and content is None and role != "assistant":
        return results
    message["content"] = content if content is not None or calls else ""
    if role == "assistant" and calls:
        message["tool_calls"] = calls
    if role == "tool" and (saved.get("is_error") is True or saved.get("status") == "error"):
        message["is_error"] = True
    if role == "assistant" and string(saved.get("reasoning")):
        message["reasoning"] = saved["reasoning"]
    return [*results, message]


def _joined(reply: Json, piece: Json) -> Json:
    joined = reply | piece
    for name in ("tool_calls", "thinking_blocks"):
        if name in reply and name in piece:
            joined[name] = tables(reply[name]) + tables(piece[name])
    said = [content for content in (reply["content"], piece["content"]) if content]
    if all(isinstance(content, str) for content in said):
        return joined | {"content": "\n\n".join(said) or (None if "tool_calls" in joined else "")}
    parts = (content if isinstance(content, list) else _parts([content]) for content in said)
    return joined | {"content": [part for some in parts for part in some]}


def chat_tools(saved: Any) -> list[Json]:
    if not isinstance(saved, list) or not all(isinstance(tool, dict) for tool in saved):
        raise InputError("`tools` is not a list of objects.")
    return [_tool(tool) for tool in saved]


def chat_tool_choice(saved: Any) -> Any:
    kind = string(table(saved).get("type"))
    if kind in ("tool", "function") and "name" in saved:
        return {"type": "function", "function": {"name": saved["name"]}}
    return {"auto": "auto", "any": "required", "none": "none"}.get(kind, saved)


def _tool(tool: Json) -> Json:
    if "function" in tool or "name" not in tool or tool.get("type", "function") != "function":
        return {"type": "function"} | tool
    function = {name: tool[name] for name in ("name", "description", "parameters", "strict") if name in tool}
    if "input_schema" in tool:
        function["parameters"] = tool["input_schema"]
    return {"type": "function", "function": function}


def _is_parts(content: Any) -> TypeGuard[list[Any]]:
    if not isinstance(content, list):
        return False
    blocks = [part for part in content if not isinstance(part, str)]  # LangChain mixes in bare text.
    return bool(blocks or not content) and all(isinstance(part, dict) and "type" in part for part in blocks)


def _is_signed_thought(part: Json) -> bool:
    return part["type"] == "redacted_thinking" or (part["type"] == "thinking" and bool(part.get("signature")))


def _parts(content: list[Any]) -> list[Json]:
    return [
        {"type": "text", "text": _text(part.get("text", ""))} if part["type"] in _TEXTS else part
        for part in map(_block, content)
        if part["type"] not in (*_THOUGHTS, *_RESULTS)
    ]


def _block(part: Any) -> Json:
    return {"type": "text", "text": part} if isinstance(part, str) else part


def _call(call: Json) -> Json:
    inner = call.get("function") or call.get("custom")
    function = inner if isinstance(inner, dict) else call
    if not (name := string(function.get("name")) or string(inner)):  # Inspect AI names it in `function`.
        raise InputError("one of its tool calls has no name")
    arguments = next((function[key] for key in _ARGUMENTS if function.get(key) is not None), None)
    if arguments is None and (
        unread := [key for key in function if key not in _ABOUT_A_CALL and function[key]]
    ):
        raise InputError(f"one of its tool calls holds `{unread[0][:40]}`. Name it `arguments`")
    return {
        "id": str(call.get("call_id") or call.get("id") or ""),
        "type": "function",
        "function": {"name": name, "arguments": _text({} if arguments is None else arguments)},
    } | sent_back(call)


def _result(part: Json) -> Json:
    found = [part[key] for key in ("content", "output", "response") if key in part]
    if not found and (cause := unread_part({"role": "tool"} | part)):
        raise InputError(cause)
    output = found[0] if found else ""
    return {
        "role": "tool",
        "tool_call_id": str(part.get("tool_use_id") or part.get("call_id") or part.get("id") or ""),
        "content": _parts(output) if output and _is_parts(output) else _text(output),
    } | ({"is_error": True} if part.get("is_error") is True else {})


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
