"""Carries an edit of one system prompt over to another that a template filled in differently. No I/O."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ..model import InputError


def merged(base: str, edited: str, own: str) -> str:
    """`own`, with the sentences changed that `edited` changed in `base`. Where both differ, the edit wins.

    Raises InputError where `own` is another prompt altogether.
    """
    was, now, ours = (re.split(r"(?<=[.!?。\n])", text) for text in (base, edited, own))
    lasting = {*map(str.strip, was)} - {""}
    if len(lasting) > 2 and lasting.isdisjoint(map(str.strip, ours)):
        raise InputError("Its system prompt has no sentence of the one that the fix was edited from.")
    # For each boundary between the base's sentences: where it lies in `own`, before and after its additions.
    early, late = {len(was): len(ours)}, {len(was): len(ours)}
    for _, start, end, own_start, own_end in reversed(_changes(was, ours)):
        for at in range(start, end):
            early[at] = late[at] = min(own_start + at - start, own_end)
        early[start] = own_start
    pieces, taken = list[str](), 0
    for change, start, end, new_start, new_end in _changes(was, now):
        if change != "equal":
            pieces += ours[taken : late[start]] + now[new_start:new_end]
            taken = max(taken, late[start], early[end])
    return "".join(pieces + ours[taken:])


def _changes(old: list[str], new: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    # A long prompt has thousands of bare line ends. Matching from each of them takes minutes, which
    # `autojunk` prevents.
    sides = ([piece.replace("\r", "") for piece in side] for side in (old, new))
    return SequenceMatcher(None, next(sides), next(sides), autojunk=True).get_opcodes()
