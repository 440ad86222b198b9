"""Marks where texts differ, word by word, in a time that their content can't stretch."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from os.path import commonprefix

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
    """Each text against the first, and the first against them all."""
    starts = [_start(texts[0], text) for text in texts[1:]]
    starts.insert(0, min(starts, default=0))
    first = _tokens(texts[0], starts[0])
    kept_by_all = set(range(len(first)))
    others = []
    for text, start in zip(texts[1:], starts[1:], strict=True):
        own = _tokens(text, start)
        kept, own_kept = _shared(first if start == starts[0] else _tokens(texts[0], start), own)
        if start == starts[0]:
            kept_by_all &= kept
        others.append(_marked(text, start, own, own_kept))
    return [_marked(texts[0], starts[0], first, kept_by_all), *others]


def _start(one: str, other: str) -> int:
    if max(len(one), len(other)) <= LONGEST:
        return 0
    shared = 0  # In blocks, since `commonprefix` goes character by character.
    while shared < len(one) and one[shared : shared + LONGEST] == other[shared : shared + LONGEST]:
        shared += LONGEST
    shared += len(commonprefix([one[shared : shared + LONGEST], other[shared : shared + LONGEST]]))
    return 0 if one == other or shared < LONGEST // 2 else shared - _LEAD


def _tokens(text: str, start: int) -> list[str]:
    return _TOKEN.findall(text[start : start + LONGEST])


def _shared(one: Sequence[str], other: Sequence[str]) -> tuple[set[int], set[int]]:
    """The positions, in each, of a longest common subsequence.

    Bit-parallel (Hyyrö, 2004): a row of the usual table is one integer. difflib can take minutes on such input.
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
