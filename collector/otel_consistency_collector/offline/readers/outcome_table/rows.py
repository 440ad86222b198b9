"""From CSV, JSON or JSON lines to headings and rows of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from ....files import UNDECODABLE, Problem, Record, UserFile, records_of
from ....model import InputError
from . import cells

MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
_MAX_DEPTH = 3
_SEPARATORS = ",;\t| "
_TITLE_ROWS = 50
_JSON_START = re.compile(r'\s*(?:\{\s*["}\']|\[\s*(?:[\[\]{]|\Z))')
_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?:#|//|```).*", re.MULTILINE)
_RULE = re.compile(r"[-=:+ ]*")
_END = "\x04"  # A line after the last, which shows whether a quote is still open.
_TRANSCRIPTS = ("traj", "trajectory", "messages")


@dataclass(frozen=True, slots=True)
class Row:
    place: str  # For messages, such as "line 3".
    cells: dict[str, str]  # By heading. A short row lacks some.
    messages: list[Any] = field(default_factory=list)  # The run's transcript, where the file has it.


@dataclass(frozen=True, slots=True)
class Table:
    headings: list[str]
    rows: list[Row]
    problems: list[Problem]

    def column(self, heading: str) -> list[str]:
        return [row.cells.get(heading, "") for row in self.rows]


def table_of(file: UserFile, named: Collection[str]) -> Table:
    """The file as a table. `named` are headings that the user has given, which help to tell a title."""
    if file.damage:
        raise InputError(file.damage)
    if file.binary().read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"):
        raise InputError("it is a workbook, archive or Parquet file. Save the table as CSV.")
    start, problems = file.text().read(2**20), list[Problem]()
    is_json = _JSON_START.match(_COMMENT_OR_FENCE.sub("", start))
    found = _json_rows(file, problems) if is_json else _csv_rows(file, start, named)
    rows = list(islice(found, MAX_ROWS + 1))
    headings = list(dict.fromkeys(heading for row in rows for heading in row.cells))
    if len(rows) > MAX_ROWS or len(headings) > MAX_COLUMNS:
        raise InputError(f"it has over {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Keep fewer of them.")
    if not rows and problems:
        raise InputError(f"line {problems[0].line}: {problems[0].cause}")
    if not headings:
        raise InputError("it has no rows. Give a table with a task and an outcome for each run.")
    return Table(headings, rows, problems)


def _csv_rows(file: UserFile, start: str, named: Collection[str]) -> Iterator[Row]:
    csv.field_size_limit(max(file.size, csv.field_size_limit()))  # A cell may hold a whole transcript.
    known = {*cells.TASK, *cells.VERDICT, *cells.SCORE, *map(cells.name_of, named)}

    def fit(separator: str) -> tuple[bool, int]:
        lines = [line for _, line in islice(_lines(io.StringIO(start), separator), _TITLE_ROWS)]
        widths = Counter(len(line) for line in lines if len(line) > 1)
        regular = max(widths.values(), default=0)
        if separator == " ":  # The last resort, since spaces also occur within cells.
            return False, min(regular, 1)
        return any(len(line) > 1 and _known(line, known) for line in lines), regular

    return _under_headings(_lines(_checked_lines(file), max(_SEPARATORS, key=fit), strict=True), known)


def _checked_lines(file: UserFile) -> Iterator[str]:
    for number, line in enumerate(file.text(), 1):
        if UNDECODABLE in line:
            raise InputError(f"line {number}: {file.undecodable}")
        file.report_progress()
        yield line


def _lines(source: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[tuple[str, list[str]]]:
    """Each row's place and cells."""
    reader, start = csv.reader(chain(source, [_END]), delimiter=separator, skipinitialspace=True), 1
    for raw in reader:
        if raw == [_END]:
            return
        if strict and raw and raw[-1].endswith(_END):  # The rows in the quote would go missing unnoticed.
            raise InputError(f"line {start}: a quote is never closed. Close or remove it.")
        line = [cells.tidy(cell) for cell in raw]
        is_hint = start == 1 and bool(line) and line[0].startswith("sep=")  # Excel's
        if not is_hint and not all(map(_RULE.fullmatch, line)):
            yield f"line {start}", line
        start = reader.line_num + 1


def _known(line: list[str], known: Collection[str]) -> int:
    """How many cells are usual headings. One such as `pass` may be an outcome, so it never counts alone."""
    found = [cell for cell in line[:MAX_COLUMNS] if len(cell) < 100 and cells.name_of(cell) in known]
    return 0 if all(map(cells.is_word, found)) else len(found)


