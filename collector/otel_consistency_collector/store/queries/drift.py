"""The steps and runs that probes, releases and comparisons of models are drawn from."""

from typing import NamedTuple

from ..engines.base import Transaction

_WITH_CANDIDATES = """
FROM scores JOIN steps ON steps.id = scores.step JOIN candidates ON candidates.score = scores.id
WHERE mode = 'faithful' AND parts IS NOT NULL AND ? IN ('', model) AND ? IN ('', service) AND ? IN ('', agent)
"""
_SCORED_STEPS = """
SELECT endpoint, model, steps.id, run, name, steps.service, steps.agent, site, arrived, stability,
    steps.cost, output_tokens, api, upstream, parts, scores.id, at
FROM {} JOIN steps ON steps.id = scores.step JOIN runs ON runs.id = steps.run
WHERE mode = 'faithful' AND parts IS NOT NULL
"""


class ScoredStep(NamedTuple):
    endpoint: str
    model: str
    id: int
    run: int
    run_name: str
    service: str
    agent: str
    site: str
    arrived: float
    stability: float
    cost: int  # Of its scoring.
    output_tokens: int
    api: str
    upstream: str
    parts: str  # Equal for equal requests.
    score: int
    scored: float


class RunSummary(NamedTuple):
    id: int
    service: str
    agent: str
    version: str
    touched: float
    opened: float | None
    steps: int
    sampled: bool | None


def scored_steps(tx: Transaction, *, since: float, limit: int) -> list[ScoredStep]:
    """Of the last `limit` scores, list the faithful ones whose request is still stored, newest first."""
    latest = "(SELECT * FROM scores ORDER BY id DESC LIMIT ?) AS scores"
    rows = tx.all(f"{_SCORED_STEPS.format(latest)} AND arrived >= ? ORDER BY scores.id DESC", limit, since)
    return list(map(ScoredStep._make, rows))


def scored_between(
    tx: Transaction, endpoint: str, model: str, start: float, end: float, *, newest: bool, limit: int
) -> list[ScoredStep]:
    """List the newest or the oldest of one watch's steps that were scored faithfully in that time."""
    query = (
        f"{_SCORED_STEPS.format('scores')} AND endpoint = ? AND model = ? AND at > ? AND at <= ? "
        f"ORDER BY scores.id {'DESC' if newest else 'ASC'} LIMIT ?"
    )
    return list(map(ScoredStep._make, tx.all(query, endpoint, model, start, end, limit)))


def runs_after(tx: Transaction, id: int, limit: int) -> list[RunSummary]:
    columns = "id, service, agent, version, touched, opened, steps, draw < rate"
    rows = tx.all(f"SELECT {columns} FROM runs WHERE id > ? ORDER BY id LIMIT ?", id, limit)
    return list(map(RunSummary._make, rows))


def first_and_last_steps(tx: Transaction, run: int) -> set[int]:
    """Return the ids of a run's first and last steps whose request is still stored."""
    (ends,) = tx.all("SELECT min(id), max(id) FROM steps WHERE run = ? AND parts IS NOT NULL", run)
    return set(ends) - {None}


def scored_models(tx: Transaction, *, model: str, service: str, agent: str) -> list[str]:
    """List up to 20 models of the steps that have stored candidates. An empty filter selects all."""
    query = f"SELECT DISTINCT model {_WITH_CANDIDATES} ORDER BY model LIMIT 20"
    return [name for (name,) in tx.all(query, model, service, agent)]


def latest_score_ids(tx: Transaction, *, model: str, service: str, agent: str, limit: int) -> list[int]:
    """List the latest scores that have stored candidates. An empty filter selects all."""
    query = f"SELECT scores.id {_WITH_CANDIDATES} ORDER BY scores.id DESC LIMIT ?"
    return [id for (id,) in tx.all(query, model, service, agent, limit)]
