"""Which of a step's candidates are the same decision, and how much of that is sure."""

from collections import Counter
from dataclasses import asdict, dataclass
from enum import StrEnum
from math import comb
from typing import Self

from .request import Json


class Kind(StrEnum):
    TOOL_CALL = "tool_call"
    JSON = "json"
    CODE = "code"
    SQL = "sql"
    ACTION = "action"  # ReAct and other actions written in text.
    PROSE = "prose"
    MIXED = "mixed"  # Of a set only: its candidates are of several kinds.


class DecidedBy(StrEnum):
    RULES = "rules"  # The rules were sure of every pair.
    JUDGE = "judge"  # A judge settled pairs that the rules were unsure of.
    ESTIMATE = "estimate"  # Some pairs are unsure, and no judge settled any.


@dataclass(frozen=True, slots=True)
class Comparison:
    """The groups are the best estimate. They are sure for every pair that `unsure_pairs` doesn't list.

    Each share is of all pairs of candidates, and is None below two candidates.
    """

    groups: tuple[int, ...]  # Each candidate's class, numbered from 0 in order of appearance.
    kind: Kind
    differences: tuple[str, ...] = ()  # Such as "refund.amount: 100 (3) / 1000 (2)".
    live_group: int | None = None  # The class that the live decision falls in, if any.
    unsure_pairs: tuple[tuple[int, int], ...] = ()  # Positions of two candidates, the lower first.
    unsure_of_live: tuple[int, ...] = ()  # Candidates that may or may not be the live decision.
    judge: str | None = None  # The model that settled some pairs, if one did.

    @property
    def stability(self) -> float | None:
        """The best estimate of the share of pairs that are the same decision."""
        return self._share(self._same_pairs)

    @property
    def stability_range(self) -> tuple[float, float] | None:
        """The stability if every unsure pair differs, and if none does."""
        if not self._pairs:
            return None
        surely_same = self._surely_same_pairs
        return surely_same / self._pairs, (surely_same + len(self.unsure_pairs)) / self._pairs

    @property
    def sure_flip_rate(self) -> float | None:
        """The share of pairs that surely differ."""
        return self._share(self._pairs - self._surely_same_pairs - len(self.unsure_pairs))

    @property
    def unsure_share(self) -> float | None:
        return self._share(len(self.unsure_pairs))

    @property
    def decided_by(self) -> DecidedBy:
        if self.judge is not None:
            return DecidedBy.JUDGE
        return DecidedBy.ESTIMATE if self.unsure_pairs else DecidedBy.RULES

    @property
    def live_matches(self) -> int:
        return sum(group == self.live_group for group in self.groups)

    def flagged(self, below: float) -> bool:
        stability = self.stability
        return stability is not None and stability < below

    def surely_flagged(self, below: float) -> bool:
        """Whether it is flagged even if every unsure pair agrees."""
        bounds = self.stability_range
        return bounds is not None and bounds[1] < below

    def to_json(self) -> Json:
        return asdict(self) | {"kind": self.kind.value}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        """Reads what `to_json` gave. A record from before doubt was kept has no unsure pairs."""
        return cls(
            groups=tuple(stored["groups"]),
            kind=Kind(stored["kind"]),
            differences=tuple(stored["differences"]),
            live_group=stored["live_group"],
            unsure_pairs=tuple((one, other) for one, other in stored.get("unsure_pairs", ())),
            unsure_of_live=tuple(stored.get("unsure_of_live", ())),
            judge=stored.get("judge"),
        )

    @property
    def _pairs(self) -> int:
        return comb(len(self.groups), 2)

    @property
    def _same_pairs(self) -> int:
        return sum(comb(size, 2) for size in Counter(self.groups).values())

    @property
    def _surely_same_pairs(self) -> int:
        unsure = sum(self.groups[one] == self.groups[other] for one, other in self.unsure_pairs)
        return self._same_pairs - unsure

    def _share(self, pairs: int) -> float | None:
        return pairs / self._pairs if self._pairs else None
