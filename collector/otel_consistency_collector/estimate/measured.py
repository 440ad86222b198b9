"""Pass^k and Pass@k from tasks that really were run k times (tau-bench, arXiv 2406.12045)."""

from dataclasses import dataclass, replace

import numpy as np

from .report import Figure, Range
from .runs import Runs
from .uncertainty import Estimate, Floats, Ints, Mask, ratio

# A task that is run this often is on a schedule, and no one outcome decided whether it ran again.
_ROUTINE = 20


@dataclass(frozen=True, slots=True)
class Measured:
    tasks: int  # Those with k outcomes or more.
    mean: Estimate
    all_pass: Estimate | None
    any_pass: Estimate | None


def pooled_runs(runs: Runs, *, planned: bool) -> Ints:
    """For each task, how many of its first runs would have been made whatever their outcomes."""
    counts = runs.per_task(runs.judged).astype(np.intp)
    if planned or not counts.any():
        return counts
    return np.where(counts >= _ROUTINE, counts, counts[counts > 0].min())


def measure(runs: Runs, pooled: Ints, largest_k: int, *, planned: bool) -> dict[int, Measured]:
    """The figures for each k that some task has reached.

    Users retry more after a failure, which biases any mean over all of a task's runs. So each run beyond
    those pooled adds one factor instead: its success rate among the tasks that had not yet failed.
    """
    counts = runs.per_task(runs.judged)
    if not counts.any():
        return {}
    ks = range(1, min(largest_k, int(counts.max())) + 1)
    wins, losses = (_streaks(runs, hit, pooled, len(ks)) for hit in (runs.won, runs.lost))
    reached = [(counts >= k).astype(np.float64) for k in ks]
    if planned:
        means = [ratio(wins[1] * tasks, tasks) for tasks in reached]
        passes, fails = ([ratio(s[k] * reached[k - 1], reached[k - 1]) for k in ks] for s in (wins, losses))
    else:
        passes, fails = _chain(wins, reached), _chain(losses, reached)
        means = [passes[0]] * len(ks)
    return {
        k: Measured(int(tasks.sum()), mean, all_pass, all_fail and all_fail.complement())
        for k, tasks, mean, all_pass, all_fail in zip(ks, reached, means, passes, fails, strict=True)
        if mean
    }


def _streaks(runs: Runs, hit: Mask, pooled: Ints, longest: int) -> list[Floats]:
    """For each k from 0, each task's chance of k hits in k runs: C(c,k)/C(n,k) within its pooled runs."""
    hits = runs.per_task(hit & (runs.rank(runs.judged) < pooled[runs.task]))
    opening_hits = runs.per_task(hit & (runs.rank(runs.judged & ~hit) == 0))
    streaks = [np.ones(runs.tasks)]
    for k in range(1, longest + 1):
        drawn = np.maximum(hits - k + 1, 0) / np.maximum(pooled - k + 1, 1)
        streaks.append(streaks[-1] * np.where(k <= pooled, drawn, opening_hits >= k))
    return streaks


def _chain(streaks: list[Floats], reached: list[Floats]) -> list[Estimate | None]:
    chain: list[Estimate | None] = []
    for k, tasks in enumerate(reached, 1):
        factor = ratio(streaks[k] * tasks, streaks[k - 1] * tasks)
        if k == 1:
            chain.append(factor)
        elif (before := chain[-1]) is None or before.value == 0:
            chain.append(before)
        else:
            # Peto's sample size: how many tasks it takes to leave this many still unbeaten.
            chain.append(factor and before * replace(factor, support=factor.support / before.value))
    return chain


def model_free_range(measured: dict[int, Measured], k: int) -> Range | None:
    """Where Pass^k lies however tasks differ, widened by the sampling error of each end.

    Pass^j is the jth moment of the tasks' success rates. Moments fall, and they fall ever more slowly,
    so Pj·(Pj/Pj-1)^(k-j) ≤ Pass^k ≤ Pj for every j up to k.
    """
    lows: list[float] = []
    highs: list[float] = []
    previous: Estimate | None = None
    for j in range(1, k + 1):
        if j not in measured or (current := measured[j].all_pass) is None:
            break
        if j > 1 and not np.isclose(measured[j].mean.value, measured[1].mean.value):
            break  # Planned repeats of some tasks only say nothing of the others.
        figure = current.figure(0)
        highs.append(figure.high)
        lows.append(figure.low**k if previous is None else _floor(previous, current, k - j).low)
        previous = current
    return Range(min(max(lows), *highs), min(highs)) if highs else None


def _floor(previous: Estimate, current: Estimate, further: int) -> Figure:
    floor = current * (current / previous) ** further if previous.value > 0 else current
    # With no failure seen, the doubt about the rate compounds although its variance is 0.
    return replace(floor, support=current.support / (further + 1)).figure(0)
