"""Marks a prompt for Bedrock's cache, with `cachePoint` blocks. Most models refuse them."""

import re

from ...model import Json
from ..messages.caching import MOST_MARKS
from ..shapes import string, table, tables

_POINT = {"cachePoint": {"type": "default"}}  # Five minutes, the cheapest.
_CLAUDE = re.compile(r"claude-(?!instant|v\d|3-(?:haiku|sonnet|opus|5-sonnet))")


def with_cache_marks(body: Json) -> Json:
    """Marks the prompt's end, for the step's other requests, and the system prompt's, for other steps."""
    model, own, messages = string(body.get("model")), marks(body), tables(body.get("messages"))
    is_claude = bool(_CLAUDE.search(model))
    if not (is_claude or "amazon.nova" in model) or len(own) >= MOST_MARKS or not messages:
        return body
    marked, last = dict(body), tables(messages[-1].get("content"))
    # Nova takes no mark beside a tool's result, and no model takes one after thinking or a document.
    may_follow = {"text", "image", "toolResult"} if is_claude else {"text", "image"}
    if last and last[-1].keys() <= may_follow:
        marked["messages"] = [*messages[:-1], {**messages[-1], "content": [*last, _POINT]}]
    # A mark before one of the request's own could break the rule that longer lives come first.
    if not own and (system := tables(body.get("system"))):
        marked["system"] = [*system, _POINT]
    return marked


def marks(body: Json) -> list[Json]:
    contents = (message.get("content") for message in tables(body.get("messages")))
    lists = (table(body.get("toolConfig")).get("tools"), body.get("system"), *contents)
    return [
        table(block["cachePoint"]) for blocks in lists for block in tables(blocks) if "cachePoint" in block
    ]
