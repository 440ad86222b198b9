"""What replays with and without a guideline showed, and the figures that follow from it.

The steps are taken as given: an interval allows for the chance in their candidates, not in their choice.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import hypot, sqrt

from ...estimate.uncertainty import Z

Counts = Sequence[int]  # Candidates for each of a step's distinct decisions.


class Arm(StrEnum):
    GUIDED = "guided"
    WITHOUT = "without"
    PLACEBO = "placebo"


class Role(StrEnum):
    SOURCE = "source"  # The guideline was written from it.
    SIMILAR = "similar"  # Flagged too, in another task.
    STEADY = "steady"  # Not flagged, and no concern of the guideline's.


@dataclass(frozen=True, slots=True)
class StepEvidence:
    """Decisions are numbered alike in every field."""

    step: int
    role: Role
    counts: Mapping[Arm, Counts]
    usual: int = 0  # Of a steady step: the decision that it made before these replays.
    wins: Mapping[int, int] = field(default_factory=dict)  # Successful runs of its task, by their decision.
    losses: Mapping[int, int] = field(default_factory=dict)
    site: str = ""

    def drawn(self, arm: Arm) -> int:
        return sum(self.counts[arm])

    def hits(self, arm: Arm, *decisions: int) -> tuple[int, int]:
        """How many candidates were one of these decisions, and of how many."""
        return sum(self.counts[arm][decision] for decision in decisions), self.drawn(arm)

    @property
    def favourite(self) -> int:
        """The decision that it makes most often with the guideline."""
        counts = self.counts[Arm.GUIDED]
        return counts.index(max(counts))

    @property
    def failing(self) -> list[int]:
        """Decisions that no run succeeded with, or that mostly failed where another mostly succeeded."""
        alternative = any(wins > self.losses.get(decision, 0) for decision, wins in self.wins.items())
        return [
            decision
            for decision, losses in self.losses.items()
            if (wins := self.wins.get(decision, 0)) == 0 or (alternative and losses > 2 * wins)
        ]


@dataclass(frozen=True, slots=True)
class Interval:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"

    def __sub__(self, other: "Interval") -> "Interval":
        """Newcombe's interval for the difference of two independent figures."""
        value = self.value - other.value
        below = hypot(self.value - self.low, other.high - other.value)
        above = hypot(self.high - self.value, other.value - other.low)
        return Interval(value, value - below, value + above)


def share(hits: int, draws: int, z: float = Z) -> Interval:
    """Wilson's interval."""
    middle = (hits + z * z / 2) / (draws + z * z)
    half = z * sqrt(hits * (draws - hits) / draws + z * z / 4) / (draws + z * z)
    return Interval(hits / draws, max(0.0, middle - half), min(1.0, middle + half))


def mean_share(parts: Sequence[tuple[int, int]], z: float = Z) -> Interval:
    """Each step counts the same, however many candidates it has."""
    draws = len(parts) ** 2 / sum(1 / drawn for _, drawn in parts)
    value = sum(hits / drawn for hits, drawn in parts) / len(parts)
    found = share(round(value * draws), round(draws), z)
    return Interval(value, min(found.low, value), max(found.high, value))


def kept(steps: Sequence[StepEvidence], arm: Arm, z: float = Z) -> Interval:
    """How often steady steps make their usual decision. A flip rate would miss a steady change of mind."""
    return mean_share([step.hits(arm, step.usual) for step in steps], z)


def loss(steps: Sequence[StepEvidence], z: float = Z) -> Interval:
    return kept(steps, Arm.WITHOUT, z) - kept(steps, Arm.GUIDED, z)


def flip_rate(steps: Sequence[StepEvidence], arm: Arm, z: float = Z) -> Interval:
    parts = [_flips(step.counts[arm]) for step in steps]
    value = sum(rate for rate, _ in parts) / len(parts)
    half = z * sqrt(sum(variance for _, variance in parts)) / len(parts)
    return Interval(value, max(0.0, value - half), min(1.0, value + half))


def gain(steps: Sequence[StepEvidence], against: Arm, z: float = Z) -> Interval:
    """How far the guideline lowers the flip rate."""
    return flip_rate(steps, against, z) - flip_rate(steps, Arm.GUIDED, z)


def _flips(counts: Counts) -> tuple[float, float]:
    """The share of pairs that differ, and its variance as a U-statistic (Hoeffding, 1948)."""
    n = sum(counts)
    rate = 1 - sum(count * (count - 1) for count in counts) / (n * (n - 1))
    # Half an imagined candidate for a decision that was not seen keeps agreement from looking certain.
    chances = [count / (n + 0.5) for count in (*counts, 0.5)]
    agree = sum(chance**2 for chance in chances)
    shared = sum(chance**3 for chance in chances) - agree**2
    return rate, (4 * (n - 2) * shared + 2 * agree * (1 - agree)) / (n * (n - 1))
