"""The test that confirms a provider change: steps are replayed again, against their stored candidates.

A step has switched when its usual answer has given way. Its evidence is a likelihood ratio of that to the
likeliest account without a change, in which load may have multiplied the odds of an unusual answer by
TOLERANCE (universal inference; Wasserman, Ramdas and Balakrishnan, 2020). Such a ratio holds however the
drawing was stopped, so a step whose first new answers agree with the old ones costs no more.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import log
from typing import NamedTuple

import numpy as np

from .change import THRESHOLD
from .uncertainty import Floats

TOLERANCE = 2
FIRST_LOOK = 20  # Steps after which a confirmation ends, unless one has switched.
MOST_STEPS = 60
MOST_CHOICES = 5  # In one request.
ENOUGH = 8  # New answers that settle a step.
RESTED = 1000  # Passes after a confirmation from which the next one has its lowest threshold.

_SHARES = np.array([0.1, 0.25, 0.5, 0.9])  # Of the steps, that a change switches.
_SHARE_WEIGHTS = np.array([0.2, 0.35, 0.35, 0.1])
_DISSENT = np.array([0.01, 0.12, 0.3])  # From the usual answer, in a step that switches.
_DISSENT_WEIGHTS = np.array([0.5, 0.4, 0.1])
_CHANCES = np.linspace(0.005, 0.995, 199)


class Tally(NamedTuple):
    """How often a step gave the commonest of its earlier answers."""

    before: int
    usual_before: int
    after: int
    usual_after: int

    @staticmethod
    def of(before: Sequence[int], after: Sequence[int]) -> "Tally":
        usual, count = Counter(before).most_common(1)[0]
        return Tally(len(before), count, len(after), after.count(usual))

    @property
    def may_have_switched(self) -> bool:
        return 2 * self.usual_before > self.before and 4 * self.usual_after <= self.after

    @property
    def switched(self) -> bool:
        return self.may_have_switched and self.after >= ENOUGH


def choices(prompt_tokens: float, output_tokens: float, k: int) -> int:
    """How many to ask for where `n` is honoured: the further ones cost a third of the prompt at most.

    Never more than k, which the endpoint is known to accept.
    """
    return int(min(1 + max(prompt_tokens, 0) // (3 * max(output_tokens, 1)), k, MOST_CHOICES))


def threshold(passes_since_last: int) -> float:
    """The log evidence that pages. A confirmation may spend the false alarms of the passes that had none."""
    return log(THRESHOLD / min(max(passes_since_last, 1), RESTED))


def log_evidence(tallies: Sequence[Tally]) -> float:
    """That a share of the steps switched."""
    return float(np.logaddexp.reduce(_by_share(tallies) + np.log(_SHARE_WEIGHTS)))


def rules_out_a_change(tallies: Sequence[Tally]) -> bool:
    """Whether these steps speak against a quarter of all having switched, by four to one."""
    return bool(_by_share(tallies)[1] <= -log(4))


def has_seen_enough(tallies: Sequence[Tally]) -> bool:
    """Whether a confirmation that has shown no change should end."""
    return len(tallies) >= (MOST_STEPS if any(tally.switched for tally in tallies) else FIRST_LOOK)


@cache
def fewest_steps(k: int, passes_since_last: int = RESTED) -> int:
    """The steps that it takes to page, where each has k candidates that agree and all of them switch."""
    switch, needed = Tally(k, k, ENOUGH, 0), threshold(passes_since_last)
    return next((n for n in range(1, MOST_STEPS) if log_evidence([switch] * n) >= needed), MOST_STEPS)


def _by_share(tallies: Sequence[Tally]) -> Floats:
    ratios = np.array([_ratio(tally) for tally in tallies])
    return np.asarray(np.log(1 - _SHARES + _SHARES * ratios[:, None]).sum(axis=0))


@cache
def _ratio(tally: Tally) -> float:
    before, usual_before, after, usual_after = tally
    if 2 * usual_before <= before:
        return 0
    unusual_before, unusual_after = before - usual_before, after - usual_after
    switch = (1 - _DISSENT) ** (usual_before + unusual_after) * _DISSENT ** (unusual_before + usual_after)
    then = _CHANCES**usual_before * (1 - _CHANCES) ** unusual_before
    least = _CHANCES / (_CHANCES + TOLERANCE * (1 - _CHANCES))
    now = np.maximum(least, usual_after / max(after, 1))
    return float(switch @ _DISSENT_WEIGHTS / (then * now**usual_after * (1 - now) ** unusual_after).max())
