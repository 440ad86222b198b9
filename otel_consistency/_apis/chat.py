"""OpenAI Chat Completions."""

from collections.abc import Iterator, Sequence
from typing import Any

from .api import (
    AFTER_ASSISTANT,
    AFTER_USER,
    START,
    Json,
    Summary,
    after_tools,
    field,
    listed,
    with_last_system_message_extended,
)

NAME = "openai.chat"
HISTORY = "messages"
SETTINGS = ""
INLINE_TOOLS: tuple[bytes, ...] = ()

# Some servers repeat these in every chunk. All other text arrives in pieces.
_SENT_WHOLE = {"role", "id", "type", "format"}


def history(body: Json) -> Sequence[Any]:
    return listed(body.get(HISTORY))


def site(body: Json) -> str:
    results: list[Any] = []
    user_spoke_last = False
    for message in reversed(listed(body.get(HISTORY))):
        role = field(message, "role")
        if role == "assistant":
            if user_spoke_last or not results:
                return AFTER_USER if user_spoke_last else AFTER_ASSISTANT
            return after_tools(_answered(results[::-1], listed(field(message, "tool_calls"))))
        if role in ("tool", "function"):
            results.append(message)
        elif role == "user" and not results:
            user_spoke_last = True
    return START


def _answered(results: Sequence[Any], calls: Sequence[Any]) -> Iterator[Any]:
    """The tool of each result: by its call's id, else by its own word, else by order if there are no ids."""
    tools = {field(call, "id") or order: _tool_name(call) for order, call in enumerate(calls)}
    for order, result in enumerate(results):
        named = field(result, "name") or field(result, "tool_name")
        yield tools.get(field(result, "tool_call_id")) or named or tools.get(order)


def _tool_name(call: Any) -> Any:
    return field(field(call, "function") or field(call, "custom"), "name")


def conversation(body: Json) -> str | None:
    return None


def first_call_id(history: Sequence[Any]) -> str | None:
    reply = next((message for message in history if field(message, "role") == "assistant"), None)
    return next((field(call, "id") for call in listed(field(reply, "tool_calls"))), None)


def as_history(response: Json) -> Sequence[Any]:
    return [choice.get("message") for choice in listed(response.get("choices"))[:1]]


def with_system_text(body: Json, text: str) -> Json:
    history = listed(body.get(HISTORY))
    changed = with_last_system_message_extended(history, text, "text")
    return {HISTORY: changed or [{"role": "system", "content": text}, *history]} if history else {}


def summarise(response: Json) -> Summary:
    usage = response.get("usage") or {}
    reasons = [choice.get("finish_reason") for choice in listed(response.get("choices"))]
    return reasons, usage.get("prompt_tokens"), usage.get("completion_tokens")


def assemble(events: Sequence[Json]) -> Json:
    response: Json = {}
    choices: dict[int, Json] = {}
    for event in events:
        for name in ("id", "created", "model", "system_fingerprint", "service_tier", "usage", "error"):
            if event.get(name):  # Azure opens with a chunk in which these are empty.
                response[name] = event[name]
        for part in event.get("choices") or ():
            index = part.get("index") or 0
            if index not in choices:
                message = {"role": "assistant", "content": None}
                choices[index] = {"index": index, "message": message, "finish_reason": None}
            choice = choices[index]
            _extend(choice["message"], part.get("delta") or {})
            choice["finish_reason"] = part.get("finish_reason") or choice["finish_reason"]
    for choice in choices.values():
        if calls := choice["message"].get("tool_calls"):
            calls.sort(key=lambda call: call.get("index", 0))
            choice["message"]["tool_calls"] = [
                {"type": "function"} | {k: v for k, v in call.items() if k != "index"} for call in calls
            ]
    return response | {"object": "chat.completion", "choices": [choices[i] for i in sorted(choices)]}


def _extend(whole: Json, delta: Json) -> None:
    for name, piece in delta.items():
        held = whole.get(name)
        if piece is None:
            continue
        if name == "tool_calls":
            for call in piece:
                _extend(_call_for(whole.setdefault(name, []), call), call)
        elif name == "content" and held and list in (type(piece), type(held)):
            whole[name] = _joined(_as_parts(held), _as_parts(piece))
        elif isinstance(piece, str) and isinstance(held, str):
            is_repeat = (name in _SENT_WHOLE and held) or (name == "name" and piece == held)
            whole[name] = held if is_repeat else held + piece
        elif isinstance(piece, dict) and isinstance(held, dict):
            _extend(held, piece)
        elif isinstance(piece, list) and isinstance(held, list):
            held.extend(piece)
        else:
            whole[name] = piece


def _as_parts(content: Any) -> list[Json]:
    """Mistral sends a list of parts while the model thinks, and plain text after."""
    return content if isinstance(content, list) else [{"type": "text", "text": content}] * bool(content)


def _joined(parts: list[Json], pieces: list[Json]) -> list[Json]:
    for piece in pieces:
        kind = piece.get("type")
        if not parts or parts[-1].get("type") != kind or kind not in ("text", "thinking"):
            parts.append(piece)
            continue
        held, more = parts[-1].get(kind), piece.get(kind)
        are_texts = isinstance(held, str) and isinstance(more, str)
        parts[-1] |= piece | {
            kind: f"{held}{more}" if are_texts else _joined(_as_parts(held), _as_parts(more))
        }
    return parts


def _call_for(calls: list[Json], piece: Json) -> Json:
    """The call that a piece continues. Some servers give parallel calls one index, or none, but new ids."""
    starts_one = piece.get("id") and field(piece.get("function"), "name")
    for call in reversed(calls):
        is_another = starts_one and call.get("id") not in (None, "", piece["id"])
        if piece.get("index") in (None, call.get("index")) and not is_another:
            return call
    calls.append({})
    return calls[-1]
