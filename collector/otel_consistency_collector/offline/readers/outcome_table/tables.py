"""Reads a file as a table: by its tool's format where we know it, and otherwise as a plain one."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ....files import Problem, Record, UserFile, binary_kind, is_archive, other_than_json
from ....model import InputError
from ..formats import FORMATS, Format, Results, format_of, saved_records
from ..unknown import other_kind, what_is_read
from . import cells
from .delimited import lines_of
from .headings import TITLE_ROWS, Line, under_headings
from .json_tables import LONG_LISTS, unwrapped
from .rows import MAX_COLUMNS, MAX_ROWS, Row, Table, row_of, text

_JSON_START = re.compile(r'\s*(?:\{\s*["}\']|\[\s*(?:[\[\]{]|null|\Z))')
_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?:#|//|```).*", re.MULTILINE)
_TRANSCRIPTS = ("traj", "trajectory", "messages")
_NO_TABLES = ("XML", "a web page")

Item = tuple[str, Any]  # A JSON value, after its place.


def table_of(file: UserFile, named: Collection[str]) -> Table:
    """The file as a table. `named` are headings that the user has given, which help to tell a title."""
    if file.damage:
        raise InputError(file.damage)
    table = _TableReader(file, named).read()
    table.headings = list(dict.fromkeys(heading for row in table.rows for heading in row.cells))
    if len(table.rows) > MAX_ROWS or (len(table.headings) > MAX_COLUMNS and not table.results):
        raise InputError(f"it has over {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Keep fewer of them.")
    if not table.rows and table.problems:
        first = table.problems[0]
        cause = first.cause + " Save the table as CSV, if it is a workbook." * is_archive(file)
        raise InputError(f"line {first.line}: {cause}" if first.line else cause)
    if not table.headings:
        raise InputError("it has no rows. Give a table with a task and an outcome for each run.")
    return table


class _TableReader:
    def __init__(self, file: UserFile, named: Collection[str]) -> None:
        self._file, self._table = file, Table()
        self._known = {*cells.TASK, *cells.VERDICT, *cells.SCORE, *map(cells.name_of, named)}
        self._results: dict[str, list[Results]] = {}  # By format, one for each different document.

    def read(self) -> Table:
        found = list(islice(self._rows(), MAX_ROWS + 1))
        # The commonest format is the file's, so that an odd record costs only itself.
        for format, _ in Counter(format for format, _ in found).most_common(1):
            self._table.rows = [row for own, row in found if own == format]
            for row in (row for own, row in found if own != format):
                self._problem(f"{row.place} is not of the same format as the rest. Correct or remove it.")
            if format:
                first, *others = self._results[format]
                self._table.format = format
                self._table.results = replace(first, stated=None) if others else first
        return self._table

    def _problem(self, cause: str) -> None:
        self._table.problems.append(Problem(self._file.name, 0, cause))

    def _rows(self) -> Iterator[tuple[str, Row]]:
        """Each row, after the name of its format if it has one."""
        file, kind = self._file, other_than_json(self._file)
        start = "" if binary_kind(file) else file.text().read(2**20)
        if kind not in _NO_TABLES and start and not _JSON_START.match(_COMMENT_OR_FENCE.sub("", start)):
            return self._delimited(lines_of(file, start, self._known))
        is_other = kind in _NO_TABLES or (binary_kind(file) and not is_archive(file))
        if is_other or (records := saved_records(file, LONG_LISTS)) is None:
            raise InputError(f"it looks like {kind}. Save the table as CSV. {what_is_read('passk')}")
        return self._json(records)

    def _delimited(self, lines: Iterator[Line]) -> Iterator[tuple[str, Row]]:
        top = list(islice(lines, TITLE_ROWS))
        for at, (_, headings) in enumerate(top):
            for format in FORMATS:
                if format.from_csv and (records := format.from_csv([line for _, line in top[at:]])):
                    for place, line in chain(top[at + 1 :], lines):
                        for record in records(line) if line != headings else ():
                            yield from self._of_format(format, place, record)
                    return
        yield from (("", row) for row in under_headings(chain(top, lines), self._known, self._table.notes))

    def _json(self, found: Iterable[Record | Problem]) -> Iterator[tuple[str, Row]]:
        records = self._sound(found)
        top = list(islice(records, TITLE_ROWS))
        items: Iterable[Item] = (
            (f"item {each.item}" if each.item else f"line {each.line}", each.value)
            for each in chain(top, records)
        )
        values: Sequence[Any] = [each.value for each in top]
        if (
            len(top) == 1
            and not top[0].item
            and isinstance(values[0], dict)
            and not _results_format(values[0])
        ):
            listed = unwrapped(values[0])
            items, values = ((f"item {at}", item) for at, item in enumerate(listed, 1)), listed[:TITLE_ROWS]
        if values and all((format := format_of(value)) and format.otlp for value in values):
            raise InputError(f"{other_kind(values[0], 'passk')}. {what_is_read('passk')}")
        self._table.other_kind = next(filter(None, (other_kind(value, "passk") for value in values)), "")
        if sum(isinstance(value, list) for value in values) > len(values) / 2:
            yield from (
                ("", row) for row in under_headings(self._lines(items), self._known, self._table.notes)
            )
            return
        for place, item in items:
            if not isinstance(item, dict):
                self._problem(f"{place} is not an object. Correct or remove it.")
            elif format := _results_format(item):
                yield from self._of_format(format, place, item)
            else:
                transcripts = (item[key] for key in _TRANSCRIPTS if isinstance(item.get(key), list))
                yield "", row_of(place, item, next(transcripts, []))

    def _sound(self, found: Iterable[Record | Problem]) -> Iterator[Record]:
        for each in found:
            if isinstance(each, Problem):
                self._table.problems.append(each)
            else:
                yield each

    def _lines(self, items: Iterable[Item]) -> Iterator[Line]:
        for place, item in items:
            if not isinstance(item, list):
                self._problem(f"{place} is not a list, as the others are. Correct or remove it.")
            elif item:
                yield place, list(map(text, item))

    def _of_format(self, format: Format, place: str, record: Any) -> Iterator[tuple[str, Row]]:
        assert format.results
        try:
            results = format.results(record)
            known = self._results.setdefault(format.name, [])
            if not known or results.stated:
                known.append(replace(results, runs=()))
            runs = iter(results.runs)
            first = list(islice(runs, 2))
            for at, run in enumerate(chain(first, runs), 1):
                if isinstance(run, InputError):
                    self._problem(str(run))
                    continue
                own = place if len(first) == 1 else f"run {at:,}" + f" of {place}" * (len(known) > 1)
                yield format.name, row_of(own, run.fields, run.messages, run.note)
        except InputError as error:
            self._problem(str(error))


def _results_format(record: Any) -> Format | None:
    return next((each for each in FORMATS if each.results and each.recognises(record)), None)