def _under_headings(lines: Iterator[tuple[str, list[str]]], known: Collection[str]) -> Iterator[Row]:
    top = list(islice(lines, _TITLE_ROWS))
    if not top:
        return
    # A column of row numbers has no heading.
    filled = [sum(map(bool, line)) + (not line[0]) for _, line in top]
    usual = Counter(count for count in filled if count > 1).most_common(1) or [(1, 0)]

    def likeness(index: int) -> tuple[bool, bool, int]:
        names = min(_known(top[index][1], known), 2)
        return names == 2, filled[index] >= usual[0][0], names

    start = max(range(len(top)), key=likeness)
    first = top[start][1]
    if _known(first, known) or not _has_outcome(first):
        headings, start = _distinct(first), start + 1
    else:
        headings, first = _distinct([""] * len(first)), []
    for source in (top[start:], lines):
        for place, line in source:
            if line == first or (line[0].startswith(("#", "```")) and not any(line[1:])):
                continue  # Joined files repeat their headings.
            if any(line[len(headings) :]):
                raise InputError(
                    f"{place} has more cells than the headings. Quote each cell that holds the separator."
                )
            yield Row(place, dict(zip(headings, line, strict=False)))


def _has_outcome(line: list[str]) -> bool:
    return any(cells.credit(cell) is not None for cell in line)


def _distinct(headings: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for position, heading in enumerate(headings, 1):
        seen[heading] += 1
        repeat = f" {seen[heading]}" if seen[heading] > 1 else ""
        distinct.append(heading + repeat if heading else f"column {position}")
    return distinct


def _json_rows(file: UserFile, problems: list[Problem]) -> Iterator[Row]:
    records: list[Record] = []
    for found in records_of(file):
        if isinstance(found, Problem):
            problems.append(found)
        else:
            records.append(found)
    items = [(f"item {each.item}" if each.item else f"line {each.line}", each.value) for each in records]
    if len(records) == 1 and not records[0].item and isinstance(records[0].value, dict):
        items = [(f"item {index}", item) for index, item in enumerate(_unwrapped(records[0].value), 1)]
    if all(isinstance(item, list) for _, item in items):
        lines = ((place, [_text(cell) for cell in item]) for place, item in items)
        yield from _under_headings((line for line in lines if line[1]), {*cells.TASK, *cells.VERDICT})
        return
    for place, item in items:
        if not isinstance(item, dict):
            problems.append(Problem(file.name, 0, f"{place} is not an object. Correct or remove it."))
            continue
        transcripts = (item[key] for key in _TRANSCRIPTS if isinstance(item.get(key), list))
        yield Row(place, dict(_flattened(item)), next(transcripts, []))


def _unwrapped(document: dict[str, Any], depth: int = 0) -> list[Any]:
    """The rows of a file that is one object."""
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    values = list(document.values())
    if any(cells.name_of(key) in cells.TASK for key in document):
        if all(isinstance(value, dict) for value in values):  # As pandas writes columns.
            return [{key: column.get(index) for key, column in document.items()} for index in values[0]]
        if all(_is_scalars(value) and len(value) == len(values[0]) for value in values):
            return [list(document), *map(list, zip(*values, strict=True))]
    elif all(map(_is_scalars, values)):
        return [{"task": task, "outcome": outcomes} for task, outcomes in document.items()]
    if lists := [value for value in values if isinstance(value, list) and value and _is_run(value[0])]:
        if len(lists) == len(values) and not any(map(_names_task, (runs[0] for runs in lists))):
            return [run | {"task": task} for task, runs in document.items() for run in runs if _is_run(run)]
        return max(lists, key=len)
    inner = [
        _unwrapped(value, depth + 1) for value in values if isinstance(value, dict) and depth < _MAX_DEPTH
    ]
    return max([[document], *inner], key=len)


def _is_scalars(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _is_run(value: Any) -> bool:
    names = (cells.name_of(key.rpartition(".")[2]) for key, _ in _flattened(value))
    return isinstance(value, dict) and any(name in cells.VERDICT or name in cells.SCORE for name in names)


def _names_task(run: dict[str, Any]) -> bool:
    return any(cells.name_of(key) in cells.TASK for key in run)


def _flattened(item: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str]]:
    for key, value in item.items():
        if isinstance(value, dict):
            if depth < _MAX_DEPTH:
                yield from _flattened(value, f"{prefix}{key}.", depth + 1)
        elif not isinstance(value, list):
            yield prefix + key, _text(value)
        elif depth == 1 and _is_scalars(value):
            yield from ((f"{key} {position}", _text(each)) for position, each in enumerate(value, 1))


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # Task 7.0 is task 7.
    return "" if value is None else cells.tidy(str(value))
