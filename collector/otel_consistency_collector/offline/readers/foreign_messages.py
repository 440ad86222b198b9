"""Messages of styles that are not read. Taken as OpenAI's they would look empty, and so all alike."""

from ...model import Json

_TEXT_FIELDS = ("parts", "text")
_CALL_FIELDS = ("toolCalls", "functionCall", "toolInvocations", "tool_call")
_CALL_TYPES = ("tool-call", "tool_call")
_CALL_PARTS = ("toolUse", "functionCall")


def unread_part(message: Json) -> str:
    """Says what the message holds where it would be overlooked, with the fix. Empty if nothing is."""
    if message.get("tool_calls") or message.get("function_call"):
        return ""
    content = message.get("content")
    names = [name for name in _CALL_FIELDS + (() if content else _TEXT_FIELDS) if message.get(name)]
    for part in content if isinstance(content, list) else ():
        if isinstance(part, dict):
            names += [part["type"]] if part.get("type") in _CALL_TYPES else filter(part.get, _CALL_PARTS)
    return f"it holds `{names[0]}`. Write it in OpenAI's or Anthropic's style" if names else ""
