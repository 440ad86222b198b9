"""How much the store holds, for `store status`, `/readyz`, `doctor` and the demo."""

from typing import NamedTuple

from ..engines.base import Transaction
from ..tables.scores import SCORES, Score
from ..tables.steps import STEPS, Step


class Arrivals(NamedTuple):
    steps: int
    seconds: float  # In which they arrived.
    last: float


def format_version(tx: Transaction) -> int:
    return int(tx.value("SELECT version FROM store_format"))


def count_runs(tx: Transaction) -> int:
    return int(tx.value("SELECT count(*) FROM runs"))


def steps_finished(tx: Transaction) -> tuple[int, int]:
    """Return how many steps are scored or skipped, and how many there are."""
    return tx.all("SELECT count(*) FILTER (WHERE state NOT IN ('open', 'queued')), count(*) FROM steps")[0]


def count_scores(tx: Transaction) -> int:
    return int(tx.value("SELECT count(*) FROM scores"))


def count_skips(tx: Transaction) -> dict[str, int]:
    return dict(tx.all("SELECT skip, count(*) FROM steps WHERE skip <> '' GROUP BY skip"))


def arrivals(tx: Transaction, window: float) -> Arrivals | None:
    """Count the steps, sampled or not, in the `window` seconds up to the last. None if there is none."""
    last = tx.value("SELECT max(touched) FROM runs WHERE steps > 0")
    if last is None:
        return None
    since = last - window
    count, first = tx.all("SELECT sum(steps), min(touched) FROM runs WHERE steps > 0 AND touched > ?", since)[
        0
    ]
    older = tx.one("SELECT 1 FROM runs WHERE steps > 0 AND touched <= ? LIMIT 1", since)
    return Arrivals(int(count), window if older else last - first, last)


def latest_steps(tx: Transaction, since: float, limit: int) -> list[Step]:
    return STEPS.where(tx, "arrived > ? ORDER BY id DESC LIMIT ?", since, limit)


def site_figures(tx: Transaction) -> list[tuple[str, int, int, float]]:
    """Return each site with its scored steps, flagged steps and flip rate, the least stable first."""
    return tx.all(
        "SELECT site, count(*), count(*) FILTER (WHERE flagged), 1 - avg(stability) "
        "FROM scores JOIN steps ON steps.id = scores.step GROUP BY site ORDER BY 4 DESC, site"
    )


def worst_score(tx: Transaction) -> Score | None:
    """Find the lowest score at the site that has the most flagged steps."""
    site = (
        "SELECT site FROM scores JOIN steps ON steps.id = scores.step WHERE flagged "
        "GROUP BY site ORDER BY count(*) DESC, site LIMIT 1"
    )
    return SCORES.first(
        tx, f"flagged AND step IN (SELECT id FROM steps WHERE site = ({site})) ORDER BY stability, step"
    )
