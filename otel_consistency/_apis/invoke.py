"""Bedrock's Invoke, for the models that take a bare `prompt`: Llama, Mistral and DeepSeek."""

from collections.abc import Sequence
from typing import Any

from .api import START, Json, Summary, listed

NAME = "bedrock.invoke"
HISTORY = "prompt"
SETTINGS = ""
INLINE_TOOLS: tuple[bytes, ...] = ()


def history(body: Json) -> Sequence[Any]:
    return [{"role": "user", "content": body.get(HISTORY)}]


def site(body: Json) -> str:
    return START


def conversation(body: Json) -> str | None:
    return None


def first_call_id(history: Sequence[Any]) -> str | None:
    return None


def as_history(response: Json) -> Sequence[Any]:
    return ()


def with_system_text(body: Json, text: str) -> Json:
    return {}  # The prompt is in the model's own template, where we can't tell the system prompt's end.


def summarise(response: Json) -> Summary:
    outputs = listed(response.get("outputs") or response.get("choices")) or [response]
    reasons = [output.get("stop_reason") or output.get("finish_reason") for output in outputs]
    counts = response.get("amazon-bedrock-invocationMetrics") or {}
    return (
        reasons,
        counts.get("inputTokenCount", response.get("prompt_token_count")),
        counts.get("outputTokenCount", response.get("generation_token_count")),
    )


def assemble(events: Sequence[Json]) -> Json:
    response: Json = {}
    for event in events:
        _extend(response, event)
    return response


def _extend(whole: Json, event: Json) -> None:
    for name, piece in event.items():
        if name in ("generation", "text", "completion"):
            whole[name] = whole.get(name, "") + (piece or "")
        elif name in ("outputs", "choices"):
            for output in piece[:1]:
                _extend(whole.setdefault(name, [{}])[0], output)
        elif piece is not None:
            whole[name] = piece
