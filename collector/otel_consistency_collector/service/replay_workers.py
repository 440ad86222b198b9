"""Works through the replay queue, with one worker for each endpoint so that none holds up another."""

import asyncio
import logging
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from ..model import Unavailable
from ..periodic import run_periodically
from ..replay import Endpoint, Wait, WaitCause
from ..replay.retry import FAULTY_STEP
from ..store import Store
from ..store.tables import queue
from ..store.tables.queue import Job
from .dispatch import Dispatcher
from .scoring import Scorer

_log = logging.getLogger(__name__)

_GRACE_SECONDS = 8  # For replays in flight at a shutdown: they are paid for.


class ReplayWorker:
    """Leases one endpoint's queued steps and scores them, `width` at a time."""

    def __init__(
        self, store: Store, scorer: Scorer, dispatcher: Dispatcher, *, endpoint: str, width: int
    ) -> None:
        self._store = store
        self._scorer = scorer
        self._dispatcher = dispatcher
        self._endpoint = endpoint
        self._width = width
        self._working: dict[Job, asyncio.Task[None]] = {}
        self._renewals = ThreadPoolExecutor(1, "leases")  # The store's own may all be waiting for locks.
        self._room = asyncio.Event()
        self._paused_until = 0.0
        self._scored = 0
        self._scored_at_failure: dict[int, int] = {}  # By job.

    async def run(self) -> None:
        renewal = asyncio.create_task(run_periodically(self._renew, every=queue.LEASE_SECONDS / 4))
        try:
            await run_periodically(self._fill, every=0.2)
        finally:
            await self._drain()
            renewal.cancel()

    async def _fill(self) -> None:
        while time.monotonic() >= self._paused_until:
            self._room.clear()
            room = self._width - len(self._working)
            if room < self._width / 4:  # Several at a time take one transaction.
                await self._room.wait()
                continue
            jobs = await self._store.writing(self._dispatcher.claim, self._endpoint, room)
            self._working |= {job: asyncio.create_task(self._work(job)) for job in jobs}
            if len(jobs) < room:
                return

    async def _work(self, job: Job) -> None:
        try:
            # The lease will run out, and the job come round again.
            with suppress(Unavailable):
                await self._attempt(job)
        finally:
            del self._working[job]
            self._room.set()

    async def _attempt(self, job: Job) -> None:
        try:
            wait = await self._scorer.score(job)
        except Unavailable:
            raise
        except Exception:
            _log.exception("Replay of step %d failed.", job.step)
            await self._fail(job)
            return
        if wait is None:
            self._scored += 1
            self._scored_at_failure.pop(job.id, None)
        elif wait.tried and wait.cause.is_sporadic:
            # The step is to blame only if others were scored since it last failed. An outage is waited out.
            alone = self._scored_at_failure.get(job.id, self._scored) < self._scored
            self._scored_at_failure[job.id] = self._scored
            if alone:
                await self._fail(job)
            else:
                # It steps aside, or a step that upsets the endpoint would stay at the head of the queue.
                await self._store.writing(queue.release, [job], 1 + 2 * wait.seconds)
        else:
            self._paused_until = time.monotonic() + wait.seconds
            await self._store.writing(queue.release, [job])

    async def _fail(self, job: Job) -> None:
        wait = Wait(2**job.failures, WaitCause.SERVER_ERROR)
        if FAULTY_STEP.allows(wait, failures=job.failures + 1):
            await self._store.writing(queue.release, [job], wait.seconds, failed=True)
        else:
            self._scored_at_failure.pop(job.id, None)
            await self._scorer.give_up(job)

    async def _renew(self) -> None:
        if self._working:
            renew = partial(queue.renew, jobs=list(self._working))
            await asyncio.get_running_loop().run_in_executor(self._renewals, self._store.transact, renew)

    async def _drain(self) -> None:
        if self._working:
            await asyncio.wait(self._working.values(), timeout=_GRACE_SECONDS)
        unfinished = dict(self._working)
        for task in unfinished.values():
            task.cancel()
        await asyncio.gather(*unfinished.values(), return_exceptions=True)
        if unfinished:
            with suppress(Unavailable):
                await self._store.writing(queue.release, list(unfinished))


def replay_workers(
    store: Store, scorer: Scorer, dispatcher: Dispatcher, endpoints: Iterable[Endpoint], default_width: int
) -> list[ReplayWorker]:
    # Twice the endpoint's limit, so that the next step is ready when a request ends.
    widths = {endpoint.name: 2 * endpoint.concurrency for endpoint in endpoints}
    with store.read() as tx:
        # Steps queued for an endpoint that has since been renamed or removed are routed afresh.
        widths = dict.fromkeys(queue.endpoints(tx), default_width) | widths
    return [
        ReplayWorker(store, scorer, dispatcher, endpoint=name, width=width) for name, width in widths.items()
    ]
