"""Writes the simulated provider's replies in Chat Completions."""

from collections.abc import Iterator, Sequence

from ...model import Decision, Json, Usage
from ..simulation import CREATED, event, new_id, pieces


def reply(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    return {
        "id": new_id("simulated"),
        "model": model,
        "object": "chat.completion",
        "created": CREATED,
        "system_fingerprint": "fp_simulated",
        "choices": [_choice(index, decision) for index, decision in enumerate(decisions)],
        "usage": {
            "prompt_tokens": usage.input_tokens,
            "completion_tokens": usage.output_tokens,
            "total_tokens": usage.total,
        },
    }


def _choice(index: int, decision: Decision) -> Json:
    message: Json = {"role": "assistant", "content": None, "refusal": None}
    message["refusal" if decision.refusal else "content"] = decision.text or None
    if decision.tool_calls:
        message["tool_calls"] = [
            {
                "id": new_id("call"),
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
            }
            for call in decision.tool_calls
        ]
    reason = "length" if decision.cut_off else "tool_calls" if decision.tool_calls else "stop"
    return {"index": index, "message": message, "finish_reason": reason}


def stream(request: Json, completion: Json) -> Iterator[bytes]:
    """The completion as a stream, with text and arguments in pieces."""
    head = {**completion, "object": "chat.completion.chunk", "usage": None}
    for choice in completion["choices"]:
        for delta in _deltas(choice["message"]):
            part = {"index": choice["index"], "delta": delta, "finish_reason": None}
            yield event({**head, "choices": [part]})
        end = {"index": choice["index"], "delta": {}, "finish_reason": choice["finish_reason"]}
        yield event({**head, "choices": [end]})
    if (request.get("stream_options") or {}).get("include_usage"):
        yield event({**head, "choices": [], "usage": completion["usage"]})
    yield b"data: [DONE]\n\n"


def _deltas(message: Json) -> Iterator[Json]:
    yield {"role": "assistant"}
    for field in ("content", "refusal"):
        yield from ({field: piece} for piece in pieces(message[field] or ""))
    for index, call in enumerate(message.get("tool_calls", ())):
        yield {"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]}
        for piece in pieces(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
