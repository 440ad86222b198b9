"""The budget: reservations against a bucket, granted in order."""

import asyncio
import math
from collections import defaultdict
from contextlib import suppress
from time import monotonic
from typing import Protocol

from ..model import Usage

_POLL_SECONDS = 0.25


class Bucket(Protocol):
    """A supply of tokens. A `Budget` is one too, so that one budget can be part of another."""

    @property
    def capacity(self) -> float:
        """The largest reservation that can ever succeed."""

    async def reserve(self, tokens: int) -> bool:
        """Take `tokens` before sending, or return False if they are not there now."""

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        """Replace a reservation by what was spent. One that is never settled stays spent."""


class Budget:
    """Grants reservations from a bucket, first come first served, and adds up what they spent.

    If cheap steps could pass a costly one, it would never be replayed. A reservation that the bucket can't
    cover waits for those still open, since most of each comes back, and for `wait_seconds` from the budget's
    creation for a refill. A crash loses what is reserved, so `most_reserved` bounds that, though one
    reservation alone may exceed it. Whoever reserves must settle before reserving again.
    """

    def __init__(self, bucket: Bucket, *, wait_seconds: float = 0, most_reserved: float = math.inf) -> None:
        self.capacity = bucket.capacity
        self.reserved = 0
        self.spent_by_model: dict[str, Usage] = defaultdict(Usage)
        self._bucket = bucket
        self._deadline = monotonic() + wait_seconds
        self._most_reserved = most_reserved
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    @property
    def spent(self) -> Usage:
        return sum(self.spent_by_model.values(), Usage())

    async def reserve(self, tokens: int) -> bool:
        async with self._queue:
            while True:
                self._settled.clear()
                open_tokens = self.reserved
                has_room = not open_tokens or open_tokens + tokens <= self._most_reserved
                if has_room and await self._bucket.reserve(tokens):
                    self.reserved += tokens
                    return True
                if not open_tokens and monotonic() >= self._deadline:
                    return False
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._settled.wait(), _POLL_SECONDS)

    async def settle(self, reserved: int, used: Usage, model: str) -> None:
        if used.total:
            self.spent_by_model[model] += used
        try:
            await self._bucket.settle(reserved, used, model)
        finally:
            self.reserved -= reserved
            self._settled.set()
