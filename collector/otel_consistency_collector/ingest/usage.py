"""The tokens that a call's span reports, under any dialect's names."""

from .values import Attributes

_INPUT = (
    "gen_ai.usage.input_tokens",
    "llm.token_count.prompt",
    "gen_ai.usage.prompt_tokens",
    "ai.usage.inputTokens",
    "ai.usage.promptTokens",
)
_CACHE_READ = (
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "gen_ai.usage.details.cache_read_tokens",
    "llm.token_count.prompt_details.cache_read",
    "ai.usage.cachedInputTokens",
)
_CACHE_WRITE = (
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "gen_ai.usage.cache_write.input_tokens",
    "llm.token_count.prompt_details.cache_write",
    "ai.usage.inputTokenDetails.cacheWriteTokens",
)
_OUTPUT = (
    "gen_ai.usage.output_tokens",
    "llm.token_count.completion",
    "gen_ai.usage.completion_tokens",
    "ai.usage.outputTokens",
    "ai.usage.completionTokens",
)


def input_tokens(attributes: Attributes) -> int:
    """Cached ones included. Some libraries pass on Anthropic's count, which leaves those out."""
    given, cached = (
        attributes.count(*_INPUT),
        attributes.count(*_CACHE_READ) + attributes.count(*_CACHE_WRITE),
    )
    return given + cached if cached > given else given


def output_tokens(attributes: Attributes) -> int:
    return attributes.count(*_OUTPUT)
