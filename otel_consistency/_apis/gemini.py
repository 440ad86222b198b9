"""Gemini's generateContent, on the Developer API and on Vertex. It takes snake_case for any field's name."""

import re
from collections.abc import Sequence
from typing import Any

from .api import Json, Summary, extended, field, listed, site_in_blocks

NAME = "gemini.generate_content"
HISTORY = "contents"
SETTINGS = "generationConfig"
INLINE_TOOLS: tuple[bytes, ...] = ()

_PATH_STEP = re.compile(r"""\.([^.\[]+)|\[(\d+)]|\[['"](.*?)['"]]""")


def history(body: Json) -> Sequence[Any]:
    return [_message(content) for content in _one_or_many(body.get(HISTORY))]


def _one_or_many(value: Any) -> Sequence[Any]:
    return [value] if isinstance(value, dict) else listed(value)


def _message(content: Any) -> Json:
    role = "assistant" if field(content, "role") == "model" else "user"
    return {"role": role, "content": _one_or_many(field(content, "parts"))}


def _call(part: Any) -> Any:
    return field(part, "functionCall") or field(part, "function_call")


def _result(part: Any) -> Any:
    return field(part, "functionResponse") or field(part, "function_response")


def site(body: Json) -> str:
    backwards = map(_message, reversed(_one_or_many(body.get(HISTORY))))
    return site_in_blocks(backwards, _result, lambda results, reply: (field(r, "name") for r in results))


def conversation(body: Json) -> str | None:
    return None


def first_call_id(history: Sequence[Any]) -> str | None:
    reply: Json = next((message for message in history if message["role"] == "assistant"), {})
    return next((field(call, "id") for call in map(_call, reply.get("content", ())) if call), None)


def as_history(response: Json) -> Sequence[Any]:
    first = listed(response.get("candidates"))[:1]
    return [_message(candidate.get("content")) | {"role": "assistant"} for candidate in first]


def with_system_text(body: Json, text: str) -> Json:
    if body.get("cachedContent") or body.get("cached_content"):
        return {}  # The cache holds the system prompt, and Gemini refuses another beside it.
    name = "system_instruction" if "system_instruction" in body else "systemInstruction"
    system = body.get(name) or {}
    return {name: system | {"parts": extended(list(_one_or_many(system.get("parts"))), text)}}


def summarise(response: Json) -> Summary:
    reasons = [candidate.get("finishReason") for candidate in listed(response.get("candidates"))]
    usage = response.get("usageMetadata") or {}
    output = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0) if usage else None
    blocked = field(response.get("promptFeedback"), "blockReason")
    return reasons or [blocked], usage.get("promptTokenCount"), output


def assemble(events: Sequence[Json]) -> Json:
    response: Json = {}
    candidates: dict[int, Json] = {}
    for event in events:
        for piece in event.pop("candidates", None) or ():
            candidate = candidates.setdefault(piece.get("index", 0), {})
            content = piece.pop("content", None) or {}
            candidate.update(piece)
            for part in content.get("parts") or ():
                _add(candidate.setdefault("content", {"role": "model", "parts": []})["parts"], part)
        response.update(event)
    return response | {"candidates": [candidates[n] for n in sorted(candidates)]} if candidates else response


def _add(parts: list[Json], part: Json) -> None:
    last = parts[-1] if parts else {}
    if "functionCall" in part:
        piece = part.pop("functionCall")
        if piece.get("name") or "functionCall" not in last:
            parts.append(last := {"functionCall": {}})
        _extend_call(last["functionCall"], piece)
        last.update(part)
    elif "text" in part and "text" in last and _continues(last, part):
        last.update(part, text=last["text"] + part["text"])
    elif part != {"text": ""}:
        parts.append(part)


def _continues(last: Json, part: Json) -> bool:
    has_two_signatures = "thoughtSignature" in last and "thoughtSignature" in part
    return bool(last.get("thought")) == bool(part.get("thought")) and not has_two_signatures


def _extend_call(call: Json, piece: Json) -> None:
    """Vertex can send a call's arguments a few values at a time, each under its JSONPath."""
    piece.pop("willContinue", None)
    arguments = piece.pop("partialArgs", None) or ()
    call.update(piece)
    for argument in arguments:
        steps = _PATH_STEP.findall(argument["jsonPath"])
        path = ["args", *(int(index) if index else name or quoted for name, index, quoted in steps)]
        call.update(_with_value(call, path, argument))


def _with_value(held: Any, path: Sequence[str | int], argument: Json) -> Any:
    if not path:
        if "stringValue" in argument:
            return (held or "") + argument["stringValue"]
        return argument.get("numberValue", argument.get("boolValue", held))
    if isinstance(step := path[0], str):
        return {**(held or {}), step: _with_value(field(held or {}, step), path[1:], argument)}
    items = listed(held)
    item = _with_value(items[step] if step < len(items) else None, path[1:], argument)
    return [*items[:step], item, *items[step + 1 :]]
