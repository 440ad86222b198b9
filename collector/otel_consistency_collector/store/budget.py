"""The token budget: a bucket in the store, so that it holds across restarts and replicas."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from ..metrics import operations
from ..model import Budget, Unavailable, Usage
from ..settings import BudgetSettings
from .engines.base import Store, Transaction
from .tables.counters import CounterBuffer
from .tables.labels import Labels

PROBE_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Bucket:
    """Starts full, fills steadily and holds a day's worth. A reply that outran its reservation is a debt."""

    name: str
    per_hour: float

    @property
    def capacity(self) -> float:
        return 24 * self.per_hour

    def level(self, tx: Transaction) -> float:
        level, at = tx.one("SELECT level, at FROM buckets WHERE name = ?", self.name) or (
            self.capacity,
            tx.now,
        )
        return float(min(self.capacity, level + max(0, tx.now - at) * self.per_hour / 3600))

    def add(self, tx: Transaction, tokens: float) -> None:
        # The time never moves back, or a clock that was corrected would fill the same hours twice.
        tx.execute(
            "INSERT INTO buckets (name, level, at) VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE SET "
            "level = excluded.level, "
            "at = CASE WHEN excluded.at > buckets.at THEN excluded.at ELSE buckets.at END",
            self.name,
            min(self.capacity, self.level(tx) + tokens),
            tx.now,
        )


def main_bucket(settings: BudgetSettings) -> Bucket:
    return Bucket("all", settings.tokens_per_hour)


def save_rate(tx: Transaction, settings: BudgetSettings) -> None:
    tx.lock("budget")
    tx.execute("DELETE FROM budget_rate")
    tx.execute("INSERT INTO budget_rate VALUES (?)", settings.tokens_per_hour)


def saved_rate(tx: Transaction) -> float | None:
    """That of the last `serve` to start. A command with another would drain or overfill the shared bucket."""
    rate: float | None = tx.value("SELECT tokens_per_hour FROM budget_rate")
    return rate


class StoredBudget:
    """A `Budget` for one purpose. It also counts what is spent."""

    def __init__(
        self, store: Store, settings: BudgetSettings, purpose: str, labels: Labels, replica: str = ""
    ) -> None:
        self._store = store
        self._prices = settings.prices
        self._purpose = purpose
        self._labels = labels
        self._replica = replica
        self._buckets = [main_bucket(settings)]
        if purpose == "probes":
            self._buckets.append(Bucket(purpose, settings.tokens_per_hour * PROBE_SHARE))

    @property
    def capacity(self) -> float:
        return min(bucket.capacity for bucket in self._buckets)

    async def reserve(self, tokens: int) -> bool:
        return await self._store.writing(self._reserve, tokens)

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        # A store that is away must not cost the replies too. Their reservation then stays spent.
        with suppress(Unavailable):
            await self._store.writing(self._settle, reserved, used, model)

    def _reserve(self, tx: Transaction, tokens: int) -> bool:
        tx.lock("budget")
        if any(bucket.level(tx) < tokens for bucket in self._buckets):
            return False
        for bucket in self._buckets:
            bucket.add(tx, -tokens)
        return True

    def _settle(self, tx: Transaction, reserved: int, used: Usage, model: str) -> None:
        tx.lock("budget")
        for bucket in self._buckets:
            bucket.add(tx, reserved - used.total)
        tally, labels = CounterBuffer(self._replica), (self._labels.value(tx, "model", model), self._purpose)
        tally.count(operations.REPLAY_TOKENS, *labels, amount=used.total)
        if price := self._prices.get(model):
            tally.count(operations.REPLAY_COST, *labels, amount=price.of(used))
        tally.save(tx)


class PatientBudget:
    """Waits for tokens, in turn. If cheap steps could pass a dear one, it would never be replayed."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._line = asyncio.Lock()
        self.capacity = budget.capacity
        self.reserved = 0  # And not yet settled.

    async def reserve(self, tokens: int) -> bool:
        async with self._line:
            while not await self._budget.reserve(tokens):
                await asyncio.sleep(0.25)
        self.reserved += tokens
        return True

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        try:
            await self._budget.settle(reserved, used, model)
        finally:
            self.reserved -= reserved


class CautiousBudget:
    """Keeps a tenth of the bucket reserved at most, or one replay's worth. A crash loses what is reserved."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._line = asyncio.Lock()
        self._settled = asyncio.Event()
        self._reserved = 0
        self.capacity = budget.capacity

    async def reserve(self, tokens: int) -> bool:
        async with self._line:
            while self._reserved and self._reserved + tokens > self.capacity / 10:
                self._settled.clear()
                await self._settled.wait()
            granted = await self._budget.reserve(tokens)
            self._reserved += tokens * granted
        return granted

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        self._reserved -= reserved
        self._settled.set()
        await self._budget.settle(reserved, used, model)
