"""LangChain's messages, as `messages_to_dict`, `dumpd` and `model_dump` write them."""

from typing import Any

from ....model import Json
from ....providers.shapes import string, table, tables

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "function"}
_OWN_FIELDS = ("additional_kwargs", "response_metadata", "invalid_tool_calls")


def is_langchain(saved: Any) -> bool:
    if not isinstance(saved, dict):
        return False
    return ("role" not in saved or not saved.keys().isdisjoint(_OWN_FIELDS)) and bool(_role(saved))


def unwrapped(saved: Any) -> Any:
    """A LangChain message as one with a `role`. Anything else comes back as it is."""
    if not is_langchain(saved):
        return saved
    fields = _fields(saved)
    extra, metadata = table(fields.get("additional_kwargs")), table(fields.get("response_metadata"))
    message = extra | {name: value for name, value in fields.items() if name not in _OWN_FIELDS and value}
    # The provider's own copy of the calls keeps the text of their arguments, and any signature.
    parsed = tables(fields.get("tool_calls")) + tables(fields.get("invalid_tool_calls"))
    signatures = table(message.pop("__gemini_function_call_thought_signatures__", None))
    if parsed and len(tables(extra.get("tool_calls"))) != len(parsed):
        message["tool_calls"] = [_signed(call, signatures) for call in parsed]
    elif extra.get("tool_calls"):
        message["tool_calls"] = extra["tool_calls"]
    if message.get("tool_calls"):
        message.pop("function_call", None)  # Some integrations repeat the last call there.
    return message | {
        "role": message.pop("__openai_role__", None) or _role(saved),
        "content": fields.get("content"),
        "finish_reason": message.get("finish_reason") or metadata.get("finish_reason"),
        "stop_reason": message.get("stop_reason") or metadata.get("stop_reason"),
    }


def model_of(saved: Any) -> str:
    metadata = table(_fields(saved).get("response_metadata")) if is_langchain(saved) else {}
    return string(metadata.get("model_name") or metadata.get("model"))


def _fields(saved: Json) -> Json:
    if "content" in saved:
        return saved
    return table(saved.get("kwargs") if "lc" in saved else saved.get("data")) or saved


def _role(saved: Json) -> str:
    fields = _fields(saved)
    if "content" not in fields:
        return ""
    path = saved.get("id")
    kind = path[-1] if "lc" in saved and isinstance(path, list) and path else saved.get("type")
    name = string(kind).strip().lower().removesuffix("chunk").removesuffix("message")
    if role := string(fields.get("role")) or _ROLES.get(name, ""):
        return role
    return "assistant" if not name and "additional_kwargs" in fields else ""


def _signed(call: Json, signatures: Json) -> Json:
    signature = signatures.get(string(call.get("id")))
    return call | {"extra_content": {"google": {"thought_signature": signature}}} if signature else call
