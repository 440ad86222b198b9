"""What the replay of a step showed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model import Comparison, Decision
from ..engines.base import Transaction
from ..packing import pack, unpack
from .table import Table


@dataclass(slots=True, kw_only=True)
class Score:
    id: int = 0
    step: int
    mode: str
    at: float
    endpoint: str
    stability: float
    flagged: bool
    diverged: bool
    classes: str  # Each candidate's group, such as "0 0 1 0 0".
    live_matches: int | None  # None where the live decision is unknown.
    served_model: str = ""
    fingerprint: str = ""
    sure_flips: float | None = None  # Shares of the pairs. Format 1 kept no doubt, so its scores have None.
    unsure: float | None = None
    judge: str | None = None  # The model that settled some pairs, if one did.
    setup: int | None = None  # Its prompt and tools, in `setups`. None until it is filed, 0 if unknown.


SCORES = Table("scores", Score)


def add(tx: Transaction, score: Score, candidates: Sequence[Decision], comparison: Comparison) -> None:
    data = _packed(candidates, comparison)
    tx.execute("INSERT INTO candidates (score, data) VALUES (?, ?)", SCORES.insert(tx, score).id, data)


def regroup(tx: Transaction, score: Score, comparison: Comparison) -> None:
    """Write a score whose candidates now fall as in `comparison`. The stored differences stay."""
    SCORES.update(tx, [score])
    if stored := load_candidates(tx, score):
        data = _packed(stored[0], replace(comparison, differences=stored[1].differences))
        tx.execute("UPDATE candidates SET data = ? WHERE score = ?", data, score.id)


def _packed(candidates: Sequence[Decision], comparison: Comparison) -> bytes:
    return pack(comparison.to_json() | {"candidates": [candidate.to_json() for candidate in candidates]})


def load_candidates(tx: Transaction, score: Score) -> tuple[list[Decision], Comparison] | None:
    """Return the candidates and how they compared, or None once they have expired."""
    data = tx.value("SELECT data FROM candidates WHERE score = ?", score.id)
    if data is None:
        return None
    detail = unpack(data)
    comparison = Comparison.from_json(detail | {"groups": map(int, score.classes.split())})
    return [Decision.from_json(candidate) for candidate in detail["candidates"]], comparison
