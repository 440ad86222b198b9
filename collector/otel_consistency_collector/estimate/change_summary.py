"""What a change looks like: when it began, which probes moved, and the flip rate on each side."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from statistics import fmean

import numpy as np

from .change import BASELINE, NONE, PASSES_A_DAY, RECENT, USABLE, T, class_sizes
from .change_evidence import log_e_values
from .uncertainty import Floats, Ints

Periods = tuple[Sequence[int], Sequence[int]]  # A probe's answers before and after.

_MOVED = np.log(50)  # A probe that did not move is named once in 50 times at most.
_ODDS_RATIOS = np.array([1.2, 2.5, 5.0])
_BEYOND_CHANCE = 3  # Standard errors.


def flip_rate(answers: Sequence[int]) -> float | None:
    if len(answers) < 2:
        return None
    agreeing = sum(size * (size - 1) for size in Counter(answers).values())
    return 1 - agreeing / (len(answers) * (len(answers) - 1))


def mean_flip_rate(probes: Sequence[Sequence[int]]) -> float | None:
    rates = [rate for answers in probes if (rate := flip_rate(answers)) is not None]
    return fmean(rates) if rates else None


def standing_periods(answers: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
    """The baseline and the last day, which overlap until there are answers enough for both."""
    return answers[: min(max(len(answers) - PASSES_A_DAY, USABLE), BASELINE)], answers[-PASSES_A_DAY:]


def onset(answers: Ints, extras: Ints) -> int:
    """How many of the latest passes came after the change, by maximum likelihood. Both are `aligned`."""
    usable = (answers != NONE).sum(axis=1) > USABLE
    pooled, last = np.hstack([answers, extras])[usable], answers.shape[1]
    sizes = class_sizes(pooled)

    def fit(passes: int) -> float:
        after = class_sizes(pooled[:, last - passes :], sizes.shape[1])
        return _log_likelihood(after) + _log_likelihood(sizes - after)

    return max(range(1, RECENT + 1), key=fit)


def _log_likelihood(sizes: Ints) -> float:
    shares: Floats = np.maximum(sizes, 1) / np.maximum(sizes.sum(axis=1, keepdims=True), 1)
    return float((sizes * np.log(shares)).sum())


def moved(before: Sequence[int], after: Sequence[int]) -> bool:
    """Whether this probe, taken alone, gives one of its three commonest answers less often, or more."""
    cases = []
    for answer, _ in Counter(sorted([*before, *after])).most_common(3):
        then, now = before.count(answer), after.count(answer)
        cases += [(then, now), (len(before) - then, len(after) - now)]
    earlier_misses, later_misses = np.array(cases).T
    earlier, later = np.full(len(cases), len(before)), np.full(len(cases), len(after))
    log_e = log_e_values(earlier, earlier_misses, later, later_misses, np.zeros(len(cases)), _ODDS_RATIOS)
    return bool(np.log(np.exp(log_e).mean()) >= _MOVED)


def raised_flips(probes: Sequence[Periods]) -> bool:
    """Whether the flip rate rose by more than sampling would explain."""
    rise = variance = 0.0
    for before, after in probes:
        earlier, later = flip_rate(before), flip_rate(after)
        if earlier is not None and later is not None:
            rise += later - earlier
            variance += _variance(before) + _variance(after)
    return rise > _BEYOND_CHANCE * sqrt(variance) + 1e-9


def _variance(answers: Sequence[int]) -> float:
    """Of a flip rate, which is a U-statistic (Hoeffding, 1948)."""
    n = len(answers)
    pair, triple = (sum((size / n) ** power for size in Counter(answers).values()) for power in (2, 3))
    return max(0, 4 * (n - 2) * (triple - pair**2) + 2 * pair * (1 - pair)) / (n * (n - 1))
