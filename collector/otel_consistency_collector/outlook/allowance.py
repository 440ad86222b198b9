"""A day's budget, as forecasts reckon with it."""

import math
from dataclasses import dataclass

from ..budget import WATCH_SHARE, Cost, Prices, money_text
from ..settings import Settings

DAYS_A_MONTH = 30

_MONEY_USED = 0.95  # Sampling leaves a little of a limit in money unspent, since none of it can be saved up.


@dataclass(frozen=True, slots=True)
class Allowance:
    """A limit that is not set is infinite."""

    tokens: float
    money: float
    currency: str
    watch_share: float

    @staticmethod
    def of(settings: Settings) -> "Allowance":
        return Allowance(
            24 * settings.tokens_per_hour if settings.limits_tokens else math.inf,
            math.inf if settings.spend_per_day is None else settings.spend_per_day,
            Prices(settings).currency,
            WATCH_SHARE if settings.probe_interval else 0,
        )

    def times(self, cost: Cost) -> float:
        """Return how often the whole budget pays for this in a day."""
        return min(_times(self.tokens, cost.tokens), _times(self.money, cost.money or 0))

    def for_watch(self, wanted: Cost) -> Cost:
        return wanted * min(1, self.watch_share * self.times(wanted)) if self.watch_share else wanted * 0

    def steps(self, step: Cost, watch: Cost) -> float:
        """Return the steps a day that can be scored. Tokens that the watch leaves pass on; money does not."""
        money = self.money * (1 - self.watch_share) * _MONEY_USED
        return min(_times(self.tokens - watch.tokens, step.tokens), _times(money, step.money or 0))

    def options_for(self, cost: Cost, *, steps: bool = False) -> str:
        """Return the options, such as "--spend-per-day 12", under which the whole budget pays this a day."""
        money = (cost.money or 0) / ((1 - self.watch_share) * _MONEY_USED if steps else 1)
        options = [f"--tokens-per-hour {_round_up(cost.tokens / 24):.0f}"] * (cost.tokens > self.tokens)
        return " ".join(options + [f"--spend-per-day {_round_up(money):g}"] * (money > self.money))

    def __str__(self) -> str:
        limits = []
        if self.tokens < math.inf:
            limits.append(
                f"{self.tokens / 24:,.0f} tokens an hour, from a bucket of {self.tokens:,.0f}, full at first"
            )
        if self.money < math.inf:
            daily, monthly = (money_text(self.money * days, self.currency) for days in (1, DAYS_A_MONTH))
            limits.append(f"{daily} in any 24 hours, so at most {monthly} a month")
        watch = f" The provider watch has {self.watch_share:.0%} of it." if self.watch_share else ""
        return "; and ".join(limits) + "." + watch


def _times(allowed: float, each: float) -> float:
    return allowed / each if each else math.inf


def _round_up(amount: float) -> float:
    """To two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(amount)) - 1) if amount > 0 else 1
    return float(f"{math.ceil(amount / unit) * unit:.2g}")
