"""Exact evidence that an answer has become rarer, from its counts in two periods.

Given how often the answer was missed in both periods together, the misses of the later one follow Fisher's
noncentral hypergeometric law, whose only parameter is the odds ratio. The likelihood ratio of a larger odds
ratio to a tolerated one has a mean of at most 1 under every ratio up to the tolerated one: it is an e-value.
So a short baseline costs power, and never validity.
"""

from functools import cache
from math import lgamma

import numpy as np

from .uncertainty import Floats, Ints

_MOST_ANSWERS = 255  # In both periods together.


@cache
def _log_choose() -> Floats:
    """Indexed by [n, k]. Where k is past n or below 0, which counts from the end, there are no ways."""
    log_factorial = np.array([lgamma(n + 1) for n in range(_MOST_ANSWERS + 1)])
    n, k = np.tril_indices(_MOST_ANSWERS + 1)
    table = np.full((_MOST_ANSWERS + 1, 2 * _MOST_ANSWERS + 1), -np.inf)
    table[n, k] = log_factorial[n] - log_factorial[k] - log_factorial[n - k]
    return table


def log_e_values(
    earlier: Ints, earlier_misses: Ints, later: Ints, later_misses: Ints, tolerated: Floats, beyond: Floats
) -> Floats:
    """A row for each case, and a column for each log odds ratio `beyond` the case's `tolerated` one."""
    misses, choose = earlier_misses + later_misses, _log_choose()
    splits = np.arange(np.minimum(misses, later).max(initial=0) + 1)
    null = choose[later, : len(splits)] + choose[earlier[:, None], misses[:, None] - splits]
    null += tolerated[:, None] * splits
    chances = np.exp(null - null.max(axis=1, keepdims=True))
    means = chances @ np.exp(np.outer(splits, beyond)) / chances.sum(axis=1, keepdims=True)
    return np.asarray(np.outer(later_misses, beyond) - np.log(means))
