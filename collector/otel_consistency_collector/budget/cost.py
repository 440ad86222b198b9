"""What work costs, in tokens and in money."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ..model import Json, Unavailable, Usage
from ..settings.budget import Price


@dataclass(frozen=True, slots=True, kw_only=True)
class Cost:
    """Tokens and their price. Those of a forecast's average step may be fractions."""

    replays: int = 0  # One for each step and mode, where they are counted.
    input_tokens: float = 0
    output_tokens: float = 0
    money: float | None = None  # In the currency of `prices`. None unless every model has a price.
    unpriced: tuple[str, ...] = ()  # The models that lack one, where others have one.

    @staticmethod
    def of(usages: Iterable[tuple[str, Usage]], prices: Mapping[str, Price], *, replays: int = 0) -> "Cost":
        """Price each model's usage, and add them up."""
        usages = list(usages)
        total = sum((usage for _, usage in usages), Usage())
        unpriced = tuple(sorted({model for model, _ in usages} - prices.keys())) if prices else ()
        is_priced = prices and not unpriced
        return Cost(
            replays=replays,
            input_tokens=total.input_tokens,
            output_tokens=total.output_tokens,
            money=sum((prices[model].of(usage) for model, usage in usages), 0.0) if is_priced else None,
            unpriced=unpriced,
        )

    @property
    def tokens(self) -> float:
        return self.input_tokens + self.output_tokens

    def require_within(self, available_tokens: float) -> None:
        """Raise Unavailable unless the whole job can be paid for. Half a job would prove nothing."""
        if self.tokens > available_tokens:
            raise Unavailable(
                f"This needs about {self.tokens:,.0f} tokens, and the budget has "
                f"{max(available_tokens, 0):,.0f}. "
                "Nothing was spent. Wait for it to fill, or raise --tokens-per-hour."
            )

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            replays=self.replays + other.replays,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            money=None if self.money is None or other.money is None else self.money + other.money,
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
        }

    def __str__(self) -> str:
        text = f"{self.tokens:,.0f} tokens"
        if self.replays:
            text += f" for {self.replays:,} replay{'s' * (self.replays > 1)}"
        if self.money:
            return f"{text} ({self.money:,.{2 if self.money >= 0.1 else 4}f} at your prices)"
        if self.unpriced:
            return f"{text} (`prices` lacks {', '.join(map(repr, self.unpriced))[:200]})"
        return text
