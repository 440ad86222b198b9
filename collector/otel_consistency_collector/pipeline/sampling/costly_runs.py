"""A run may cost a tenth of the budget at most. A costlier one is scored on a random part of its steps.

A run's steps come in instalments: with each late turn, or every ten minutes. Nobody knows how many will
follow, so each is allowed less than what is left, and later steps keep a chance.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ...store.tables.runs import Run

WHOLE = 0.75  # Of the limit. A run that comes in one piece is scored whole up to this.


class Part(NamedTuple):
    steps: int  # How many to score, if the run is sampled.
    share: float  # The chance that each has of being among them.


def part_of(run: Run, costs: Sequence[float], limit: float) -> Part:
    """Return how much of an instalment to score, given its steps' costs. The first has a step at any cost."""
    total, left = sum(costs), limit - run.allowed
    share = min(1, left / (total + (1 - WHOLE) * limit**2 / left)) if left > 0 else 0
    if share == 1 or not total:
        return Part(len(costs), 1)
    fit = bisect_right(list(accumulate(sorted(costs, reverse=True))), limit - run.queued)
    if not run.allowed:
        count = max(1, min(int(share * len(costs)), fit))
        return Part(count, count / len(costs))
    # Rounding goes by the run's draw and by its total so far, so that its errors don't add up.
    phase = (run.draw or 0) / run.rate if run.sampled else 0
    due = int(phase + (run.allowed + share * total - run.queued) * len(costs) / total)
    return Part(max(0, min(due, fit)), share)
