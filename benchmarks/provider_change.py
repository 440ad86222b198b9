"""How soon the provider watch alarms, and how often it alarms falsely, on simulated probes.

    python benchmarks/provider_change.py [--trials 60] [--years 5] [--only TEXT]

The history, the test and the rule for extra passes are those that `serve` runs. The answers are drawn here.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from otel_consistency_collector.estimate import change
from otel_consistency_collector.estimate.change import PASSES_A_DAY, Assessment
from otel_consistency_collector.estimate.uncertainty import Floats, Ints

PROBES = 40
YEAR = 365 * PASSES_A_DAY
LIFE = 10 * PASSES_A_DAY  # In this many passes every probe is renewed once, as by default.
FULL = change.BASELINE + change.RECENT
PATIENCE = 3 * PASSES_A_DAY

Load = Callable[[Generator, int], Floats]  # For each hour, a factor on the chance of an unusual answer.


def calm(_: Generator, hours: int) -> Floats:
    return np.ones(hours)


def daily_cycle(chance: Generator, hours: int) -> Floats:
    return 1 + 0.5 * np.sin(2 * np.pi * (np.arange(hours) / PASSES_A_DAY + chance.random()))


def hourly_shocks(chance: Generator, hours: int) -> Floats:
    """Every hour has a load of its own, and about once a week one has five times the usual."""
    return np.where(chance.random(hours) < 1 / (7 * PASSES_A_DAY), 5, chance.lognormal(-0.125, 0.5, hours))


def day_to_day(chance: Generator, hours: int) -> Floats:
    return chance.uniform(0.7, 1.3, hours // PASSES_A_DAY + 1).repeat(PASSES_A_DAY)[:hours]


def wild_days(chance: Generator, hours: int) -> Floats:
    return chance.normal(1, 0.3, hours // PASSES_A_DAY + 1).clip(0).repeat(PASSES_A_DAY)[:hours]


def all_loads(chance: Generator, hours: int) -> Floats:
    return daily_cycle(chance, hours) * hourly_shocks(chance, hours) * day_to_day(chance, hours)


def dissent_for(flip_rates: Floats) -> Floats:
    """The chance of the rarer of two answers."""
    return np.asarray((1 - np.sqrt(1 - 2 * np.minimum(flip_rates, 0.5))) / 2)


def flip_rates(mean: float, near_ties: int = PROBES // 2) -> Floats:
    """The near-ties run from half of their mean to one and a half times it. The others never flip."""
    ties = np.linspace(0.5, 1.5, near_ties) * mean * PROBES / near_ties
    return np.concatenate([ties, np.zeros(PROBES - near_ties)])


class World:
    """Probes with two answers each, 0 and 1, and the watch's memory of them."""

    def __init__(self, chance: Generator, flips: Floats) -> None:
        self.chance = chance
        self.dissent = dissent_for(flips)
        self.usual = np.zeros(len(flips), dtype=np.intp)
        self.histories = [bytearray() for _ in flips]
        self.extra_passes = 0
        self.found = Assessment()

    def draw(self, load: float, passes: int) -> Ints:
        dissent = np.minimum(self.dissent * load, 0.5)[:, None]
        return self.usual[:, None] ^ (self.chance.random((len(self.usual), passes)) < dissent)

    def learn(self, load: float) -> None:
        for history, (answer,) in zip(self.histories, self.draw(load, 1).tolist(), strict=True):
            change.keep(history, answer)

    def run_pass(self, load: float) -> Assessment:
        self.learn(load)
        answers = change.aligned(self.histories)
        was_suspicious, self.found = self.found.suspicious, change.assess(answers)
        if self.found.calls_for_extras(was_suspicious):
            self.extra_passes += change.EXTRA
            self.found = change.assess(answers, self.draw(load, change.EXTRA))
        return self.found


def switch(world: World, probes: int) -> None:
    world.usual[world.chance.choice(len(world.usual), probes, replace=False)] ^= 1


def flip_at(world: World, flips: Floats) -> None:
    world.dissent = dissent_for(flips)


@dataclass(frozen=True)
class Change:
    name: str
    before: Floats
    happen: Callable[[World], None]
    target: int | None = None  # The most passes for the median alarm.
    baseline: int = FULL
    load: Load = calm

    def delays(self, chance: Generator, trials: int) -> Floats:
        return np.array([self._delay(chance) for _ in range(trials)])

    def _delay(self, chance: Generator) -> float:
        world, loads = World(chance, self.before), self.load(chance, self.baseline + PATIENCE)
        for load in loads[: self.baseline]:
            world.learn(load)
        self.happen(world)
        passes = enumerate(loads[self.baseline :], 1)
        return next((count for count, load in passes if world.run_pass(load).changed), np.inf)


