"""What may be spent."""

from pydantic import Field

from ..model import Usage
from .section import Section


class Price(Section):
    """Money for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1e6


class BudgetSettings(Section):
    tokens_per_hour: float = Field(
        100_000, ge=0, description="The rate at which the token budget fills. It holds a day's worth."
    )
    prices: dict[str, Price] = Field(
        {}, description='Money for a million tokens, by model: {"gpt-4o": {"input": 2.5, "output": 10}}.'
    )
