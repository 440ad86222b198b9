"""Anthropic Messages."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from .api import Json, Summary, extended, field, listed, site_in_blocks

NAME = "anthropic.messages"
HISTORY = "messages"
SETTINGS = ""
INLINE_TOOLS: tuple[bytes, ...] = (b"tool_addition",)

_INPUT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def history(body: Json) -> Sequence[Any]:
    return listed(body.get(HISTORY))


def site(body: Json) -> str:
    return site_in_blocks(reversed(history(body)), _result_id, _tool_names)


def _result_id(block: Any) -> Any:
    return field(block, "type") == "tool_result" and field(block, "tool_use_id")


def _tool_names(results: list[Any], reply: Any) -> Iterable[Any]:
    return (field(call, "name") for call in _blocks(reply, "tool_use") if field(call, "id") in results)


def _blocks(message: Any, kind: str) -> list[Any]:
    return [block for block in listed(field(message, "content")) if field(block, "type") == kind]


def conversation(body: Json) -> str | None:
    return None


def first_call_id(history: Sequence[Any]) -> str | None:
    reply = next((message for message in history if field(message, "role") == "assistant"), None)
    return next((field(call, "id") for call in _blocks(reply, "tool_use")), None)


def as_history(response: Json) -> Sequence[Any]:
    return [response]


def with_system_text(body: Json, text: str) -> Json:
    return {"system": extended(body.get("system"), text, "text")}


def summarise(response: Json) -> Summary:
    usage = response.get("usage") or {}
    # Anthropic counts cached input apart; the GenAI conventions count it in.
    input_tokens = sum(usage.get(name) or 0 for name in _INPUT_TOKENS) if usage else None
    return [response.get("stop_reason")], input_tokens, usage.get("output_tokens")


def assemble(events: Sequence[Json]) -> Json:
    message: Json = {}
    blocks: dict[int, Json] = {}
    for event in events:
        match event.get("type"):
            case "message_start":
                message = event["message"]
                blocks = dict(enumerate(message.get("content") or ()))
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                _extend(blocks.setdefault(event["index"], {}), event["delta"])
            case "message_delta":
                message.update(event["delta"])
                usage = {name: n for name, n in (event.get("usage") or {}).items() if n is not None}
                message["usage"] = (message.get("usage") or {}) | usage
            case "error":
                message["error"] = event.get("error") or event
    for block in blocks.values():
        with suppress(ValueError):  # Input that was cut short stays as the block began.
            block["input"] = json.loads(block.pop("partial_json", ""))
    return message | {"content": [blocks[index] for index in sorted(blocks)]}


def _extend(block: Json, delta: Json) -> None:
    for name, piece in delta.items():
        if name == "citation":
            block["citations"] = [*(block.get("citations") or ()), piece]
        elif name != "type" and isinstance(piece, str):
            block[name] = (block.get(name) or "") + piece