@dataclass(frozen=True)
class Quiet:
    name: str
    load: Load
    hardening: float = 0  # How much more the probes that replace others flip, by the end of a year.
    has_target: bool = True

    def year(self, chance: Generator) -> tuple[int, int]:
        """False alarms and extra passes, from an empty store. An alarm is accepted at once."""
        world, alarms, renewals, waited = World(chance, USUAL), 0, 0, -LIFE
        for hour, load in enumerate(self.load(chance, YEAR)):
            found, waited = world.run_pass(load), waited + 1
            if found.changed:
                alarms += 1
                world.histories = [bytearray() for _ in USUAL]
            elif not found.suspicious and waited >= LIFE / PROBES:
                probe = renewals % PROBES
                world.dissent[probe] = dissent_for(USUAL + self.hardening * hour / YEAR)[probe]
                world.histories[probe], renewals, waited = bytearray(), renewals + 1, 0
        return alarms, world.extra_passes


def rise(name: str, before: Floats, after: Floats, target: int | None = None, baseline: int = FULL) -> Change:
    return Change(name, before, partial(flip_at, flips=after), target, baseline)


USUAL = flip_rates(0.10)
EVEN = np.full(PROBES, 0.10)
CHANGES = (
    Change("10 probes switch answer", USUAL, partial(switch, probes=10), 2),
    Change("4 probes switch answer", USUAL, partial(switch, probes=4), 6),
    rise("flip rate 0.10 to 0.20, all in the near-ties", USUAL, 2 * USUAL, 24),
    rise("flip rate 0.10 to 0.20, in every probe alike", EVEN, 2 * EVEN, 24),
    Change("4 probes switch, under all loads", USUAL, partial(switch, probes=4), load=all_loads),
    Change("0.10 to 0.20, under all loads", USUAL, partial(flip_at, flips=2 * USUAL), load=all_loads),
    Change("1 probe switches answer", USUAL, partial(switch, probes=1)),
    rise("flip rate 0 to 0.10", 0 * EVEN, EVEN),
    rise("flip rate 0.10 to 0.15", USUAL, 1.5 * USUAL),
    rise("flip rate 0.05 to 0.10", USUAL / 2, USUAL),
    rise("flip rate 0.02 to 0.04", USUAL / 5, USUAL / 2.5),
    rise("flip rate 0.10 to 0.02", USUAL, USUAL / 5),
    Change("baseline of 24: 4 probes switch", USUAL, partial(switch, probes=4), baseline=24),
    rise("baseline of 24: 0.10 to 0.20", USUAL, 2 * USUAL, baseline=24),
    rise("baseline of 24: 0.10 to 0.40", EVEN, 4 * EVEN, baseline=24),
    Change("10 probes in all: 1 switches", USUAL[2::4], partial(switch, probes=1)),
    rise("10 probes in all: 0.10 to 0.20", USUAL[2::4], 2 * USUAL[2::4]),
    Change(
        "1 probe in all, baseline of 24: it switches", np.zeros(1), partial(switch, probes=1), baseline=24
    ),
    rise("5 probes in all, baseline of 24: 0 to 0.50", np.zeros(5), np.full(5, 0.5), baseline=24),
)
QUIET = (
    Quiet("traffic gets harder", calm, hardening=0.2),
    Quiet("daily load cycle of 50% either way", daily_cycle),
    Quiet("hourly load shocks", hourly_shocks),
    Quiet("day-to-day load of 30% either way", day_to_day),
    Quiet("all four together", all_loads, hardening=0.2),
    Quiet("day-to-day load with a standard deviation of 30%", wild_days, has_target=False),
)


def change_rows(only: str, trials: int) -> Iterator[tuple[str, bool]]:
    yield f"{'change':50} median passes   seen in {PATIENCE}   target", True
    for case in (case for case in CHANGES if only in case.name):
        delays = case.delays(np.random.default_rng(0), trials)
        median, seen = np.median(delays), np.isfinite(delays).mean()
        met = case.target is None or bool(median <= case.target)
        yield f"{case.name:50} {median:13g} {seen:12.0%} {case.target or '':>8}", met


def quiet_rows(only: str, years: int) -> Iterator[tuple[str, bool]]:
    yield f"{'no change':50} false alarms in {years} years   extra passes", True
    for case in (case for case in QUIET if only in case.name):
        chance = np.random.default_rng(0)
        alarms, extra = np.sum([case.year(chance) for _ in range(years)], axis=0)
        yield (
            f"{case.name:50} {alarms:23} {extra / years / YEAR:14.1%}",
            alarms < years or not case.has_target,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=60, help="for each change; 0 leaves them out")
    parser.add_argument("--years", type=int, default=5, help="for each quiet world; 0 leaves them out")
    parser.add_argument("--only", default="", help="the cases whose name holds this text")
    options = parser.parse_args()
    all_met = True
    for rows, size in ((change_rows, options.trials), (quiet_rows, options.years)):
        for row, met in rows(options.only, size) if size else ():
            print(row if met else f"{row}   MISSED", flush=True)
            all_met &= met
    print(f"Simulated, in {time.process_time():.0f} CPU-seconds.")
    raise SystemExit(not all_met)


if __name__ == "__main__":
    main()
