"""The two limits that a store enforces: tokens an hour, and money in any 24 hours.

Of each, the provider watch has a share that nothing else can take.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Protocol

from ..store import Transaction
from ..store.tables import buckets
from ..store.tables.buckets import BucketRow, Spend

_HOUR = 3600
_PRICE_OF_A_TOKEN = (
    5e-6  # For figures in tokens, until some money has been spent. No reservation rests on it.
)


class Pace(NamedTuple):
    """How fast to plan on spending a limit, so that scoring never has to stop."""

    per_hour: float  # For a steady flow. The fuller the budget, the more.
    held_back: float  # What a burst must leave for later.


class Limit(Protocol):
    """One limit, as the watch or everything else sees it. Amounts are in the limit's own unit."""

    @property
    def capacity(self) -> float:
        """The most that can ever be left."""

    def amount(self, spend: Spend) -> float: ...

    def left(self, tx: Transaction) -> float: ...

    def take(self, tx: Transaction, spend: Spend) -> None: ...

    def exchange(self, tx: Transaction, reserved: Spend, at: float, spent: Spend) -> None:
        """Replace what was reserved at a time by what was spent."""

    def tokens_per_unit(self, tx: Transaction) -> float: ...

    def pace(self, tx: Transaction, free: float) -> Pace:
        """`free` is the part of the capacity that is neither spent nor promised."""


@dataclass(frozen=True, slots=True)
class TokenBucket:
    """A bucket in the store that starts full, fills steadily and holds a day's worth.

    A reply that outran its reservation leaves it below zero.
    """

    name: str
    per_hour: float

    @property
    def capacity(self) -> float:
        return 24 * self.per_hour

    def level(self, tx: Transaction) -> float:
        return self._now(tx).level

    def add(self, tx: Transaction, tokens: float) -> None:
        now = self._now(tx)
        buckets.save(tx, self.name, now._replace(level=min(self.capacity, now.level + tokens)))

    def _now(self, tx: Transaction) -> BucketRow:
        level, at, last_refill = buckets.load(tx, self.name) or BucketRow(self.capacity, tx.now)
        inflow = (tx.now - at) * self.per_hour / _HOUR
        if inflow < 0:
            # A clock that was corrected takes back what its jump gave, so that no hour fills twice.
            taken = min(-inflow, max(last_refill, self.per_hour), max(level, 0))
            return BucketRow(min(self.capacity, level - taken), tx.now, max(0, last_refill - taken))
        filled = min(self.capacity, level + inflow)
        return BucketRow(filled, tx.now, max(0, filled - level) if inflow > self.per_hour else last_refill)


class TokenLimit:
    """All tokens come from one bucket. A second holds the watch's part of it, whose overflow others get."""

    def __init__(self, per_hour: float, watch_share: float, *, by_watch: bool = False) -> None:
        self.whole = TokenBucket("all", per_hour)
        self._watch = TokenBucket("probes", per_hour * watch_share)
        self._by_watch = by_watch
        self.capacity = self._watch.capacity if by_watch else self.whole.capacity - self._watch.capacity

    def amount(self, spend: Spend) -> float:
        return spend.tokens

    def left(self, tx: Transaction) -> float:
        whole, watch = self.whole.level(tx), self._watch.level(tx)
        return min(whole, watch) if self._by_watch else min(whole - max(watch, 0), self.capacity)

    def take(self, tx: Transaction, spend: Spend) -> None:
        self.whole.add(tx, -spend.tokens)
        # Both are saved, or a raised budget would find the watch's full and all else promised to it.
        if self._watch.per_hour:
            self._watch.add(tx, -spend.tokens if self._by_watch else 0)

    def exchange(self, tx: Transaction, reserved: Spend, at: float, spent: Spend) -> None:
        self.take(tx, Spend(tokens=spent.tokens - reserved.tokens))

    def tokens_per_unit(self, tx: Transaction) -> float:
        return 1

    def pace(self, tx: Transaction, free: float) -> Pace:
        # The bucket settles two fifths full, which carries the busy hours. An eighth is for a quiet service.
        return Pace(self.capacity / 24 * (0.6 + free), self.capacity / 8)


class MoneyLimit:
    """A sliding window over a ledger. A bucket that starts full would let the first day spend twice."""

    def __init__(self, per_day: float, watch_share: float, *, by_watch: bool = False) -> None:
        self._per_day, self._by_watch = per_day, by_watch
        self.capacity = per_day * (watch_share if by_watch else 1 - watch_share)

    def amount(self, spend: Spend) -> float:
        return spend.money

    def left(self, tx: Transaction) -> float:
        own = buckets.spent_in_a_day(tx, by_watch=self._by_watch).money
        others = buckets.spent_in_a_day(tx, by_watch=not self._by_watch).money
        return min(self.capacity, self._per_day - others) - own

    def take(self, tx: Transaction, spend: Spend) -> None:
        buckets.add_spend(tx, spend, by_watch=self._by_watch, at=tx.now)

    def exchange(self, tx: Transaction, reserved: Spend, at: float, spent: Spend) -> None:
        buckets.add_spend(tx, Spend(-reserved.money, -reserved.tokens), by_watch=self._by_watch, at=at)
        self.take(tx, spent)

    def tokens_per_unit(self, tx: Transaction) -> float:
        for by_watch in (self._by_watch, not self._by_watch):
            money, tokens = buckets.spent_in_a_day(tx, by_watch=by_watch)
            if tokens >= 1:
                return tokens / max(money, 1e-9)
        return 1 / _PRICE_OF_A_TOKEN

    def pace(self, tx: Transaction, free: float) -> Pace:
        # Money comes back a day after it was spent, and not before. So a burst leaves enough to go on at a
        # fifth of the usual pace until then.
        returns = buckets.returns(tx, by_watch=self._by_watch)
        returned = [0.0, *accumulate(money for _, money in returns)]
        hours = [*(hours for hours, _ in returns), 24]
        held_back = max(self.capacity / 5 * min(h / 24, 1) - r for h, r in zip(hours, returned, strict=True))
        return Pace(self.capacity / 24 * (0.9 + free), held_back)
