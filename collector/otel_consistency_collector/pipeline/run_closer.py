"""Ends the runs that have gone quiet: their steps are queued, or skipped with a reason."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ..budget import main_bucket
from ..model import Api, Mode, Request, Skip
from ..settings import Settings
from ..store import Transaction
from ..store.tables import fragments, messages, queue, runs
from ..store.tables.labels import Labels
from ..store.tables.runs import RUNS, Run
from ..store.tables.steps import STEPS, WAITING, State, Step
from . import deduplication
from .rate import Demand, affordable_rate, cost_correction
from .step_counters import StepCounters, unsampled_reason

# The name of the endpoint for a service's request, if it has one.
Route = Callable[[str, Request], str | None]

RUNS_PER_ROUND = 500
_LONGEST_OPEN = 600  # Seconds. A run that never goes quiet is still replayed, in instalments.


@dataclass(frozen=True, slots=True)
class Load:
    """How things stand, as of one round."""

    rate: float
    open_runs: int = 0
    waiting_steps: int = 0


@dataclass
class RunCloser:
    settings: Settings
    labels: Labels
    route: Route
    replica: str = ""
    reserved: Callable[[], int] = lambda: 0  # Tokens held by the steps that this process is replaying.

    def load(self, tx: Transaction) -> Load:
        fresh = "steps > 0 AND NOT settled"
        open_runs, unsettled, priced, cost = tx.all(
            f"SELECT count(*), count(*) FILTER (WHERE {fresh}), "
            f"count(*) FILTER (WHERE {fresh} AND draw < rate), "
            "coalesce(sum(cost), 0) FROM runs WHERE opened IS NOT NULL"
        )[0]
        demand, correction, bucket = Demand.read(tx), cost_correction(tx), main_bucket(self.settings)
        known = demand.plus(0, priced, cost)
        run_cost = correction * known.cost / known.priced_runs if known.priced_runs else 0
        # A step in flight is still in the backlog, and most of its reservation will come back.
        free = bucket.level(tx) + self.reserved() - correction * queue.backlog(tx)
        rate = min(self.settings.sample_rate, affordable_rate(demand, unsettled, run_cost, free, bucket))
        return Load(rate, open_runs, tx.value(f"SELECT count(*) FROM steps WHERE {WAITING}"))

    def quiet_runs(self, tx: Transaction, most: int = RUNS_PER_ROUND) -> list[Run]:
        idle = self.settings.run_idle
        return RUNS.where(
            tx,
            "opened IS NOT NULL AND opened <= ? AND (touched <= ? OR opened <= ?) ORDER BY opened LIMIT ?",
            *(tx.now - idle, tx.now - idle, tx.now - max(_LONGEST_OPEN, 10 * idle), most),
        )

    def settle(self, tx: Transaction) -> int:
        """Returns the number of runs ended. Those that were sampled above the present rate are thinned."""
        tx.lock(runs.LOCK)
        rate = self.load(tx).rate
        quiet = sorted(self.quiet_runs(tx), key=lambda run: run.draw or 0)
        open_steps: dict[int, list[Step]] = defaultdict(list)
        for step in STEPS.among(tx, "run IN ({}) AND state = 'open' ORDER BY id", [run.id for run in quiet]):
            open_steps[step.run].append(step)
        fresh = [run for run in quiet if run.steps and not run.settled]
        if fresh or open_steps:
            Demand.read(tx).plus(len(fresh), sum(r.kept for r in fresh), sum(r.cost for r in quiet)).save(tx)
        counters = StepCounters(tx, self.labels, self.replica)
        for run in fresh:
            run.rate, run.settled = min(run.rate, rate), True
        for run in quiet:
            counters.release(run)
            for step in open_steps[run.id]:
                step.agent = step.agent or run.agent
            (self._queue if run.kept else self._drop)(tx, counters, run, open_steps[run.id])
            run.opened, run.cost = None, 0
        RUNS.update(tx, quiet)
        # A call that is still under way in the same trace may have sent its first events already.
        fragments.drop_spans(tx, {(step.trace, step.span) for steps in open_steps.values() for step in steps})
        counters.save()
        return len(quiet)

    def _queue(self, tx: Transaction, counters: StepCounters, run: Run, steps: list[Step]) -> None:
        jobs = []
        for step in steps:
            endpoint = (
                None if step.skip else self.route(step.service, Request(Api(step.api), {"model": step.model}))
            )
            if endpoint:
                step.state = State.QUEUED.value
                jobs.append((step.id, endpoint, step.cost))
                counters.expect(step, Mode.FAITHFUL)
            else:
                step.state, step.skip = State.SKIPPED.value, step.skip or Skip.NO_ENDPOINT.value
                counters.skipped(step, Skip(step.skip))
        tx.many(
            "UPDATE steps SET state = ?, skip = ?, agent = ? WHERE id = ?",
            [(step.state, step.skip, step.agent, step.id) for step in steps],
        )
        queue.add(tx, Mode.FAITHFUL, jobs)

    def _drop(self, tx: Transaction, counters: StepCounters, run: Run, steps: list[Step]) -> None:
        if not steps:
            return
        for step in steps:
            deduplication.mark(run, step)
            counters.skipped(step, unsampled_reason(run, self.settings))
        tx.among("DELETE FROM steps WHERE id IN ({})", [step.id for step in steps])
        messages.release(tx, [run.id])
