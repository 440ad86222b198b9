import asyncio

import pytest

from otel_consistency_collector.model import Unavailable
from otel_consistency_collector.store.batching import Batcher


class Inverses:
    def __init__(self):
        self.batches = []
        self.submit = Batcher(self._within, self._invert).submit

    async def _within(self, work, numbers):
        self.batches.append(numbers)
        await asyncio.sleep(0)
        return work(None, numbers)

    def _invert(self, tx, numbers):
        if None in numbers:
            raise Unavailable("away")
        return [1 / number for number in numbers]


async def test_calls_that_come_together_share_a_batch_and_get_their_own_results():
    inverses = Inverses()
    assert await asyncio.gather(*map(inverses.submit, (1, 2, 4))) == [1, 0.5, 0.25]
    assert await inverses.submit(5) == 0.2 and inverses.batches == [[1, 2, 4], [5]]


async def test_one_items_fault_is_its_own():
    one, fault, other = await asyncio.gather(*map(Inverses().submit, (1, 0, 4)), return_exceptions=True)
    assert (one, other) == (1, 0.25) and isinstance(fault, ZeroDivisionError)


async def test_a_store_that_is_away_is_not_asked_for_each():
    inverses = Inverses()
    faults = await asyncio.gather(*map(inverses.submit, (1, None)), return_exceptions=True)
    assert all(isinstance(fault, Unavailable) for fault in faults) and len(inverses.batches) == 1


async def test_a_caller_that_gives_up_leaves_the_others_their_results():
    inverses = Inverses()
    first, second = (asyncio.create_task(inverses.submit(number)) for number in (1, 2))
    await asyncio.sleep(0)
    first.cancel()
    assert await second == 0.5
    with pytest.raises(asyncio.CancelledError):
        await first
