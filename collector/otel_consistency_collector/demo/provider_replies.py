"""Decisions, written as each API's replies."""

import json
import time
import uuid
from collections.abc import Iterator, Sequence

from ..model import Api, Decision, Json, Usage

FINGERPRINT = "fp_simulated"


def reply(api: Api, model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    write = {Api.CHAT: _chat, Api.RESPONSES: _responses, Api.MESSAGES: _messages}[api]
    return {"id": _id("simulated"), "model": model, **write(decisions, usage)}


def chat_chunks(completion: Json, with_usage: bool) -> Iterator[Json]:
    """A chat completion as a stream, with text and arguments in pieces."""
    head = {**completion, "object": "chat.completion.chunk", "usage": None}
    for choice in completion["choices"]:
        for delta in _deltas(choice["message"]):
            yield {**head, "choices": [{"index": choice["index"], "delta": delta, "finish_reason": None}]}
        end = {"index": choice["index"], "delta": {}, "finish_reason": choice["finish_reason"]}
        yield {**head, "choices": [end]}
    if with_usage:
        yield {**head, "choices": [], "usage": completion["usage"]}


def _deltas(message: Json) -> Iterator[Json]:
    yield {"role": "assistant"}
    for field in ("content", "refusal"):
        yield from ({field: piece} for piece in _pieces(message[field] or ""))
    for index, call in enumerate(message.get("tool_calls", ())):
        yield {"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]}
        for piece in _pieces(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _pieces(text: str, size: int = 16) -> Iterator[str]:
    return (text[start : start + size] for start in range(0, len(text), size))


def _id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _chat(decisions: Sequence[Decision], usage: Usage) -> Json:
    return {
        "object": "chat.completion",
        "created": int(time.time()),
        "system_fingerprint": FINGERPRINT,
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
                "id": _id("call"),
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
            }
            for call in decision.tool_calls
        ]
    reason = "length" if decision.cut_off else "tool_calls" if decision.tool_calls else "stop"
    return {"index": index, "message": message, "finish_reason": reason}


def _responses(decisions: Sequence[Decision], usage: Usage) -> Json:
    (decision,) = decisions
    part: Json = {"type": "output_text", "text": decision.text, "annotations": []}
    if decision.refusal:
        part = {"type": "refusal", "refusal": decision.text}
    output: list[Json] = [
        {"type": "function_call", "call_id": _id("call"), "name": call.name, "arguments": call.arguments}
        for call in decision.tool_calls
    ]
    if decision.text or not output:
        output.insert(0, {"type": "message", "role": "assistant", "content": [part]})
    return {
        "object": "response",
        "created_at": int(time.time()),
        "status": "incomplete" if decision.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if decision.cut_off else None,
        "output": [{"id": _id("item"), "status": "completed", **item} for item in output],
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


def _messages(decisions: Sequence[Decision], usage: Usage) -> Json:
    (decision,) = decisions
    content: list[Json] = [{"type": "text", "text": decision.text}] if decision.text else []
    content += [
        {
            "type": "tool_use",
            "id": _id("toolu"),
            "name": call.name,
            "input": json.loads(call.arguments or "{}"),
        }
        for call in decision.tool_calls
    ]
    reason = "refusal" if decision.refusal else "tool_use" if decision.tool_calls else "end_turn"
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": "max_tokens" if decision.cut_off else reason,
        "stop_sequence": None,
        "usage": {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens},
    }
