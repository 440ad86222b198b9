"""What patterns and their causes are read from. Nothing here writes."""

from collections.abc import Collection
from typing import NamedTuple

from ...model import Mode
from ..engines.base import Transaction
from ..tables.table import LARGEST_ID
from .browsing import Names, _named

MOST_STEPS = 50_000  # Behind one breakdown. Past that, it covers the latest.


class Tally(NamedTuple):
    pattern: str
    steps: int  # In the window.
    dismissed: int  # Steps in the window that a rule has taken out.
    flips: float  # The sum of their shares.
    first: float  # Whatever the window.
    last: float


class ScoredStep(NamedTuple):
    score: int
    step: int
    run: int
    task: str
    at: float
    site: str
    version: str
    served_model: str
    setup: int
    rate: float
    weight: float
    flips: float
    sure_flips: float
    flagged: bool
    has_content: bool


class Flip(NamedTuple):
    """A faithful score under a pattern, in a sampled run."""

    pattern: str
    score: int
    share: float
    run: int
    rate: float
    weight: float
    classes: str
    live_matches: int | None


def tallies(tx: Transaction, patterns: Collection[str], mode: Mode, model: str, since: float) -> list[Tally]:
    of_model, values = _named({"model": model})
    rows = tx.among(
        "SELECT pattern, count(*) FILTER (WHERE is_recent AND remaining > 0), "
        "count(*) FILTER (WHERE is_recent AND remaining = 0), "
        "coalesce(sum(remaining) FILTER (WHERE is_recent), 0), min(at), max(at) "
        f"FROM (SELECT *, at >= {since:f} AS is_recent FROM pattern_steps "
        f"WHERE pattern IN ({{}}) AND mode = ? AND share > 0 AND {of_model}) AS members GROUP BY pattern",
        patterns,
        mode.value,
        *values,
    )
    return list(map(Tally._make, rows))


def members(
    tx: Transaction,
    pattern: str,
    mode: Mode,
    model: str,
    since: float,
    *,
    dismissed: bool = False,
    limit: int = LARGEST_ID,
) -> list[tuple[int, int, float]]:
    """List the step, score and share of a pattern's steps, the latest first."""
    of_model, values = _named({"model": model})
    return tx.all(
        f"SELECT step, score, remaining FROM pattern_steps WHERE pattern = ? AND mode = ? AND at >= ? "
        f"AND {'share' if dismissed else 'remaining'} > 0 AND {of_model} ORDER BY score DESC LIMIT ?",
        *(pattern, mode.value, since, *values, limit),
    )


def agents(tx: Transaction) -> list[tuple[str, str]]:
    """List each service and agent that may have flips. A step's agent need not be its run's."""
    return tx.all(
        "SELECT DISTINCT runs.service, runs.agent FROM pattern_steps AS members CROSS JOIN steps "
        "CROSS JOIN runs WHERE steps.id = members.step AND runs.id = steps.run ORDER BY 1, 2"
    )


def flips(tx: Transaction, service: str, agent: str, since: float) -> list[Flip]:
    rows = tx.all(
        "SELECT pattern, score, remaining, run, rate, weight, classes, live_matches "
        "FROM pattern_steps AS members CROSS JOIN scores CROSS JOIN steps CROSS JOIN runs "
        "WHERE scores.id = members.score AND steps.id = members.step AND runs.id = steps.run "
        "AND pattern IN (SELECT name FROM patterns WHERE service = ?) "
        "AND members.mode = 'faithful' AND remaining > 0 AND runs.service = ? AND runs.agent = ? "
        "AND touched >= ? AND draw < rate AND (settled OR outcome IS NOT NULL)",
        *(service, service, agent, since),
    )
    return list(map(Flip._make, rows))


def places(tx: Transaction, names: Names) -> list[tuple[str, str, str]]:
    """List the service, agent and site of the scored steps that have these names."""
    wanted, values = _named(names)
    query = f"SELECT DISTINCT service, agent, site FROM steps WHERE state = 'scored' AND {wanted}"
    return sorted(tx.all(query, *values))


def scored_steps(tx: Transaction, names: Names, mode: Mode, since: float) -> list[ScoredStep]:
    """List scored steps with all that may explain their flips, the oldest first."""
    wanted, values = _named({f"steps.{column}": name for column, name in names.items()})
    # Scores outlive any window by months, so the steps before the window's first are passed over.
    first = tx.value("SELECT min(step + 0) FROM scores WHERE at >= ?", since) or 0
    rows = tx.all(
        "SELECT scores.id, step, run, task, at, site, steps.version, served_model, coalesce(setup, 0), rate, "
        "weight, 1 - stability, coalesce(sure_flips, 1 - stability), flagged, parts IS NOT NULL "
        "FROM steps CROSS JOIN scores CROSS JOIN runs WHERE scores.step = steps.id AND runs.id = steps.run "
        f"AND state = 'scored' AND steps.id >= ? AND at >= ? AND mode = ? AND {wanted} "
        "ORDER BY at DESC LIMIT ?",
        *(first, since, mode.value, *values, MOST_STEPS),
    )
    return list(map(ScoredStep._make, reversed(rows)))
