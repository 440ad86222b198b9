"""Group commit: calls that come while one is in the store share the next transaction.

A call that comes alone waits for nothing. Under load, a batch saves the hand-overs between threads, and on
PostgreSQL the round trips, which are most of what a small transaction costs.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from ..model import Unavailable
from .engines.base import Transaction

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Batcher(Generic[_Item, _Result]):
    """Has `work` turn the waiting items into their results, within `Store.writing` or `Store.reading`."""

    def __init__(
        self,
        within: Callable[..., Awaitable[Sequence[_Result]]],
        work: Callable[[Transaction, Sequence[_Item]], Sequence[_Result]],
        *,
        largest: int = 64,
    ) -> None:
        self._within, self._work, self._largest = within, work, largest
        self._waiting: list[tuple[_Item, asyncio.Future[_Result]]] = []
        self._task: asyncio.Task[None] | None = None

    async def submit(self, item: _Item) -> _Result:
        """Return the item's result. If the caller is cancelled, the item is run all the same."""
        result: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, result))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return await result

    async def _drain(self) -> None:
        while batch := self._waiting[: self._largest]:
            del self._waiting[: self._largest]
            await self._settle(batch)

    async def _settle(self, batch: list[tuple[_Item, asyncio.Future[_Result]]]) -> None:
        try:
            results = await self._within(self._work, [item for item, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, Unavailable):  # One item's fault is its own.
                for each in batch:
                    await self._settle([each])
                return
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                if not future.done():
                    future.set_result(result)
