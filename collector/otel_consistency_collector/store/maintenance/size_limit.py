"""Holds the store to `max_store_bytes`, and takes first from whatever filled it."""

import asyncio
import logging
from functools import partial
from math import ceil

from ...model import Skip
from .. import Store, Transaction
from ..queries import sizes
from ..queries.sizes import Holdings
from ..step_counters import StepCounters
from ..tables import fragments, leases, messages
from ..tables.runs import RUNS, lock_found, lock_traces
from ..tables.steps import STEPS
from .removal import AT_A_TIME, Removing, empty_steps, remove_runs

_log = logging.getLogger(__name__)

# Shares of the limit.
_HEADROOM = 0.9  # What deleting old runs goes down to.
_OUTSIZED_RUN = 0.05
_OUTSIZED_FRAGMENTS = 0.25

_LEASE_SECONDS = 20


class SizeLimit:
    def __init__(self, store: Store, limit: int, removing: Removing, process: str) -> None:
        self._store, self._limit, self._removing, self._process = store, limit, removing, process
        self._turn = asyncio.Lock()

    async def enforce(self) -> None:
        async with self._turn:
            if not await self._excess() or not await self._has_lease():
                return
            await self._drop_fragments()
            if not await self._excess():
                return
            held = await self._store.reading(sizes.holdings, outsized_from=_OUTSIZED_RUN * self._limit)
            for run, size in held.outsized_runs.most_common():
                _log.warning("The store is over max_store_bytes. The %d bytes of run %d go.", size, run)
                await self._cut_down(run)
                if not await self._excess():
                    return
            if await self._excess():
                await self._delete_oldest(held)

    async def _excess(self, share: float = 1) -> float:
        """Return the part of the store that is past this share of the limit."""

        def measure(tx: Transaction) -> float:
            most = share * self._limit
            return 1 - most / size if tx.size() > most and (size := tx.live_size()) > most else 0

        return await self._store.reading(measure)

    async def _has_lease(self) -> bool:
        return await self._store.writing(leases.acquire, "size limit", self._process, _LEASE_SECONDS)

    async def _drop_fragments(self) -> None:
        """Drop the oldest of a flood of log events whose spans have not come."""
        most = _OUTSIZED_FRAGMENTS * self._limit
        if await self._store.reading(sizes.of_fragments) > most:
            _log.warning("The store is over max_store_bytes. Log events that wait for their spans go.")
            while await self._excess(_HEADROOM) and await self._removing(_drop_oldest_fragments):
                pass

    async def _cut_down(self, run: int) -> None:
        """Take a run's content. Its figures stay, unless they alone are outsized."""
        store, after = self._store, 0
        # A run that is still open would keep this busy for ever.
        last = await store.reading(lambda tx: tx.value("SELECT max(id) FROM steps WHERE run = ?", run) or 0)
        while after := await self._removing(partial(_empty_some, run, after, last)):
            await self._has_lease()
        while await self._removing(partial(_free_messages, run)):
            await self._has_lease()
        if await store.reading(sizes.of_rows, run) >= _OUTSIZED_RUN * self._limit:
            await self._removing(partial(_delete_run, run))

    async def _delete_oldest(self, held: Holdings) -> None:
        """Delete the oldest runs: an agent's while it has more than half of all, and then anybody's."""
        deleted, left, counts = 0, held.by_agent, held.runs_by_agent
        while (excess := await self._excess(_HEADROOM)) and await self._has_lease():
            # Half of what the average run would call for, since runs differ.
            most = min(AT_A_TIME, ceil(excess * max(counts.total(), 1) / 2))
            owner, size = (left.most_common(1) or [(("", ""), 0)])[0]
            if 2 * size > left.total() and counts[owner] > 1:
                each = size / counts[owner]
                most = min(most, ceil(min(excess * left.total() / 2, 2 * size - left.total()) / each))
                oldest = "service = ? AND agent = ? ORDER BY touched, id LIMIT ?", (*owner, most)
                left[owner], counts[owner] = round(size - most * each), counts[owner] - most
                deleted += await self._removing(partial(_delete_runs, *oldest))
            elif count := await self._removing(partial(_delete_runs, "TRUE ORDER BY id LIMIT ?", (most,))):
                deleted += count
            elif not await self._removing(_drop_oldest_fragments):
                break
        if deleted:
            _log.warning("The store was over max_store_bytes, so %d of its oldest runs went.", deleted)


def _drop_oldest_fragments(tx: Transaction, _: StepCounters) -> int:
    traces = {trace for (trace,) in tx.all("SELECT trace FROM fragments ORDER BY id LIMIT ?", AT_A_TIME)}
    lock_traces(tx, traces)
    fragments.drop(tx, traces)
    return len(traces)


def _empty_some(run: int, after: int, last: int, tx: Transaction, counters: StepCounters) -> int:
    """Return the id of the last step that was emptied, or 0."""
    lock_found(tx, lambda: [run])
    condition = "run = ? AND id > ? AND id <= ? AND parts IS NOT NULL ORDER BY id LIMIT ?"
    steps = STEPS.where(tx, condition, run, after, last, AT_A_TIME)
    empty_steps(tx, counters, steps, Skip.EXPIRED)
    return steps[-1].id if steps else 0


def _free_messages(run: int, tx: Transaction, _: StepCounters) -> int:
    lock_found(tx, lambda: [run])
    return messages.delete_unused(tx, [run], AT_A_TIME)


def _delete_run(run: int, tx: Transaction, counters: StepCounters) -> int:
    remove_runs(tx, counters, found := lock_found(tx, lambda: [run]), Skip.EXPIRED)
    return len(found)


def _delete_runs(condition: str, values: tuple[object, ...], tx: Transaction, counters: StepCounters) -> int:
    runs = RUNS.where(tx, f"{condition} {tx.skip_locked}", *values)
    remove_runs(tx, counters, runs, Skip.EXPIRED)
    return len(runs)
