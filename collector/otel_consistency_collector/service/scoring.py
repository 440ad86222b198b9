"""Replays one queued step, compares the candidates and records the result."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .. import providers
from ..export.prometheus import Exemplars
from ..export.results import Results
from ..metrics import steps as metrics
from ..model import Budget, Comparison, Content, Fidelity, Mode, Skip, Unavailable
from ..model.ids import printable
from ..pipeline.rate import calibrate
from ..pipeline.step_counters import StepCounters
from ..replay import Replayed, Wait, is_cool
from ..runtime import Runtime
from ..store import Transaction
from ..store.budget import CautiousBudget
from ..store.tables import queue, scores, steps
from ..store.tables.queue import Job
from ..store.tables.scores import Score
from ..store.tables.steps import STEPS, State, Step

_TRIES_TO_RECORD = 30


@dataclass(frozen=True, slots=True)
class _Result:
    step: Step
    content: Content
    endpoint: str
    replayed: Replayed
    comparison: Comparison


class Scorer:
    def __init__(self, runtime: Runtime, budget: Budget, exemplars: Exemplars, results: Results) -> None:
        self._runtime = runtime
        self._exemplars = exemplars
        self._results = results
        # One for each endpoint, so that what a stalled one holds does not stop the others.
        self._budgets = {endpoint.name: CautiousBudget(budget) for endpoint in runtime.replayer.endpoints}
        self._judges_budget = runtime.budget("judge")
        self._at_hand: dict[int, bytes] = {}  # A run's steps come in a row, and share most of their messages.
        self._second = 0

    async def score(self, job: Job) -> Wait | None:
        """The job is finished, unless this says to wait."""
        runtime = self._runtime
        result = await self._replay(job)
        if isinstance(result, Wait):
            return result
        if isinstance(result, Skip):
            await runtime.store.writing(self._skip, job, result)
        elif recorded := await self._insist(partial(self._record, job=job, result=result)):
            score, labels = recorded
            self._exemplars.add(labels, score.stability, result.step.trace, result.step.span)
            self._results.scored(result.step, score, result.comparison)
        return None

    async def give_up(self, job: Job) -> None:
        await self._runtime.store.writing(self._skip, job, Skip.REPLAY_FAILED)

    async def _replay(self, job: Job) -> _Result | Skip | Wait:
        runtime = self._runtime
        step, content = await runtime.store.reading(self._load, job)
        if step is None or content is None:
            return Skip.EXPIRED
        endpoint = runtime.replayer.route(step.service, content.request)
        if endpoint is None:
            return Skip.NO_ENDPOINT
        replayed = await runtime.replayer.replay(
            endpoint,
            content.request,
            k=runtime.settings.k,
            budget=self._budgets[endpoint.name],
            mode=job.mode,
            output_tokens=step.output_tokens,
        )
        if not isinstance(replayed, Replayed):
            return replayed
        comparison = await runtime.judge.compare(
            replayed.candidates,
            tools=providers.tools(content.request),
            live=content.decision,
            budget=self._judges_budget,
        )
        return _Result(step, content, endpoint.name, replayed, comparison)

    def _load(self, tx: Transaction, job: Job) -> tuple[Step | None, Content | None]:
        # Kept only within a second: a database that fails over or is restored may use an id again.
        if self._second != (second := int(time.monotonic())):
            self._at_hand, self._second = {}, second
        step = STEPS.get(tx, job.step)
        return step, steps.content(tx, step, self._at_hand) if step else None

    async def _insist(
        self, record: Callable[[Transaction], tuple[Score, tuple[str, ...]] | None]
    ) -> tuple[Score, tuple[str, ...]] | None:
        """The candidates are paid for, so they wait a while for a store that is away."""
        for _ in range(_TRIES_TO_RECORD - 1):
            try:
                return await self._runtime.store.writing(record)
            except Unavailable:
                await asyncio.sleep(1)
        return await self._runtime.store.writing(record)

    def _books(self, tx: Transaction) -> StepCounters:
        return StepCounters(tx, self._runtime.labels, self._runtime.meter.replica)

    def _skip(self, tx: Transaction, job: Job, reason: Skip) -> None:
        # A step whose stress replay is skipped has been scored already.
        if queue.finish(tx, job) and job.mode is Mode.FAITHFUL and (step := STEPS.get(tx, job.step)):
            tx.execute(
                "UPDATE steps SET state = ?, skip = ? WHERE id = ?",
                State.SKIPPED.value,
                reason.value,
                step.id,
            )
            counters = self._books(tx)
            counters.skipped(step, reason)
            counters.save()

    def _record(self, tx: Transaction, job: Job, result: _Result) -> tuple[Score, tuple[str, ...]] | None:
        if not queue.finish(tx, job):
            return None
        settings, step, counters = self._runtime.settings, result.step, self._books(tx)
        score = _score(result, job.mode, tx.now, settings.flag_below)
        scores.add(tx, score, result.replayed.candidates, result.comparison)
        if job.mode is Mode.FAITHFUL:
            tx.execute("UPDATE steps SET state = ? WHERE id = ?", State.SCORED.value, step.id)
            if settings.stress and is_cool(result.content.request):
                queue.add(tx, Mode.STRESS, [(step.id, result.endpoint, 0)])
                counters.expect(step, Mode.STRESS)
        # A stress replay was not expected, so it shows as a higher cost of each step.
        calibrate(tx, job.cost, result.replayed.usage.total)
        labels = counters.score_labels(step, job.mode)
        counters.tally.count(metrics.SCORED, *labels)
        counters.tally.observe(metrics.STABILITY, *labels, value=score.stability)
        if score.flagged:
            counters.tally.count(metrics.FLAGGED, *labels)
        if score.diverged:
            counters.tally.count(metrics.DIVERGED, *labels)
        counters.save()
        return score, labels


def _score(result: _Result, mode: Mode, now: float, flag_below: float) -> Score:
    comparison, content = result.comparison, result.content
    assert comparison.stability is not None  # A replay has two candidates or more.
    matches = comparison.live_matches if content.decision else None
    return Score(
        id=0,
        step=result.step.id,
        mode=mode.value,
        at=now,
        endpoint=result.endpoint,
        stability=comparison.stability,
        flagged=comparison.flagged(flag_below),
        diverged=matches == 0 and content.fidelity is Fidelity.EXACT and mode is Mode.FAITHFUL,
        classes=" ".join(map(str, comparison.groups)),
        live_matches=matches,
        served_model=printable(result.replayed.served_model),
        fingerprint=printable(result.replayed.fingerprint),
    )
