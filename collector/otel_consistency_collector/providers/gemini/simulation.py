"""Writes the simulated provider's replies as Gemini does."""

import json
from collections.abc import Iterator, Sequence

from ...model import Decision, Json, Usage
from ..simulation import event, new_id, pieces

_SIGNATURE = "c2ltdWxhdGVk"


def reply(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    return {
        "candidates": [_candidate(index, decision) for index, decision in enumerate(decisions)],
        "usageMetadata": {
            "promptTokenCount": usage.input_tokens,
            "candidatesTokenCount": usage.output_tokens,
            "totalTokenCount": usage.total,
        },
        "modelVersion": model,
        "responseId": new_id("simulated"),
    }


def _candidate(index: int, decision: Decision) -> Json:
    calls: list[Json] = [
        {"functionCall": {"name": call.name, "args": json.loads(call.arguments or "{}")}}
        for call in decision.tool_calls
    ]
    if calls:
        calls[0]["thoughtSignature"] = _SIGNATURE
    parts = [{"text": decision.text}, *calls] if decision.text else calls
    reason = "MAX_TOKENS" if decision.cut_off else "STOP"
    return {"content": {"role": "model", "parts": parts}, "finishReason": reason, "index": index}


def stream(request: Json, response: Json) -> Iterator[bytes]:
    """The reply as server-sent events. Text comes in pieces, and calls come whole, with the end."""
    head = {name: response[name] for name in ("modelVersion", "responseId")}
    for candidate in response["candidates"]:
        parts = candidate["content"]["parts"]
        for piece in pieces("".join(part.get("text", "") for part in parts)):
            content = {"role": "model", "parts": [{"text": piece}]}
            yield event({**head, "candidates": [{"content": content, "index": candidate["index"]}]})
        last = {"role": "model", "parts": [part for part in parts if "text" not in part] or [{"text": ""}]}
        yield event({**response, "candidates": [{**candidate, "content": last}]})
