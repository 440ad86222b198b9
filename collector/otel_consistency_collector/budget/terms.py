"""The budget's terms: the limits that the settings give, and the prices of what counts against them."""

import math
from typing import NamedTuple

from ..model import Usage
from ..settings import BudgetSettings, Settings
from ..store import Transaction
from ..store.tables import buckets
from ..store.tables.buckets import Spend
from .limits import Limit, MoneyLimit, TokenLimit
from .prices import Prices

WATCH_SHARE = 0.3
LARGEST_SHARE = 0.1  # Of the whole budget, for one run or one reply.

_SHARED_SETTINGS = {*BudgetSettings.model_fields, "probe_interval"}


class Supply(NamedTuple):
    """What scoring can plan on, in the unit of `Terms.cost`."""

    level: float
    per_hour: float
    held_back: float


class Terms:
    """The limits of the watch, or of everything else.

    Plans need one measure of cost. It is tokens, or under a limit in money alone, millionths of the currency.
    Under both limits, usage that takes more of the money than of the tokens counts for that many more tokens.
    """

    def __init__(self, settings: Settings, *, by_watch: bool = False) -> None:
        self.watch_share = WATCH_SHARE if settings.probe_interval or by_watch else 0
        hourly, daily = settings.tokens_per_hour, settings.spend_per_day
        self.tokens = (
            TokenLimit(hourly, self.watch_share, by_watch=by_watch) if settings.limits_tokens else None
        )
        self.money = None if daily is None else MoneyLimit(daily, self.watch_share, by_watch=by_watch)
        self.limits: list[Limit] = [limit for limit in (self.tokens, self.money) if limit]
        self.prices = Prices(settings)
        # A day's worth, in the unit of `cost`.
        self.capacity = self.limits[0].capacity * (1 if self.tokens else 1e6)
        whole = self.capacity / (self.watch_share if by_watch else 1 - self.watch_share)
        self.largest_share = whole * LARGEST_SHARE

    def spend(self, model: str, usage: Usage) -> Spend:
        return Spend(self.prices.of(model, usage) or 0, usage.total)

    def at_most(self, model: str, usage: Usage) -> Spend:
        return Spend((self.money and self.prices.at_most(model, usage)) or 0, usage.total)

    def share_of(self, spend: Spend) -> float:
        """Return the part of a full budget that this takes, by the tighter limit."""
        return max(_ratio(limit.amount(spend), limit.capacity) for limit in self.limits)

    def cost(self, model: str, usage: Usage) -> int:
        if not (self.money and all(limit.capacity for limit in self.limits)):
            return usage.total
        return max(1, round(self.share_of(self.spend(model, usage)) * self.capacity))

    def supply(self, tx: Transaction, *, reserved: Spend, promised: float) -> Supply:
        """`promised` is the cost of all queued steps, so what those in flight have `reserved` is free."""
        if not all(limit.capacity for limit in self.limits):
            return Supply(0, 0, 0)
        each = []
        for limit in self.limits:
            unit = self.capacity / limit.capacity
            level = unit * (limit.left(tx) + limit.amount(reserved))
            pace = limit.pace(tx, max(0, level - promised) / self.capacity)
            each.append(Supply(level, unit * pace.per_hour, unit * pace.held_back))
        tightest = min(each, key=lambda supply: supply.level - supply.held_back)
        return tightest._replace(per_hour=min(supply.per_hour for supply in each))


class Balance(NamedTuple):
    """The whole budget. A limit in money shows in the tokens at the average price of late."""

    tokens_per_hour: float
    tokens: float  # What can be spent now.
    money: float | None


def balance(tx: Transaction, settings: Settings) -> Balance:
    hourly, daily = settings.tokens_per_hour, settings.spend_per_day
    level = TokenLimit(hourly, 0).whole.level(tx)
    if daily is None:
        return Balance(hourly, level, None)
    if not settings.limits_tokens:
        hourly = level = math.inf
    limit = MoneyLimit(daily, 0)
    worth, money = limit.tokens_per_unit(tx), limit.left(tx)
    return Balance(min(hourly, worth * daily / 24), min(level, worth * money), money)


def _ratio(amount: float, capacity: float) -> float:
    return amount / capacity if capacity else math.inf if amount else 0


def share_settings(tx: Transaction, settings: Settings) -> None:
    """Save `serve`'s budget, for the commands that join its store."""
    given = settings.model_dump(mode="json", include=_SHARED_SETTINGS, exclude_unset=True)
    buckets.save_settings(tx, settings.tokens_per_hour, given)


def as_served(tx: Transaction, settings: Settings) -> Settings:
    """Return the settings with `serve`'s budget, where they give none. Another would drain or overfill it."""
    saved = buckets.saved_settings(tx)
    served = Settings.model_validate(saved)
    taken = saved.keys() - settings.model_fields_set
    if served.spend_per_day is not None:
        taken |= {"prices", "currency"}  # Its ledger has one currency.
    return settings.model_copy(update={name: getattr(served, name) for name in taken})
