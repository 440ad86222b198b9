"""What may be spent."""

from typing import Annotated

from pydantic import Field

from .section import Section


class Price(Section):
    """Money for a million tokens. Cached input costs what other input does, unless its price is given."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


class BudgetSettings(Section):
    tokens_per_hour: float = Field(
        100_000,
        ge=0,
        description="The rate at which the token budget fills. It holds a day's worth. "
        "With spend_per_day, it applies only if you set it.",
    )
    spend_per_day: float | None = Field(
        None,
        ge=0,
        description="The most money to spend in any 24 hours: US dollars, or the currency of `prices`.",
    )
    prices: dict[str, Price] = Field(
        {},
        description='Money for a million tokens, by model: {"gpt-4o": {"input": 2.5, "output": 10}}, '
        "and optionally cache_read and cache_write. They override the built-in prices.",
    )
    currency: str = Field(
        "",
        pattern="^([A-Z]{3})?$",
        description="The currency of `prices`, such as EUR. Only with USD do the built-in prices "
        "stand in for the models that `prices` leaves out.",
    )
    budget_shares: dict[str, Annotated[float, Field(gt=0)]] = Field(
        {},
        description='Each service\'s weight in the budget, such as {"checkout": 3}. Any other has weight 1.',
    )

    @property
    def limits_tokens(self) -> bool:
        """Whether `tokens_per_hour` applies. A budget in money replaces its default."""
        return self.spend_per_day is None or "tokens_per_hour" in self.model_fields_set
