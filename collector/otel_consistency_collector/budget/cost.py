"""What work costs, in tokens and in money."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..model import Json, Usage
from ..settings import BudgetSettings
from .prices import Prices, model_names, money_text


@dataclass(frozen=True, slots=True, kw_only=True)
class Cost:
    """Tokens and their price. Those of a forecast's average step may be fractions."""

    replays: int = 0  # One for each step and mode, where they are counted.
    input_tokens: float = 0
    output_tokens: float = 0
    money: float | None = None  # None unless every model has a price.
    currency: str = ""  # Empty for that of `prices`, where the user has not named it.
    unpriced: tuple[str, ...] = ()  # The models that lack one.

    @staticmethod
    def of(usages: Iterable[tuple[str, Usage]], settings: BudgetSettings, *, replays: int = 0) -> "Cost":
        """Price each model's usage, and add them up."""
        usages, prices = list(usages), Prices(settings)
        total = sum((usage for _, usage in usages), Usage())
        priced = [(model, prices.of(model, usage)) for model, usage in usages]
        unpriced = tuple(sorted({model for model, money in priced if money is None}))
        return Cost(
            replays=replays,
            input_tokens=total.input_tokens,
            output_tokens=total.output_tokens,
            money=None if unpriced else sum((money or 0 for _, money in priced), 0.0),
            currency=prices.currency,
            unpriced=unpriced,
        )

    @property
    def tokens(self) -> float:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            replays=self.replays + other.replays,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            money=None if self.money is None or other.money is None else self.money + other.money,
            currency=self.currency or other.currency,
            unpriced=tuple(sorted({*self.unpriced, *other.unpriced})),
        )

    def __mul__(self, times: float) -> "Cost":
        return replace(
            self,
            input_tokens=self.input_tokens * times,
            output_tokens=self.output_tokens * times,
            money=None if self.money is None else self.money * times,
        )

    def to_json(self) -> Json:
        return {
            "replays": self.replays,
            "tokens": self.tokens,
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "money": self.money,
            "currency": self.currency or None,
        }

    def __str__(self) -> str:
        text = f"{self.tokens:,.0f} tokens"
        if self.replays:
            text += f" for {self.replays:,} replay{'s' * (self.replays > 1)}"
        if self.money:
            return f"{text} ({money_text(self.money, self.currency)})"
        if self.unpriced:
            return f"{text} (no price for {model_names(self.unpriced)})"
        return text
