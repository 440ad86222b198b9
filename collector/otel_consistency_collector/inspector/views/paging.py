"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Paging:
    page: int = 1
    more: bool = False


def stretch(page: int, size: int) -> dict[str, int]:
    """The limit and offset to ask for. One row too many tells whether there is another page."""
    return {"limit": size + 1, "offset": (page - 1) * size}


def first_of(rows: Sequence[T], page: int, size: int) -> tuple[list[T], Paging]:
    """Of the rows from the start of that page on."""
    return list(rows[:size]), Paging(page, len(rows) > size)


def page_of(rows: Sequence[T], page: int, size: int) -> tuple[list[T], Paging]:
    return first_of(rows[(page - 1) * size :], page, size)
