"""From the candidates of single steps to the chance that whole runs are repeated."""

from dataclasses import dataclass
from math import comb

import numpy as np

from ..model import StepRecord
from .report import Figure
from .runs import Runs
from .uncertainty import Estimate, Floats, Ints, Mask

MIN_COMPLETE_SHARE = 0.2


def agreement(step: StepRecord, k: int) -> float:
    """The unbiased chance that k runs agree at a step. NaN where it has too few candidates to tell."""
    if step.live_matches is not None and step.candidates >= k - 1:
        return comb(min(step.live_matches, step.candidates), k - 1) / comb(step.candidates, k - 1)
    return _among_candidates(step, k)


def _among_candidates(step: StepRecord, k: int) -> float:
    draws = comb(sum(step.group_sizes), k)
    return sum(comb(size, k) for size in step.group_sizes) / draws if draws else np.nan


def stability(runs: Runs) -> tuple[Floats, Floats]:
    """Each run's mean stability, and the number of steps that it stands for."""
    by_result = np.array([_among_candidates(step, 2) for step in runs.results])
    steps = runs.per_run(~np.isnan(by_result), weighted=True)
    return runs.per_run(np.nan_to_num(by_result), weighted=True) / np.maximum(steps, 1), steps


def flip_rate(runs: Runs) -> Figure | None:
    steadiness, steps = stability(runs)
    return runs.share(1 - steadiness, runs.weight * steps)


@dataclass(frozen=True, slots=True)
class Flips:
    """The steps at which k runs might part, for the runs that have a weight."""

    runs: Runs
    weight: Floats
    scored: Floats  # For each run, the steps with enough candidates for this k.
    # One entry for each step that might flip:
    run: Ints
    site: Ints
    chance: Floats
    share: Floats  # Its weight in the average over all steps.

    @classmethod
    def of(cls, runs: Runs, weight: Floats, k: int) -> "Flips":
        chances = 1 - np.array([agreement(step, k) for step in runs.results])
        scored = runs.per_run(~np.isnan(chances))
        flips = np.flatnonzero((chances > 0)[runs.step_result] & (weight > 0)[runs.step_run])
        results = runs.step_result[flips]
        site = runs.result_site[results]
        run, steps = runs.step_run[flips], weight @ runs.per_run(~np.isnan(chances), weighted=True)
        share = weight[run] * runs.step_weight[flips] / (steps or 1)
        return cls(runs, weight * (scored > 0), scored, run, site, chances[results], share)

    @property
    def complete(self) -> Mask:
        return self.scored >= self.runs.steps

    @property
    def usable(self) -> bool:
        """Where few runs were scored in full, the steps left out may be just the ones that flip."""
        return bool(0 < MIN_COMPLETE_SHARE * self.weight.sum() <= self.weight[self.complete].sum())

    def survival(self, harm: Floats) -> Floats:
        """Each run's chance of no harmful flip, given each site's share of flips that do harm."""
        risk = harm[self.site] * self.chance
        with np.errstate(divide="ignore"):
            scored = np.exp(np.bincount(self.run, np.log1p(-risk), len(self.runs)))
        # An unscored step is taken to be as risky as the average scored one.
        average = min(float((risk * self.share).sum()), 1.0)
        survival: Floats = scored * (1 - average) ** (self.runs.steps - self.scored)
        return survival

    def slopes(self, harm: Floats, group_of_site: Ints, groups: int) -> Floats:
        """[run, group]: how fast the log of `survival` falls as the harm of a group of sites rises."""
        group, risk = group_of_site[self.site], harm[self.site] * self.chance
        scored = np.bincount(self.run * groups + group, self.chance / (1 - risk), len(self.runs) * groups)
        average = np.bincount(group, self.chance * self.share, groups) / (1 - (risk * self.share).sum())
        slopes: Floats = scored.reshape(-1, groups) + np.outer(self.runs.steps - self.scored, average)
        return slopes

    def weights_for(self, survival: Floats) -> Floats:
        """All runs, or only those scored in full if they are less steady: skipping must never flatter."""
        choices = self.weight, self.weight * self.complete
        return min(choices, key=lambda weights: float(np.average(survival, weights=weights)))

    def no_flip(self) -> Estimate | None:
        """The chance that k runs make the same decisions throughout."""
        if not self.usable:
            return None
        survival = self.survival(np.ones(len(self.runs.sites)))
        return self.runs.mean(survival, self.weights_for(survival))
