"""What the formats share in reading their records."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from ....files import is_list
from ....model import Json

_TELLING_ITEMS = 20


def at(value: Any, *path: str) -> Any:
    """What lies under these keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: Any) -> Sequence[Any]:
    return value if is_list(value) else ()


def objects(value: Any) -> Iterator[Json]:
    return (item for item in items(value) if isinstance(item, dict))


def holds(value: Any, is_one: Callable[[Json], Any]) -> bool:
    """Whether a list has such an item near its start. An odd first item must not hide a format."""
    return any(map(is_one, islice(objects(value), _TELLING_ITEMS)))


def number(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e300 else None
