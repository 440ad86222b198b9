"""Runs as the estimators read them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ...model import RunRecord, StepRecord
from ..engines.base import Row, Transaction
from ..tables import runs

MOST_RUNS = 50_000  # For one agent. Past that, its figures cover its latest runs.

# A run with no outcome and no replay tells only its length, and must not crowd out those that tell more.
_RUNS = """
SELECT id, draw < rate, task, outcome, started, steps, rate, tier, scenario, arm, relation,
    failed, tool_error, repeated_call
FROM runs WHERE service = ? AND agent = ? AND touched >= ?
AND (outcome IS NOT NULL OR (draw < rate AND settled AND steps > 0))
ORDER BY touched DESC LIMIT ?
"""
_SCORES = """
SELECT run, weight, scores.id, site, classes, live_matches FROM steps JOIN scores ON scores.step = steps.id
WHERE run IN ({}) AND mode = 'faithful'
"""


def agents(tx: Transaction, since: float) -> list[tuple[str, str]]:
    """List each service and agent with a run in the window."""
    return [owner for owner in runs.agents(tx, touched_since=since) if owner[0]]


def busiest_agents(
    tx: Transaction, since: float, *, lately: float, unranked_up_to: int
) -> list[tuple[str, str]]:
    """List the same by their runs since `lately`, and then in the window. A few are not worth the count."""
    if len(few := agents(tx, since)) <= unranked_up_to:
        return few
    return tx.all(
        "SELECT service, agent FROM runs WHERE touched >= ? AND service <> '' GROUP BY service, agent "
        "ORDER BY count(*) FILTER (WHERE touched >= ?) DESC, count(*) DESC, service, agent",
        *(since, lately),
    )


def of_agent(
    tx: Transaction, service: str, agent: str, since: float, sites: Mapping[int, str] | None = None
) -> list[RunRecord]:
    """`sites` gives some scores, by id, another site than their step's."""
    rows = tx.all(_RUNS, service, agent, since, MOST_RUNS)
    scored: dict[int, list[StepRecord]] = defaultdict(list)
    weights: dict[int, list[float]] = defaultdict(list)
    for run, weight, id, site, *score in tx.among(_SCORES, [id for id, sampled, *_ in rows if sampled]):
        scored[run].append(_step(sites.get(id, site) if sites else site, *score))
        weights[run].append(weight)
    return [_run(row, scored.get(row[0], ()), weights.get(row[0], ())) for row in reversed(rows)]


def _run(row: Row, scored: Sequence[StepRecord], weights: Sequence[float]) -> RunRecord:
    _, sampled, task, outcome, started, steps, rate, tier, scenario, arm, relation, *errors = row
    failed, tool_error, repeated = errors
    # Most tool errors show only in content, which is read only where a run is sampled.
    errors_known = sampled or not steps
    return RunRecord(
        task_id=task,
        outcome=_maybe(outcome),
        started=started,
        steps=steps,
        scored=tuple(scored),
        weights=tuple(weights) if max(weights, default=1) > 1 else (),
        rate=rate or 1,
        tier=tier,
        scenario=scenario,
        arm=arm,
        relation=relation,
        had_error=bool(failed or tool_error) if errors_known else None,
        tool_errors=int(bool(tool_error and errors_known)),
        repeated_call=_maybe(repeated) if errors_known else None,
    )


@lru_cache(4096)  # Few are distinct, so sharing them saves both time and memory.
def _step(site: str, classes: str, live_matches: int | None) -> StepRecord:
    sizes = Counter(classes.split())
    return StepRecord(site, sizes.total(), live_matches, tuple(sizes.values()))


def _maybe(stored: object) -> bool | None:
    return None if stored is None else bool(stored)
