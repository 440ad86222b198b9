"""The rows of a plain table in JSON: an array, lines, pandas' output, or an object around a list."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from ....files import is_list
from . import cells
from .rows import MAX_DEPTH, flattened, is_scalars

LONG_LISTS = ("results", "runs", "rows", "records", "items", "trials", "episodes", "data")
_TELLING_ITEMS = 20


def unwrapped(document: dict[str, Any], depth: int = 0) -> Sequence[Any]:
    """The rows of a file that is one object."""
    if isinstance(document.get("columns"), list) and is_list(document.get("data")):
        return [document["columns"], *document["data"]]
    values = list(document.values())
    if any(cells.name_of(key) in cells.TASK for key in document):
        if all(isinstance(value, dict) for value in values):  # As pandas writes columns.
            return [{key: column.get(index) for key, column in document.items()} for index in values[0]]
        if all(is_scalars(value) and len(value) == len(values[0]) for value in values):
            return [list(document), *map(list, zip(*values, strict=True))]
    elif all(map(is_scalars, values)):
        return [{"task": task, "outcome": outcomes} for task, outcomes in document.items()]
    if lists := [value for value in values if _first_run(value)]:
        if len(lists) == len(values) and not any(map(_names_task, map(_first_run, lists))):
            return [run | {"task": task} for task, runs in document.items() for run in runs if _is_run(run)]
        longest: Sequence[Any] = max(lists, key=len)
        return longest
    inner = [unwrapped(value, depth + 1) for value in values if isinstance(value, dict) and depth < MAX_DEPTH]
    return max([[document], *inner], key=len)


def _first_run(listed: Any) -> Any:
    return next(filter(_is_run, islice(listed, _TELLING_ITEMS)), None) if is_list(listed) else None


def _is_run(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    names = (cells.name_of(key.rpartition(".")[2]) for key, _ in flattened(value))
    return any(name in cells.VERDICT or name in cells.SCORE for name in names)


def _names_task(run: dict[str, Any]) -> bool:
    return any(cells.name_of(key) in cells.TASK for key in run)
