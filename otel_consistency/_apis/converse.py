"""Bedrock's Converse. Nova's own body, under Invoke, has the same shape."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from .api import Json, Summary, extended, field, listed, site_in_blocks

NAME = "bedrock.converse"
HISTORY = "messages"
SETTINGS = "inferenceConfig"
INLINE_TOOLS: tuple[bytes, ...] = (b"toolAddition",)

_INPUT_TOKENS = ("inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens")


def history(body: Json) -> Sequence[Any]:
    return listed(body.get(HISTORY))


def site(body: Json) -> str:
    return site_in_blocks(reversed(history(body)), lambda block: field(block, "toolResult"), _tool_names)


def _tool_names(results: list[Any], reply: Any) -> Iterable[Any]:
    tools = {field(call, "toolUseId"): field(call, "name") for call in _calls(reply)}
    return (tools.get(field(result, "toolUseId")) for result in results)


def _calls(message: Any) -> list[Any]:
    return [call for block in listed(field(message, "content")) if (call := field(block, "toolUse"))]


def conversation(body: Json) -> str | None:
    return None


def first_call_id(history: Sequence[Any]) -> str | None:
    reply = next((message for message in history if field(message, "role") == "assistant"), None)
    return next((field(call, "toolUseId") for call in _calls(reply)), None)


def as_history(response: Json) -> Sequence[Any]:
    return [field(response.get("output"), "message")]


def with_system_text(body: Json, text: str) -> Json:
    if not history(body) or "promptVariables" in body:
        return {}  # A stored prompt brings its system prompt, and Bedrock refuses another beside it.
    return {"system": extended(list(listed(body.get("system"))), text)}


def summarise(response: Json) -> Summary:
    usage = response.get("usage") or {}
    input_tokens = sum(usage.get(name) or 0 for name in _INPUT_TOKENS) if usage else None
    return [response.get("stopReason")], input_tokens, usage.get("outputTokens")


def assemble(events: Sequence[Json]) -> Json:
    response: Json = {}
    blocks: dict[int, Json] = {}
    for event in events:
        if piece := event.get("contentBlockStart") or event.get("contentBlockDelta"):
            block = blocks.setdefault(piece.get("contentBlockIndex", 0), {})
            _extend(block, piece.get("start") or piece.get("delta") or {})
        elif event.get("error"):
            response["error"] = True
        else:
            response.update(event.get("messageStop") or event.get("metadata") or {})
    response.pop("p", None)  # Padding.
    content = [_finished(blocks[index]) for index in sorted(blocks) if blocks[index]]
    return {"output": {"message": {"role": "assistant", "content": content}}} | response


def _extend(whole: Json, delta: Json) -> None:
    for name, piece in delta.items():
        if name == "citation":
            whole.setdefault("citations", []).append(piece)
        elif isinstance(piece, dict):
            _extend(whole.setdefault(name, {}), piece)
        elif isinstance(piece, str | list) and name in whole:
            whole[name] += piece
        else:
            whole[name] = piece


def _finished(block: Json) -> Json:
    if call := block.get("toolUse"):
        with suppress(ValueError):  # Input that is no JSON stays as the model wrote it.
            call["input"] = json.loads(call.get("input") or "{}")
    elif (reasoning := block.get("reasoningContent")) and "redactedContent" not in reasoning:
        return {"reasoningContent": {"reasoningText": {"text": ""} | reasoning}}
    elif citations := block.get("citations"):
        return {"citationsContent": {"content": [{"text": block.get("text", "")}], "citations": citations}}
    return block
