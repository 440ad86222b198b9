"""Finds, among the releases of one breakdown, the one that brought a rise in flips. No I/O."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..estimate import Figure
from ..estimate.uncertainty import Floats, Ints, Mask, Z

LEAST_TASKS = 5  # On each side of a comparison. With fewer, one hard task would pass for a bad release.
_MOST_TRIED = 1000  # Releases: those with the most flips. The rest are only compared with.

Rate = Callable[[Mask, float], Figure | None]  # Of some steps, with an interval of so many standard errors.


@dataclass(frozen=True, slots=True)
class Rise:
    release: int
    others: Mask  # The steps that it flips more than.
    margin: float  # Between their intervals.


def margin(rate: Rate, these: Mask, those: Mask, tries: int = 1) -> float:
    """How far the interval of these steps lies above that of those, or 0. It widens with the `tries`."""
    # Faster than Bonferroni's rule, since a rate of a few rare flips has a heavier tail than a normal one.
    ours, theirs = rate(these, NormalDist().inv_cdf(1 - 0.025 / tries**1.5)), rate(those, Z)
    if not (ours and theirs) or min(ours.tasks, theirs.tasks) < LEAST_TASKS:
        return 0
    return max(0, ours.low - theirs.high)


def latest_rise(rate: Rate, release: Ints, flips: Floats, compared: Mask) -> Rise | None:
    """Steps are in order of time, and their releases are numbered as they first appear."""
    size = np.bincount(release, compared)
    by_flips = np.argsort(-np.bincount(release, flips), kind="stable")
    large = by_flips[size[by_flips] >= LEAST_TASKS].tolist()
    tries = max(1, len(large) - 1)
    calm, above_earlier, above_all = compared.copy(), list[Rise](), list[Rise]()
    for number in sorted(large[:_MOST_TRIED]):
        own = release == number
        # A bad release is no baseline: it would hide the next one.
        for others, found in ((calm & (release < number), above_earlier), (compared & ~own, above_all)):
            if gap := margin(rate, own, others, tries):
                found.append(Rise(number, others, gap))
                calm &= ~own
                break
    rises = _still_running(rate, release, above_earlier, calm, tries) or above_all
    return max(rises, key=lambda rise: rise.margin, default=None)


def _still_running(rate: Rate, release: Ints, rises: list[Rise], calm: Mask, tries: int) -> list[Rise]:
    """Leave out the heirs of a rise, and a rise that had ended when the latest began."""
    spells: list[tuple[Rise, Mask]] = []  # Each with its own steps and its heirs'.
    for rise in rises:
        own = release == rise.release
        if spells:
            first, spell = spells[-1]
            between = calm & (release > first.release) & (release < rise.release)
            if not (margin(rate, own, spell, tries) or margin(rate, spell, between)):
                spell |= own
                continue
        spells.append((rise, own))
    began = np.argmax(spells[-1][1]) if spells else 0
    return [rise for rise, spell in spells if spell[began:].any()]
