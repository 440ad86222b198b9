"""The sequential test for a change in some probes: each probe's latest answers against its own baseline.

Load moves all probes together, and more over an hour than over a day. So a rise in the odds of an unusual
answer counts only beyond a tolerance. Within that, the evidence is an e-value, and by Markov's inequality
one check alarms falsely with a chance of at most 1 / THRESHOLD. A pass has two checks at most.
"""

from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple, TypeVar

import numpy as np

from .change_evidence import log_e_values
from .uncertainty import Floats, Ints, Mask

T = TypeVar("T")

USABLE = 24  # Answers that make a baseline usable.
BASELINE = 168  # Answers that complete it.
PASSES_A_DAY = 24  # At the default interval.
RECENT = 48  # The latest answers that are kept beside a complete baseline.
EXTRA = 4  # Passes that are run at once on suspicion.
NONE = -1  # In place of an answer.

THRESHOLD = 40_000
SUSPICION = 20


class Window(NamedTuple):
    passes: int
    tolerance: float  # The factor by which load may multiply the odds of an unusual answer.


# A switch is an answer that has all but vanished. Any other shift needs longer, and gains nothing from
# extra passes, which share their hour's load.
SWITCH_WINDOWS = (Window(1, 8), Window(2, 4), Window(4, 2.5))
SHIFT_WINDOWS = (Window(3, 3), Window(6, 2), Window(12, 1.6), Window(PASSES_A_DAY, 1.2), Window(RECENT, 1.2))
_PASSES, _TOLERANCE = map(np.array, zip(*SWITCH_WINDOWS, *SHIFT_WINDOWS, strict=True))
_IS_SWITCH = np.arange(len(_PASSES)) < len(SWITCH_WINDOWS)
_VANISHED = 0.85  # The share of a window's answers that are not the usual one.
_RIVAL = 0.25  # With this share of a probe's answers, the second commonest is a usual one too.

_BEYOND = np.array([0.62, 1.3, 2.5, 5.0])  # The log odds ratios that are tried, past the tolerance.
_SHARES = np.array([0.03, 0.2, 0.7])  # Of the probes, where only some moved.


@dataclass(frozen=True, slots=True)
class Assessment:
    changed: bool = False
    suspicious: bool = False
    hints_at_switch: bool = False

    def calls_for_extras(self, was_suspicious: bool) -> bool:
        """Whether to run the EXTRA passes and assess again. A slight, lasting shift does so once."""
        return self.changed or self.hints_at_switch or (self.suspicious and not was_suspicious)


def keep(history: MutableSequence[T], answer: T) -> None:
    """Add a probe's answer of a scheduled pass. Those of extra passes are never kept."""
    history.append(answer)
    if len(history) > BASELINE + RECENT:
        del history[BASELINE]


def aligned(histories: Sequence[Sequence[int]], width: int = BASELINE + RECENT, fill: int = NONE) -> Ints:
    """A row for each probe, with its latest answer in the last column."""
    matrix = np.full((len(histories), width), fill, dtype=np.intp)
    for row, history in zip(matrix, histories, strict=True):
        row[width - len(history) :] = history
    return matrix


def assess(answers: Ints, extras: Ints | None = None) -> Assessment:
    """Both are `aligned`, and hold classes that were numbered without regard to when an answer came."""
    extras = answers[:, :0] if extras is None else extras
    evidence, hint = log_evidence(answers, extras)
    if evidence >= log(THRESHOLD):
        # One hour's load can be of any size, so a shift must still show without its worst pass.
        without, _ = log_evidence(answers, extras, drop_worst_pass=True)
        if without >= log(THRESHOLD) / 2:
            return Assessment(changed=True, suspicious=True)
    return Assessment(
        suspicious=max(evidence, hint) >= log(SUSPICION), hints_at_switch=hint >= log(SUSPICION)
    )


