"""The outcome of comparing two things."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

TextPair = tuple[str, str]  # In sorted order.


class Match(IntEnum):
    """From best to worst. The middle three rest on wording, and a judge model may overrule them."""

    SAME = 0
    LIKELY_SAME = 1
    UNRELATED = 2  # Nothing joins the two and nothing firm parts them, so a third answer may join them.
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
    doubts: tuple[TextPair, ...] = ()  # The texts on which an unsure verdict rests.

    @property
    def joins(self) -> bool:
        return self.match <= Match.LIKELY_SAME

    @property
    def parts(self) -> bool:
        return self.match >= Match.LIKELY_DIFFERENT

    def mirrored(self) -> "Verdict":
        return self._replace(differences=tuple(difference.mirrored() for difference in self.differences))


SAME = Verdict(Match.SAME)
AS_FAR_AS_WRITTEN = Verdict(Match.SAME, 0.5)  # A token limit hid the rest.
MAX_DIFFERENCES = 10


def different(path: str, left: str, right: str) -> Verdict:
    return Verdict(Match.DIFFERENT, 0, (Difference(path, left, right),))


def combine(verdicts: Iterable[Verdict]) -> Verdict:
    """A whole is as different as its most different part."""
    whole = SAME
    for part in verdicts:
        if part is SAME:
            continue
        match = max(whole.match, part.match)
        doubts = () if match is Match.DIFFERENT else whole.doubts + part.doubts
        closeness = min(whole.closeness, part.closeness)
        whole = Verdict(match, closeness, whole.differences + part.differences, doubts)
        if match is Match.DIFFERENT and len(whole.differences) >= MAX_DIFFERENCES:
            break
    return whole
