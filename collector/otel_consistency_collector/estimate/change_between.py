"""Two models' candidates for the same steps: which decisions differ, and which model flips more."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb, sqrt
from statistics import fmean

import numpy as np

from .uncertainty import Floats, Z

LEVEL = 0.05  # A step whose decision did not change is named this often at most.

_SHUFFLES = 2000


@dataclass(frozen=True, slots=True)
class Difference:
    value: float
    low: float  # Of a 95% interval.
    high: float


def p_value(before: Sequence[int], after: Sequence[int]) -> float:
    """The chance that shuffling the candidates between the models would set them this far apart."""
    classes = np.eye(max(*before, *after) + 1)[[*before, *after]]
    first = _splits(len(before), len(after)) @ classes
    distances = np.square(first / len(before) - (classes.sum(axis=0) - first) / len(after)).sum(axis=1)
    return float((distances >= distances[0] - 1e-9).mean())


@lru_cache(32)
def _splits(before: int, after: int) -> Floats:
    """A row for each way to share out the candidates, or for a sample of the ways. The true one is first."""
    if comb(before + after, before) > _SHUFFLES:
        true = np.repeat([[1.0] * before + [0.0] * after], _SHUFFLES, axis=0)
        return np.vstack([true[:1], np.random.default_rng(0).permuted(true, axis=1)])
    chosen = np.array([*combinations(range(before + after), before)])
    return np.asarray(np.eye(before + after)[chosen].sum(axis=1))


def flip_difference(rises: Sequence[tuple[Hashable, float]]) -> Difference | None:
    """The mean of each step's rise in flip rate. Runs, given first, are the independent units."""
    by_run = defaultdict(list)
    for run, rise in rises:
        by_run[run].append(rise)
    if (runs := len(by_run)) < 2:
        return None
    mean = fmean(rise for _, rise in rises)
    squares = sum((sum(each) - mean * len(each)) ** 2 for each in by_run.values())
    # One imagined step that goes from steady to a toss-up keeps steps that all agree from claiming certainty.
    error = sqrt(squares * runs / (runs - 1) + 0.5**2) / len(rises)
    half = _student(runs - 1) * error
    return Difference(mean, max(mean - half, -1), min(mean + half, 1))


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t, to within 1%."""
    if freedom < 3:
        return (12.71, 4.30)[freedom - 1]
    return Z + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3