def log_evidence(answers: Ints, extras: Ints, *, drop_worst_pass: bool = False) -> tuple[float, float]:
    """The evidence, and the hint of a switch, which also counts windows with too few answers to alarm."""
    counts = _count(answers, extras, drop_worst_pass)
    cases = (counts.earlier >= USABLE) & (counts.earlier_misses + counts.later_misses > 0)
    log_e = np.zeros((*cases.shape, len(_BEYOND)))
    log_e[cases] = log_e_values(
        counts.earlier[cases],
        counts.earlier_misses[cases],
        counts.later[cases],
        counts.later_misses[cases],
        np.broadcast_to(np.log(_TOLERANCE), cases.shape)[cases],
        _BEYOND,
    )
    # One probe's odds vary more than those of all together, so its shift is set against a wider tolerance.
    e = np.exp(log_e[..., 1:] - np.where(_IS_SWITCH, 0, log_e[..., 0])[..., None]).mean(axis=2)
    # Lowering an e-value leaves it one, whatever the rule.
    e[cases & _IS_SWITCH & (counts.later_misses < _VANISHED * counts.later)] = 0
    confirmed = np.where(_IS_SWITCH & (counts.later <= EXTRA), np.minimum(e, 1), e)
    return _in_some(confirmed, counts.rivals), _in_some(e[:, _IS_SWITCH], counts.rivals)


@dataclass(frozen=True, slots=True)
class _Counts:
    """A column for each window. A row for each probe's commonest answer, then for each one's rival."""

    earlier: Ints
    earlier_misses: Ints
    later: Ints
    later_misses: Ints
    rivals: Ints  # The probes that have one.


def _count(answers: Ints, extras: Ints, drop_worst_pass: bool) -> _Counts:
    usual, rivals = _usual_answers(np.hstack([answers, extras]))
    rows = np.concatenate([np.arange(len(answers)), rivals])
    missed, missed_extras = ((each[rows] != usual) & (each[rows] != NONE) for each in (answers, extras))
    width, lengths = answers.shape[1], (answers != NONE).sum(axis=1)[rows, None]
    so_far = np.zeros((len(rows), width + 1), dtype=np.intp)
    np.cumsum(missed, axis=1, out=so_far[:, 1:])

    earlier = np.clip(lengths - _PASSES, 0, BASELINE)
    later = _PASSES + _IS_SWITCH * (extras[rows] != NONE).sum(axis=1, keepdims=True)
    later_misses = so_far[:, -1:] - so_far[:, width - _PASSES]
    later_misses += _IS_SWITCH * missed_extras.sum(axis=1, keepdims=True)
    if drop_worst_pass:
        latest = missed[:, : -RECENT - 1 : -1]
        for column in np.flatnonzero(~_IS_SWITCH):
            later[:, column] -= 1
            later_misses[:, column] -= latest[:, latest[:, : _PASSES[column]].sum(axis=0).argmax()]
    earlier_misses = np.take_along_axis(so_far, width - lengths + earlier, axis=1)
    return _Counts(earlier, earlier_misses, later, later_misses, rivals)


def _usual_answers(pooled: Ints) -> tuple[Ints, Ints]:
    sizes = class_sizes(pooled)
    first, second = np.argsort(-sizes, axis=1, kind="stable")[:, :2].T
    has_rival: Mask = sizes[np.arange(len(sizes)), second] > _RIVAL * sizes.sum(axis=1)
    return np.concatenate([first, second[has_rival]])[:, None], np.flatnonzero(has_rival)


def class_sizes(answers: Ints, classes: int = 2) -> Ints:
    """A row for each probe, and a column for each class, of which there are at least `classes`."""
    width = max(int(answers.max(initial=0)) + 1, classes) + 1
    cells = answers - NONE + width * np.arange(len(answers))[:, None]
    return np.bincount(cells.ravel(), minlength=width * len(answers)).reshape(-1, width)[:, 1:]


def _in_some(e: Floats, rivals: Ints) -> float:
    """The log evidence that a share of the probes moved."""
    own, of_rivals = np.split(e.copy(), [len(e) - len(rivals)])
    own[rivals] = (own[rivals] + of_rivals) / 2
    return _log_mean(np.log(1 - _SHARES + _SHARES * own[..., None]).sum(axis=0))


def _log_mean(logs: Floats) -> float:
    return float(np.logaddexp.reduce(np.ravel(logs)) - np.log(np.size(logs)))
