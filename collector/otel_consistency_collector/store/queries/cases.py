"""The scored steps that guidelines are written from and tried on."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from ...model import Mode
from ..engines.base import Transaction
from ..tables.steps import STEPS, Step

CaseKind = Literal["flagged", "steady"]

_CONDITIONS = {
    "flagged": "scores.flagged",
    # A steady decision in a failed run may be the very thing that a guideline should change.
    "steady": "scores.stability = 1 AND NOT scores.diverged AND (runs.outcome IS NULL OR runs.outcome)",
}
# A run that got guidelines has them in its requests, so it can't show what happens without.
_SCORED = """
SELECT scores.id, runs.name, runs.task, runs.outcome
FROM scores JOIN steps ON steps.id = scores.step JOIN runs ON runs.id = steps.run
WHERE scores.mode = ? AND steps.parts IS NOT NULL AND {}
AND NOT (runs.arm = 'guided' AND runs.relation <> 'unrelated')
ORDER BY scores.id DESC LIMIT ?
"""


class CaseRow(NamedTuple):
    score: int
    run_name: str
    task: str
    outcome: bool | None


def latest(
    tx: Transaction,
    kind: CaseKind,
    mode: Mode,
    *,
    service: str | None,
    agent: str | None,
    step: int | None,
    limit: int,
) -> list[CaseRow]:
    """List the latest scores of a kind. A filter that is None selects all."""
    filters = {"steps.service": service, "steps.agent": agent, "steps.id": step}
    given = {f"{column} = ?": value for column, value in filters.items() if value is not None}
    rows = tx.all(
        _SCORED.format(" AND ".join([_CONDITIONS[kind], *given])), mode.value, *given.values(), limit
    )
    return [
        CaseRow(id, name, task, None if outcome is None else bool(outcome))
        for id, name, task, outcome in rows
    ]


def count_expired(tx: Transaction, mode: Mode, *, service: str | None, agent: str | None) -> int:
    """Count the scored steps whose prompts are no longer kept. A filter that is None selects all."""
    filters = {"scores.mode": mode.value, "steps.service": service, "steps.agent": agent}
    given = {f"{column} = ?": value for column, value in filters.items() if value is not None}
    query = "SELECT count(*) FROM scores JOIN steps ON steps.id = scores.step WHERE steps.parts IS NULL AND "
    return int(tx.value(query + " AND ".join(given), *given.values()))


def first_stored_step(tx: Transaction, run: int) -> Step | None:
    return STEPS.first(tx, "run = ? AND parts IS NOT NULL ORDER BY started, id", run)


def runs_of_task(tx: Transaction, service: str, agent: str, task: str, limit: int) -> list[int]:
    """List a task's latest sampled runs that have an outcome."""
    query = (
        "SELECT id FROM runs WHERE service = ? AND agent = ? AND task = ? AND draw < rate "
        "AND outcome IS NOT NULL ORDER BY touched DESC LIMIT ?"
    )
    return [id for (id,) in tx.all(query, service, agent, task, limit)]


def count_earlier_visits(tx: Transaction, step: Step) -> int:
    """Count the steps of the same run and site that came before this one."""
    query = "SELECT count(*) FROM steps WHERE run = ? AND site = ? AND (started, id) < (?, ?)"
    return int(tx.value(query, step.run, step.site, step.started, step.id))


def visits(tx: Transaction, runs: Collection[int], site: str) -> list[tuple[int, int, bool]]:
    """List the step, run and outcome for each visit to a site, in order, in runs that have an outcome."""
    query = (
        "SELECT steps.id, steps.run, runs.outcome FROM runs JOIN steps ON steps.run = runs.id "
        "WHERE runs.id IN ({}) AND runs.outcome IS NOT NULL AND steps.site = ? "
        "ORDER BY steps.started, steps.id"
    )
    return [(step, run, bool(outcome)) for step, run, outcome in tx.among(query, runs, site)]
