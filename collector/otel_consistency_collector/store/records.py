"""Runs as the estimators read them."""

from collections import Counter, defaultdict
from functools import lru_cache

from ..model import RunRecord, StepRecord
from .engine import Transaction

MOST_RUNS = 50_000  # For one agent. Past that, its figures cover its latest runs.

# A run without an outcome that was not replayed says nothing but its length, and must not crowd out those that do.
_RUNS = """
SELECT id, task, outcome, started, steps, rate, tier, scenario, arm, relation, draw < rate, failed, tool_error, repeated_call
FROM runs WHERE service = ? AND agent = ? AND touched >= ?
AND (outcome IS NOT NULL OR (draw < rate AND settled AND steps > 0))
ORDER BY touched DESC LIMIT ?
"""
_SCORES = """
SELECT run, site, classes, live_matches FROM steps JOIN scores ON scores.step = steps.id
WHERE run IN ({}) AND mode = 'faithful'
"""


def agents(tx: Transaction, since: float) -> list[tuple[str, str]]:
    """Each service and agent with a run in the window. It hops along the index, since runs are many."""
    found: list[tuple[str, str]] = []
    after = "SELECT service, agent FROM runs WHERE (service, agent) > (?, ?) ORDER BY service, agent LIMIT 1"
    active = "SELECT 1 FROM runs WHERE service = ? AND agent = ? AND touched >= ? LIMIT 1"
    row = tx.one(after, "", "\U0010ffff")
    while row:
        if row[0] and tx.one(active, *row, since):
            found.append(row)
        row = tx.one(after, *row)
    return found


def of_agent(tx: Transaction, service: str, agent: str, since: float) -> list[RunRecord]:
    rows = tx.all(_RUNS, service, agent, since, MOST_RUNS)
    scored: dict[int, list[StepRecord]] = defaultdict(list)
    for run, *score in tx.among(_SCORES, [row[0] for row in rows if row[10]]):
        scored[run].append(_step(*score))
    return [
        RunRecord(
            task_id=task,
            outcome=_maybe(outcome),
            started=started,
            steps=steps,
            scored=tuple(scored.get(id, ())),
            rate=rate or 1,
            tier=tier,
            scenario=scenario,
            arm=arm,
            relation=relation,
            # Most tool errors show only in content, which is read only where a run is sampled.
            had_error=bool(failed or tool_error) if kept or not steps else None,
            tool_errors=int(bool(tool_error and (kept or not steps))),
            repeated_call=_maybe(repeated) if kept else None,
        )
        for id, task, outcome, started, steps, rate, tier, scenario, arm, relation, kept, failed, tool_error, repeated in reversed(
            rows
        )
    ]


@lru_cache(4096)  # Few are distinct, so sharing them saves both time and memory.
def _step(site: str, classes: str, live_matches: int | None) -> StepRecord:
    sizes = Counter(classes.split())
    return StepRecord(site, sizes.total(), live_matches, tuple(sizes.values()))


def _maybe(stored: object) -> bool | None:
    return None if stored is None else bool(stored)
