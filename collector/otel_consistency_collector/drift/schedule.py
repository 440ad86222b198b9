"""When the watch works, and on which replica."""

import asyncio
from functools import partial

from ..estimate.change import EXTRA
from ..runtime import Runtime, keep_doing
from ..store import Transaction
from ..store.budget import PROBE_SHARE, Bucket
from ..store.tables import leases, probes
from ..store.tables.probes import Watch
from . import probe_maintenance, release_detection
from .offers import Offers
from .passes import Prober

_DUTY = "watch"
_DUTY_SECONDS = 15
_SLOWEST_LOOK = 2.0  # Seconds between looks for new probes and due passes.
_RESERVE = 2 * (1 + EXTRA)  # Passes' worth of tokens. Below that, passes slow to what the budget keeps up.


async def run(runtime: Runtime) -> None:
    """Until cancelled. Of the replicas that share a store, one works and the others stand by."""
    schedule = Schedule(runtime)
    look = min(runtime.settings.probe_interval or _SLOWEST_LOOK, _SLOWEST_LOOK)
    try:
        await asyncio.gather(
            keep_doing(schedule.hold_duty, every=_DUTY_SECONDS / 5),
            keep_doing(schedule.expire, every=min(60, probe_maintenance.max_age(runtime.settings) / 10)),
            keep_doing(schedule.tend, every=max(look, 0.1), at_least_every=5 * look),
            keep_doing(schedule.note_releases, every=1, at_least_every=10),
        )
    finally:
        await schedule.stand_down()


class Schedule:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._on_duty = asyncio.Event()
        self._offers = Offers()
        self._watching: dict[int, asyncio.Task[None]] = {}

    async def hold_duty(self) -> None:
        held = False
        try:
            held = await self._runtime.store.writing(leases.hold, _DUTY, self._runtime.process, _DUTY_SECONDS)
        finally:
            if held:
                self._on_duty.set()
            else:
                await self.stand_down()

    async def stand_down(self) -> None:
        self._on_duty.clear()
        tasks, self._watching = self._watching.values(), {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def expire(self) -> None:
        """Also with probes switched off, since those of earlier days still hold text."""
        await self._on_duty.wait()
        age = probe_maintenance.max_age(self._runtime.settings)
        await self._runtime.store.writing(lambda tx: probes.expire(tx, tx.now - age))

    async def note_releases(self) -> None:
        await self._on_duty.wait()
        if (seen := await self._runtime.store.reading(release_detection.look)) is not None:
            await self._runtime.store.writing(release_detection.record, seen, self._runtime.labels)

    async def tend(self) -> None:
        runtime = self._runtime
        await self._on_duty.wait()
        if not runtime.settings.probe_interval:
            return
        # An older step would be due for renewal as soon as it was chosen.
        youth = probe_maintenance.max_age(runtime.settings) / 3
        offers = await runtime.store.reading(lambda tx: self._offers.find(tx, tx.now - youth))
        for watch in await runtime.store.writing(probe_maintenance.tend, runtime, offers):
            if watch not in self._watching and self._on_duty.is_set():
                work = partial(self._pass_when_due, watch, Prober(runtime, watch))
                pause = min(runtime.settings.probe_interval, _SLOWEST_LOOK) / 10
                self._watching[watch] = asyncio.create_task(keep_doing(work, every=pause))

    async def _pass_when_due(self, watch: int, prober: Prober) -> None:
        # The wait is read again and again, since accepting a change brings the next pass forward.
        while (wait := await self._runtime.store.reading(self._wait, watch)) > 0:
            await asyncio.sleep(min(wait, _SLOWEST_LOOK))
        try:
            await prober.run_pass()
        except Exception:
            # Its tokens may be spent, so a fault that lasts must not repeat it at once.
            await asyncio.sleep(min(self._runtime.settings.probe_interval, 600))
            raise

    def _wait(self, tx: Transaction, id: int) -> float:
        watch = probes.WATCHES.get(tx, id)
        cost = tx.value("SELECT sum(cost) FROM probes WHERE watch = ?", id)
        if watch is None or cost is None:
            return _SLOWEST_LOOK
        # A pass that began in the future shows that the clock was set back.
        if watch.pass_began is None or watch.pass_began > tx.now:
            return 0
        return watch.pass_began + self._interval(tx, watch, cost) - tx.now

    def _interval(self, tx: Transaction, watch: Watch, cost: float) -> float:
        settings = self._runtime.settings
        bucket = Bucket("probes", settings.tokens_per_hour * PROBE_SHARE)
        if bucket.level(tx) >= _RESERVE * cost:
            return settings.probe_interval
        return max(settings.probe_interval, watch.affordable_interval)
