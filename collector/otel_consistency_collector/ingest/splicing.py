"""Parses the requests of a batch, without parsing again what one repeats of another.

Most of a request is its tools, its system prompt and the history that the step before it had. Text that is a
known start, some more messages and a known end is valid JSON exactly if those messages are, so only they are
parsed. The values that come back share their parts, and nobody may change them.
"""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from ..model import IncompleteRequestError, Json
from ..providers.parsing import parse, parse_or_none

_SHORTEST = 2000  # Characters. Less is as quickly parsed whole.
_MOST_FRAMES = 8  # One for each agent, in a batch from several.
_GUESSES = 4  # At the place where a list or its first item ends.

_HISTORY = re.compile(r'(?<!\\)"(messages|input)":\s*\[')
_NEXT_ITEM = re.compile(r'(?<=\})\s*,\s*\{\s*"')


class _Start(NamedTuple):
    """A request's text up to the end of one of its messages, and the messages so far."""

    text: str
    messages: list[Any]


@dataclass(slots=True)
class _Frame:
    """What the requests of one agent have in common."""

    field: str  # The history's.
    before: Json
    after: Json
    end: str  # From the history's closing bracket on.
    opening: _Start  # With the first message, which is mostly the system prompt.
    latest: _Start

    def fill(self, text: str) -> Json | None:
        if not text.endswith(self.end):
            return None
        stop = len(text) - len(self.end)
        for start in (self.latest, self.opening):
            if text.startswith(start.text, 0, stop):
                break
        else:
            return None
        try:
            # In two lists, since the limit on nesting counts the request itself.
            [[_, *added]] = parse(f"[[0 {text[len(start.text) : stop]}]]")
        except (IncompleteRequestError, ValueError, TypeError):
            return None
        self.latest = _Start(text[:stop], start.messages + added)
        return {**self.before, self.field: start.messages + added, **self.after}


class Splicer:
    """One thread may use it at a time."""

    def __init__(self) -> None:
        self._frames: list[_Frame] = []
        self._misses = self._hits = 0

    def parse(self, text: str) -> Any:
        """Return what `parsing.parse` would, or raise as it does."""
        if len(text) < _SHORTEST:
            return parse(text)
        for frame in self._frames:
            if (value := frame.fill(text)) is not None:
                self._hits += 1
                return value
        value = parse(text)
        self._misses += 1
        # A frame costs as much as a parse, which is wasted on a lone request, or where none are alike.
        if 1 < self._misses <= _MOST_FRAMES + self._hits and (found := _frame_of(text, value)):
            self._frames = [found, *self._frames[: _MOST_FRAMES - 1]]
        return value


def _frame_of(text: str, value: Any) -> _Frame | None:
    """Guess where the pieces meet. A guess is right if its piece parses, once its brackets are matched."""
    if not isinstance(value, dict) or "" in value or not (history := _HISTORY.search(text)):
        return None
    field, start = history[1], history.end()
    if not (before := parse_or_none(text[:start] + "]}")):
        return None
    following = list(value)[len(before) :][:1]
    closing = re.compile(rf'\]\s*,\s*"{re.escape(following[0])}"' if following else r"\]\s*\}\s*$")
    for close in islice(closing.finditer(text, start), _GUESSES):
        if after := parse_or_none('{"":[' + text[close.start() :]):
            break
    else:
        return None
    stop = close.start()
    del after[""]
    for end in [*(item.start() for item in islice(_NEXT_ITEM.finditer(text, start, stop), _GUESSES)), stop]:
        if (first := parse_or_none(f"[[{text[start:end]}]]")) and len(first) == 1 and first[0]:
            opening = _Start(text[:end], first[0])
            return _Frame(field, before, after, text[stop:], opening, opening)
    return None
