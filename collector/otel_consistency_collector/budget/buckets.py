"""Where tokens come from: buckets in the store that refill, or a fixed number in memory."""

import math
from contextlib import suppress
from dataclasses import dataclass

from ..metrics import operations
from ..model import Unavailable, Usage
from ..settings import BudgetSettings
from ..store import Store, Transaction
from ..store.tables import buckets
from ..store.tables.counters import CounterBuffer
from ..store.tables.labels import Labels

PROBE_SHARE = 0.3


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
        level, at = buckets.load(tx, self.name) or (self.capacity, tx.now)
        return float(min(self.capacity, level + max(0, tx.now - at) * self.per_hour / 3600))

    def add(self, tx: Transaction, tokens: float) -> None:
        buckets.save(tx, self.name, min(self.capacity, self.level(tx) + tokens))


def main_bucket(settings: BudgetSettings) -> TokenBucket:
    return TokenBucket("all", settings.tokens_per_hour)


def probe_bucket(settings: BudgetSettings) -> TokenBucket:
    """Return the bucket that limits probes, which draw on the main one too."""
    return TokenBucket("probes", settings.tokens_per_hour * PROBE_SHARE)


class StoredBucket:
    """The store's tokens, as one purpose may draw on them. What is spent is counted under that purpose."""

    def __init__(
        self, store: Store, settings: BudgetSettings, *, purpose: str, labels: Labels, replica: str = ""
    ) -> None:
        self._store = store
        self._prices = settings.prices
        self._purpose = purpose
        self._labels = labels
        self._replica = replica
        self._buckets = [main_bucket(settings)]
        if purpose == "probes":
            self._buckets.append(probe_bucket(settings))
        self.capacity = min(bucket.capacity for bucket in self._buckets)

    async def available(self) -> float:
        return await self._store.reading(self._level)

    async def reserve(self, tokens: int) -> bool:
        return await self._store.writing(self._reserve, tokens)

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        # A store that is away must not cost the replies too. Their reservation then stays spent.
        with suppress(Unavailable):
            await self._store.writing(self._settle, reserved, used, model)

    def _level(self, tx: Transaction) -> float:
        return min(bucket.level(tx) for bucket in self._buckets)

    def _reserve(self, tx: Transaction, tokens: int) -> bool:
        tx.lock(buckets.LOCK)
        if self._level(tx) < tokens:
            return False
        for bucket in self._buckets:
            bucket.add(tx, -tokens)
        return True

    def _settle(self, tx: Transaction, reserved: int, used: Usage, model: str) -> None:
        tx.lock(buckets.LOCK)
        for bucket in self._buckets:
            bucket.add(tx, reserved - used.total)
        counts, labels = CounterBuffer(self._replica), (self._labels.value(tx, "model", model), self._purpose)
        counts.count(operations.REPLAY_TOKENS, *labels, amount=used.total)
        if price := self._prices.get(model):
            counts.count(operations.REPLAY_COST, *labels, amount=price.of(used))
        counts.save(tx)


class MemoryBucket:
    """A fixed number of tokens that never refills. None means no limit."""

    def __init__(self, tokens: float | None = None) -> None:
        self.capacity = self._level = math.inf if tokens is None else tokens

    async def reserve(self, tokens: int) -> bool:
        if tokens > self._level:
            return False
        self._level -= tokens
        return True

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        self._level += reserved - used.total
