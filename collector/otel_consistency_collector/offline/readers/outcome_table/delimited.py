"""The lines of CSV and its kin, whatever their separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from ....files import UNDECODABLE, UserFile
from ....model import InputError
from . import cells
from .headings import TITLE_ROWS, Line, usual_headings

_SEPARATORS = ",;\t| "
_RULE = re.compile(r"[-=:+ ]*")
_END = "\x04"  # A line after the last, which shows whether a quote is still open.
_LINES_BETWEEN_REPORTS = 100


def lines_of(file: UserFile, start: str, known: Collection[str]) -> Iterator[Line]:
    """`start` is the file's first text, and `known` are usual headings. They tell the separator."""
    csv.field_size_limit(max(file.size, csv.field_size_limit()))  # A cell may hold a whole transcript.

    def fit(separator: str) -> tuple[bool, int]:
        lines = [line for _, line in islice(_lines(io.StringIO(start), separator), TITLE_ROWS)]
        widths = Counter(len(line) for line in lines if len(line) > 1)
        regular = max(widths.values(), default=0)
        if separator == " ":  # The last resort, since spaces also occur within cells.
            return False, min(regular, 1)
        return any(len(line) > 1 and usual_headings(line, known) for line in lines), regular

    return _lines(_checked_lines(file), max(_SEPARATORS, key=fit), strict=True)


def _checked_lines(file: UserFile) -> Iterator[str]:
    for number, line in enumerate(file.text(), 1):
        if UNDECODABLE in line:
            raise InputError(f"line {number}: {file.undecodable}")
        if not number % _LINES_BETWEEN_REPORTS:
            file.report_progress()
        yield line


def _lines(source: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[Line]:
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
