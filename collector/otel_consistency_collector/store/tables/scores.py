"""What the replay of a step showed."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...model import Comparison, Decision, Kind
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


SCORES = Table("scores", Score)


def add(tx: Transaction, score: Score, candidates: Sequence[Decision], comparison: Comparison) -> None:
    detail = {
        "candidates": [candidate.to_json() for candidate in candidates],
        "kind": comparison.kind.value,
        "differences": comparison.differences,
        "live_group": comparison.live_group,
    }
    tx.execute(
        "INSERT INTO candidates (score, data) VALUES (?, ?)", SCORES.insert(tx, score).id, pack(detail)
    )


def load_candidates(tx: Transaction, score: Score) -> tuple[list[Decision], Comparison] | None:
    """Return the candidates and how they compared, or None once they have expired."""
    data = tx.value("SELECT data FROM candidates WHERE score = ?", score.id)
    if data is None:
        return None
    detail = unpack(data)
    groups = tuple(map(int, score.classes.split()))
    comparison = Comparison(groups, Kind(detail["kind"]), tuple(detail["differences"]), detail["live_group"])
    return [Decision.from_json(candidate) for candidate in detail["candidates"]], comparison
