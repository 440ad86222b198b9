"""Simulated agents whose true Pass^k is known, for the accuracy benchmark and the tests."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from otel_consistency_collector.model import RunRecord, StepRecord

CANDIDATES = 5


@dataclass(frozen=True)
class World:
    """Each step has a usual decision and perhaps a rival. The nth step of every run is the site `step-n`."""

    steps: int = 14  # On average. Runs have half to one and a half times as many.
    near_ties: float = 0.16  # The share of steps with a rival, on average. Tasks differ.
    harmful: float = 0.3  # The share of near-ties at which one of the two decisions fails the run.
    usual_is_wrong: float = 0.0  # The share of those at which it is the usual one.
    hopeless: float = 0.06  # The share of tasks that never succeed.
    tools_work: float = 1.0  # The chance that nothing else fails a run.
    flaky: float = 0.0  # The share of tasks that fail half of their runs whatever is decided.
    risky_start: float = 0.0  # The share of tasks with a close and harmful tie at their first step.


WORLDS = {
    "typical": World(),
    "weak model": World(steps=16, near_ties=0.35, harmful=0.45, usual_is_wrong=0.2, hopeless=0.2),
    "harmless flips": World(steps=20, near_ties=0.3, harmful=0.05, hopeless=0.05),
    "short runs": World(steps=4, near_ties=0.2, harmful=0.9, usual_is_wrong=0.3, hopeless=0.1),
    "tools fail too": World(tools_work=0.9),
    "mostly tools fail": World(steps=8, near_ties=0.05, tools_work=0.85),
    "some tasks flaky": World(harmful=0, flaky=0.4),
    "harm at one site": World(steps=12, near_ties=0.5, harmful=0, hopeless=0.05, risky_start=0.4),
}
# Its replays, Pass^1 and Pass^2 are those of "some tasks flaky", so two runs of a task can't tell them apart.
FLAKY_TWIN = World(harmful=0, tools_work=0.875, hopeless=1 - 0.94 * 0.8 / 0.875)


@dataclass(frozen=True)
class Sample:
    first_runs: list[RunRecord]  # One for each task, replayed in full.
    success_rates: NDArray[np.float64]

    def truth(self, k: int) -> float:
        return float(np.mean(self.success_rates**k))

    def reruns(self, rng: np.random.Generator, tasks: int, times: int = 1) -> list[RunRecord]:
        """Further runs of the first `tasks` tasks, which are not replayed."""
        return [
            replace(run, outcome=bool(rng.random() < rate), started=time, scored=())
            for run, rate in zip(self.first_runs[:tasks], self.success_rates, strict=False)
            for time in range(1, times + 1)
        ]


def draw(world: World, tasks: int, rng: np.random.Generator) -> Sample:
    lengths = rng.integers(world.steps // 2, world.steps * 3 // 2, tasks, endpoint=True)
    task = np.repeat(np.arange(tasks), lengths)
    starts = np.cumsum(lengths) - lengths

    def happens(chance: float | NDArray[np.float64], count: int = len(task)) -> NDArray[np.bool_]:
        return rng.random(count) < chance

    tied = happens(world.near_ties * rng.gamma(2, 1 / 2, tasks)[task])
    rival = tied * rng.uniform(0.03, 0.5, len(task))
    matters, rival_is_right = tied & happens(world.harmful), happens(world.usual_is_wrong)
    if world.risky_start:
        rival[starts] = happens(world.risky_start, tasks) * rng.uniform(0.3, 0.5, tasks)
        matters[starts], rival_is_right[starts] = True, False
    otherwise = world.tools_work * ~happens(world.hopeless, tasks) / (1 + happens(world.flaky, tasks))
    step_rates = np.where(matters, np.where(rival_is_right, rival, 1 - rival), 1)

    took_rival = happens(rival)
    went_wrong = np.logical_or.reduceat(matters & (took_rival != rival_is_right), starts)
    won = happens(otherwise, tasks) & ~went_wrong
    matches = rng.binomial(CANDIDATES, np.where(took_rival, rival, 1 - rival))
    runs = [
        RunRecord(f"task-{index}", outcome, 0, len(row), tuple(map(_step, range(len(row)), row.tolist())))
        for index, (outcome, row) in enumerate(zip(won.tolist(), np.split(matches, starts[1:]), strict=True))
    ]
    return Sample(runs, otherwise * np.multiply.reduceat(step_rates, starts))


def with_retries(rates: NDArray[np.float64], rng: np.random.Generator) -> list[RunRecord]:
    """Users who try again after 90% of failures and 30% of successes, up to 8 runs."""
    runs = []
    for task, rate in enumerate(rates.tolist()):
        for attempt in range(8):
            won = rng.random() < rate
            runs.append(RunRecord(f"task-{task}", won, attempt))
            if rng.random() >= (0.3 if won else 0.9):
                break
    return runs


@cache
def _step(position: int, matches: int) -> StepRecord:
    sizes = tuple(size for size in sorted((matches, CANDIDATES - matches), reverse=True) if size)
    return StepRecord(f"step-{position + 1}", CANDIDATES, matches, sizes)
