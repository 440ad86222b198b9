"""Writes the simulated provider's replies as Bedrock does. Its streams are in AWS's binary framing."""

import json
import struct
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

from ...model import Decision, Json, Usage
from ..simulation import event, new_id, pieces


def reply(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    (decision,) = decisions
    content: list[Json] = [{"text": decision.text}] if decision.text else []
    for call in decision.tool_calls:
        use = {"toolUseId": new_id("tooluse"), "name": call.name, "input": json.loads(call.arguments or "{}")}
        content.append({"toolUse": use})
    reason = "guardrail_intervened" if decision.refusal else "tool_use" if decision.tool_calls else "end_turn"
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": "max_tokens" if decision.cut_off else reason,
        "usage": {
            "inputTokens": usage.input_tokens,
            "outputTokens": usage.output_tokens,
            "totalTokens": usage.total,
        },
        "metrics": {"latencyMs": 1},
    }


def stream(request: Json, response: Json) -> Iterator[bytes]:
    """The reply's events, each under its name. `framed` makes a stream of them."""
    yield event({"messageStart": {"role": "assistant"}})
    for index, block in enumerate(response["output"]["message"]["content"]):
        at = {"contentBlockIndex": index}
        deltas: list[Json] = [{"text": piece} for piece in pieces(block.get("text", ""))]
        if use := block.get("toolUse"):
            start = {"toolUse": {"toolUseId": use["toolUseId"], "name": use["name"]}}
            yield event({"contentBlockStart": {**at, "start": start}})
            deltas = [{"toolUse": {"input": piece}} for piece in pieces(json.dumps(use["input"]))]
        yield from (event({"contentBlockDelta": {**at, "delta": delta}}) for delta in deltas)
        yield event({"contentBlockStop": at})
    yield event({"messageStop": {"stopReason": response["stopReason"]}})
    yield event({"metadata": {"usage": response["usage"], "metrics": response["metrics"]}})


def completion(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    """Llama's reply to a text prompt."""
    (decision,) = decisions
    return {
        "generation": decision.text,
        "prompt_token_count": usage.input_tokens,
        "generation_token_count": usage.output_tokens,
        "stop_reason": "length" if decision.cut_off else "stop",
    }


def completion_stream(request: Json, response: Json) -> Iterator[bytes]:
    yield from (event({"generation": piece, "stop_reason": None}) for piece in pieces(response["generation"]))
    yield event({**response, "generation": ""})


def framed(events: Iterable[bytes], *, invoked: bool) -> Iterator[bytes]:
    """Server-sent events as Bedrock sends them. Invoke wraps each of the model's own in a `chunk`."""
    for data in (each.partition(b"data: ")[2].strip() for each in events):
        if data != b"[DONE]":
            named = {"chunk": {"bytes": b64encode(data).decode()}} if invoked else json.loads(data)
            yield from (_frame(name, json.dumps(payload).encode()) for name, payload in named.items())


def _frame(name: str, payload: bytes) -> bytes:
    fields = {":event-type": name, ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        bytes([len(key)]) + key.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for key, value in fields.items()
    )
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = prelude + struct.pack(">I", crc32(prelude)) + headers + payload
    return message + struct.pack(">I", crc32(message))
