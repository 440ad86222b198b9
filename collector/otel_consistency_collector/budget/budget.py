"""The budget: reservations against a bucket, granted in order."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Protocol

from ..model import Skip, Usage
from ..store.tables.buckets import Spend

_POLL_SECONDS = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class Hold:
    """What a bucket has set aside for some requests."""

    model: str
    usage: Usage
    money: float = 0
    at: float = 0
    spare: float = 0  # Tokens that the bucket had left after it, at its price.


class Bucket(Protocol):
    """A supply of tokens. A `Budget` is one too, so that one budget can be part of another."""

    @property
    def capacity(self) -> float:
        """The tokens that it holds when full."""

    def most_per_replay(self, model: str, like: Usage) -> float:
        """The tokens that one replay may take, in that mix of input and output."""

    async def refusal(self, model: str, usage: Usage) -> Skip | None:
        """Say why this can never be reserved, if so."""

    async def reserve(self, model: str, *options: Usage) -> Hold | None:
        """Set aside the first of the options that is there now, before sending."""

    async def settle(self, hold: Hold, used: Usage) -> None:
        """Replace a hold by what was spent. One that is never settled stays spent."""


class Budget:
    """Grants reservations from a bucket, first come first served, and adds up what they spent.

    If cheap steps could pass a costly one, it would never be replayed. A reservation that the bucket can't
    cover waits for those still open, since most of each comes back, and for `wait_seconds` from the budget's
    creation for a refill. A crash loses what is reserved, so `most_reserved` bounds that as a share of the
    bucket, though one reservation alone may exceed it. Whoever reserves must settle before reserving again.
    One of over `most_awaited` times `most_per_replay` waits for no refill, since all would wait behind it.
    """

    def __init__(
        self,
        bucket: Bucket,
        *,
        wait_seconds: float = 0,
        most_reserved: float = math.inf,
        most_awaited: float = math.inf,
    ) -> None:
        self.spent_by_model: dict[str, Usage] = defaultdict(Usage)
        self._bucket = bucket
        self._holds: list[Hold] = []
        self._deadline = monotonic() + wait_seconds
        self._most_reserved, self._most_awaited = most_reserved, most_awaited
        self._wanted = 0  # Tokens, by all who are reserving just now.
        self._asked = 0  # Those of them for which the bucket has yet to answer.
        self._spare = 0.0  # As its last answer said.
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    @property
    def reserved(self) -> Spend:
        holds = self._holds.copy()  # Other threads ask too.
        return Spend(sum(hold.money for hold in holds), sum(hold.usage.total for hold in holds))

    @property
    def spent(self) -> Usage:
        return sum(self.spent_by_model.values(), Usage())

    @property
    def capacity(self) -> float:
        return self._bucket.capacity

    def most_per_replay(self, model: str, like: Usage) -> float:
        return self._bucket.most_per_replay(model, like)

    async def refusal(self, model: str, usage: Usage) -> Skip | None:
        return await self._bucket.refusal(model, usage)

    async def reserve(self, model: str, *options: Usage) -> Hold | None:
        self._wanted += options[0].total
        try:
            # With plenty for all who ask there is no order to keep, and they can go to the store together.
            is_plenty = self._wanted <= min(self._spare / 2, self._room)
            if is_plenty and (hold := await self._ask(model, options[:1])):
                return hold
            async with self._queue:
                return await self._reserve_in_turn(model, options)
        finally:
            self._wanted -= options[0].total

    async def _reserve_in_turn(self, model: str, options: Sequence[Usage]) -> Hold | None:
        while True:
            self._settled.clear()
            is_alone = not self._open_tokens
            # A smaller option is slower, and so is taken only where no open reservation will come back.
            tried = [usage for usage in (options if is_alone else options[:1]) if usage.total <= self._room]
            if tried and (hold := await self._ask(model, tried)):
                return hold
            if is_alone and not self._awaits_refill(model, options[-1]):
                return None
            with suppress(TimeoutError):
                await asyncio.wait_for(self._settled.wait(), _POLL_SECONDS)

    async def _ask(self, model: str, options: Sequence[Usage]) -> Hold | None:
        self._asked += options[0].total
        try:
            hold = await self._bucket.reserve(model, *options)
        finally:
            self._asked -= options[0].total
        self._spare = hold.spare if hold else 0
        if hold:
            self._holds.append(hold)
        return hold

    @property
    def _open_tokens(self) -> float:
        return self.reserved.tokens + self._asked

    @property
    def _room(self) -> float:
        tokens = self._open_tokens
        return self._most_reserved * self.capacity - tokens if tokens else math.inf

    def _awaits_refill(self, model: str, usage: Usage) -> bool:
        is_outsized = usage.total > self._most_awaited * self.most_per_replay(model, usage)
        return monotonic() < self._deadline and not is_outsized

    async def settle(self, hold: Hold, used: Usage) -> None:
        if used.total:
            self.spent_by_model[hold.model] += used
        try:
            await self._bucket.settle(hold, used)
        finally:
            self._holds.remove(hold)
            self._settled.set()
