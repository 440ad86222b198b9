"""What a model's name says about it, in both of OpenAI's APIs."""

import re

_REASONING_MODEL = re.compile(r"(^|/)(o\d|gpt-([5-9]|\d\d+(?<!35))\b(?!.*chat))")


def is_reasoning_model(model: str) -> bool:
    """Whether it is one of OpenAI's models that reason before they answer, and refuse `max_tokens`."""
    return bool(_REASONING_MODEL.search(model))


def cap_fields(model: str) -> tuple[str, ...]:
    """The fields for an output cap, the likelier first."""
    # A model that dislikes `max_tokens` says so, while some servers ignore the newer name.
    fields = ("max_tokens", "max_completion_tokens")
    return fields[::-1] if is_reasoning_model(model) else fields
