"""Writes the simulated provider's replies as Ollama does. A stream is lines of JSON."""

import json
from collections.abc import Iterator, Sequence

from ...model import Decision, Json, Usage
from ..simulation import pieces


def reply(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    (decision,) = decisions
    message: Json = {"role": "assistant", "content": decision.text}
    if decision.tool_calls:
        message["tool_calls"] = [
            {"function": {"name": call.name, "arguments": json.loads(call.arguments or "{}")}}
            for call in decision.tool_calls
        ]
    return {"message": message, **_ending(model, decision, usage)}


def completion(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    (decision,) = decisions
    return {"response": decision.text, **_ending(model, decision, usage)}


def _ending(model: str, decision: Decision, usage: Usage) -> Json:
    return {
        "model": model,
        "created_at": "2023-11-14T22:13:20Z",
        "done": True,
        "done_reason": "length" if decision.cut_off else "stop",
        "prompt_eval_count": usage.input_tokens,
        "eval_count": usage.output_tokens,
    }


def stream(request: Json, response: Json) -> Iterator[bytes]:
    head, message = (
        {"model": response["model"], "created_at": response["created_at"]},
        response.get("message"),
    )

    def saying(text: str) -> Json:
        return {"message": {"role": "assistant", "content": text}} if message else {"response": text}

    lines = [saying(piece) for piece in pieces(message["content"] if message else response["response"])]
    if message and "tool_calls" in message:
        lines.append({"message": {**message, "content": ""}})
    for line in (*({**head, **line, "done": False} for line in lines), response | saying("")):
        yield json.dumps(line).encode() + b"\n"
