"""Marks a prompt for Claude's cache, which keeps only what is marked."""

from ...model import Json
from ..shapes import table, tables
from . import thinking

MOST_MARKS = 4

_MARK = {"type": "ephemeral"}  # Five minutes, the cheapest.


def with_cache_marks(body: Json) -> Json:
    """Marks the prompt's end, for the step's other requests, and the system prompt's, for other steps."""
    own, messages = marks(body), tables(body.get("messages"))
    if body.get("cache_control") or len(own) >= MOST_MARKS or not messages:
        return body
    marked = {**body, "messages": [*messages[:-1], marked_message(messages[-1])]}
    # A mark before one of the request's own could break the rule that longer lives come first.
    if not own and body.get("system") and not (isinstance(body["system"], str) and thinking.is_bound(body)):
        marked["system"] = _marked(body["system"])
    return marked


def marks(body: Json) -> list[Json]:
    """The cache marks in a request, at its top and in its tools, messages and their blocks."""
    inner = (
        marks(part) for name in ("tools", "system", "messages", "content") for part in tables(body.get(name))
    )
    own = [table(body["cache_control"])] if body.get("cache_control") else []
    return own + [mark for found in inner for mark in found]


def marked_message(message: Json) -> Json:
    content = message.get("content")
    return (
        {**message, "content": _marked(content)} if content and not message.get("cache_control") else message
    )


def _marked(content: object) -> object:
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if not isinstance(blocks, list):
        return content
    for at, block in reversed(list(enumerate(blocks))):
        if isinstance(block, dict) and block.get("type") not in thinking.BLOCKS and block.get("text") != "":
            return (
                content
                if marks(block)
                else [*blocks[:at], {**block, "cache_control": _MARK}, *blocks[at + 1 :]]
            )
    return content
