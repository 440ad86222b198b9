"""Compares two programs, whole or cut off."""

from collections.abc import Sequence
from itertools import zip_longest

from .code import Part, lexical_parts
from .differences import ABSENT, from_first_difference
from .nodes import Source
from .verdict import SAME, SAME_UP_TO_CUT, Verdict, different


def match_programs(left: Sequence[Part], right: Sequence[Part], path: str) -> Verdict:
    ours, theirs = [part.key for part in left], [part.key for part in right]
    if ours == theirs:
        return SAME
    at = next(at for at, (one, other) in enumerate(zip_longest(ours, theirs)) if one != other)
    surplus = len(ours) - len(theirs)
    if surplus > 0 and ours[at + surplus :] == theirs[at:]:
        return different(path, str(left[at].source), ABSENT)
    if surplus < 0 and theirs[at - surplus :] == ours[at:]:
        return different(path, ABSENT, str(right[at].source))
    return different(path, *from_first_difference(str(left[at].source), str(right[at].source)))


def match_begun_programs(left: Source, right: Source, path: str, cut: tuple[bool, bool]) -> Verdict:
    """Compares as far as both go, by tokens or by whole lines: a cut program seldom parses."""
    sides = list(zip((left, right), cut, strict=True))
    by_token = [
        lexical_parts(side.text, side.language or "py")[: -1 if ends else None] for side, ends in sides
    ]
    by_line = [
        Source(side.text.rpartition("\n")[0], side.language).parts if ends else side.parts
        for side, ends in sides
    ]
    verdicts = []
    for ours, theirs in (by_token, by_line):
        length = min(len(parts) for parts, ends in zip((ours, theirs), cut, strict=True) if ends)
        if length or ours is by_token[0]:
            verdicts.append(match_programs(ours[:length], theirs[:length], path))
    return SAME_UP_TO_CUT if SAME in verdicts else verdicts[0]
