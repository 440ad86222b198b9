"""Estimates that carry their sampling error through arithmetic, so that no interval needs a bootstrap."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from .report import Figure

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

Z = 1.959964  # 95%, two-sided


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value, and how far each task moved it (the delta method). Tasks are the independent units."""

    value: float
    influence: Floats
    support: float  # The sample size to assume where the tasks happen not to vary.

    @property
    def variance(self) -> float:
        return float(np.square(self.influence).sum())

    def __mul__(self, other: "Estimate") -> "Estimate":
        influence = self.influence * other.value + other.influence * self.value
        return Estimate(self.value * other.value, influence, min(self.support, other.support))

    def __truediv__(self, other: "Estimate") -> "Estimate":
        value = self.value / other.value
        influence = (self.influence - other.influence * value) / other.value
        return Estimate(value, influence, min(self.support, other.support) * other.value)

    def __sub__(self, other: "Estimate") -> "Estimate":
        influence = self.influence - other.influence
        return Estimate(self.value - other.value, influence, min(self.support, other.support))

    def __add__(self, other: "Estimate") -> "Estimate":
        return self - other.times(-1)

    def __pow__(self, power: int) -> "Estimate":
        slope = power * self.value ** max(power - 1, 0)
        return Estimate(self.value**power, self.influence * slope, self.support)

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.influence * factor, self.support)

    def complement(self) -> "Estimate":
        return Estimate(1 - self.value, -self.influence, self.support)

    def figure(self, tasks: int, z: float = Z) -> Figure:
        """Wilson's interval, at the number of coin tosses that would vary as much as this estimate."""
        value, n = round(min(max(0.0, self.value), 1.0), 12), self.support
        # One imagined success and one failure keep a few tasks that agree from claiming certainty.
        # For outcomes of 0 and 1 they cancel out, and leave the textbook interval.
        centre = (n * value + 1) / (n + 2)
        squares = n * n * self.variance + n * (value - centre) ** 2 + centre**2 + (1 - centre) ** 2
        tosses = centre * (1 - centre) * n * (n + 2) / squares
        middle = (tosses * value + z * z / 2) / (tosses + z * z)
        half = z * sqrt(tosses * value * (1 - value) + z * z / 4) / (tosses + z * z)
        return Figure(value, min(max(middle - half, 0.0), value), max(min(middle + half, 1.0), value), tasks)


def ratio(numerators: Floats, denominators: Floats) -> Estimate | None:
    """The ratio of two sums with one term for each task. None where the denominator is 0."""
    total = float(denominators.sum())
    if total <= 0:
        return None
    value = float(numerators.sum()) / total
    support = total**2 / float(np.square(denominators).sum())  # Kish's effective sample size
    return Estimate(value, (numerators - value * denominators) / total, support)
