"""Compares two programs or queries, whole or cut off. Other code may do the same, so little is sure."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from .code import Part, Program, Query
from .differences import ABSENT, from_first_difference
from .verdict import LIKELY_SAME, SAME, SAME_UP_TO_CUT, Difference, Match, Verdict

_VALUE = re.compile(r"""[\d.]+|(["'])\S*\1|[\w.~-]*/[\w./-]*|[\w-]+\.\w+""")  # A number, an id or a path.
_SMALL_EDIT = 2  # Tokens.


def match_programs(left: Program, right: Program, path: str) -> Verdict:
    difference = _first_difference(left.parts, right.parts, path)
    if difference is None:
        return SAME
    if left.query and right.query:
        match = _match_queries(left.query, right.query, is_small_edit=_is_small_edit(left, right))
    else:
        match = Match.DIFFERENT if _differ_in_values(left, right) else Match.LIKELY_DIFFERENT
    return {Match.SAME: SAME, Match.LIKELY_SAME: LIKELY_SAME}.get(match) or Verdict(match, 0, (difference,))


def _match_queries(left: Query, right: Query, *, is_small_edit: bool) -> Match:
    if left.optimised == right.optimised:
        return Match.SAME
    if left.plainly_differs(right):
        return Match.DIFFERENT
    if left.undecorated == right.undecorated:
        return Match.LIKELY_SAME
    # A model that says the same again rewrites freely, while a change of a word or two is mostly meant.
    return Match.LIKELY_DIFFERENT if is_small_edit or left.outline != right.outline else Match.LIKELY_SAME


def _is_small_edit(left: Program, right: Program) -> bool:
    ours, theirs = (Counter(part.key for part in side.tokens) for side in (left, right))
    return ((ours - theirs) + (theirs - ours)).total() <= _SMALL_EDIT


def _differ_in_values(left: Program, right: Program) -> bool:
    """Whether they are the same code but for one number, id or path."""
    if len(left.tokens) != len(right.tokens):
        return False
    pairs = {(x.key, y.key) for x, y in zip(left.tokens, right.tokens, strict=True) if x.key != y.key}
    if len(pairs) != 1 or not all(_VALUE.fullmatch(value) for value in next(iter(pairs))):
        return False
    one, other = (
        value.strip("\"'").removeprefix("./").rstrip("/").removesuffix(".0") for value in pairs.pop()
    )
    return not (one.endswith(f"/{other}") or other.endswith(f"/{one}") or one == other)


def _first_difference(left: Sequence[Part], right: Sequence[Part], path: str) -> Difference | None:
    ours, theirs = [part.key for part in left], [part.key for part in right]
    if ours == theirs:
        return None
    at = next(at for at, (one, other) in enumerate(zip_longest(ours, theirs)) if one != other)
    surplus = len(ours) - len(theirs)
    if surplus > 0 and ours[at + surplus :] == theirs[at:]:
        return Difference(path, str(left[at].source), ABSENT)
    if surplus < 0 and theirs[at - surplus :] == ours[at:]:
        return Difference(path, ABSENT, str(right[at].source))
    return Difference(path, *from_first_difference(str(left[at].source), str(right[at].source)))


def match_begun_programs(left: Program, right: Program, path: str, cut: tuple[bool, bool]) -> Verdict:
    """Compares as far as both go, by tokens or by whole lines: a cut program seldom parses."""
    sides = list(zip((left, right), cut, strict=True))
    by_token = [side.tokens[: -1 if ends else None] for side, ends in sides]
    by_line = [
        Program(side.text.rpartition("\n")[0], side.language).parts if ends else side.parts
        for side, ends in sides
    ]
    differences = []
    for ours, theirs in (by_token, by_line):
        length = min(len(parts) for parts, ends in zip((ours, theirs), cut, strict=True) if ends)
        if length or ours is by_token[0]:
            differences.append(_first_difference(ours[:length], theirs[:length], path))
    if differences[0] and all(differences):
        return Verdict(Match.LIKELY_DIFFERENT, 0, (differences[0],))
    return SAME_UP_TO_CUT
