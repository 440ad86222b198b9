"""Claude's signed thinking blocks. From version 5.1, one is valid only after the prompt that led to it."""

from ...model import Json
from ..shapes import string, table, tables
from .models import version

BLOCKS = ("thinking", "redacted_thinking")


def is_bound(body: Json) -> bool:
    """Whether the history holds thinking that a change to the system prompt or a message would void."""
    if known := version(string(body.get("model"))):
        checks = known >= (5, 1)
    else:  # An alias, or another maker's model in this API.
        checks = table(body.get("thinking")).get("type") == "adaptive"
    return checks and any(map(_has_thinking, tables(body.get("messages"))))


def _has_thinking(message: Json) -> bool:
    return any(block.get("type") in BLOCKS for block in tables(message.get("content")))


def after_redaction(body: Json, original: Json | None) -> Json:
    """`body` without the thinking that redaction voided. `original` is None where the agent redacted."""
    messages, bound = tables(body.get("messages")), is_bound(body)
    if original is None:
        first_void = 0 if bound else len(messages)
    elif bound and any(body.get(name) != original.get(name) for name in ("system", "tools")):
        first_void = 0
    else:  # An older model checks only that the block itself is unchanged.
        pairs = enumerate(zip(messages, tables(original.get("messages")), strict=True))
        changed = (at for at, (now, was) in pairs if (now != was if bound else _own(now) != _own(was)))
        first_void = next(changed, len(messages))
    if not any(map(_has_thinking, messages[first_void:])):
        return body
    kept = (_without_thinking(message) for message in messages[first_void:])
    return {**body, "messages": [*messages[:first_void], *filter(None, kept)]}


def _own(message: Json) -> list[Json]:
    return [block for block in tables(message.get("content")) if block.get("type") in BLOCKS]


def _without_thinking(message: Json) -> Json | None:
    if not _has_thinking(message):
        return message
    content = [block for block in tables(message["content"]) if block.get("type") not in BLOCKS]
    return {**message, "content": content} if content else None
