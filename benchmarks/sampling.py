"""Simulated: how far the flip rate is from the truth under sampling, and which sites get enough to alert.

The service's own intake, sampling, dispatch and budget run for days of simulated time, on the default budget.
"""

import argparse
import random
import statistics
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))

from otel_consistency_collector.pipeline.sampling.rare_sites import ENOUGH_TO_ALERT
from otel_consistency_collector.store.engines.sqlite import SqliteStore
from otel_consistency_collector.store.opening import migrate
from tests.support.sampled_world import Played, SampledWorld
from tests.support.stores import Clock

DAY, TICK = 86_400, 1800
# The chance that a run visits each site. The rare ones flip most, so their extra steps could bias.
VISITS = (1, 0.9, 0.7, 0.5, 0.15, 0.12, 0.1, 0.08, 0.07, 0.06, 0.05, 0.05, 0.04, 0.04)


def support(chance: random.Random, tokens: int = 6000) -> list[Played]:
    sites = [(number, visit) for number, visit in enumerate(VISITS) if chance.random() < visit]
    return [Played(f"site-{number}", tokens, 0.03 if visit >= 0.5 else 0.4) for number, visit in sites]


def mixed(chance: random.Random) -> list[Played]:
    """One run in 25 is long and too costly to score whole, and its later steps flip more."""
    if chance.random() < 0.04:
        return [Played("loop", 6000 + 100 * n, 0.4 * n / 80) for n in range(80)]
    return [Played("start"), Played("answer", unusual=0.05)]


# A run, runs a day, and how many times the expected cost a replay takes.
WORLDS: dict[str, tuple[Callable[[random.Random], list[Played]], int, int]] = {
    "14 sites": (support, 600, 1),
    "14 sites, without n": (support, 600, 5),
    "long runs, budget binds": (mixed, 400, 1),
    "long runs, budget to spare": (mixed, 48, 1),
}


def trial(name: str, days: int, seed: int) -> tuple[float, ...]:
    make, per_day, overrun = WORLDS[name]
    clock, chance, truths = Clock(), random.Random(seed), []
    with TemporaryDirectory() as folder, closing(SqliteStore(Path(folder), clock)) as store:
        migrate(store)
        world = SampledWorld(store, clock, seed=seed, overrun=overrun)
        for _ in range(days * DAY // TICK):
            runs = [make(chance) for _ in range(int(per_day * TICK / DAY + chance.random()))]
            truths += [step.flip_rate for run in runs for step in run]
            world.arrive("shop", *runs)
            world.wait(TICK)
        truth, sites = statistics.fmean(truths), world.by_site("shop", clock.now - 3 * DAY)
        errors = world.weighted_flip_rate("shop") - truth, world.counters_flip_rate("shop") - truth
        return truth, *errors, sites.total() / 3, sum(n >= 3 * ENOUGH_TO_ALERT for n in sites.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=7)
    parser.add_argument("--trials", type=int, default=8)
    arguments = parser.parse_args()
    print("| Traffic | True | Error of `flip_ratio` | Of the counters | Steps a day | Sites that can alert |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in WORLDS:
        trials = [trial(name, arguments.days, seed) for seed in range(arguments.trials)]
        truth, *errors, scored, sites = zip(*trials, strict=True)
        shown = (f"{statistics.fmean(each):+.3f} ± {statistics.stdev(each):.3f}" for each in errors)
        mean = statistics.fmean
        print(
            f"| {name} | {mean(truth):.3f} | {' | '.join(shown)} | {mean(scored):.0f} | {mean(sites):.1f} |"
        )


if __name__ == "__main__":
    main()
