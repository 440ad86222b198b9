"""JSON records from JSON lines, an array, or documents one after another. A bad record costs only itself."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..model.problem import Problem
from .user_file import UNDECODABLE, Source, UserFile

MAX_NESTING = 200
MAX_PROBLEMS_IN_A_ROW = 1000

_BLOCK = 2**20  # Characters read at a time.
_MARGIN = 80  # Anything this near the end of what has been read may go on after it.
_TOO_DEEP = f"it is nested over {MAX_NESTING} levels deep. Flatten or remove the record."
# Joined files leave byte order marks in the middle; DOS editors and crashes leave ^Z and NUL at the end.
# People leave comment lines, and the fences of the Markdown that they copied from.
_FILLER = re.compile(r"(?:^[ \t]*(?://|#|```).*|[\s,\ufeff\x00\x1a])*+", re.MULTILINE)
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[\[\]{},]|\n[ \t]*')
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True, slots=True)
class Record:
    file: str
    line: int  # Where it starts, from 1.
    value: Any
    array: int = 0  # Which of the file's outermost arrays holds it, from 1; 0 for none.
    item: int = 0  # Its place in that array, from 1.

    def problem(self, cause: str) -> Problem:
        """A problem with this record. A whole array may be on one line, so an item is named by place too."""
        return Problem(self.file, self.line, f"item {self.item}: {cause}" if self.item else cause)


def json_records(path: Source, encoding: str | None = None) -> Iterator[Record | Problem]:
    with UserFile(path, encoding) as file:
        yield from records_of(file)


def records_of(file: UserFile) -> Iterator[Record | Problem]:
    """The file's records. If it starts with an array, they are the items of its arrays. Never raises."""
    text, in_a_row = _Text(file), 0
    opening, arrays, opened = "", 0, 0  # `opened` is the line of the array that is open.
    item, last = 0, None
    while (character := text.next_character()) or opened:
        opening = opening or (character if character in "[{" else "")
        if opened and character == "]":
            text.at, opened = text.at + 1, 0
        elif opened and (not character or _starts_next_array(text, opened, last)):
            if not isinstance(last, Problem):
                yield Problem(file.name, opened, "the array is never closed. Is the file cut off?")
            opened = 0
        elif not opened and opening == character == "[":
            text.at, opened, arrays, item, last = text.at + 1, text.line, arrays + 1, 0, None
        else:
            item += 1
            last = text.record(arrays, item) if opened else text.record(0, 0)
            in_a_row = in_a_row + 1 if isinstance(last, Problem) else 0
            if in_a_row > MAX_PROBLEMS_IN_A_ROW:
                yield Problem(file.name, last.line, "too many bad lines in a row; the rest was not read.")
                return
            yield last
    if file.damage:
        yield Problem(file.name, 0, file.damage)


def _starts_next_array(text: "_Text", opened: int, last: Record | Problem | None) -> bool:
    """In a file with an array on each line, an unclosed one must not swallow those after it."""
    holds_arrays = isinstance(last, Record) and type(last.value) is list
    return bool(
        last and last.line == opened and not holds_arrays and text.held.startswith("\n[", text.at - 1)
    )


class _Text:
    """A window on a file's text, which holds the record being read and little more."""

    def __init__(self, file: UserFile) -> None:
        self._file, self._stream = file, file.text()
        self.held, self.at = "", 0
        self.line, self._counted = 1, 0  # The line at the position up to which lines are counted.

    def next_character(self) -> str:
        """Moves past filler, and returns what follows, or nothing at the end."""
        while True:
            end = _FILLER.match(self.held, self.at).end()  # type: ignore[union-attr]
            self.at = max(self.at, end - _BLOCK)
            if not self._read_past(end):
                self._move_to(end)
                return self.held[end : end + 1]

    def record(self, array: int, item: int) -> Record | Problem:
        place = Record(self._file.name, self.line, None, array, item)
        while True:
            try:
                value, end = _decode(self.held, self.at)
                if (
                    not isinstance(value, dict | list)
                    and self.held[end : end + 9].lstrip(" ")[:1] not in ",]\n"
                ):
                    raise json.JSONDecodeError("Extra data", self.held, end)  # Such as a log line's date.
            except (ValueError, RecursionError) as error:
                if not self._read_past(_stopped_at(error)) and not self._read_past(
                    end := self._end_of_bad_record(bool(array))
                ):
                    cause, self.at = self._cause(error, end), end
                    return place.problem(cause)
            else:
                if not self._read_past(end):
                    brackets = self.held.count("[", self.at, end) + self.held.count("{", self.at, end)
                    self.at = end
                    if brackets > MAX_NESTING and _too_deep(value):
                        return place.problem(_TOO_DEEP)
                    return Record(place.file, place.line, value, array, item)

    def _move_to(self, position: int) -> None:
        self.line += self.held.count("\n", self._counted, position)
        self.at = self._counted = position

    def _read_past(self, position: int) -> bool:
        """Reads on if `position` is near the window's end, and says so: positions have then changed."""
        if position < len(self.held) - _MARGIN:
            return False
        if not (more := self._stream.read(max(_BLOCK, 3 * (len(self.held) - self.at)))):
            return False
        self._move_to(self.at)
        dropped = max(self.at - _MARGIN, 0)  # The record's indent stays.
        self.held = self.held[dropped:] + more
        self.at = self._counted = self.at - dropped
        self._file.report_progress()
        return True

    def _end_of_bad_record(self, in_array: bool) -> int:
        """Where its brackets balance, or where the layout shows that the next record starts."""
        held, depth = self.held, 0
        before = held[max(self.at - _MARGIN, 0) : self.at].rpartition("\n")[2]
        indent = len(before) - len(before.lstrip(" \t"))
        for token in _TOKEN.finditer(held, self.at):
            mark, start, end = held[token.start()], token.start(), token.end()
            if mark == "\n":
                goes_on = end - start - 1 > indent or held[end : end + 1] in ('"', "}", "]")
                if depth <= 0 or not goes_on:
                    return start
            elif depth <= 0 and in_array and mark in ",]":
                return start
            depth += (mark in "[{") - (mark in "]}")
            if depth == 0 and held.startswith("}{", start):
                return end
        return len(held)

    def _cause(self, error: Exception, end: int) -> str:
        if isinstance(error, RecursionError):
            return _TOO_DEEP
        if not isinstance(error, json.JSONDecodeError):
            return "it holds a number with too many digits. Write it as a string."
        if _stopped_at(error) >= end:
            return "the JSON ends too early. Complete or remove the record."
        lines = self.held.count("\n", self.at, error.pos)
        where = f"line {self.line + lines}, " * bool(lines) + f"column {error.colno}"
        if self.held[error.pos] == UNDECODABLE:
            return f"at {where}, {self._file.undecodable}"
        cause = error.msg.removesuffix(" at")
        return f"it is not JSON ({cause[0].lower()}{cause[1:]} at {where}). Correct or remove the record."


def _stopped_at(error: Exception) -> int:
    if not isinstance(error, json.JSONDecodeError):
        return 0
    return len(error.doc) if error.msg.startswith("Unterminated") else error.pos


def _too_deep(value: Any) -> bool:
    level = [value] if type(value) in (dict, list) else []
    for _ in range(MAX_NESTING):
        children = (child for node in level for child in (node.values() if type(node) is dict else node))
        if not (level := [child for child in children if type(child) in (dict, list)]):
            return False
    return True
