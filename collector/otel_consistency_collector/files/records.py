"""JSON records from JSON lines, an array, or documents one after another. A bad record costs only itself."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .contents import Contents, Source, read_contents
from .problem import Problem

MAX_NESTING = 200
MAX_PROBLEMS_IN_A_ROW = 1000

_TOO_DEEP = f"it is nested over {MAX_NESTING} levels deep. Flatten or remove the record."
# Joined files leave byte order marks in the middle; DOS editors and crashes leave ^Z and NUL at the end.
# People leave comment lines, and the fences of the Markdown that they copied from.
_BETWEEN_RECORDS = re.compile(r"(?:^[ \t]*(?://|#|```).*|[\s,\ufeff\x00\x1a])*+", re.MULTILINE)
_INDENT = re.compile(r"[ \t]*")
_STRING_OR_MARK = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)
_decode = json.JSONDecoder().raw_decode  # Unlike orjson, it takes lone surrogates, which models do write.


@dataclass(frozen=True, slots=True)
class Record:
    file: str
    line: int  # Where it starts, from 1.
    value: Any
    array: int = 0  # Which of the file's outermost arrays holds it, from 1; 0 for none.
    item: int = 0  # Its place in that array, from 1.

    def problem(self, cause: str) -> Problem:
        """A whole array may be on one line, so an item is named by its place too."""
        return Problem(self.file, self.line, f"item {self.item}: {cause}" if self.item else cause)


def json_records(path: Source) -> Iterator[Record | Problem]:
    """In a file that starts with an array, the records are the items of its arrays. Never raises."""
    return records_of(read_contents(path))


def records_of(contents: Contents) -> Iterator[Record | Problem]:
    in_a_row = 0
    for found in _Scanner(contents.name, contents.text).records():
        in_a_row = in_a_row + 1 if isinstance(found, Problem) else 0
        if in_a_row > MAX_PROBLEMS_IN_A_ROW:
            yield Problem(found.file, found.line, "too many bad lines in a row; the rest was not read.")
            return
        yield found
    if contents.damage:
        yield Problem(contents.name, 0, contents.damage)


class _Scanner:
    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text
        self._at = 0
        self._line, self._line_start, self._line_text = 1, 0, self._rest_of_line(0)

    def records(self) -> Iterator[Record | Problem]:
        arrays, opening = 0, ""
        while character := self._next():
            if not opening and character in "[{":
                opening = character
            if opening == character == "[":
                arrays += 1
                yield from self._items(arrays)
            else:
                yield self._record()

    def _items(self, array: int) -> Iterator[Record | Problem]:
        opened, item, last = self._line, 0, None
        self._at += 1
        while (character := self._next()) != "]":
            # In a file with an array on each line, an unclosed one must not swallow those after it.
            next_array = character == "[" and self._at == self._line_start and last and last.line == opened
            if not character or (next_array and not (isinstance(last, Record) and type(last.value) is list)):
                if not isinstance(last, Problem):
                    yield Problem(self._name, opened, "the array is never closed. Is the file cut off?")
                return
            item += 1
            last = self._record(array, item)
            yield last
        self._at += 1

    def _next(self) -> str:
        """Moves to the next character that matters and returns it, or nothing at the end."""
        self._at = _end_of(_BETWEEN_RECORDS, self._text, self._at)
        if self._at > self._line_start + len(self._line_text):
            self._line += self._text.count("\n", self._line_start, self._at)
            self._line_start = self._text.rfind("\n", 0, self._at) + 1
            self._line_text = self._rest_of_line(self._line_start)
        return self._text[self._at : self._at + 1]

    def _rest_of_line(self, start: int) -> str:
        end = self._text.find("\n", start)
        return self._text[start : end if end >= 0 else None]

    def _record(self, array: int = 0, item: int = 0) -> Record | Problem:
        place, start = Record(self._name, self._line, None, array, item), self._at
        try:
            value, self._at = self._value()
        except json.JSONDecodeError as error:
            cause = self._explain(error)
        except RecursionError:
            cause = _TOO_DEEP
        except ValueError:
            cause = "it holds a number with too many digits. Write it as a string."
        else:
            brackets = self._text.count("[", start, self._at) + self._text.count("{", start, self._at)
            if brackets > MAX_NESTING and type(value) is not str and _too_deep(value):
                return place.problem(_TOO_DEEP)
            return Record(self._name, self._line, value, array, item)
        self._pass_bad_record(in_array=bool(array))
        return place.problem(cause)

    def _value(self) -> tuple[Any, int]:
        # The line alone is tried first, since an error costs time in proportion to the text before it.
        line = self._line_text
        try:
            value, end = _decode(line, self._at - self._line_start)
        except json.JSONDecodeError as error:
            if error.pos < len(line):
                raise
            try:
                return _decode(self._text, self._at)
            except json.JSONDecodeError as later:
                raise later if self._continues(self._line_start + len(line) + 1) else error from None
        if not isinstance(value, dict | list) and line[end : end + 80].lstrip()[:1] not in ("", ",", "]"):
            raise json.JSONDecodeError("Extra data", line, end)  # Such as a log line that starts with a date.
        return value, self._line_start + end

    def _explain(self, error: json.JSONDecodeError) -> str:
        if error.pos >= len(error.doc) or error.msg.startswith("Unterminated"):
            return "the JSON ends too early. Complete or remove the record."
        where = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
        cause = error.msg.removesuffix(" at")
        return f"it is not JSON ({cause[0].lower()}{cause[1:]} at {where}). Correct or remove the record."

    def _continues(self, line_start: int) -> bool:
        """Whether the layout shows that a later line belongs to the record that starts on this one."""
        own_indent = _end_of(_INDENT, self._line_text, 0)
        first = _end_of(_INDENT, self._text, line_start)
        character = self._text[first : first + 1]
        if not character or not self._line_text.rstrip().endswith(("{", "[", ",", ":")):
            return False
        indent = first - line_start
        return indent > own_indent or (indent == own_indent and character in '"}]')

    def _pass_bad_record(self, *, in_array: bool) -> None:
        column, end = self._at - self._line_start, self._line_start + len(self._line_text)
        if self._continues(end + 1):
            while end < len(self._text) and self._continues(end + 1):
                end += 1 + len(self._rest_of_line(end + 1))
        elif in_array:
            end = self._line_start + _end_of_item(self._line_text, column)
        elif self._line_text.startswith("{", column):  # The next document may follow on the same line.
            closed = self._line_start + _end_of_item(self._line_text, column + 1, ends="}") + 1
            end = closed if closed < end and self._text[closed] == "{" else end
        self._at = max(end, self._at + 1)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _end_of_item(line: str, start: int, ends: str = ",]") -> int:
    depth = 0
    for token in _STRING_OR_MARK.finditer(line, start):
        mark = line[token.start()]
        if depth <= 0 and mark in ends:
            return token.start()
        depth += (mark in "[{") - (mark in "]}")
    return len(line)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        children = (child for node in level for child in (node.values() if type(node) is dict else node))
        level = [child for child in children if type(child) in (dict, list)]
        if not level:
            return False
    return True
