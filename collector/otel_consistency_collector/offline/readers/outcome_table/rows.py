"""A table's rows, with no more of each than Pass^k needs, since a file may hold whole transcripts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from sys import intern
from typing import Any

from .... import providers
from ....files import Problem
from ....model import Api, Json, Request, RunRecord
from ..formats import Results
from ..tool_errors import with_tool_errors
from . import cells

MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_DEPTH = 3
_LONGEST_CELL = 120


@dataclass(frozen=True, slots=True)
class Row:
    place: str  # For messages, such as "line 3".
    cells: dict[str, str]  # By heading. A short row lacks some.
    transcript: RunRecord | None = None  # What the run's messages show, where the file has them.
    digest: int = 0  # Of those messages.
    note: str = ""  # What its tool's rule did to it.


@dataclass(slots=True)
class Table:
    headings: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    format: str = "a plain table"
    other_kind: str = ""  # What it looks like, if that is a format for another command.
    results: Results | None = None  # How its tool counts runs, where we know the tool.

    def column(self, heading: str) -> list[str]:
        return [row.cells.get(heading, "") for row in self.rows]


def row_of(place: str, fields: Json, messages: Sequence[Any] = (), note: str = "") -> Row:
    found = {intern(heading): kept(cell) for heading, cell in flattened(fields)}
    if not messages:
        return Row(place, found, note=note)
    turns = providers.turns(Request(Api.CHAT, {"messages": messages}))
    replies = RunRecord(steps=sum(turn.role == "assistant" for turn in turns))
    return Row(place, found, with_tool_errors(replies, turns), hash(tuple(turns)), note)


def kept(cell: str) -> str:
    """The cell, or the start of a long one with a digest that tells it from others."""
    if len(cell) > _LONGEST_CELL:
        cell = f"{cell[:60]}... {blake2b(cell.encode(errors='surrogatepass'), digest_size=8).hexdigest()}"
    return intern(cell)


def flattened(item: Json, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str]]:
    for key, value in item.items():
        if isinstance(value, dict):
            if depth < MAX_DEPTH:
                yield from flattened(value, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, str | int | float | None):
            yield prefix + key, text(value)
        elif depth == 1 and is_scalars(value):
            yield from ((f"{key} {position}", text(each)) for position, each in enumerate(value, 1))


def is_scalars(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # Task 7.0 is task 7.
    return "" if value is None else cells.tidy(str(value))
