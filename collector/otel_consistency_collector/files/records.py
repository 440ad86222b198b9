"""JSON records from JSON lines, an array, or documents one after another. A bad record costs only itself."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ..model.problem import Problem
from .appearance import other_than_json
from .long_lists import LongList, Spool
from .user_file import UNDECODABLE, OnProgress, Source, UserFile

MAX_NESTING = 200
MAX_PROBLEMS_IN_A_ROW = 1000

_BLOCK = 2**20  # Characters read at a time.
_LARGE = 4 * _BLOCK  # An object that is longer is read piece by piece, if it may hold long lists.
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


def json_records(
    path: Source, encoding: str | None = None, on_progress: OnProgress | None = None
) -> Iterator[Record | Problem]:
    with UserFile(path, encoding, on_progress=on_progress) as file:
        if kind := other_than_json(file):
            yield Problem(file.name, 1, file.damage or f"it is not JSON: it looks like {kind}.")
        else:
            yield from records_of(file)


def records_of(file: UserFile, long_lists: Collection[str] = ()) -> Iterator[Record | Problem]:
    """The file's records. If it starts with an array, they are the items of its arrays. Never raises.

    `long_lists` are paths of keys, such as `results.results`. In a large record these are `LongList`s.
    """
    text, in_a_row = _Text(file, long_lists), 0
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
            try:
                last = text.record(arrays, item) if opened else text.record(0, 0)
            except _BrokenDocument as broken:
                yield Problem(file.name, text.line, file.damage or str(broken))
                return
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


class _BrokenDocument(Exception):
    """A large record is bad. What was read of it is gone, so nothing shows where the next one starts."""


class _Text:
    """A window on a file's text, which holds the record being read and little more."""

    def __init__(self, file: UserFile, long_lists: Collection[str]) -> None:
        self._file, self._stream = file, file.text()
        self._long_lists = {f".{path}" for path in long_lists}
        self._holders = {
            path[:at] for path in self._long_lists for at, mark in enumerate(path) if mark == "."
        }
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
                if self._is_large(error, ""):
                    return Record(place.file, place.line, self._large_object("", Spool()), array, item)
                if not self._read_past(_stopped_at(error)) and not self._read_past(
                    end := self._end_of_bad_record(bool(array))
                ):
                    cause, self.at = self._cause(error, end), end
                    return place.problem(cause)
            else:
                if not self._read_past(end):
                    if not self._take(value, end):
                        return place.problem(_TOO_DEEP)
                    return Record(place.file, place.line, value, array, item)

    def _take(self, value: Any, end: int) -> bool:
        """Moves past a value, and says whether its nesting is within the limit."""
        brackets = self.held.count("[", self.at, end) + self.held.count("{", self.at, end)
        self.at = end
        return brackets <= MAX_NESTING or not _too_deep(value)

    def _is_large(self, error: Exception, path: str) -> bool:
        """Whether an object that may hold long lists is sound so far, and has outgrown the window."""
        goes_on = len(self.held) - self.at > _LARGE and _stopped_at(error) >= len(self.held) - _MARGIN
        return goes_on and path in self._holders and self.held[self.at] == "{"

    def _large_object(self, path: str, spool: Spool) -> dict[str, Any]:
        members: dict[str, Any] = {}
        self.at += 1
        while self.next_character() != "}":
            key, _ = self._piece("?", spool)
            if not isinstance(key, str) or self.next_character() != ":":
                raise _BrokenDocument("it is not JSON (a key and a colon are missing). Correct it.")
            self.at += 1
            if self.next_character() == "[" and f"{path}.{key}" in self._long_lists:
                members[key] = self._long_list(f"{path}.{key}", spool)
            else:
                members[key], _ = self._piece(f"{path}.{key}", spool)
        self.at += 1
        return members

    def _long_list(self, path: str, spool: Spool) -> LongList:
        places = []
        self.at += 1
        while self.next_character() != "]":
            item, is_large = self._piece(path, spool)
            places.append(item if is_large else spool.put(item))
        self.at += 1
        return LongList(places, spool.get)

    def _piece(self, path: str, spool: Spool) -> tuple[Any, bool]:
        """The next value within a large record, and whether it is a large object too."""
        while True:
            try:
                value, end = _decode(self.held, self.at)
            except (ValueError, RecursionError) as error:
                if self._is_large(error, path):
                    return self._large_object(path, spool), True
                if not self._read_past(_stopped_at(error)):
                    raise _BrokenDocument(self._cause(error, len(self.held))) from None
            else:
                if not self._read_past(end):
                    if not self._take(value, end):
                        raise _BrokenDocument(_TOO_DEEP)
                    return value, False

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
