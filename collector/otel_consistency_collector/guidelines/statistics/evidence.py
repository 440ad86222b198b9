"""What replays with and without a guideline showed, and the figures that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ...estimate.arms import Counts, Interval, mean_flip_rate, mean_share
from ...estimate.uncertainty import Z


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


def kept(steps: Sequence[StepEvidence], arm: Arm, z: float = Z) -> Interval:
    """How often steady steps make their usual decision. A flip rate would miss a steady change of mind."""
    return mean_share([step.hits(arm, step.usual) for step in steps], z)


def loss(steps: Sequence[StepEvidence], z: float = Z) -> Interval:
    return kept(steps, Arm.WITHOUT, z) - kept(steps, Arm.GUIDED, z)


def flip_rate(steps: Sequence[StepEvidence], arm: Arm, z: float = Z) -> Interval:
    return mean_flip_rate([step.counts[arm] for step in steps], z)


def gain(steps: Sequence[StepEvidence], against: Arm, z: float = Z) -> Interval:
    """How far the guideline lowers the flip rate."""
    return flip_rate(steps, against, z) - flip_rate(steps, Arm.GUIDED, z)
