"""Reads the task from a request, and adds text to its system prompt. The agent's objects never change."""

from collections.abc import Iterable, Sequence
from typing import Any

from .._apis import Api, Json, messages, responses
from .._apis.api import field, listed

_SYSTEM_ROLES = ("system", "developer")


def user_texts(api: Api, body: Json) -> list[str]:
    """What the user said, in order. Tool results, which Anthropic's API sends as the user, are left out."""
    history = body.get(api.HISTORY)
    if isinstance(history, str):
        return [history]
    said = (_text(field(item, "content")) for item in listed(history) if field(item, "role") == "user")
    return [text for text in said if text.strip()]


def _text(content: Any) -> str:
    parts: Iterable[Any] = (
        [content] if isinstance(content, str) else (field(p, "text") for p in listed(content))
    )
    return "\n".join(part for part in parts if isinstance(part, str))


def with_text(api: Api, body: Json, text: str) -> Json:
    """The fields that change. The text goes where the collector puts it when it verifies a guideline."""
    if api is messages:
        return {"system": _extended(body.get("system"), text, "text")}
    history: Sequence[Any] = listed(body.get(api.HISTORY))
    others = (index for index, item in enumerate(history) if field(item, "role") not in _SYSTEM_ROLES)
    last = next(others, len(history)) - 1
    if last >= 0:
        part_type = "input_text" if api is responses else "text"
        changed = {**history[last], "content": _extended(history[last].get("content"), text, part_type)}
        return {api.HISTORY: [*history[:last], changed, *history[last + 1 :]]}
    if api is responses:
        return {"instructions": _extended(body.get("instructions"), text, "input_text")}
    return {api.HISTORY: [{"role": "system", "content": text}, *history]} if history else {}


def _extended(content: Any, text: str, part_type: str) -> Any:
    """Parts stay as they are, so a cache breakpoint on the last one still holds."""
    if isinstance(content, list | tuple):
        is_there = content and field(content[-1], "text") == text
        return content if is_there else [*content, {"type": part_type, "text": text}]
    if not content:
        return text
    return content if content.endswith(text) else f"{content}\n\n{text}"
