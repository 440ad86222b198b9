"""Tokens that a request used, or is expected to use."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Self


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0  # In every API, those read from and written to a prompt cache included.
    output_tokens: int = 0  # Thinking included.
    _: KW_ONLY
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    hour_cache_write_tokens: int = 0  # Those of `cache_write_tokens` that are kept an hour, and cost more.
    flex: bool = False  # The provider says that it served all of this on its flex tier.
    # How many requests this is the sum of. A long prompt has a higher rate than several short ones.
    requests: int = field(default=1, compare=False)

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Self) -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            cache_read_tokens=self.cache_read_tokens + other.cache_read_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            hour_cache_write_tokens=self.hour_cache_write_tokens + other.hour_cache_write_tokens,
            flex={usage.flex for usage in (self, other) if usage.total} == {True},
            requests=sum(usage.requests for usage in (self, other) if usage.total) or 1,
        )
