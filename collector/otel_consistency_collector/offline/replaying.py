"""Works through a plan, many steps at once, writing each result to the journal as it comes."""

import asyncio
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from time import monotonic

from ..budget import Budget
from ..judge import Judge
from ..model import Comparison, Decision, Skip
from ..replay import Endpoint, Replayer, Wait
from ..replay.retry import OutageTracker
from ..settings import CompareSettings, Settings
from .journal import Journal
from .plan import Job, Place
from .progress import Progress

# After Ctrl-C, how long a replay in flight is waited for: twice the slowest so far, and at least this.
_LEAST_GRACE_SECONDS = 5.0
_GRACE_SECONDS_IF_UNKNOWN = 20.0


@dataclass(frozen=True, slots=True)
class Scored:
    candidates: tuple[Decision, ...]
    comparison: Comparison


class Replaying:
    def __init__(
        self,
        routes: list[tuple[Job, Endpoint]],
        settings: Settings,
        replayer: Replayer,
        judge: Judge,
        budget: Budget,
        journal: Journal,
        progress: Progress,
    ) -> None:
        self.results: dict[Place, Scored | Skip] = {}
        self.unpaid = [job for job, _ in routes if journal.get(_key(job)) is None]
        self.replays = 0
        self._settings, self._replayer, self._judge = settings, replayer, judge
        self._budget, self._journal, self._progress = budget, journal, progress
        self._total = len(routes)
        self._queues: dict[Endpoint, deque[Job]] = {endpoint: deque() for _, endpoint in routes}
        for job, endpoint in routes:
            self._queues[endpoint].append(job)
        unpaid = {job.place for job in self.unpaid}
        pending = Counter(endpoint for job, endpoint in routes if job.place in unpaid)
        self._outages = {
            endpoint: OutageTracker(
                endpoint.name, pending=pending[endpoint], answered=len(queue) - pending[endpoint]
            )
            for endpoint, queue in self._queues.items()
        }
        # A judge model is paid too, so its verdict is kept for as long as the way of comparing is the same.
        rules = settings.model_dump_json(include=set(CompareSettings.model_fields) - {"flag_below"})
        self._rules = sha256(rules.encode()).hexdigest()[:16]
        self._stopping = asyncio.Event()
        self._slowest = 0.0

    async def run(self) -> None:
        workers = {
            asyncio.create_task(self._work(endpoint, queue))
            for endpoint, queue in self._queues.items()
            for _ in range(min(endpoint.concurrency, len(queue)))
        }
        try:
            for worker in asyncio.as_completed(workers):
                await worker
        except asyncio.CancelledError:
            self._progress.notice(
                "Stopping once the replays in flight are saved. Ctrl-C again stops at once."
            )
            await self._wind_down(workers, unknown=_GRACE_SECONDS_IF_UNKNOWN)
            raise
        except Exception:
            await self._wind_down(workers, unknown=0)
            raise

    async def _wind_down(self, workers: set[asyncio.Task[None]], unknown: float) -> None:
        """What is in flight will be billed, so it is worth waiting for as long as replies keep coming."""
        self._stopping.set()
        try:
            waiting, done = workers, True
            while waiting and done:
                grace = max(_LEAST_GRACE_SECONDS, 2 * self._slowest) if self._slowest else unknown
                ended, waiting = await asyncio.wait(
                    waiting, timeout=grace, return_when=asyncio.FIRST_COMPLETED
                )
                done = bool(ended)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _work(self, endpoint: Endpoint, queue: deque[Job]) -> None:
        while queue and not self._stopping.is_set():
            job = queue.popleft()
            drawn = await self._candidates(job, endpoint)
            if isinstance(drawn, Wait):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), drawn.seconds)
                queue.append(job)  # Behind the others, in case the fault is its own.
                continue
            result = (
                drawn if isinstance(drawn, Skip) else Scored(drawn, await self._compare(job, endpoint, drawn))
            )
            self.results[job.place] = result
            self._progress.advance(len(self.results), self._total, self._budget.spent.total)
            await asyncio.sleep(0)  # Work from the journal never waits, and must not hold up Ctrl-C.

    async def _candidates(self, job: Job, endpoint: Endpoint) -> tuple[Decision, ...] | Skip | Wait:
        if kept := self._journal.get(_key(job)):
            return (
                Skip(kept["skip"]) if "skip" in kept else tuple(map(Decision.from_json, kept["candidates"]))
            )
        started, outage = monotonic(), self._outages[endpoint]
        outcome = await self._replayer.replay(
            endpoint,
            job.request,
            k=self._settings.k,
            budget=self._budget,
            mode=job.place[2],
            output_tokens=job.output_tokens,
            is_scoring=True,
        )
        if isinstance(outcome, Wait):
            return outage.failed(job.place, outcome, started) or outcome
        if isinstance(outcome, Skip):
            if outcome is Skip.TOO_FEW_CANDIDATES:  # Paid for. The others are free, or may have been cured.
                self._journal.put(_key(job), {"skip": outcome.value})
            return outcome
        self._journal.put(_key(job), {"candidates": [each.to_json() for each in outcome.candidates]})
        outage.answered()
        self.replays += 1
        self._slowest = max(self._slowest, monotonic() - started)
        return outcome.candidates

    async def _compare(self, job: Job, endpoint: Endpoint, candidates: tuple[Decision, ...]) -> Comparison:
        key = f"{_key(job)} {self._rules}"
        if kept := self._journal.get(key):
            return Comparison.from_json(kept)
        comparison = await self._judge.compare_step(
            job.request, endpoint, candidates, live=job.step.live, budget=self._budget
        )
        if comparison.judge:  # One that a judge could not settle gets another chance on resuming.
            self._journal.put(key, comparison.to_json())
        return comparison


def _key(job: Job) -> str:
    return " ".join(map(str, job.place))
