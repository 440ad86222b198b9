"""The outcome of comparing two answers, or two parts of them."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

MAX_DIFFERENCES = 10


class Match(IntEnum):
    """From best to worst. The middle three are unsure: each is a best estimate that a judge may replace."""

    SAME = 0
    LIKELY_SAME = 1
    UNRELATED = 2  # Taken as different, unless a third answer is likely the same as both.
    LIKELY_DIFFERENT = 3
    DIFFERENT = 4


class Difference(NamedTuple):
    path: str  # Such as "refund.amount".
    left: str
    right: str

    def mirrored(self) -> "Difference":
        return Difference(self.path, self.right, self.left)


class Verdict(NamedTuple):
    match: Match
    closeness: float = 1  # From 0 to 1. The closest answers are grouped first.
    differences: tuple[Difference, ...] = ()

    @property
    def sure(self) -> bool:
        return self.match in (Match.SAME, Match.DIFFERENT)

    @property
    def joins(self) -> bool:
        """Whether the two belong in one group."""
        return self.match <= Match.LIKELY_SAME

    def mirrored(self) -> "Verdict":
        """The same verdict with left and right exchanged."""
        return self._replace(differences=tuple(difference.mirrored() for difference in self.differences))


SAME = Verdict(Match.SAME)
LIKELY_SAME = Verdict(Match.LIKELY_SAME, 0.9)
SAME_UP_TO_CUT = Verdict(Match.LIKELY_SAME, 0.5)  # A token limit hid the rest.


def different(path: str, left: str, right: str) -> Verdict:
    return Verdict(Match.DIFFERENT, 0, (Difference(path, left, right),))


def likely_different(path: str, left: str, right: str) -> Verdict:
    return Verdict(Match.LIKELY_DIFFERENT, 0, (Difference(path, left, right),))


def combine(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on a whole, which is as different as its most different part."""
    whole = SAME
    for part in verdicts:
        if part is SAME:
            continue
        match, closeness = max(whole.match, part.match), min(whole.closeness, part.closeness)
        whole = Verdict(match, closeness, (whole.differences + part.differences)[:MAX_DIFFERENCES])
        if match is Match.DIFFERENT and len(whole.differences) == MAX_DIFFERENCES:
            break
    return whole
