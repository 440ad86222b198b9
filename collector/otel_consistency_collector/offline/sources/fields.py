"""What a saved run says about itself. Data frames and spreadsheets turn 7 into 7.0 or "7" on the way."""

import math

from ...files import Record
from ...model import Json

_OUTCOMES = {"success": True, "true": True, "failure": False, "false": False}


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
    for name in ("success", "outcome", "reward"):
        if (number := number_field(saved, name)) is not None:
            return number >= 1 - 1e-6  # As tau-bench judges a reward.
        if (word := text_field(saved, name).lower()) in _OUTCOMES:
            return _OUTCOMES[word]
    return None
