"""The hold-back trial: runs that got guidelines beside runs that were denied them at random."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from ...estimate.figures import summary
from ...estimate.report import Figure
from ...estimate.runs import Runs
from ...model import RunRecord

GUIDED, HELD_BACK = ARMS = ("guided", "held_back")
SAME, SIMILAR, UNRELATED = RELATIONS = ("same", "similar", "unrelated")


@dataclass(frozen=True, slots=True)
class Success:
    by_arm: dict[str, Figure]
    change: Figure | None  # Guided minus held back.


@dataclass(frozen=True, slots=True)
class ArmFigures:
    runs: int
    flip_rate: Figure | None
    mean_at_k: Figure | None


@dataclass(frozen=True, slots=True)
class Arms:
    """Both arms, on tasks of one relation to the guidelines' sources."""

    relation: str
    guided: ArmFigures
    held_back: ArmFigures
    change: Figure | None  # In Mean@k: guided minus held back.


def trial(records: Sequence[RunRecord]) -> list[Arms]:
    """For each relation that has runs."""
    groups = {
        name: [run for run in records if run.relation == name and run.arm in ARMS] for name in RELATIONS
    }
    return [arms(relation, runs) for relation, runs in groups.items() if runs]


def arms(relation: str, records: Sequence[RunRecord]) -> Arms:
    outcomes = success(records)

    def figures(arm: str) -> ArmFigures:
        own = [run for run in records if run.arm == arm]
        return ArmFigures(len(own), summary(own, [1]).flip_rate if own else None, outcomes.by_arm.get(arm))

    return Arms(relation, figures(GUIDED), figures(HELD_BACK), outcomes.change)


def success(records: Sequence[RunRecord]) -> Success:
    """The share of each arm's runs that succeeded.

    Runs are what is drawn by lot, so each counts the same. A mean over tasks would not compare like with
    like: the smaller arm holds fewer of the rare tasks.
    """
    runs = Runs.of(records)
    arm_of = np.array([run.arm for run in runs.records], object)
    judged = {arm: runs.judged & (arm_of == arm) for arm in ARMS}
    means = {arm: mean for arm in ARMS if (mean := runs.mean(runs.won, judged[arm]))}
    figures = {arm: mean.figure(runs.tasks_with(judged[arm])) for arm, mean in means.items()}
    if len(figures) < len(ARMS):
        return Success(figures, None)
    # A task that is in both arms moves them together (Zou and Donner, 2008). Few tasks can't show how far.
    spread = sqrt(means[GUIDED].variance * means[HELD_BACK].variance)
    covariance = float(means[GUIDED].influence @ means[HELD_BACK].influence)
    support = min(mean.support for mean in means.values())
    together = covariance / spread * support / (support + 4) if spread > 1e-12 else 0.0

    def reach(one: float, other: float) -> float:
        return sqrt(max(0.0, one**2 + other**2 - 2 * together * one * other))

    guided, held = figures[GUIDED], figures[HELD_BACK]
    change = guided.value - held.value
    low = change - reach(guided.value - guided.low, held.high - held.value)
    high = change + reach(guided.high - guided.value, held.value - held.low)
    return Success(figures, Figure(change, max(low, -1.0), min(high, 1.0), runs.tasks_with(runs.judged)))
