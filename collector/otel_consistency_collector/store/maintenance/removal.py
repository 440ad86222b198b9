"""Removes content or whole runs, and counts waiting steps as skipped. The caller has locked their runs."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ...model import Skip
from .. import Store, Transaction
from ..step_counters import StepCounters
from ..tables import fragments, guidelines, jobs, messages, patterns, setups
from ..tables.labels import Labels
from ..tables.runs import LOCK, Run
from ..tables.steps import STEPS, State, Step, set_state

AT_A_TIME = 200  # Rows in one transaction, for which ingest may wait.

_SCORES = "SELECT id FROM scores WHERE step IN ({})"


@dataclass(frozen=True)
class Removing:
    """Runs one removal in a transaction of its own, with the lock and the counters that it needs."""

    store: Store
    labels: Labels
    replica: str

    async def __call__(self, work: Callable[[Transaction, StepCounters], int]) -> int:
        """Ingest goes on, so `work` must lock the runs that it takes from."""
        return await self.store.writing(self._locked, work)

    def _locked(self, tx: Transaction, work: Callable[[Transaction, StepCounters], int]) -> int:
        tx.send_lock(LOCK, shared=True)
        counters = StepCounters(tx, self.labels, self.replica)
        done = work(tx, counters)
        counters.save()
        return done


def remove_content(tx: Transaction, counters: StepCounters, steps: Sequence[Step], reason: Skip) -> None:
    """Remove these steps' requests, answers and candidates. Their figures stay."""
    empty_steps(tx, counters, steps, reason)
    messages.delete_unused(tx, {step.run for step in steps})


def empty_steps(tx: Transaction, counters: StepCounters, steps: Sequence[Step], reason: Skip) -> None:
    """The same, but the messages stay until `messages.delete_unused`."""
    ids = [step.id for step in steps]
    # A worker may be finishing one of them just now. Whoever takes it off the queue counts it.
    unqueued: dict[int, str] = dict(
        tx.among("DELETE FROM queue WHERE step IN ({}) RETURNING step, mode", ids)
    )
    for step in steps:
        if unqueued.get(step.id) == "faithful":
            if not step.is_extra:
                counters.skipped(step, reason)
            set_state(tx, step.id, State.SKIPPED, reason)
    tx.among("UPDATE steps SET skip = 'expired' WHERE id IN ({}) AND state = 'open' AND skip = ''", ids)
    tx.among("UPDATE steps SET parts = NULL, decision = NULL WHERE id IN ({})", ids)
    tx.among(f"DELETE FROM candidates WHERE score IN ({_SCORES})", ids)
    jobs.forget(tx, ids)
    patterns.forget_content(tx, ids)


def remove_runs(tx: Transaction, counters: StepCounters, runs: Collection[Run], reason: Skip) -> None:
    ids, agents = [run.id for run in runs], {run.id: run.agent for run in runs}
    steps = STEPS.among(tx, "run IN ({})", ids)
    for run in runs:
        counters.count_deferred(run)
    for step in steps:
        if step.state == State.OPEN:
            step.agent = step.agent or agents[step.run]
            counters.skipped(step, reason)
    guidelines.forget(tx, ids)
    remove_content(tx, counters, steps, reason)
    fragments.drop(tx, {step.trace for step in steps} | {run.trace for run in runs})
    step_ids = [step.id for step in steps]
    patterns.forget(tx, step_ids)
    used = tx.among("DELETE FROM scores WHERE step IN ({}) RETURNING setup", step_ids)
    setups.delete_unused(tx, {setup for (setup,) in used if setup})
    tx.among("DELETE FROM steps WHERE run IN ({})", ids)
    tx.among("DELETE FROM run_conversations WHERE run IN ({})", ids)
    tx.among("DELETE FROM runs WHERE id IN ({})", ids)
