"""What the inspector asks of the store. Nothing here writes."""

import json
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from ...metrics import Metric
from ...model import Mode, can_diverge
from ...model.ids import normalize_id
from ..engines.base import Transaction
from ..tables.labels import UNKNOWN, label_text
from ..tables.releases import RELEASES, Release
from ..tables.runs import RUNS, Run, in_conversations, with_names
from ..tables.scores import SCORES, Score
from ..tables.steps import STEPS, Step

Names = Mapping[str, str]  # From `service`, `agent`, `model` or `site` to the name that is wanted.
Show = Literal["flagged", "diverged", "all"]

_LABEL_LENGTH = len(label_text("x" * 1000))
_SHOWN = {"flagged": "flagged", "diverged": "diverged", "all": "TRUE"}
# Whole numbers, since one engine rounds a cast and the other cuts it.
_PERIOD = "CAST({} * 1000 AS BIGINT) / ?"


class ScoreSums(NamedTuple):
    service: str
    agent: str
    model: str
    site: str
    mode: str
    period: int  # Unix seconds, divided by the period's length.
    scored: int
    flagged: int
    diverged: int
    exact: int  # Those that could have diverged: faithful replays of an exact request with a live decision.
    stability: float
    compared: int  # Those whose doubt is known.
    sure_flips: float
    unsure: float
    is_extra: bool = False  # They count for their site alone.


class OutcomeSums(NamedTuple):
    service: str
    agent: str
    period: int
    runs: int
    successes: int


def is_named(value: str, wanted: str) -> bool:
    """Return whether a name is the wanted one, which may be the shortened label of a metric."""
    return not wanted or wanted in (value, label_text(value))


def _named(names: Names) -> tuple[str, list[str]]:
    """Return `is_named` as a condition and its parameters."""
    conditions, values = ["TRUE"], []
    for column, wanted in names.items():
        if wanted:
            text = f"substr({column}, 1, {_LABEL_LENGTH})" if len(wanted) == _LABEL_LENGTH else column
            conditions.append(f"{text} IN (?, '')" if wanted == UNKNOWN else f"{text} = ?")
            values.append(wanted)
    return " AND ".join(conditions), values


def runs_at_most(tx: Transaction) -> int:
    """Return a bound on the number of runs, without counting them."""
    return int(tx.value("SELECT (SELECT max(id) FROM runs) - (SELECT min(id) FROM runs) + 1") or 0)


def earliest(tx: Transaction, since: float) -> float | None:
    """Return the time of the first score or outcome from `since` on."""
    score = tx.value("SELECT min(at) FROM scores WHERE at >= ?", since)
    outcome = tx.value("SELECT min(touched) FROM runs WHERE touched >= ? AND outcome IS NOT NULL", since)
    return min((at for at in (score, outcome) if at is not None), default=None)


def score_sums(tx: Transaction, since: float, period: int) -> list[ScoreSums]:
    """Sum the scores by site, mode and period. Each fidelity has a row of its own, as have extra steps."""
    rows = tx.all(
        f"SELECT service, agent, model, site, mode, {_PERIOD.format('at')}, count(*), "
        "count(*) FILTER (WHERE flagged), count(*) FILTER (WHERE diverged), count(live_matches), "
        "sum(stability), count(unsure), coalesce(sum(sure_flips), 0), coalesce(sum(unsure), 0), "
        "weight = 0, fidelity "
        "FROM scores JOIN steps ON steps.id = scores.step WHERE at >= ? GROUP BY 6, 4, 3, 2, 1, 5, 15, 16",
        period * 1000,
        since,
    )
    found = ((ScoreSums._make(row), fidelity) for *row, fidelity in rows)
    return [sums if can_diverge(sums.mode, fidelity) else sums._replace(exact=0) for sums, fidelity in found]


def outcome_sums(tx: Transaction, since: float, period: int) -> list[OutcomeSums]:
    rows = tx.all(
        f"SELECT service, agent, {_PERIOD.format('touched')}, count(*), count(*) FILTER (WHERE outcome) "
        "FROM runs WHERE touched >= ? AND outcome IS NOT NULL AND service <> '' GROUP BY 1, 2, 3",
        period * 1000,
        since,
    )
    return list(map(OutcomeSums._make, rows))


def counted(tx: Transaction, metric: Metric) -> list[tuple[list[str], int]]:
    """Return a counter's label values and counts, over all replicas."""
    rows = tx.all("SELECT labels, sum(value) FROM counters WHERE name = ? GROUP BY labels", metric.name)
    return [(json.loads(labels), round(count)) for labels, count in rows]


