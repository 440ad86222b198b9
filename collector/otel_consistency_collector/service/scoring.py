"""Replays one queued step, compares the candidates and records the result."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..budget import Bucket, Budget, Terms
from ..export.prometheus import Exemplars
from ..export.results import Results
from ..judge import Judge
from ..model import Comparison, Content, Mode, Skip, Unavailable, diverged
from ..model.ids import printable
from ..patterns import Description, Filer
from ..patterns.setups import setup_of
from ..replay import Replayed, Replayer, Wait, is_cool
from ..settings import Settings
from ..store import Store, Transaction
from ..store.batching import Batcher
from ..store.step_counters import StepCounters
from ..store.tables import demand, patterns, queue, scores, steps
from ..store.tables.labels import Labels
from ..store.tables.messages import Parsed
from ..store.tables.queue import Job, NewJob
from ..store.tables.scores import Score
from ..store.tables.setups import Setup
from ..store.tables.steps import STEPS, State, Step

_TRIES_TO_RECORD = 30
_MOST_CORRECTION = 3  # Times k. One wild bill must not lower a service's sampling rate for long.
# On a busy agent the bucket is always empty. A judge that did not wait for its refill would never be asked.
_JUDGE_WAIT_SECONDS = 900

_Recorded = tuple[Score, Comparison, tuple[str, ...]]  # After the same-decision rules, with its labels.


@dataclass(frozen=True, slots=True)
class _Result:
    step: Step
    content: Content
    endpoint: str
    replayed: Replayed
    comparison: Comparison
    description: Description | None
    cost: int  # Of the replay and its judging.


class Scorer:
    """Scores queued steps. Replays draw on `budget`, and a judge model on `judge_bucket`."""

    def __init__(
        self,
        *,
        store: Store,
        settings: Settings,
        labels: Labels,
        replica: str,
        replayer: Replayer,
        budget: Budget,
        judge: Judge,
        judge_bucket: Bucket,
        exemplars: Exemplars,
        results: Results,
    ) -> None:
        self._store, self._settings, self._labels, self._replica = store, settings, labels, replica
        self._replayer, self._judge, self._judge_bucket = replayer, judge, judge_bucket
        self._exemplars, self._results = exemplars, results
        self._terms, self._filer = Terms(settings), Filer(store, judge.workers, settings.flag_below)
        # One for each endpoint, so that what a stalled one holds does not stop the others.
        self._budgets = {endpoint.name: Budget(budget, most_reserved=0.1) for endpoint in replayer.endpoints}
        # A run's steps come in a row, and share most of their messages.
        self._messages: Parsed = {}
        self._second = 0
        self._loads = Batcher(store.reading, self._load)
        self._records = Batcher(store.writing, self._record_all, largest=16)  # Other replicas wait for it.

    async def score(self, job: Job) -> Wait | None:
        """Score or skip the job's step, or return how long it must wait."""
        result = await self._replay(job)
        if isinstance(result, Wait):
            return result
        if isinstance(result, Skip):
            await self._store.writing(self._skip, job, result)
        elif recorded := await self._write_with_retries(job, result):
            score, comparison, labels = recorded
            if not result.step.is_extra:
                self._exemplars.add(labels, score.stability, result.step.trace, result.step.span)
            self._results.scored(result.step, score, comparison)
        return None

    async def give_up(self, job: Job) -> None:
        await self._store.writing(self._skip, job, Skip.REPLAY_FAILED)

    async def _replay(self, job: Job) -> _Result | Skip | Wait:
        if job.is_shed or await self._passes_run_limit(job):
            return Skip.BUDGET
        if (loaded := await self._loads.submit(job)) is None:
            return Skip.EXPIRED
        step, content, setup = loaded
        endpoint = self._replayer.route(step.service, content.request)
        if endpoint is None:
            return Skip.NO_ENDPOINT
        replayed = await self._replayer.replay(
            endpoint,
            content.request,
            k=self._settings.k,
            budget=self._budgets[endpoint.name],
            mode=job.mode,
            output_tokens=step.output_tokens,
            is_scoring=True,
        )
        if not isinstance(replayed, Replayed):
            return replayed
        budget = Budget(self._judge_bucket, wait_seconds=_JUDGE_WAIT_SECONDS)
        comparison = await self._judge.compare_step(
            content.request, endpoint, replayed.candidates, live=content.decision, budget=budget
        )
        cost = self._terms.cost(content.request.model, replayed.usage)
        # The judge's exam is paid once, with whichever step comes first.
        cost += min(sum(self._terms.cost(*each) for each in budget.spent_by_model.items()), cost)
        description = await self._filer.describe(content, replayed.candidates, comparison, setup)
        return _Result(step, content, endpoint.name, replayed, comparison, description, cost)

    async def _passes_run_limit(self, job: Job) -> bool:
        """Whether its run has turned out to cost more than a run may. Its steps come in random order."""
        limit = self._terms.largest_share
        if job.run_cost <= job.cost or job.run_cost * _MOST_CORRECTION * self._settings.k <= limit:
            return False
        corrections = await self._store.reading(demand.corrections)
        return job.run_cost * corrections.get(job.service, 1) > limit

    def _load(self, tx: Transaction, jobs: Sequence[Job]) -> list[tuple[Step, Content, Setup] | None]:
        # Kept only within a second: a database that fails over or is restored may use an id again.
        if self._second != (second := int(time.monotonic())):
            self._messages, self._second = {}, second
        found = {
            step.id: (step, content, setup_of(content.request))
            for step in STEPS.get_many(tx, [job.step for job in jobs])
            if (content := steps.content(tx, step, self._messages))
        }
        return [found.get(job.step) for job in jobs]

    async def _write_with_retries(self, job: Job, result: _Result) -> _Recorded | None:
        """Record the result, waiting a while for a store that is away, since the candidates are paid for."""
        for _ in range(_TRIES_TO_RECORD - 1):
            try:
                return await self._records.submit((job, result))
            except Unavailable:
                await asyncio.sleep(1)
        return await self._records.submit((job, result))

    def _counters(self, tx: Transaction) -> StepCounters:
        return StepCounters(tx, self._labels, self._replica)

    def _skip(self, tx: Transaction, job: Job, reason: Skip) -> None:
        # A step whose stress replay is skipped has been scored already.
        if queue.finish(tx, job) and job.mode is Mode.FAITHFUL and (step := STEPS.get(tx, job.step)):
            if reason is Skip.BUDGET and not step.is_extra:
                steps.pass_on_weight(tx, step)
            steps.set_state(tx, step.id, State.SKIPPED, reason)
            if step.is_extra:
                return
            counters = self._counters(tx)
            counters.skipped(step, reason)
            counters.save()

    def _record_all(self, tx: Transaction, results: Sequence[tuple[Job, _Result]]) -> list[_Recorded | None]:
        """Rows that replicas share are locked in one order: jobs, patterns, the services' costs, counters."""
        taken = queue.finish_all(tx, [job for job, _ in results])
        # A lease that ran out may have brought a job round twice.
        own = {job.id: (job, result) for job, result in results if job.id in taken}.values()
        if any(result.description and result.description.split for _, result in own):
            tx.lock(patterns.LOCK)
        counters = self._counters(tx)
        recorded = {job: self._record(tx, counters, job, result) for job, result in own}
        for job, result in sorted(own, key=lambda each: each[0].service):
            # Stress replays and judging were not expected, so they show as a higher cost of each step.
            most = _MOST_CORRECTION * self._settings.k * result.step.cost
            demand.calibrate(tx, job.service, job.cost, min(result.cost, most))
        counters.save()
        return [recorded.get(job) for job, _ in results]

    def _record(self, tx: Transaction, counters: StepCounters, job: Job, result: _Result) -> _Recorded:
        settings, step = self._settings, result.step
        score = _score(result, job.mode, tx.now, settings.flag_below)
        scores.add(tx, score, result.replayed.candidates, result.comparison)
        comparison = self._filer.file(tx, step, score, result.description) or result.comparison
        if job.mode is Mode.FAITHFUL:
            steps.set_state(tx, step.id, State.SCORED)
            if settings.stress and is_cool(result.content.request) and not step.is_extra:
                queue.add(tx, Mode.STRESS, [NewJob(step.id, result.endpoint, job.service)])
                counters.create_series(step, Mode.STRESS)
        labels = counters.score_labels(step, job.mode)
        surely_flagged = comparison.surely_flagged(settings.flag_below)
        if step.is_extra:
            counters.scored_extra(step, score, surely_flagged=surely_flagged)
        else:
            counters.scored(score, labels, surely_flagged=surely_flagged)
        return score, comparison, labels


def _score(result: _Result, mode: Mode, now: float, flag_below: float) -> Score:
    comparison, content = result.comparison, result.content
    assert comparison.stability is not None  # A replay has two candidates or more.
    matches = comparison.live_matches if content.decision else None
    return Score(
        step=result.step.id,
        mode=mode.value,
        at=now,
        endpoint=result.endpoint,
        stability=comparison.stability,
        flagged=comparison.flagged(flag_below),
        diverged=bool(diverged(mode, content.fidelity, matches)),
        classes=" ".join(map(str, comparison.groups)),
        live_matches=matches,
        sure_flips=comparison.sure_flip_rate,
        unsure=comparison.unsure_share,
        judge=comparison.judge,
        served_model=printable(result.replayed.served_model),
        fingerprint=printable(result.replayed.fingerprint),
    )
