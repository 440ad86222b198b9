"""The test for a rise in flips that all probes share: unusual answers now, against those of the baseline.

Given a probe's unusual answers in two periods together, the later period's share of them depends on the
ratio of their rates alone. The likelihood ratio of a rise to what load may cause is an e-value. A baseline
that grows would absorb a slow rise, so its first part is tested on its own too.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import log
from typing import NamedTuple

import numpy as np

from .change import BASELINE, RECENT, SUSPICION, USABLE, Assessment
from .uncertainty import Floats, Ints, Mask


class Window(NamedTuple):
    passes: int
    tolerance: float  # The factor by which load may multiply unusual answers.
    least_rise: float  # The factor by which they must have grown: one that simulated load seldom reached.
    threshold: float  # Long windows overlap from pass to pass, so they have fewer chances to alarm falsely.


WINDOWS = (
    Window(3, 3, 6, 400_000),
    Window(6, 2, 4, 400_000),
    Window(12, 1.6, 3, 100_000),
    Window(18, 1.3, 2.1, 10_000),
    Window(24, 1.2, 1.85, 2_000),
    Window(36, 1.15, 1.8, 2_000),
    Window(48, 1.1, 1.75, 2_000),
    Window(96, 1.1, 1.65, 2_000),
)
_PASSES, _TOLERANCE, _LEAST_RISE, _THRESHOLD = map(np.array, zip(*WINDOWS, strict=True))
_LONGEST = WINDOWS[-1].passes
_BASELINES = np.array([USABLE, 3 * USABLE, BASELINE])  # The first passes of each probe.
_SHORT_BASELINE = np.array([1.2, 1.05, 1])  # Factors on the least rise: its own load was as uncertain.
_BEYOND = np.array([1.8, 4, 20])  # The rises that are tried, as factors on the tolerance.
_BEYOND_WEIGHTS = np.array([0.8, 0.15, 0.05])
_SCATTERED = 0.4  # A probe with more unusual answers than this has no room to show a rise.
_CREEPING = 1.4  # A rise from which no probe is renewed, since a new baseline would absorb it.


def unusual_counts(passes: Sequence[Sequence[int]]) -> list[int]:
    """For each pass of one probe, its answers that are not the commonest of all."""
    usual = Counter(sorted(chain.from_iterable(passes))).most_common(1)[0][0]
    return [len(answers) - answers.count(usual) for answers in passes]


def assess(drawn: Ints, unusual: Ints, ages: Ints) -> Assessment:
    """Each is `aligned`, with a column for each pass that a probe answered in, and 0 where it has none.

    They hold its answers, the unusual ones among them, and how many passes ago that was.
    """
    kept = unusual.sum(axis=1) <= _SCATTERED * drawn.sum(axis=1)
    drawn, unusual, ages = drawn[kept], unusual[kept], ages[kept]
    in_window = (ages < _PASSES[:, None, None]) & (drawn > 0)
    earlier_passes = (drawn > 0).sum(axis=1) - in_window.sum(axis=2)
    tested = earlier_passes >= USABLE  # A row for each window.

    # The axes are baseline, window and probe.
    ends = (drawn == 0).sum(axis=1) + np.minimum(earlier_passes, _BASELINES[:, None, None])
    rows = np.arange(len(drawn))
    earlier, earlier_unusual = (each.cumsum(axis=1)[rows, ends - 1] * tested for each in (drawn, unusual))
    later, later_unusual = (each * tested for each in _without_worst_pass(drawn, unusual, ages, tested))

    expected = (later * earlier_unusual / np.maximum(earlier, 1)).sum(axis=2)
    rise = later_unusual.sum(axis=1) / np.maximum(expected, 1e-9)
    log_e = _log_e(earlier, earlier_unusual, later, later_unusual) / _dispersion(drawn, unusual)
    changed = (log_e >= np.log(_THRESHOLD)) & (rise >= _LEAST_RISE * _SHORT_BASELINE[:, None])
    creeping = (log_e >= log(SUSPICION)) & (rise >= np.where(_PASSES < RECENT, _LEAST_RISE, _CREEPING))
    return Assessment(changed=bool(changed.any()), suspicious=bool(creeping.any()))


def _without_worst_pass(drawn: Ints, unusual: Ints, ages: Ints, tested: Mask) -> tuple[Ints, Ints]:
    """Each window's answers and unusual ones, by probe. One hour's load can be of any size."""
    by_age = np.zeros((2, len(drawn), _LONGEST), dtype=np.intp)
    row, column = np.nonzero((ages < _LONGEST) & (drawn > 0))
    by_age[:, row, ages[row, column]] = drawn[row, column], unusual[row, column]
    worst = ((tested @ by_age[1]) * (np.arange(_LONGEST) < _PASSES[:, None])).argmax(axis=1)
    answers, unusual_ones = (by_age.cumsum(axis=2)[..., _PASSES - 1] - by_age[..., worst]).transpose(0, 2, 1)
    return answers, unusual_ones


def _log_e(earlier: Ints, earlier_unusual: Ints, later: Ints, later_unusual: Ints) -> Floats:
    tolerated = _TOLERANCE[:, None] * later
    share = (tolerated / np.maximum(earlier + tolerated, 1))[..., None]
    both = (earlier_unusual + later_unusual)[..., None]
    logs = later_unusual[..., None] * np.log(_BEYOND) - both * np.log1p(share * (_BEYOND - 1))
    return np.asarray(np.logaddexp.reduce(logs.sum(axis=2) + np.log(_BEYOND_WEIGHTS), axis=2))


def _dispersion(drawn: Ints, unusual: Ints) -> float:
    """How many of one request's choices count as one answer. In one batch, they may flip together."""
    pairs = (drawn * (drawn - 1)).sum(axis=1)
    share = unusual.sum(axis=1) / np.maximum(drawn.sum(axis=1), 1)
    excess = (unusual * (unusual - 1)).sum() - pairs @ share**2
    return max(1, 1 + float(excess / max(drawn.sum(axis=1) @ (share * (1 - share)), 1)))
