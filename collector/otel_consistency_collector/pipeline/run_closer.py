"""Closes idle runs: their steps are queued, or skipped with a reason."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ..budget import Terms
from ..model import Mode, Request, Skip
from ..settings import Settings
from ..store import Transaction
from ..store.step_counters import StepCounters
from ..store.tables import fragments, messages, queue, runs, steps
from ..store.tables.buckets import Spend
from ..store.tables.demand import Demand, cost_correction
from ..store.tables.labels import Labels
from ..store.tables.runs import RUNS, Run
from ..store.tables.steps import State, Step
from . import deduplication
from .sampling import affordable_rate, unsampled_reason

# The name of the endpoint for a service's request, if it has one.
Route = Callable[[str, Request], str | None]

RUNS_PER_ROUND = 500
_LONGEST_OPEN = 600  # Seconds. A run that is never idle is still replayed, in instalments.


@dataclass(frozen=True, slots=True)
class Load:
    """The sampling rate and the work that waits, as of one round."""

    rate: float
    open_runs: int = 0
    waiting_steps: int = 0


@dataclass
class RunCloser:
    settings: Settings
    labels: Labels
    route: Route
    replica: str = ""
    reserved: Callable[[], Spend] = Spend  # What is held by the steps that this process is replaying.

    def load(self, tx: Transaction) -> Load:
        open_runs = runs.count_open(tx)
        demand, correction = Demand.read(tx), cost_correction(tx)
        known = demand.plus(0, open_runs.new_sampled, open_runs.cost)
        run_cost = correction * known.cost / known.priced_runs if known.priced_runs else 0
        # A step in flight is still in the backlog, and most of its reservation will come back.
        backlog = correction * queue.backlog(tx)
        supply = Terms(self.settings).supply(tx, reserved=self.reserved(), promised=backlog)
        free = supply.level - backlog
        rate = min(self.settings.sample_rate, affordable_rate(demand, open_runs.new, run_cost, free, supply))
        return Load(rate, open_runs.total, steps.waiting(tx)[0])

    def idle_runs(self, tx: Transaction, most: int = RUNS_PER_ROUND) -> list[Run]:
        idle = self.settings.run_idle
        longest = max(_LONGEST_OPEN, 10 * idle)
        return runs.idle(tx, touched_by=tx.now - idle, opened_by=tx.now - longest, limit=most)

    def close_idle_runs(self, tx: Transaction) -> int:
        """Close some idle runs, and return how many. Those sampled above the present rate are thinned."""
        tx.lock(runs.LOCK)
        rate = self.load(tx).rate
        idle = sorted(self.idle_runs(tx), key=lambda run: run.draw or 0)
        open_steps: dict[int, list[Step]] = defaultdict(list)
        for step in steps.open_in_runs(tx, [run.id for run in idle]):
            open_steps[step.run].append(step)
        fresh = [run for run in idle if run.steps and not run.rate_is_final]
        if fresh or open_steps:
            Demand.read(tx).plus(len(fresh), sum(r.sampled for r in fresh), sum(r.cost for r in idle)).save(
                tx
            )
        counters = StepCounters(tx, self.labels, self.replica)
        for run in fresh:
            run.rate, run.rate_is_final = min(run.rate, rate), True
        for run in idle:
            counters.count_deferred(run)
            for step in open_steps[run.id]:
                step.agent = step.agent or run.agent
            (self._queue if run.sampled else self._drop)(tx, counters, run, open_steps[run.id])
            run.opened, run.cost = None, 0
        RUNS.update(tx, idle)
        # A call that is still under way in the same trace may have sent its first events already.
        fragments.drop_spans(tx, {(step.trace, step.span) for each in open_steps.values() for step in each})
        counters.save()
        return len(idle)

    def _queue(self, tx: Transaction, counters: StepCounters, run: Run, closed: list[Step]) -> None:
        jobs = []
        for step in closed:
            endpoint = None if step.skip else self.route(step.service, steps.outline(step))
            if endpoint:
                step.state = State.QUEUED.value
                jobs.append((step.id, endpoint, step.cost))
                counters.create_series(step, Mode.FAITHFUL)
            else:
                step.state, step.skip = State.SKIPPED.value, step.skip or Skip.NO_ENDPOINT.value
                counters.skipped(step, Skip(step.skip))
        steps.save_states(tx, closed)
        queue.add(tx, Mode.FAITHFUL, jobs)

    def _drop(self, tx: Transaction, counters: StepCounters, run: Run, closed: list[Step]) -> None:
        if not closed:
            return
        for step in closed:
            deduplication.add_fingerprint(run, step)
            counters.skipped(step, unsampled_reason(run, self.settings))
        steps.delete(tx, [step.id for step in closed])
        messages.delete_unused(tx, [run.id])
