"""Removes content or whole runs, and counts waiting steps as skipped. The caller holds the lock on runs."""

from collections.abc import Collection, Sequence

from ...model import Skip
from .. import Transaction
from ..step_counters import StepCounters
from ..tables import fragments, guidelines, jobs, messages, patterns, setups
from ..tables.runs import Run
from ..tables.steps import STEPS, State, Step, set_state

_SCORES = "SELECT id FROM scores WHERE step IN ({})"


def remove_content(tx: Transaction, counters: StepCounters, steps: Sequence[Step], reason: Skip) -> None:
    """Remove these steps' requests, answers and candidates. Their figures stay."""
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
    messages.delete_unused(tx, {step.run for step in steps})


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
