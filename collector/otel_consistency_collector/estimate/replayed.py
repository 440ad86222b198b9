"""Pass^k from one run of each task and its replays: the `strict` and `estimated` methods."""

from dataclasses import replace
from functools import cache
from math import ceil

import numpy as np

from .flips import Flips
from .harm import Harm, SecondRuns
from .measured import Measured
from .report import SiteCost
from .runs import Runs
from .uncertainty import Estimate, Floats, Ints, Mask

MIN_SECOND_RUNS = 10
_MAX_SECOND_RUNS = 5_000  # More would narrow the interval by little, and slow every refresh.
_MAX_SITES = 10

_NO_REPLAYS = "No successful run has been replayed yet, with k − 1 candidates or more for its steps."
_INCOMPLETE = "Under a fifth of the replayed runs were scored in full. See why steps are skipped."
_FEW_REPEATS = f"It needs {MIN_SECOND_RUNS} tasks that succeeded, were replayed and then ran again."
_CONTRADICTED = "It contradicts the measured Pass^3, so its model does not fit this agent."


class FromReplays:
    """Each figure is Mean@k, from every run with an outcome, times the chance that a success is repeated."""

    def __init__(self, runs: Runs, run_weights: Floats, measured: dict[int, Measured]) -> None:
        self._runs, self._mean = runs, measured[1].mean
        self._counted = run_weights * runs.replayed
        weight = runs.weight * self._counted * runs.won
        self.tasks = runs.tasks_with(self._counted > 0)
        self._flips = cache(lambda k: Flips.of(runs, weight, k))
        self._harm: Harm | None = None
        self._second_escape: Estimate | None = None
        self.why_no_strict = ""
        if self.strict(2) is None:
            self.why_no_strict = _INCOMPLETE if weight.any() else _NO_REPLAYS
        self.why_no_estimate = self.why_no_strict or self._fit(measured)

    def strict(self, k: int) -> Estimate | None:
        if self.tasks and self._mean.value == 0:
            return self._mean
        same = self._flips(k).no_flip()
        return same and self._mean * same

    def estimated(self, k: int) -> Estimate | None:
        survival = self._survival(k)
        return self._mean * survival * self._escapes(self._harm, k) if self._harm and survival else None

    def site_costs(self, k: int, most: int = _MAX_SITES) -> tuple[SiteCost, ...]:
        if not (harm := self._harm) or not (today := self._survival(k)):
            return ()
        flips, rest = self._flips(k), self._mean * self._escapes(harm, k)
        amounts = np.bincount(flips.site, flips.chance * flips.weight[flips.run], len(harm.by_site))
        risks = amounts * harm.by_site
        costs = []
        for site in np.argsort(-risks, kind="stable")[: min(most, np.count_nonzero(risks))]:
            steadied = replace(flips, chance=flips.chance * (flips.site != site))
            if (better := _mean_survival(steadied, harm)) and better.value - today.value > 1e-6:
                gain = (rest * (better - today)).figure(self.tasks)
                costs.append(SiteCost(self._runs.sites[site], k, gain.at_most(self._mean.figure(0).high)))
        return tuple(sorted(costs, key=lambda cost: (-cost.gain.value, cost.site)))

    def _survival(self, k: int) -> Estimate | None:
        return _mean_survival(self._flips(k), self._harm) if self._harm else None

    def _escapes(self, harm: Harm, k: int) -> Estimate:
        """The chance that k − 1 more runs escape every failure that is not a flip."""
        escapes, first, second = harm.escape, harm.escape.complement(), self._second_escape
        for further in range(1, k - 1):
            failure = first
            if second:
                # Where tasks' e follows a beta law, 1 / (1 − e) grows by the same amount with each escape.
                later = second.complement()
                failure = first * later / (later + (first - later).times(further))
            escapes = escapes * failure.complement()
        return replace(escapes, support=harm.support / (k - 1))

    def _fit(self, measured: dict[int, Measured]) -> str:
        """Returns why there is no estimate, if there is none."""
        self._harm = self._fit_to_second_runs()
        if not self._harm:
            return _FEW_REPEATS
        twice, thrice = (measured[k].all_pass if k in measured else None for k in (2, 3))
        if not thrice:
            return ""
        if twice and twice.value > 0:
            self._second_escape = self._fit_to_third_runs(self._harm, thrice / twice)
        if estimate := self.estimated(3):
            seen, expected = thrice.figure(0), estimate.figure(0)
            if expected.low > seen.high or expected.high < seen.low:
                self._harm = None
                return _CONTRADICTED
        return ""

    def _fit_to_second_runs(self) -> Harm | None:
        runs = self._runs
        rank, repeats = runs.rank(runs.judged), runs.per_task(runs.judged)[runs.task]
        chosen = (self._flips(2).weight > 0) & (repeats > 1)
        if runs.tasks_with(chosen) < MIN_SECOND_RUNS:
            return None
        chosen &= _thinned(chosen, runs.task)
        # Runs that are no retries are in no order that matters, so the first may follow the last.
        following = (rank + 1) % np.maximum(repeats, 2).astype(np.intp)
        position = np.cumsum(runs.judged) - 1 - rank + following
        won_again = runs.won[runs.judged][position[chosen]]
        weight = (
            self._counted[chosen] / runs.per_task(self._counted)[runs.task[chosen]]
        )  # A task counts once.
        flips = Flips.of(runs.only(chosen), weight, 2)
        return SecondRuns(flips, won_again, weight).fit(runs.task[chosen], runs.tasks)

    def _fit_to_third_runs(self, harm: Harm, third_wins: Estimate) -> Estimate | None:
        """e after one escape, if third runs show that it is higher: some tasks are flaky, and others not."""
        two, three = self._survival(2), self._survival(3)
        if not two or not three or three.value == 0:
            return None
        if third_wins.figure(0).low <= harm.escape.value * three.value / two.value:
            return None
        escape = third_wins * two / three
        return replace(escape, value=min(escape.value, 1.0)) if harm.escape.value < 1 else None


def _thinned(chosen: Mask, task: Ints) -> Mask:
    """Every nth task, so that about `_MAX_SECOND_RUNS` of the chosen runs are left."""
    stride = ceil(chosen.sum() / _MAX_SECOND_RUNS)
    return np.isin(task, np.unique(task[chosen])[::stride])


def _mean_survival(flips: Flips, harm: Harm) -> Estimate | None:
    """The chance of no harmful flip, with the error of both the sample and the fit."""
    if not flips.usable:
        return None
    survival = flips.survival(harm.by_site)
    weights = flips.weights_for(survival)
    slopes = flips.slopes(harm.by_site, harm.group_of_site, len(harm.shares) - 1)
    gradient = np.einsum("r,rg->g", survival * weights / weights.sum(), slopes)
    mean = flips.runs.mean(survival, weights)
    return mean and replace(
        mean, influence=mean.influence - np.einsum("tg,g->t", harm.influence[:, :-1], gradient)
    )
