"""How each model did in the judge's exam."""

from dataclasses import dataclass
from enum import StrEnum

from ..engines.base import Transaction
from .table import Table

_HOLDS = (
    "version = ? AND NOT EXISTS (SELECT 1 FROM changes "
    "WHERE changes.model = judge_exams.model AND changes.detected > judge_exams.at)"
)


class Grade(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNFINISHED = "unfinished"  # The endpoint or the budget stopped it. It will be resumed.


@dataclass(slots=True, kw_only=True)
class ExamResult:
    id: int = 0
    url: str  # Without its query, which may hold a key.
    model: str
    endpoint: str
    version: str  # Of the exam.
    at: float = 0
    grade: str
    note: str = ""  # The items that it got wrong, or what stopped it.


EXAMS = Table("judge_exams", ExamResult)


def current(tx: Transaction, version: str, url: str, model: str) -> ExamResult | None:
    """Return the model's result in this version of the exam, unless its provider has changed since."""
    return EXAMS.first(tx, f"{_HOLDS} AND model = ? AND url = ? ORDER BY id DESC", version, model, url)


def all_current(tx: Transaction, version: str, limit: int = 50) -> list[ExamResult]:
    return EXAMS.where(tx, f"{_HOLDS} ORDER BY id DESC LIMIT ?", version, limit)


def save(tx: Transaction, result: ExamResult) -> None:
    tx.execute("DELETE FROM judge_exams WHERE model = ? AND url = ?", result.model, result.url)
    result.at = tx.now
    EXAMS.insert(tx, result)
