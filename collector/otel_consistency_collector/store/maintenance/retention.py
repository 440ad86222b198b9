"""Keeps the store within its limits of age and size. Probes have an age limit of their own, in `drift`."""

from functools import partial

from ...model import Skip
from ...settings import Settings
from .. import Transaction
from ..engines.base import Store
from ..step_counters import StepCounters
from ..tables import jobs, leases, releases, replicas, runs, steps
from ..tables.labels import Labels
from ..tables.runs import RUNS
from ..tables.steps import STEPS
from .removal import AT_A_TIME, Removing, remove_content, remove_runs
from .size_limit import SizeLimit

_DAY = 86_400
_FRAGMENT_SECONDS = 600  # How long log events wait for a span that may never come.


class Retention:
    def __init__(
        self, store: Store, settings: Settings, *, labels: Labels, process: str, replica: str = ""
    ) -> None:
        self._store, self._settings, self._process = store, settings, process
        self._removing = Removing(store, labels, replica)
        self.size_limit = SizeLimit(store, settings.max_store_bytes, self._removing, process)
        self._emptied_up_to = 0  # A step's id. It saves passing over all those that expired before.
        self.interval = min(30, max(1, self._settings.content_days * _DAY / 2))

    async def enforce(self) -> None:
        store = self._store
        if not await store.writing(leases.acquire, "retention", self._process, 3 * self.interval):
            return
        while emptied := await self._removing(self._expire_content):
            self._emptied_up_to = emptied
        for owner in await store.reading(self._agents_with_expired_runs):
            while await self._removing(partial(self._expire_runs, owner)):
                pass
        await store.writing(releases.forget_gone_agents)
        await store.writing(self._expire_fragments)
        await store.writing(replicas.forget_long_gone)
        await store.writing(lambda tx: jobs.expire(tx, tx.now - self._settings.content_days * _DAY))
        await self.size_limit.enforce()
        # On a quiet store, the log would hold expired text for hours.
        await store.in_writer_thread(partial(store.checkpoint, timeout=0.1))

    def _expire_content(self, tx: Transaction, counters: StepCounters) -> int:
        """Remove some expired content. Return the id of the last step that was looked at, or 0."""
        before = tx.now - self._settings.content_days * _DAY
        oldest = STEPS.where(
            tx, "id > ? AND parts IS NOT NULL ORDER BY id LIMIT ?", self._emptied_up_to, AT_A_TIME
        )
        expired = [step for step in oldest if step.arrived < before]
        ids = [step.id for step in expired]
        runs.lock_found(tx, lambda: steps.runs_by_step(tx, ids).values())
        remove_content(tx, counters, STEPS.get_many(tx, ids), Skip.EXPIRED)
        # Where the clock was set back, a younger step may lie between them. It is looked at again.
        younger = [step.id - 1 for step in oldest if step.arrived >= before]
        return min([expired[-1].id, *younger]) if expired else 0

    def _agents_with_expired_runs(self, tx: Transaction) -> list[tuple[str, str]]:
        return runs.agents(tx, touched_before=tx.now - self._settings.figure_days * _DAY)

    def _expire_runs(self, owner: tuple[str, str], tx: Transaction, counters: StepCounters) -> int:
        expired = f"service = ? AND agent = ? AND touched < ? LIMIT ? {tx.skip_locked}"
        old = RUNS.where(tx, expired, *owner, tx.now - self._settings.figure_days * _DAY, AT_A_TIME)
        remove_runs(tx, counters, old, Skip.EXPIRED)
        return len(old)

    def _expire_fragments(self, tx: Transaction) -> None:
        wait = min(self._settings.content_days * _DAY, max(_FRAGMENT_SECONDS, 2 * self._settings.run_idle))
        tx.execute("DELETE FROM fragments WHERE arrived < ?", tx.now - wait)
