"""What the replays of a case showed, whether that passes, and the figures over all cases."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ..estimate.arms import Interval, mean_flip_rate, mean_share
from ..estimate.change_summary import flip_rate
from ..model import Decision, InputError
from .case import Case

_SLACK = 1e-9  # 1 − 0.4 must reach a threshold of 0.6.


class Arm(StrEnum):
    BEFORE = "before"  # As saved.
    AFTER = "after"  # With the fix.


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"  # It could not be replayed, which is never a pass.


@dataclass(frozen=True, slots=True)
class Replays:
    """One arm's candidates for one case, each as the number of its decision."""

    classes: tuple[int, ...] = ()
    expected: int | None = None
    is_unsure: bool = False  # For some pair, the grouping is an estimate.
    error: str = ""  # Why there are none.

    @property
    def stability(self) -> float | None:
        rate = flip_rate(self.classes)
        return None if rate is None else 1 - rate

    @property
    def right(self) -> int | None:
        return None if self.expected is None else self.classes.count(self.expected)

    @property
    def favourite(self) -> int:
        return Counter(self.classes).most_common(1)[0][0]


@dataclass(frozen=True, slots=True)
class Gate:
    """The thresholds. Raises InputError for one that is out of range."""

    fail_under: float = 1  # The least stability of a case.
    # The least share of its candidates that are its `expect`. By default `fail_under`, and over half.
    min_right: float | None = None
    max_failures: int = 0  # Cases that may fall short. One that was not replayed is never among them.

    def __post_init__(self) -> None:
        for name, ratio in (("fail_under", self.fail_under), ("min_right", self.min_right or 0)):
            if not (isinstance(ratio, int | float) and 0 <= ratio <= 1):
                raise InputError(f"`{name}` must be a number from 0 to 1.")
        if not (isinstance(self.max_failures, int) and self.max_failures >= 0):
            raise InputError("`max_failures` must be a whole number from 0 up.")

    def status(self, replays: Replays) -> Status:
        return Status.ERROR if replays.error else Status.FAILED if self.faults(replays) else Status.PASSED

    def faults(self, replays: Replays) -> list[str]:
        drawn, stability, right, found = len(replays.classes), replays.stability, replays.right, []
        if stability is not None and stability + _SLACK < self.fail_under:
            found.append(f"it flips (stability {stability:.2f})")
        least = max(self.fail_under, 0.5 + 2 * _SLACK) if self.min_right is None else self.min_right
        if right is not None and right / drawn + _SLACK < least:
            found.append(f"it misses its `expect` in {drawn - right} of {drawn}")
        return found


@dataclass(frozen=True, slots=True)
class CaseResult:
    case: Case
    arms: Mapping[Arm, Replays]
    examples: Mapping[int, Decision] = field(default_factory=dict)  # Of each decision.

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def judged(self) -> Replays:
        """The arm that the suite's verdict rests on: the one with the fix, if there is one."""
        return self.arms.get(Arm.AFTER) or self.arms[Arm.BEFORE]

    @property
    def usual(self) -> int:
        """The decision that it should keep, if it is steady."""
        before = self.arms[Arm.BEFORE]
        return before.favourite if before.expected is None else before.expected

    @property
    def was_steady(self) -> bool:
        return set(self.arms[Arm.BEFORE].classes) == {self.usual}


@dataclass(frozen=True, slots=True)
class Figure:
    """One figure in each arm, with 95% intervals, over the cases that every arm replayed."""

    name: str
    cases: int
    before: Interval
    after: Interval | None = None
    higher_is_better: bool = True

    @property
    def change(self) -> Interval | None:
        return self.after - self.before if self.after else None

    @property
    def reading(self) -> str:
        if (change := self.change) is None:
            return ""
        if change.low <= 0 <= change.high:
            return "no clear change"
        return "better" if (change.value > 0) == self.higher_is_better else "worse"


def figures(results: Sequence[CaseResult]) -> dict[str, Figure]:
    """Cases that the file marks as steady have a figure of their own, and are kept out of the others.

    Where none is marked, those that were steady before the fix stand in.
    """
    whole = [each for each in results if not any(replays.error for replays in each.arms.values())]
    torn, steady = (
        [each for each in whole if not each.case.steady],
        [each for each in whole if each.case.steady],
    )
    if not any(each.case.steady for each in results):
        steady = [each for each in whole if Arm.AFTER in each.arms and each.was_steady]
    expecting = [each for each in torn if each.case.expect]
    rows = {
        "flips": ("Flip rate", torn, _flips),
        "right": ("Right answers", expecting, _hits),
        "kept": ("Steady cases kept", steady, _hits),
    }
    return {
        key: Figure(
            name,
            len(cases),
            of(cases, Arm.BEFORE),
            of(cases, Arm.AFTER) if Arm.AFTER in cases[0].arms else None,
            higher_is_better=of is _hits,
        )
        for key, (name, cases, of) in rows.items()
        if cases
    }


def _flips(cases: Sequence[CaseResult], arm: Arm) -> Interval:
    return mean_flip_rate([[*Counter(each.arms[arm].classes).values()] for each in cases])


def _hits(cases: Sequence[CaseResult], arm: Arm) -> Interval:
    drawn = ((each.arms[arm].classes, each.usual) for each in cases)
    return mean_share([(classes.count(usual), len(classes)) for classes, usual in drawn])
