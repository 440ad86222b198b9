"""Tokens, and what they come to in money."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ..model import Json, Usage
from ..reports.terminal import counted, printable
from ..settings.budget import Price


@dataclass(frozen=True, slots=True)
class Cost:
    replays: int  # One for each step and mode.
    input_tokens: int
    output_tokens: int
    money: float | None  # In the currency of `prices`. None unless every model has a price.
    unpriced: tuple[str, ...] = ()  # The models that lack one, where others have one.

    @classmethod
    def of(cls, replays: int, usage: Mapping[str, Usage], prices: Mapping[str, Price]) -> Self:
        total = sum(usage.values(), Usage())
        unpriced = tuple(sorted(usage.keys() - prices.keys())) if prices else ()
        money = None
        if prices and not unpriced:
            money = sum((prices[model].of(used) for model, used in usage.items()), 0.0)
        return cls(replays, total.input_tokens, total.output_tokens, money, unpriced)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def to_json(self) -> Json:
        return {
            "replays": self.replays,
            "tokens": self.tokens,
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "money": self.money,
        }

    def __str__(self) -> str:
        text = f"{counted(self.tokens, 'token')} for {counted(self.replays, 'replay')}"
        if self.money is not None:
            return f"{text}, or {self.money:,.{2 if self.money >= 0.1 else 4}f} at your prices"
        if self.unpriced:
            return f"{text} (`prices` lacks {printable(', '.join(map(repr, self.unpriced)))})"
        return text
