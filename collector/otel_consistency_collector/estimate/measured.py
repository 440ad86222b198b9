"""Pass^k and Pass@k from tasks that really were run k times (tau-bench, arXiv 2406.12045)."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from .report import Figure, Range
from .runs import Runs
from .uncertainty import Estimate, Floats, Mask, ratio

# A task that is run this often is on a schedule, and no one outcome decided whether it ran again.
_ROUTINE = 20
_MOST_STOPPED = 0.25  # With this share of the tasks stopped, the runs of the others may all be retries.
_FEW_UNBEATEN = 0.1  # A figure does not go missing because so few tasks have yet to run again.


@dataclass(frozen=True, slots=True)
class Measured:
    tasks: int  # Those with k outcomes or more.
    mean: Estimate
    all_pass: Estimate | None
    any_pass: Estimate | None


def run_weights(runs: Runs, *, planned: bool) -> Floats:
    """How far each run stands for its task, and is no retry. The weights of a task add up to 1."""
    counts, rank = runs.per_task(runs.judged), runs.rank(runs.judged)
    ended = np.bincount(counts[counts > 0].astype(np.intp), minlength=int(rank.max()) + 1)
    stopped = np.cumsum(ended) / ended.sum()
    in_full = planned | (counts[runs.task] >= _ROUTINE)
    weights = runs.judged * np.where(in_full, 1, np.maximum(1 - stopped[rank] / _MOST_STOPPED, 0))
    return weights / np.maximum(runs.per_task(weights), 1)[runs.task]


def measure(runs: Runs, largest_k: int, *, planned: bool) -> dict[int, Measured]:
    """The figures for each k that some task has reached."""
    counts = runs.per_task(runs.judged)
    if not counts.any():
        return {}
    ks = range(1, min(largest_k, int(counts.max())) + 1)
    reached = [(counts >= k).astype(np.float64) for k in ks]
    if planned:
        wins = runs.per_task(runs.won)
        means = [ratio(_streak(wins, counts, 1) * tasks, tasks) for tasks in reached]
        passes, fails = (
            [ratio(_streak(hits, counts, k) * reached[k - 1], reached[k - 1]) for k in ks]
            for hits in (wins, counts - wins)
        )
    else:
        passes, fails = (_despite_retries(runs, hit, reached) for hit in (runs.won, runs.lost))
        means = [passes[0]] * len(ks)
    return {
        k: Measured(int(tasks.sum()), mean, all_pass, all_fail and all_fail.complement())
        for k, tasks, mean, all_pass, all_fail in zip(ks, reached, means, passes, fails, strict=True)
        if mean
    }


def _streak(hits: Floats, runs: Floats, k: int) -> Floats:
    """Each task's chance of k hits in k runs: C(c,k)/C(n,k)."""
    chance = np.ones(len(hits))
    for drawn in range(k):
        chance *= np.maximum(hits - drawn, 0) / np.maximum(runs - drawn, 1)
    return chance


def _despite_retries(runs: Runs, hit: Mask, reached: list[Floats]) -> list[Estimate | None]:
    """The chance of k hits in k runs, for each k from 1, where an outcome may decide on a further run.

    The kth run's hit rate, among tasks with no miss yet, is an unbiased factor that wastes all other runs.
    Had every task run n times, the textbook figure would use them all, and would lie between its values
    with every missing run a miss and with every one a hit. So the product of the factors is held within
    those bounds, for n = 1, 2 and so on. They meet where repeats are equal, and one run moves them by
    about its task's weight.
    """
    counts, rank = runs.per_task(runs.judged), runs.rank(runs.judged)
    routine, all_hits = counts >= _ROUTINE, runs.per_task(hit)
    opening_hits = runs.per_task(hit & (runs.rank(runs.judged & ~hit) == 0))
    unbeaten = [
        np.where(routine & (counts >= k), _streak(all_hits, counts, k), opening_hits >= k)
        for k in range(len(reached) + 1)
    ]
    chances: list[Estimate | None] = []
    for n in range(1, max(int(counts[~routine].max(initial=0)), len(reached)) + 1):
        if n <= len(reached):
            factor = ratio(unbeaten[n] * reached[n - 1], unbeaten[n - 1] * reached[n - 1])
            chances.append(_times(chances[-1], factor) if chances else factor)
        hits = np.where(routine, all_hits, runs.per_task(hit & (rank < n)))
        size, missing = np.where(routine, np.maximum(counts, n), n), np.maximum(n - counts, 0)
        for k, chance in enumerate(chances, 1):
            low, high = (ratio(_streak(c, size, k) * reached[0], reached[0]) for c in (hits, hits + missing))
            chances[k - 1] = chance and low and high and _within(chance, low, high)
    for at in range(1, len(chances)):  # Bounds are widened for each k apart, and yet the chance must fall.
        if (chance := chances[at]) and (before := chances[at - 1]):
            chances[at] = replace(chance, value=min(chance.value, before.value))
    return chances


def _times(before: Estimate | None, factor: Estimate | None) -> Estimate | None:
    if before is None or before.value == 0 or (factor is None and before.value < _FEW_UNBEATEN):
        return before
    # Peto's sample size: how many tasks it takes to leave this many still unbeaten.
    return factor and before * replace(factor, support=factor.support / before.value)


def _within(estimate: Estimate, low: Estimate, high: Estimate) -> Estimate:
    """The estimate, held within the bounds. The closer they are, the more its error is theirs."""
    width = high.value - low.value
    # The truth lies near one bound where most runs end alike. Holding a noisy figure there would bias it,
    # so that bound is moved as far out as the other, and both further once they are far apart.
    share = low.value / (1 - width) if width < 1 else 0.5
    centre, reach = low.value + share * width, max(share, 1 - share) * width + width**2
    own = min(1.0, width * sqrt(low.support))
    return Estimate(
        value=min(max(estimate.value, centre - reach), centre + reach),
        influence=own * estimate.influence + (1 - own) * (low.influence + high.influence) / 2,
        support=own * estimate.support + (1 - own) * low.support,
    )


def model_free_range(measured: dict[int, Measured], k: int) -> Range | None:
    """Where Pass^k lies however tasks differ, widened by the sampling error of each end.

    Pass^j is the jth moment of the tasks' success rates. Moments fall, and they fall ever more slowly,
    so Pj·(Pj/Pj-1)^(k-j) ≤ Pass^k ≤ Pj for every j up to k. A few tasks can give figures that break this,
    so the range is widened to hold them.
    """
    lows: list[float] = []
    figures: list[Figure] = []
    previous: Estimate | None = None
    for j in range(1, k + 1):
        if j not in measured or (current := measured[j].all_pass) is None:
            break
        if j > 1 and not np.isclose(measured[j].mean.value, measured[1].mean.value):
            break  # Planned repeats of some tasks only say nothing of the others.
        figures.append(current.figure(0))
        lows.append(figures[0].low ** k if previous is None else _floor(previous, current, k - j).low)
        previous = current
    if not figures:
        return None
    own = [found.figure(0).value] if k in measured and (found := measured[k].all_pass) else []
    low = min(max(lows), *(figure.value for figure in figures), *own)
    return Range(low, max([min(figure.high for figure in figures), *own]))


def _floor(previous: Estimate, current: Estimate, further: int) -> Figure:
    floor = current * (current / previous) ** further if previous.value > 0 else current
    # With no failure seen, the doubt about the rate compounds although its variance is 0.
    return replace(floor, support=current.support / (further + 1)).figure(0)
