"""When the watch works, and on which replica."""

import asyncio
from functools import partial

from ..budget import StoredBucket
from ..compare import Comparer
from ..estimate.change_confirmation import MOST_STEPS
from ..periodic import run_periodically
from ..replay import Replayer
from ..settings import Settings
from ..store import Store, Transaction
from ..store.tables import leases, probes
from ..store.tables.labels import Labels
from . import probe_maintenance, release_detection
from .funding import funding_of
from .offers import Offers
from .passes import Prober

_LEASE = "watch"
_LEASE_SECONDS = 15
_SLOWEST_LOOK = 2.0  # Seconds between looks for new probes and due passes.
# The first pass waits while scores are pouring in, since only those before it are sure to be a baseline.
_LULL, _LONGEST_WAIT = 2.0, 30.0


class Schedule:
    """Runs the watch. Of the replicas that share a store, one holds the lease and the others stand by."""

    def __init__(
        self,
        *,
        store: Store,
        settings: Settings,
        replayer: Replayer,
        bucket: StoredBucket,
        comparer: Comparer,
        labels: Labels,
        process: str,
    ) -> None:
        self._store, self._settings, self._labels, self._process = store, settings, labels, process
        self.prober = partial(
            Prober, store=store, settings=settings, replayer=replayer, bucket=bucket, comparer=comparer
        )
        self._replayer, self._bucket = replayer, bucket
        self._leading = asyncio.Event()
        self._offers = Offers()
        self._watching: dict[int, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Work until cancelled."""
        look = min(self._settings.probe_interval or _SLOWEST_LOOK, _SLOWEST_LOOK)
        try:
            await asyncio.gather(
                run_periodically(self.hold_lease, every=_LEASE_SECONDS / 5),
                run_periodically(self.expire, every=min(60, probe_maintenance.max_age(self._settings) / 10)),
                run_periodically(self._start_watches, every=max(look, 0.1), at_least_every=5 * look),
                run_periodically(self.note_releases, every=1, at_least_every=10),
            )
        finally:
            await self.stand_down()

    async def hold_lease(self) -> None:
        held = False
        try:
            held = await self._store.writing(leases.acquire, _LEASE, self._process, _LEASE_SECONDS)
        finally:
            if held:
                self._leading.set()
            else:
                await self.stand_down()

    async def stand_down(self) -> None:
        self._leading.clear()
        tasks, self._watching = self._watching.values(), {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def expire(self) -> None:
        """Also with probes switched off, since those of earlier days still hold text."""
        await self._leading.wait()
        age = probe_maintenance.max_age(self._settings)
        await self._store.writing(lambda tx: probes.expire(tx, tx.now - age))

    async def note_releases(self) -> None:
        await self._leading.wait()
        if (seen := await self._store.reading(release_detection.look)) is not None:
            await self._store.writing(release_detection.record, seen, self._labels)

    async def refresh_probes(self) -> list[int]:
        """Choose probes from the steps scored lately, and return the watches to run."""
        # An older step would be due for renewal soon after it was chosen.
        youth = probe_maintenance.max_age(self._settings) / 3
        offers = await self._store.reading(lambda tx: self._offers.find(tx, tx.now - youth))
        return await self._store.writing(
            probe_maintenance.refresh_probes,
            offers,
            settings=self._settings,
            replayer=self._replayer,
            bucket=self._bucket,
            labels=self._labels,
        )

    async def _start_watches(self) -> None:
        await self._leading.wait()
        if not self._settings.probe_interval:
            return
        for watch in await self.refresh_probes():
            if watch not in self._watching and self._leading.is_set():
                work = partial(self._pass_when_due, watch, self.prober(watch))
                pause = min(self._settings.probe_interval, _SLOWEST_LOOK) / 10
                self._watching[watch] = asyncio.create_task(run_periodically(work, every=pause))

    async def _pass_when_due(self, watch: int, prober: Prober) -> None:
        # The wait is read again and again, since accepting a change brings the next pass forward.
        while (wait := await self._store.reading(self._wait, watch)) > 0:
            await asyncio.sleep(min(wait, _SLOWEST_LOOK))
        try:
            await prober.run_pass()
        except Exception:
            # Its tokens may be spent, so a fault that lasts must not repeat it at once.
            await asyncio.sleep(min(self._settings.probe_interval, 600))
            raise

    def _wait(self, tx: Transaction, id: int) -> float:
        states = probes.states(tx)
        state = next((state for state in states if state.watch.id == id), None)
        if state is None:
            return _SLOWEST_LOOK
        watch = state.watch
        if watch.pass_began is None:
            is_early = not watch.passes and watch.steps < MOST_STEPS
            latest = watch.renewed + min(_LONGEST_WAIT, _LULL + self._settings.probe_interval)
            return min(watch.scored + _LULL, latest) - tx.now if is_early else 0
        if watch.pass_began > tx.now:  # The clock was set back.
            return 0
        funding = funding_of(watch, state.check, self._settings, self._bucket.capacity, len(states))
        return watch.pass_began + funding.interval_at(self._bucket.level(tx)) - tx.now
