"""The gate that every paid request passes."""

from dataclasses import dataclass
from typing import Protocol, Self


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Self) -> "Usage":
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens)


class Budget(Protocol):
    @property
    def capacity(self) -> float:
        """The largest reservation that can ever succeed."""

    async def reserve(self, tokens: int) -> bool:
        """Take `tokens` before sending. False means that they are not there now."""

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        """Replace a reservation by what was spent. One that is never settled stays spent."""
