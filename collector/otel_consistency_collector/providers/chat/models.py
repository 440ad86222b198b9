"""What a model's name says about it."""

import re

from ..thinking import is_reasoning_model

_REREADS_REASONING = re.compile(r"deepseek|kimi|mimo|glm-", re.IGNORECASE)


def rereads_reasoning(model: str) -> bool:
    """Whether it needs its `reasoning_content` back after a tool call. Other servers refuse that field."""
    return bool(_REREADS_REASONING.search(model))


def cap_fields(model: str) -> tuple[str, ...]:
    """The fields for an output cap, the likelier first."""
    # A model that dislikes `max_tokens` says so, while some servers ignore the newer name.
    fields = ("max_tokens", "max_completion_tokens")
    return fields[::-1] if is_reasoning_model(model) else fields
