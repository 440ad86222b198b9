"""Removes content or whole runs, and keeps the books balanced. The caller holds the lock on runs."""

from collections.abc import Collection, Sequence

from ...model import Skip
from ...pipeline.step_counters import StepCounters
from .. import Transaction
from ..tables import fragments, guidelines, messages
from ..tables.runs import Run
from ..tables.steps import STEPS, State, Step

_SCORES = "SELECT id FROM scores WHERE step IN ({})"


def remove_content(tx: Transaction, counters: StepCounters, steps: Sequence[Step], reason: Skip) -> None:
    """The steps' figures stay."""
    ids = [step.id for step in steps]
    # A worker may be finishing one of them just now. Whoever takes it off the queue counts it.
    unqueued: dict[int, str] = dict(
        tx.among("DELETE FROM queue WHERE step IN ({}) RETURNING step, mode", ids)
    )
    for step in steps:
        if unqueued.get(step.id) == "faithful":
            counters.skipped(step, reason)
            tx.execute(
                "UPDATE steps SET state = ?, skip = ? WHERE id = ?",
                State.SKIPPED.value,
                reason.value,
                step.id,
            )
    tx.among("UPDATE steps SET skip = 'expired' WHERE id IN ({}) AND state = 'open' AND skip = ''", ids)
    tx.among("UPDATE steps SET parts = NULL, decision = NULL WHERE id IN ({})", ids)
    tx.among(f"DELETE FROM candidates WHERE score IN ({_SCORES})", ids)
    messages.release(tx, {step.run for step in steps})


def remove_runs(tx: Transaction, counters: StepCounters, runs: Collection[Run], reason: Skip) -> None:
    ids, agents = [run.id for run in runs], {run.id: run.agent for run in runs}
    steps = STEPS.among(tx, "run IN ({})", ids)
    for run in runs:
        counters.release(run)
    for step in steps:
        if step.state == State.OPEN:
            step.agent = step.agent or agents[step.run]
            counters.skipped(step, reason)
    guidelines.forget(tx, ids)
    remove_content(tx, counters, steps, reason)
    fragments.drop(tx, {step.trace for step in steps} | {run.trace for run in runs})
    tx.among("DELETE FROM scores WHERE step IN ({})", [step.id for step in steps])
    tx.among("DELETE FROM steps WHERE run IN ({})", ids)
    tx.among("DELETE FROM runs WHERE id IN ({})", ids)
