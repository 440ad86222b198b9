"""What changed in the system prompt or the tools from one release to another, while requests are kept."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest

import numpy as np

from ..model import Request
from ..store import Transaction
from ..store.tables import setups, steps
from ..store.tables.steps import STEPS
from .causes import MOST_BYTES, By, Cause, Row
from .setups import Part, lines_of

MOST_EDITS = 20
_LATEST = 3  # Values of one breakdown that are compared with the one before them.


@dataclass(frozen=True, slots=True)
class Edit:
    part: Part
    before: str  # Sentences, or a tool's declaration. Empty where they are new.
    after: str


@dataclass(frozen=True, slots=True)
class Diff:
    by: By
    before: str
    after: str
    is_kept: bool  # False once either has no stored request left.
    edits: list[Edit]
    left_out: int = 0  # Further edits.


def diffs(tx: Transaction, cause: Cause) -> list[Diff]:
    """The suspects' first, then those of the latest releases. Prompt and tools need a single site."""
    pairs = [(each.by, each.against, each.row) for each in cause.suspects]
    for breakdown in cause.breakdowns:
        rows = [row for row in breakdown.rows if row.is_named][: _LATEST + 1]
        pairs += [(breakdown.by, before, after) for after, before in pairwise(rows)]
    requests: dict[int | None, Request | None] = {None: None}
    found: dict[tuple[By, frozenset[str]], Diff] = {}
    for by, before, after in pairs:
        key = by, frozenset((before.value, after.value))
        if cause.lasting and by is not By.SERVED_MODEL and key not in found:
            for id in {before.example, after.example} - requests.keys():
                content = steps.content(tx, step) if id and (step := STEPS.get(tx, id)) else None
                requests[id] = content.request if content else None
            found[key] = _diff(
                tx, cause, by, before, after, requests[before.example], requests[after.example]
            )
    return list(found.values())


def _diff(
    tx: Transaction, cause: Cause, by: By, before: Row, after: Row, old: Request | None, new: Request | None
) -> Diff:
    if not (old and new):
        return Diff(by, before.value, after.value, is_kept=False, edits=[])
    edits: list[Edit] = []
    for part, lasting in cause.lasting.items():
        if by in (part, By.VERSION):
            was, now = (
                {k: v for k, v in lines_of(each, part).items() if k in lasting} for each in (old, new)
            )
            ours, theirs = (_recent_lines(tx, cause.setups[by, row.value], part) for row in (before, after))
            edits += _edits(part, was, now, _only_in(ours, theirs) | _only_in(theirs, ours))
    return Diff(by, before.value, after.value, True, edits[:MOST_EDITS], max(0, len(edits) - MOST_EDITS))


def _recent_lines(tx: Transaction, digests: set[int], part: Part) -> list[set[int]]:
    stored = filter(None, setups.get_many(tx, list(digests), MOST_BYTES).values())
    return [set(np.frombuffer(getattr(setup, part), "<u4").tolist()) for setup in stored]


def _only_in(these: list[set[int]], those: list[set[int]]) -> set[int]:
    """The lines that all of these have, and none of those. Two requests also differ in what is filled in."""
    return set.intersection(*these).difference(*those) if these else set()


def _edits(part: Part, old: dict[int, str], new: dict[int, str], changed: set[int]) -> Iterator[Edit]:
    ours, theirs = list(old), list(new)
    for tag, start, end, new_start, new_end in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        gone = [old[key] for key in ours[start:end] if key in changed]
        came = [new[key] for key in theirs[new_start:new_end] if key in changed]
        if part == "tools":
            yield from (Edit(part, *pair) for pair in zip_longest(gone, came, fillvalue=""))
        elif tag != "equal" and (gone or came):
            yield Edit(part, "\n".join(gone), "\n".join(came))
