"""Where tokens come from: the store's limits, which refill, or a fixed number in memory."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

from ..metrics import operations
from ..model import Skip, Unavailable, Usage
from ..settings import Settings
from ..store import Store, Transaction
from ..store.batching import Batcher
from ..store.tables import buckets
from ..store.tables.buckets import Spend
from ..store.tables.counters import CounterBuffer
from ..store.tables.labels import Labels
from .budget import Hold
from .cost import Cost
from .limits import Limit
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
        self._reservations = Batcher(store.writing, self._reserve)
        self._settlements = Batcher(store.writing, self._settle)
        with store.read() as tx:
            self.level(tx)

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
        return await self._reservations.submit((model, options))

    async def settle(self, hold: Hold, used: Usage) -> None:
        # A store that is away must not cost the replies too. Their reservation then stays spent.
        with suppress(Unavailable):
            await self._settlements.submit((hold, used))

    def _reserve(self, tx: Transaction, asked: Sequence[tuple[str, Sequence[Usage]]]) -> list[Hold | None]:
        tx.lock(buckets.LOCK)
        left = {limit: max(limit.left(tx), 0) for limit in self._terms.limits}
        holds: list[Hold | None] = []
        taken = Spend()
        for model, options in asked:
            hold = None
            for usage in options:
                spend = self._terms.at_most(model, usage)
                if all(limit.amount(taken.plus(spend)) <= left[limit] for limit in left):
                    taken = taken.plus(spend)
                    spare = usage.total * _times_it_fits(spend, left, taken)
                    hold = Hold(model=model, usage=usage, money=spend.money, at=tx.now, spare=spare)
                    break
            holds.append(hold)
        for limit in left:
            limit.take(
                tx, taken
            )  # Even of nothing: it notes the time, so that a clock going back is noticed.
        return holds

    def _settle(self, tx: Transaction, settled: Sequence[tuple[Hold, Usage]]) -> list[None]:
        tx.lock(buckets.LOCK)
        counts = CounterBuffer(self._replica)
        reserved: dict[float, Spend] = defaultdict(Spend)  # By the start of their slot in the ledger.
        spent: dict[float, Spend] = defaultdict(Spend)
        for hold, used in settled:
            at, spend = buckets.start_of_slot(hold.at), self._terms.spend(hold.model, used)
            reserved[at] = reserved[at].plus(Spend(hold.money, hold.usage.total))
            spent[at] = spent[at].plus(spend)
            labels = self._labels.value(tx, "model", hold.model), self._purpose
            counts.count(operations.REPLAY_TOKENS, *labels, amount=used.total)
            if spend.money:
                counts.count(operations.REPLAY_COST, *labels, amount=spend.money)
        for at, limit in product(reserved, self._terms.limits):
            limit.exchange(tx, reserved[at], at, spent[at])
        if self._terms.money:
            self.level(tx)
        counts.save(tx)
        return [None] * len(settled)


def _times_it_fits(spend: Spend, left: Mapping[Limit, float], taken: Spend) -> float:
    binding = (limit for limit in left if limit.amount(spend))
    return min(((left[each] - each.amount(taken)) / each.amount(spend) for each in binding), default=0)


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
