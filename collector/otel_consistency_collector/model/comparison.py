"""Which of a step's candidates are the same decision."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    TOOL_CALL = "tool_call"
    JSON = "json"
    CODE = "code"
    SQL = "sql"
    ACTION = "action"  # ReAct and other actions written in text.
    PROSE = "prose"
    MIXED = "mixed"  # Of a set only: its candidates are of several kinds.


@dataclass(frozen=True, slots=True)
class Comparison:
    groups: tuple[int, ...]  # Each candidate's class, numbered from 0 in order of appearance.
    kind: Kind
    differences: tuple[str, ...] = ()  # Such as "refund.amount: 100 (3) / 1000 (2)".
    live_group: int | None = None  # The class that the live decision falls in, if any.

    @property
    def stability(self) -> float | None:
        """The share of candidate pairs that are the same decision."""
        count = len(self.groups)
        if count < 2:
            return None
        return sum(size * (size - 1) for size in Counter(self.groups).values()) / (count * (count - 1))

    @property
    def live_matches(self) -> int:
        return sum(group == self.live_group for group in self.groups)

    def flagged(self, below: float) -> bool:
        stability = self.stability
        return stability is not None and stability < below
