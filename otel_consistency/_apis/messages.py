"""Anthropic Messages."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .api import AFTER_ASSISTANT, AFTER_USER, START, Json, Summary, after_tools, extended, field, listed

NAME = "anthropic.messages"
HISTORY = "messages"
INLINE_TOOLS: tuple[bytes, ...] = (b"tool_addition",)

_INPUT_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def site(body: Json) -> str:
    results: list[Any] = []
    user_spoke_last = False
    for message in reversed(listed(body.get(HISTORY))):
        role = field(message, "role")
        if role == "assistant":
            if user_spoke_last or not results:
                return AFTER_USER if user_spoke_last else AFTER_ASSISTANT
            tools = {field(call, "id"): field(call, "name") for call in _blocks(message, "tool_use")}
            return after_tools(tools.get(field(result, "tool_use_id")) for result in results)
        if role == "user":
            answers = _blocks(message, "tool_result")
            says_more = not answers or len(answers) < len(field(message, "content"))
            user_spoke_last = user_spoke_last or (says_more and not results)
            results += answers
    return START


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
