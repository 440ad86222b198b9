"""What a saved run says about itself. Data frames and spreadsheets turn 7 into 7.0 or "7" on the way."""

import math

from ....files import Record
from ....model import Json
from ..outcome_table import cells

_OUTCOMES = ("success", "outcome", "reward")


def text_field(saved: Json, *names: str) -> str:
    """The first of these that is given, or nothing."""
    for value in map(saved.get, names):
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if type(value) in (str, int) and (text := str(value).strip()):
            return text
    return ""


def number_field(saved: Json, name: str) -> float | None:
    try:
        number = float(saved[name])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def run_id_of(record: Record, saved: Json) -> str:
    if given := text_field(saved, "run_id", "id", "trace_id", "session_id", "name"):
        return given
    if (task := text_field(saved, "task_id")) and (trial := text_field(saved, "trial")):
        return f"{task}/{trial}"
    return f"{record.file}#{record.item}" if record.item else f"{record.file}:{record.line or 1}"


def outcome_of(saved: Json) -> bool | None:
    """Whether the run succeeded, in the words and numbers that `passk` takes. Partial credit is failure."""
    credits = (cells.credit(cell) for cell in _outcome_cells(saved))
    return next((credit == 1 for credit in credits if credit is not None), None)


def unread_outcome(saved: Json) -> str:
    """The outcome that the run gives, where it is neither a success nor a failure."""
    return next(iter(_outcome_cells(saved)), "") if outcome_of(saved) is None else ""


def _outcome_cells(saved: Json) -> list[str]:
    given = (str(saved[name]) for name in _OUTCOMES if isinstance(saved.get(name), str | int | float))
    return [cell[:100] for cell in given if not cells.is_blank(cell[:100])]
