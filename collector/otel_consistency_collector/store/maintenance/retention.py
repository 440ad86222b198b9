"""Keeps the store within its limits of age and size. Probes have an age limit of their own, in `drift`."""

import logging
from collections.abc import Callable
from functools import partial

from ...model import Skip
from ...settings import Settings
from .. import Transaction
from ..engines.base import Store
from ..queries.status import count_runs
from ..step_counters import StepCounters
from ..tables import jobs, leases, runs
from ..tables.labels import Labels
from ..tables.runs import RUNS, Run
from ..tables.steps import STEPS
from .removal import remove_content, remove_runs

_log = logging.getLogger(__name__)

_DAY = 86_400
_AT_A_TIME = 200  # Rows in one transaction, for which ingest waits.
_FRAGMENT_SECONDS = 600  # How long log events wait for a span that may never come.
_HEADROOM = 0.9


class Retention:
    def __init__(
        self, store: Store, settings: Settings, *, labels: Labels, process: str, replica: str = ""
    ) -> None:
        self._store, self._labels, self._process, self._replica = store, labels, process, replica
        self._settings = settings
        self._emptied_up_to = 0  # A step's id. It saves passing over all those that expired before.
        self.interval = min(30, max(1, self._settings.content_days * _DAY / 2))

    async def enforce(self) -> None:
        store = self._store
        if not await store.writing(leases.acquire, "retention", self._process, 3 * self.interval):
            return
        while emptied := await store.writing(self._locked, self._expire_content):
            self._emptied_up_to = emptied
        while await store.writing(self._locked, self._expire_runs):
            pass
        await store.writing(self._expire_fragments)
        await store.writing(lambda tx: jobs.expire(tx, tx.now - self._settings.content_days * _DAY))
        surplus = await store.reading(self._surplus_runs)
        if surplus:
            _log.warning("The store is over max_store_bytes, so its %d oldest runs go.", surplus)
        for left in range(surplus, 0, -_AT_A_TIME):
            await store.writing(self._locked, partial(_evict, most=min(left, _AT_A_TIME)))
        # On a quiet store, the log would hold expired text for hours.
        await store.in_writer_thread(partial(store.checkpoint, timeout=0.1))

    def _locked(self, tx: Transaction, work: Callable[[Transaction, StepCounters], int]) -> int:
        tx.lock(runs.LOCK)
        counters = StepCounters(tx, self._labels, self._replica)
        done = work(tx, counters)
        counters.save()
        return done

    def _expire_content(self, tx: Transaction, counters: StepCounters) -> int:
        """Remove some expired content. Return the id of the last step that was looked at, or 0."""
        before = tx.now - self._settings.content_days * _DAY
        oldest = STEPS.where(
            tx, "id > ? AND parts IS NOT NULL ORDER BY id LIMIT ?", self._emptied_up_to, _AT_A_TIME
        )
        expired = [step for step in oldest if step.arrived < before]
        remove_content(tx, counters, expired, Skip.EXPIRED)
        # Where the clock was set back, a younger step may lie between them. It is looked at again.
        younger = [step.id - 1 for step in oldest if step.arrived >= before]
        return min([expired[-1].id, *younger]) if expired else 0

    def _expire_runs(self, tx: Transaction, counters: StepCounters) -> int:
        before = tx.now - self._settings.figure_days * _DAY
        for owner in runs.agents(tx):
            if old := RUNS.where(
                tx, "service = ? AND agent = ? AND touched < ? LIMIT ?", *owner, before, _AT_A_TIME
            ):
                return _remove(tx, counters, old)
        return 0

    def _expire_fragments(self, tx: Transaction) -> None:
        wait = min(self._settings.content_days * _DAY, max(_FRAGMENT_SECONDS, 2 * self._settings.run_idle))
        tx.execute("DELETE FROM fragments WHERE arrived < ?", tx.now - wait)

    def _surplus_runs(self, tx: Transaction) -> int:
        limit = self._settings.max_store_bytes
        if tx.size() <= limit or (size := tx.live_size()) <= limit:
            return 0
        return int(count_runs(tx) * (1 - _HEADROOM * limit / size)) + 1


def _evict(tx: Transaction, counters: StepCounters, most: int) -> int:
    return _remove(tx, counters, RUNS.where(tx, "TRUE ORDER BY id LIMIT ?", most))


def _remove(tx: Transaction, counters: StepCounters, old: list[Run]) -> int:
    remove_runs(tx, counters, old, Skip.EXPIRED)
    return len(old)