def worst_steps(
    tx: Transaction, names: Names, mode: Mode, show: Show, since: float, *, limit: int, offset: int = 0
) -> list[tuple[Step, Score]]:
    """List scored steps, the least stable first, and of those the latest."""
    named, values = _named(names)
    # CROSS JOIN and `+ 0` keep SQLite on the index that has the order, where it can stop at the limit.
    tables = "scores CROSS JOIN steps WHERE steps.id = scores.step AND" if values else "scores WHERE"
    rows = tx.all(
        f"SELECT scores.id FROM {tables} mode = ? AND stability >= 0 AND at + 0 >= ? "
        f"AND {_SHOWN[show]} AND {named} ORDER BY stability, at DESC, step LIMIT ? OFFSET ?",
        *(mode.value, since, *values, limit, offset),
    )
    found = {score.id: score for score in SCORES.get_many(tx, [id for (id,) in rows])}
    steps = {step.id: step for step in STEPS.get_many(tx, [s.step for s in found.values()])}
    return [(steps[found[id].step], found[id]) for (id,) in rows if found[id].step in steps]


def scores_of(tx: Transaction, steps: Collection[int]) -> dict[tuple[int, str], Score]:
    """Return these steps' scores, by step and mode."""
    return {(score.step, score.mode): score for score in SCORES.among(tx, "step IN ({})", steps)}


def steps_of_run(tx: Transaction, run: int, *, limit: int, offset: int) -> list[Step]:
    return STEPS.where(tx, "run = ? ORDER BY started, id LIMIT ? OFFSET ?", run, limit, offset)


def step_ids_of_run(tx: Transaction, run: int) -> list[int]:
    return [id for (id,) in tx.all("SELECT id FROM steps WHERE run = ? ORDER BY started, id", run)]


def steps_of_trace(tx: Transaction, trace: bytes, span: bytes, *, limit: int) -> list[Step]:
    """Find the step with that span id if there is one, else the trace's first steps."""
    named = STEPS.where(tx, "trace = ? AND span = ?", trace, span)
    return named or STEPS.where(tx, "trace = ? ORDER BY started, id LIMIT ?", trace, limit)


def runs_of_trace(tx: Transaction, trace: bytes, steps: Collection[Step], *, limit: int) -> list[Run]:
    """Find a trace's runs. One that was not sampled has no steps, and is found by its latest trace."""
    if steps:
        return RUNS.get_many(tx, {step.run for step in steps})
    return RUNS.where(tx, "trace = ? ORDER BY id LIMIT ?", trace, limit)


def latest_runs(tx: Transaction, names: Names, run_id: str, *, limit: int, offset: int) -> list[Run]:
    """List the latest sampled runs, or all that have this run id or conversation id.

    An agent that was reached by a handoff has the runs in which it took a step.
    """
    named, values = _named({**names, "agent": ""})
    if agent := names.get("agent"):
        is_its, wanted = _named({"agent": agent})
        named += f" AND ({is_its} OR EXISTS (SELECT 1 FROM steps WHERE run = runs.id AND {is_its}))"
        values += wanted * 2
    if not run_id:
        sampled = f"{named} AND draw < rate AND steps > 0 ORDER BY id DESC LIMIT ? OFFSET ?"
        return RUNS.where(tx, sampled, *values, limit, offset)
    given = [normalize_id(run_id)]
    ids = set(with_names(tx, given)) | in_conversations(tx, given)
    found = RUNS.among(tx, f"id IN ({{}}) AND {named}", ids, *values)
    return sorted(found, key=lambda run: -run.id)[offset : offset + limit]


def latest_releases(tx: Transaction, names: Names, limit: int = 100) -> list[Release]:
    named, values = _named(names)
    return RELEASES.where(tx, f"{named} ORDER BY at DESC, id DESC LIMIT ?", *values, limit)


def has_step(tx: Transaction, names: Names) -> bool:
    """Return whether a stored step has these names. Where none has, it passes over them all."""
    named, values = _named(names)
    return tx.one(f"SELECT 1 FROM steps WHERE {named} ORDER BY id DESC LIMIT 1", *values) is not None


def waiting(tx: Transaction, names: Names) -> int:
    named, values = _named(names)
    unscored = f"SELECT count(*) FROM steps WHERE state IN ('open', 'queued') AND weight > 0 AND {named}"
    return int(tx.value(unscored, *values))


def hosts(tx: Transaction, names: Names, latest: int = 200) -> list[str]:
    """List the agents that began the runs of the latest steps with these names."""
    named, values = _named(names)
    own = f"SELECT run FROM steps WHERE {named} ORDER BY id DESC LIMIT ?"
    return [
        a
        for (a,) in tx.all(f"SELECT DISTINCT agent FROM runs WHERE id IN ({own}) ORDER BY 1", *values, latest)
    ]


def run_sums(tx: Transaction, runs: Collection[int]) -> dict[int, tuple[int, int, float]]:
    """Return each run's faithful scores: how many, how many are flagged, and the lowest."""
    rows = tx.among(
        "SELECT run, count(*), count(*) FILTER (WHERE flagged), min(stability) "
        "FROM steps JOIN scores ON scores.step = steps.id WHERE run IN ({}) AND mode = 'faithful' "
        "GROUP BY run",
        runs,
    )
    return {run: (scored, flagged, lowest) for run, scored, flagged, lowest in rows}
