"""Writes the simulated provider's replies in Responses."""

from collections.abc import Iterator, Sequence

from ...model import Decision, Json, Usage
from ..simulation import CREATED, event, new_id


def reply(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    (decision,) = decisions
    part: Json = {"type": "output_text", "text": decision.text, "annotations": []}
    if decision.refusal:
        part = {"type": "refusal", "refusal": decision.text}
    output: list[Json] = [
        {"type": "function_call", "call_id": new_id("call"), "name": call.name, "arguments": call.arguments}
        for call in decision.tool_calls
    ]
    if decision.text or not output:
        output.insert(0, {"type": "message", "role": "assistant", "content": [part]})
    return {
        "id": new_id("simulated"),
        "model": model,
        "object": "response",
        "created_at": CREATED,
        "status": "incomplete" if decision.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if decision.cut_off else None,
        "output": [{"id": new_id("item"), "status": "completed", **item} for item in output],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": usage.input_tokens,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": usage.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": usage.total,
        },
    }


def stream(request: Json, response: Json) -> Iterator[bytes]:
    """The response as a stream of whole items."""
    opening: Json = {**response, "status": "in_progress", "output": [], "usage": None}
    yield event({"type": "response.created", "response": opening})
    for index, item in enumerate(response["output"]):
        yield event({"type": "response.output_item.done", "output_index": index, "item": item})
    yield event({"type": f"response.{response['status']}", "response": response})
