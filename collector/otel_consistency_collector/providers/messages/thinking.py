"""Claude's signed thinking blocks. From version 5.1, one is valid only after the prompt that led to it."""

from ...model import Json
from ..shapes import string, table, tables
from .models import is_claude, version

BLOCKS = ("thinking", "redacted_thinking")

_IN_CHAT = ("thinking_blocks", "reasoning_details")  # Where LiteLLM and OpenRouter keep them.


def is_bound(body: Json) -> bool:
    """Whether the history holds thinking that a change to the system prompt or a message would void."""
    if known := version(string(body.get("model"))):
        checks = known >= (5, 1)
    else:  # An alias, or another maker's model in this API.
        checks = table(body.get("thinking")).get("type") == "adaptive"
    return checks and any(map(_thinking, tables(body.get("messages"))))


def after_redaction(body: Json, original: Json | None) -> Json:
    """`body` without the thinking that redaction voided. `original` is None where the agent redacted."""
    messages, bound = tables(body.get("messages")), is_bound(body)
    if original is None:
        first_void = 0 if bound else len(messages)
    elif bound and any(body.get(name) != original.get(name) for name in ("system", "tools")):
        first_void = 0
    else:  # An older model checks only that the block itself is unchanged.
        pairs = enumerate(zip(messages, tables(original.get("messages")), strict=True))
        changed = (
            at for at, (now, was) in pairs if (now != was if bound else _thinking(now) != _thinking(was))
        )
        first_void = next(changed, len(messages))
    if not any(map(_thinking, messages[first_void:])):
        return body
    kept = (_without_thinking(message) for message in messages[first_void:])
    return {**body, "messages": [*messages[:first_void], *filter(None, kept)]}


def after_redaction_in_chat(body: Json, original: Json | None) -> Json:
    return after_redaction(body, original) if is_claude(string(body.get("model"))) else body


def with_closing_system_text(body: Json, text: str) -> Json:
    """Adds a system message at the end, which is the only place that leaves bound thinking valid."""
    return {**body, "messages": [*tables(body.get("messages")), {"role": "system", "content": text}]}


def _thinking(message: Json) -> list[Json]:
    inline = [block for block in tables(message.get("content")) if block.get("type") in BLOCKS]
    return inline + [block for name in _IN_CHAT for block in tables(message.get(name))]


def _without_thinking(message: Json) -> Json | None:
    if not _thinking(message):
        return message
    kept = {name: value for name, value in message.items() if name not in _IN_CHAT}
    if isinstance(kept.get("content"), list):
        kept["content"] = [block for block in tables(kept["content"]) if block.get("type") not in BLOCKS]
    return kept if kept.get("content") or kept.get("tool_calls") else None
