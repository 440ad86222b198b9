"""Weighted max-min fairness: each claim gets the same for its weight, and what one leaves passes on."""

from collections.abc import Sequence
from typing import NamedTuple


class Claim(NamedTuple):
    wanted: float
    weight: float = 1
    had: float = 0  # What it has lately taken, which counts against its share.


def allowances(total: float, claims: Sequence[Claim]) -> list[float]:
    """Return the most that each may take, if the others take what they want or are allowed."""
    spare = total - sum(claim.wanted for claim in claims)
    if spare >= 0:
        return [claim.wanted + spare for claim in claims]
    level = _level(max(total, 0), claims)
    return [max(0, level * claim.weight - claim.had) for claim in claims]


def _level(total: float, claims: Sequence[Claim]) -> float:
    """Fill the claims like connected vessels, each as wide as its weight, and return the level."""
    bottoms = [(claim.had / claim.weight, claim.weight) for claim in claims]
    tops = [((claim.had + claim.wanted) / claim.weight, -claim.weight) for claim in claims]
    level = width = 0.0
    for height, change in sorted(bottoms + tops):
        if width > 0 and (height - level) * width >= total:
            return level + total / width
        total -= (height - level) * width
        level, width = height, width + change
    return level
