"""Closes idle runs: their steps are queued, or skipped with a reason."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate

from ..model import Mode, Request, Skip
from ..settings import Settings
from ..store import Transaction
from ..store.step_counters import StepCounters
from ..store.tables import demand, fragments, messages, queue, runs, steps
from ..store.tables.labels import Labels
from ..store.tables.queue import NewJob
from ..store.tables.runs import RUNS, Run
from ..store.tables.steps import State, Step
from . import deduplication
from .sampling import Sampler, Selection, unsampled_reason

# The name of the endpoint for a service's request, if it has one.
Route = Callable[[str, Request], str | None]

RUNS_PER_ROUND = 500
_LONGEST_OPEN = 600  # Seconds. A run that is never idle is still replayed, in instalments.


@dataclass
class RunCloser:
    settings: Settings
    labels: Labels
    route: Route
    sampler: Sampler
    replica: str = ""

    def idle_runs(self, tx: Transaction, most: int = RUNS_PER_ROUND, *, claim: bool = False) -> list[Run]:
        idle = self.settings.run_idle
        longest = max(_LONGEST_OPEN, 10 * idle)
        return runs.idle(tx, touched_by=tx.now - idle, opened_by=tx.now - longest, limit=most, claim=claim)

    def close_idle_runs(self, tx: Transaction) -> int:
        """Close some idle runs, and return how many."""
        runs.work_beside_others(tx)
        tx.send_lock(demand.LOCK)  # Shares of the budget rest on all that has been queued.
        idle = {run.id: run for run in sorted(self.idle_runs(tx, claim=True), key=lambda run: run.draw or 0)}
        closed: dict[Run, list[Step]] = defaultdict(list)
        for step in steps.open_in_runs(tx, idle):
            step.agent = step.agent or idle[step.run].agent
            closed[idle[step.run]].append(step)
        endpoints = self._endpoints(step for own in closed.values() for step in own if not step.skip)
        replayable = {
            run: [step for step in closed[run] if step in endpoints] for run in idle.values() if run.steps
        }
        counters = StepCounters(tx, self.labels, self.replica)
        chosen = Selection(tx, self.sampler, replayable, counters.agent_and_site).choose()
        jobs, dropped = [], []
        for run in idle.values():
            counters.count_deferred(run)
            jobs += _queue(counters, run, chosen.get(run, []), endpoints)
            if run.sampled:
                _skip(counters, closed[run], endpoints)
            else:
                dropped += self._drop(counters, run, closed[run])
        queue.add(tx, Mode.FAITHFUL, jobs)
        steps.save_states(tx, [step for own in closed.values() for step in own if step.state != State.OPEN])
        steps.delete(tx, [step.id for step in dropped])
        replaced = {run.id for run in idle.values() if run.has_replaced_steps}
        messages.delete_unused(tx, replaced | {step.run for step in dropped})
        for run in idle.values():
            run.opened, run.cost, run.has_replaced_steps = None, 0, False
        RUNS.save(tx, idle.values())
        # A call that is still under way in the same trace may have sent its first events already.
        fragments.drop_spans(tx, {(step.trace, step.span) for own in closed.values() for step in own})
        counters.save()
        return len(idle)

    def _endpoints(self, replayable: Iterable[Step]) -> dict[Step, str]:
        alike = defaultdict(list)
        for step in replayable:
            alike[step.service, step.api, step.model, step.upstream].append(step)
        names = ((own, self.route(own[0].service, steps.outline(own[0]))) for own in alike.values())
        return {step: name for own, name in names if name for step in own}

    def _drop(self, counters: StepCounters, run: Run, closed: list[Step]) -> list[Step]:
        """Count all steps of an unsampled run as skipped, and return all but the extra ones, to delete."""
        dropped = [step for step in closed if step.state == State.OPEN]
        for step in closed:
            counters.skipped(step, unsampled_reason(run, self.settings))
        for step in dropped:
            deduplication.add_fingerprint(run, step)
        return dropped


def _queue(counters: StepCounters, run: Run, chosen: list[Step], to: Mapping[Step, str]) -> list[NewJob]:
    for step in chosen:
        step.state = State.QUEUED.value
        counters.create_series(step, Mode.FAITHFUL)
    totals = accumulate(step.cost for step in chosen)
    return [
        NewJob(step.id, to[step], run.service, step.cost, run_cost)
        for step, run_cost in zip(chosen, totals, strict=True)
    ]


def _skip(counters: StepCounters, closed: list[Step], to: Mapping[Step, str]) -> None:
    """Skip what was not queued of a sampled run."""
    for step in closed:
        if step.state == State.OPEN:
            reason = Skip(step.skip or (Skip.BUDGET if step in to else Skip.NO_ENDPOINT))
            step.state, step.skip = State.SKIPPED.value, reason.value
            counters.skipped(step, reason)
