"""Figures for the arms of an experiment, each with its interval.

The steps are taken as given: an interval allows for the chance in their candidates, not in their choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt

from .uncertainty import Z

Counts = Sequence[int]  # Candidates for each of a step's distinct decisions.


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


def mean_flip_rate(steps: Sequence[Counts], z: float = Z) -> Interval:
    parts = [*map(_flips, steps)]
    value = sum(rate for rate, _ in parts) / len(parts)
    half = z * sqrt(sum(variance for _, variance in parts)) / len(parts)
    return Interval(value, max(0.0, value - half), min(1.0, value + half))


def _flips(counts: Counts) -> tuple[float, float]:
    """The share of pairs that differ, and its variance as a U-statistic (Hoeffding, 1948)."""
    n = sum(counts)
    rate = 1 - sum(count * (count - 1) for count in counts) / (n * (n - 1))
    # Half an imagined candidate for a decision that was not seen keeps agreement from looking certain.
    chances = [count / (n + 0.5) for count in (*counts, 0.5)]
    agree = sum(chance**2 for chance in chances)
    shared = sum(chance**3 for chance in chances) - agree**2
    return rate, (4 * (n - 2) * shared + 2 * agree * (1 - agree)) / (n * (n - 1))
