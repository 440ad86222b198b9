"""Marks where texts differ, word by word, in a time that their content can't stretch."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

LONGEST = 8000  # Characters of each text that are compared and shown.
_LEAD = 400  # Of a long shared start, the characters that stay.
_TOKEN = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)+|[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
_ISLAND = 3  # So few shared characters between two marks are chance, and only make them harder to read.


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    differs: bool = False


@dataclass(frozen=True, slots=True)
class Marked:
    """A text in pieces. Of a long one, only the part around the first difference."""

    pieces: list[Piece]
    cut_before: int = 0  # Characters left out.
    cut_after: int = 0


def marked(texts: Sequence[str]) -> list[Marked]:
    """Each text against the first, and the first against the second."""
    first, *others = texts
    if not others:
        return [Marked([Piece(first[:LONGEST])] if first else [], 0, max(0, len(first) - LONGEST))]
    pairs = [_pair(first, other) for other in others]
    return [pairs[0][0], *(second for _, second in pairs)]


def _pair(one: str, other: str) -> tuple[Marked, Marked]:
    agreed = 0 if one == other or max(len(one), len(other)) <= LONGEST else _shared_start(one, other)
    start = agreed - _LEAD if agreed > LONGEST // 2 else 0
    left, right = (_TOKEN.findall(text[start : start + LONGEST]) for text in (one, other))
    skipped = _shared_start(left, right)
    kept_left, kept_right = (
        {*range(skipped), *(skipped + at for at in kept)} for kept in _shared(left[skipped:], right[skipped:])
    )
    return _marked(one, start, left, kept_left), _marked(other, start, right, kept_right)


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Its length."""
    return bisect_left(range(1, min(len(one), len(other)) + 1), True, key=lambda n: one[:n] != other[:n])


def _shared(one: Sequence[str], other: Sequence[str]) -> tuple[set[int], set[int]]:
    """The positions, in each, of a longest common subsequence.

    Bit-parallel (Hyyrö, 2004): a row of the usual table is one integer. difflib's worst case is cubic.
    """
    places: dict[str, int] = defaultdict(int)
    for position, token in enumerate(one):
        places[token] |= 1 << position
    ones = (1 << len(one)) - 1
    rows = [ones]
    for token in other:
        matches = rows[-1] & places.get(token, 0)
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & ones)
    kept: tuple[set[int], set[int]] = set(), set()
    i, j = len(one), len(other)
    while i and j:
        if one[i - 1] == other[j - 1]:
            i, j = i - 1, j - 1
            kept[0].add(i)
            kept[1].add(j)
        elif rows[j] >> (i - 1) & 1:  # The length is the same without this token of `one`.
            i -= 1
        else:
            j -= 1
    return kept


def _marked(text: str, start: int, tokens: Sequence[str], kept: set[int]) -> Marked:
    runs = [
        (differs, "".join(tokens[at] for at in positions))
        for differs, positions in groupby(range(len(tokens)), lambda at: at not in kept)
    ]
    bridged = (
        (differs or (0 < at < len(runs) - 1 and len(run) <= _ISLAND and "\n" not in run), run)
        for at, (differs, run) in enumerate(runs)
    )
    pieces = [
        Piece("".join(run for _, run in same), differs)
        for differs, same in groupby(bridged, lambda each: each[0])
    ]
    return Marked(pieces, start, max(0, len(text) - start - LONGEST))
