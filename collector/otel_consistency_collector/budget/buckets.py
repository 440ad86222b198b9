"""Where tokens come from: the store's limits, which refill, or a fixed number in memory."""

import math
from collections.abc import Sequence
from contextlib import suppress

from ..metrics import operations
from ..model import Skip, Unavailable, Usage
from ..settings import Settings
from ..store import Store, Transaction
from ..store.tables import buckets
from ..store.tables.buckets import Spend
from ..store.tables.counters import CounterBuffer
from ..store.tables.labels import Labels
from .budget import Hold
from .cost import Cost
from .prices import money_text
from .terms import LARGEST_SHARE, Terms

WATCH = "probes"  # The purpose that draws on the watch's share.


class StoredBucket:
    """The store's budget, as one purpose may draw on it. What is spent is counted under that purpose.

    Under a limit in money, the figures in tokens are at the average price of what was spent lately.
    """

    def __init__(
        self, store: Store, settings: Settings, *, purpose: str, labels: Labels, replica: str = ""
    ) -> None:
        self._store = store
        self._purpose = purpose
        self._labels = labels
        self._replica = replica
        self._terms = Terms(settings, by_watch=purpose == WATCH)
        with store.read() as tx:
            self.level(tx)

    @property
    def per_hour(self) -> float:
        return self.capacity / 24

    def most_per_replay(self, model: str, like: Usage) -> float:
        # At this model's own prices, which may be a hundred times the average.
        uncached = Usage(like.input_tokens, like.output_tokens, requests=like.requests)
        share = self._terms.share_of(self._terms.at_most(model, uncached))
        return like.total * LARGEST_SHARE / share if share else math.inf

    def level(self, tx: Transaction) -> float:
        """Return the tokens that can be spent now."""
        worth = [(limit, limit.tokens_per_unit(tx)) for limit in self._terms.limits]
        self.capacity = min(limit.capacity * tokens for limit, tokens in worth)
        return min(limit.left(tx) * tokens for limit, tokens in worth)

    async def available(self) -> float:
        return await self._store.reading(self.level)

    async def require(self, cost: Cost) -> None:
        """Raise Unavailable unless the whole job can be paid for. Half a job would prove nothing."""
        terms = self._terms
        if terms.money and cost.unpriced:
            raise Unavailable(terms.prices.advice(cost.unpriced))
        for limit in terms.limits:
            left = max(await self._store.reading(limit.left), 0)
            if limit.amount(Spend(cost.money or 0, cost.tokens)) > left:
                in_money = limit is terms.money
                needs = (
                    money_text(cost.money or 0, cost.currency) if in_money else f"{cost.tokens:,.0f} tokens"
                )
                has = money_text(left, cost.currency) if in_money else f"{left:,.0f}"
                raise Unavailable(
                    f"This needs about {needs}, and the budget has {has}. Nothing was spent. "
                    f"Wait for it to fill, or raise {'--spend-per-day' if in_money else '--tokens-per-hour'}."
                )

    async def refusal(self, model: str, usage: Usage) -> Skip | None:
        await self._terms.prices.load()
        if self._terms.money and not self._terms.prices.has(model):
            return Skip.NO_PRICE
        return Skip.TOO_COSTLY if self._terms.share_of(self._terms.at_most(model, usage)) > 1 else None

    async def reserve(self, model: str, *options: Usage) -> Hold | None:
        return await self._store.writing(self._reserve, model, options)

    async def settle(self, hold: Hold, used: Usage) -> None:
        # A store that is away must not cost the replies too. Their reservation then stays spent.
        with suppress(Unavailable):
            await self._store.writing(self._settle, hold, used)

    def _reserve(self, tx: Transaction, model: str, options: Sequence[Usage]) -> Hold | None:
        tx.lock(buckets.LOCK)
        left = {limit: limit.left(tx) for limit in self._terms.limits}
        for usage in options:
            spend = self._terms.at_most(model, usage)
            if all(limit.amount(spend) <= max(left[limit], 0) for limit in left):
                for limit in left:
                    limit.take(tx, spend)
                return Hold(model=model, usage=usage, money=spend.money, at=tx.now)
        for limit in left:
            limit.take(tx, Spend())  # It notes the time, so that a clock that went back is noticed.
        return None

    def _settle(self, tx: Transaction, hold: Hold, used: Usage) -> None:
        tx.lock(buckets.LOCK)
        spent = self._terms.spend(hold.model, used)
        for limit in self._terms.limits:
            limit.exchange(tx, Spend(hold.money, hold.usage.total), hold.at, spent)
        if self._terms.money:
            self.level(tx)
        counts = CounterBuffer(self._replica)
        labels = self._labels.value(tx, "model", hold.model), self._purpose
        counts.count(operations.REPLAY_TOKENS, *labels, amount=used.total)
        if spent.money:
            counts.count(operations.REPLAY_COST, *labels, amount=spent.money)
        counts.save(tx)


class MemoryBucket:
    """A fixed number of tokens that never refills. None means no limit."""

    def __init__(self, tokens: float | None = None) -> None:
        self.capacity = self._level = math.inf if tokens is None else tokens

    def most_per_replay(self, model: str, like: Usage) -> float:
        return math.inf

    async def refusal(self, model: str, usage: Usage) -> Skip | None:
        return Skip.TOO_COSTLY if usage.total > self.capacity else None

    async def reserve(self, model: str, *options: Usage) -> Hold | None:
        for usage in options:
            if usage.total <= self._level:
                self._level -= usage.total
                return Hold(model=model, usage=usage)
        return None

    async def settle(self, hold: Hold, used: Usage) -> None:
        self._level += hold.usage.total - used.total
