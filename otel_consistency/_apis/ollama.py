"""Ollama's /api/chat. Its messages are like those of Chat Completions, but calls may have no ids."""

from collections.abc import Sequence
from typing import Any

from . import chat
from .api import Json, Summary, field

NAME = "ollama.chat"
HISTORY = "messages"
SETTINGS = "options"
INLINE_TOOLS: tuple[bytes, ...] = ()

history, site, conversation, first_call_id = chat.history, chat.site, chat.conversation, chat.first_call_id


def as_history(response: Json) -> Sequence[Any]:
    return [response.get("message")]


def with_system_text(body: Json, text: str) -> Json:
    """Only where there is a system prompt: one of ours would displace the Modelfile's."""
    return (
        chat.with_system_text(body, text)
        if field(next(iter(history(body)), None), "role") == "system"
        else {}
    )


def summarise(response: Json) -> Summary:
    reason = response.get("done") and (response.get("done_reason") or "stop")
    return [reason], response.get("prompt_eval_count"), response.get("eval_count")


def assemble(events: Sequence[Json]) -> Json:
    response: Json = {}
    for event in events:
        _extend(response, event)
    return response


def _extend(whole: Json, event: Json) -> None:
    for name, piece in event.items():
        if name == "message":
            _extend(whole.setdefault(name, {}), piece)
        elif name in ("content", "response", "thinking", "tool_calls", "logprobs") and whole.get(name):
            whole[name] += piece or type(whole[name])()
        else:
            whole[name] = piece
