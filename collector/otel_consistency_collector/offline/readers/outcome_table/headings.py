"""Finds the line of headings among a table's first lines, or finds that it has none."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from ....model import InputError
from . import cells
from .rows import MAX_COLUMNS, Row, kept

TITLE_ROWS = 50

Line = tuple[str, list[str]]  # Its place and its cells.


def usual_headings(line: list[str], known: Collection[str]) -> int:
    """How many cells are usual headings. One such as `pass` may be an outcome, so it never counts alone."""
    found = [cell for cell in line[:MAX_COLUMNS] if len(cell) < 100 and cells.name_of(cell) in known]
    return 0 if all(map(cells.is_word, found)) else len(found)


def under_headings(lines: Iterator[Line], known: Collection[str], notes: list[str]) -> Iterator[Row]:
    top = list(islice(lines, TITLE_ROWS))
    if not top:
        return
    # A column of row numbers has no heading.
    filled = [sum(map(bool, line)) + (not line[0]) for _, line in top]
    usual = Counter(count for count in filled if count > 1).most_common(1) or [(1, 0)]

    def likeness(index: int) -> tuple[bool, bool, int]:
        names = min(usual_headings(top[index][1], known), 2)
        return names == 2, filled[index] >= usual[0][0], names

    start = max(range(len(top)), key=likeness)
    first = top[start][1]
    if usual_headings(first, known) or not _is_run(first, [line for _, line in top[start + 1 :]]):
        headings, start = _distinct(first), start + 1
    else:
        headings, first = _distinct([""] * len(first)), []
        notes.append(f"Found no headings, so counted {top[start][0]} as a run.")
    for source in (top[start:], lines):
        for place, line in source:
            if line == first or (line[0].startswith(("#", "```")) and not any(line[1:])):
                continue  # Joined files repeat their headings.
            if any(line[len(headings) :]):
                raise InputError(
                    f"{place} has more cells than the headings. Quote each cell that holds the separator."
                )
            yield Row(place, dict(zip(headings, map(kept, line), strict=False)))


def _is_run(first: list[str], below: list[list[str]]) -> bool:
    """Whether a line has an outcome. A word such as `passed` is a heading if the lines below differ."""
    outcomes = [cell for cell in first if cells.credit(cell) is not None]
    if not outcomes or not all(cells.name_of(cell) in cells.VERDICT for cell in outcomes):
        return bool(outcomes)
    columns = ([line[at] for line in below if at < len(line) and line[at]] for at in range(len(first)))
    return not any(map(_is_unlike, first, columns))


def _is_unlike(cell: str, column: list[str]) -> bool:
    if not cell or not column or cell in column:
        return False
    if cells.is_word(cell):
        return all(cells.is_yes_or_no(other) or cells.number(other) is not None for other in column)
    is_label = cells.number(cell) is None and not cells.is_time(cell)
    are_values = all(cells.number(other) is not None or cells.is_time(other) for other in column)
    return is_label and (are_values or min(Counter(column).values()) > 1)


def _distinct(headings: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for position, heading in enumerate(headings, 1):
        seen[heading] += 1
        repeat = f" {seen[heading]}" if seen[heading] > 1 else ""
        distinct.append(heading + repeat if heading else f"column {position}")
    return distinct
