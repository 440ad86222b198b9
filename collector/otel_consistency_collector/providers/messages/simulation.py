"""Writes the simulated provider's replies in Messages."""

import json
from collections.abc import Iterator, Sequence

from ...model import Decision, Json, Usage
from ..simulation import event, new_id, pieces


def reply(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    (decision,) = decisions
    content: list[Json] = [{"type": "text", "text": decision.text}] if decision.text else []
    content += [
        {
            "type": "tool_use",
            "id": new_id("toolu"),
            "name": call.name,
            "input": json.loads(call.arguments or "{}"),
        }
        for call in decision.tool_calls
    ]
    reason = "refusal" if decision.refusal else "tool_use" if decision.tool_calls else "end_turn"
    return {
        "id": new_id("simulated"),
        "model": model,
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": "max_tokens" if decision.cut_off else reason,
        "stop_sequence": None,
        "usage": {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens},
    }


def stream(request: Json, message: Json) -> Iterator[bytes]:
    """The message as a stream, with text and arguments in pieces."""
    opening: Json = {
        **message,
        "content": [],
        "stop_reason": None,
        "usage": {**message["usage"], "output_tokens": 1},
    }
    yield event({"type": "message_start", "message": opening})
    for index, block in enumerate(message["content"]):
        empty: Json
        if block["type"] == "text":
            empty, deltas = (
                {"text": ""},
                [{"type": "text_delta", "text": part} for part in pieces(block["text"])],
            )
        else:
            parts = pieces(json.dumps(block["input"]))
            empty, deltas = (
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": part} for part in parts],
            )
        yield event({"type": "content_block_start", "index": index, "content_block": block | empty})
        yield from (
            event({"type": "content_block_delta", "index": index, "delta": delta}) for delta in deltas
        )
        yield event({"type": "content_block_stop", "index": index})
    usage = {"output_tokens": message["usage"]["output_tokens"]}
    yield event({"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": usage})
    yield event({"type": "message_stop"})
