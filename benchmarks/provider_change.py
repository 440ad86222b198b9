"""How soon probes alarm, and how often the whole watch pages falsely, on simulated answers.

    python benchmarks/provider_change.py [--trials 30] [--years 5] [--only TEXT]

The histories, the tests and the rules for extra passes and confirmations are those that `serve` runs.
There is no store and no budget here, so that years can be simulated. benchmarks/watch.py has both.
"""

import argparse
import time
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np
from numpy.random import Generator

from otel_consistency_collector.drift.canaries import Canaries
from otel_consistency_collector.estimate import change, change_confirmation, change_rise
from otel_consistency_collector.estimate.change import PASSES_A_DAY, Assessment
from otel_consistency_collector.estimate.change_confirmation import RESTED, Tally
from otel_consistency_collector.estimate.uncertainty import Floats, Ints
from otel_consistency_collector.store.tables.canaries import CanaryHistory, Reply

PROBES = 40
K = 5
YEAR = 365 * PASSES_A_DAY
QUARTER = YEAR // 4
LIFE = 15 * PASSES_A_DAY  # After this many passes a probe is renewed, as by default.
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


@dataclass(frozen=True)
class Size:
    """What the default budget buys at a size of step, with `n` honoured."""

    name: str
    probes: int
    asked: int  # Probes in a pass.
    choices: int  # Of each.
    requests: int  # Of a confirmation.


SMALL = Size("500 tokens", PROBES, PROBES, 2, 70)
SUPPORT = Size("5,500 tokens", 10, 5, 5, 70)
CODING = Size("60,000 tokens", 0, 0, 5, 10)


class World:
    """Probes with two answers each, 0 and 1, and the watch's memory of them."""

    def __init__(self, chance: Generator, flips: Floats, size: Size = SMALL) -> None:
        self.chance, self.size = chance, size
        self.dissent = dissent_for(flips)
        self.usual = np.zeros(len(flips), dtype=np.intp)
        self.passes = self.extra_passes = 0
        self.found = Assessment()
        # Of each pass that a probe was asked in: its first answer, how many were 1, and the pass's number.
        self.histories = [(array("l"), array("l"), array("l")) for _ in flips]

    def forget(self, probe: int) -> None:
        for history in self.histories[probe]:
            del history[:]

    def draw(self, load: float, answers: int) -> Ints:
        dissent = np.minimum(self.dissent * load, 0.5)[:, None]
        return self.usual[:, None] ^ (self.chance.random((len(self.usual), answers)) < dissent)

    def learn(self, load: float) -> None:
        drawn, asked = self.draw(load, self.size.choices).tolist(), min(self.size.asked, len(self.usual))
        for turn in range(self.passes * asked, (self.passes + 1) * asked):
            probe = turn % len(drawn)
            values = drawn[probe][0], sum(drawn[probe]), self.passes
            for history, value in zip(self.histories[probe], values, strict=True):
                change.keep(history, value)
        self.passes += 1

    def run_pass(self, load: float) -> Assessment:
        self.learn(load)
        answers, ones, numbers = map(change.aligned, zip(*self.histories, strict=True))
        found = change.assess(answers)
        if found.calls_for_extras(self.found.suspicious):
            self.extra_passes += change.EXTRA
            found = change.assess(answers, self.draw(load, change.EXTRA))
        drawn, ones = (answers != change.NONE) * self.size.choices, np.maximum(ones, 0)
        unusual = np.where(
            2 * ones.sum(axis=1, keepdims=True) > drawn.sum(axis=1, keepdims=True), drawn - ones, ones
        )
        rise = change_rise.assess(drawn, unusual, self.passes - 1 - numbers)
        self.found = Assessment(found.changed or rise.changed, found.suspicious or rise.suspicious)
        return self.found


@cache
def canary_moves() -> frozenset[int]:
    """The hours of a quarter in which canaries that wander harmlessly raise suspicion.

    Their log probabilities drift, and jump about once a week. So does the answer of some of them.
    """
    chance, history, moves = np.random.default_rng(0), CanaryHistory(count=12), set()
    means, answers = np.zeros((12, 3)), np.zeros(12, dtype=np.intp)
    for hour in range(QUARTER):
        means += chance.normal(0, 0.01, means.shape)
        if chance.random() < 1 / (7 * PASSES_A_DAY):
            means += chance.normal(0, 0.3, means.shape)
            answers += chance.random(12) < 0.3
        canaries = Canaries(history, hour)
        while wanted := canaries.wanted():
            for canary in wanted:
                logprobs = dict(zip("abc", chance.normal(means[canary], 0.05).tolist(), strict=True))
                canaries.add(canary, Reply(str(answers[canary] + (chance.random() < 0.05)), logprobs))
        if canaries.conclude():
            moves.add(hour)
    return frozenset(moves)


def confirms(chance: Generator, dissent: Floats, loads: Floats, size: Size, passes_since_last: int) -> bool:
    """A confirmation in the last hour of `loads`, on steps that were scored in the day before it."""
    tallies, requests = list[Tally](), size.requests
    while requests and not change_confirmation.has_seen_enough(tallies):
        step = chance.choice(dissent)
        then, now = (
            min(step * load, 0.5) for load in (chance.choice(loads[-PASSES_A_DAY - 1 : -1]), loads[-1])
        )
        before, after = (chance.random(K) < then).tolist(), list[int]()
        while True:
            after += (chance.random(K) < now).tolist()
            tally, requests = Tally.of(before, after), requests - 1
            if tally.switched or not (requests and tally.may_have_switched):
                break
        tallies.append(tally)
        is_enough = change_confirmation.log_evidence(tallies) >= change_confirmation.threshold(
            passes_since_last
        )
        if is_enough and any(tally.switched for tally in tallies):
            return True
    return False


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
    size: Size = SMALL
    patience: int = PATIENCE

    def delays(self, chance: Generator, trials: int) -> Floats:
        return np.array([self._delay(chance) for _ in range(trials)])

    def _delay(self, chance: Generator) -> float:
        world, loads = World(chance, self.before, self.size), self.load(chance, self.baseline + self.patience)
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

    def year(self, number: int, size: Size) -> tuple[int, int, int]:
        """False pages by probes and by confirmations, and confirmations. A page is accepted at once."""
        chance = np.random.default_rng([number, size.probes])
        flips = chance.permutation(USUAL[2::4] if size.probes < PROBES else USUAL)
        world, loads = World(chance, flips, size), self.load(chance, YEAR)
        by_probes = by_steps = 0
        chosen, renewed, confirmations = np.zeros(len(flips)), 0, [-RESTED]
        for hour, load in enumerate(loads):
            harder = self.hardening * hour / YEAR
            # Load that disturbs the agent's answers may well disturb the canaries too.
            if hour and (hour % QUARTER in canary_moves() or load >= 5):
                dissent = dissent_for(USUAL + harder)
                by_steps += confirms(chance, dissent, loads[: hour + 1], size, hour - confirmations[-1])
                confirmations.append(hour)
            if not size.probes:
                continue
            found, oldest = world.run_pass(load), int(chosen.argmin())
            if found.changed:
                by_probes += 1
                for probe in range(len(flips)):
                    world.forget(probe)
            elif (
                not found.suspicious
                and hour - chosen[oldest] >= LIFE
                and hour - renewed >= LIFE / 2 / len(flips)
            ):
                world.forget(oldest)
                world.dissent[oldest], chosen[oldest], renewed = (
                    dissent_for(flips + harder)[oldest],
                    hour,
                    hour,
                )
        return by_probes, by_steps, len(confirmations) - 1


def creep(world: World, passes: int) -> None:
    """The flip rate doubles little by little, over that many passes."""
    began, learn = world.passes, world.learn
    flips = 2 * world.dissent * (1 - world.dissent)

    def learn_more(load: float) -> None:
        world.dissent = dissent_for(flips * min(1 + (world.passes - began) / passes, 2))
        learn(load)

    world.learn = learn_more  # type: ignore[method-assign]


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
    Change(
        "0.10 to 0.20 over 150 passes, from pass 48",
        USUAL,
        partial(creep, passes=150),
        baseline=48,
        patience=216,
    ),
    Change("1 probe switches answer", USUAL, partial(switch, probes=1)),
    rise("flip rate 0 to 0.10", 0 * EVEN, EVEN),
    rise("flip rate 0.10 to 0.15", USUAL, 1.5 * USUAL),
    rise("flip rate 0.05 to 0.10", USUAL / 2, USUAL),
    rise("flip rate 0.02 to 0.04", USUAL / 5, USUAL / 2.5),
    Change("baseline of 24: 4 probes switch", USUAL, partial(switch, probes=4), baseline=24),
    rise("baseline of 24: 0.10 to 0.20", USUAL, 2 * USUAL, baseline=24),
    rise("baseline of 24: 0.10 to 0.40", EVEN, 4 * EVEN, baseline=24),
    Change("5,500 tokens: 1 probe switches", USUAL[2::4], partial(switch, probes=1), size=SUPPORT),
    Change(
        "5,500 tokens: 0.10 to 0.20, alike",
        EVEN[:10],
        partial(flip_at, flips=2 * EVEN[:10]),
        48,
        size=SUPPORT,
    ),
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
    yield f"{'change':50} median passes   seen at all   target", True
    for case in (case for case in CHANGES if only in case.name):
        delays = case.delays(np.random.default_rng(0), trials)
        median, seen = np.median(delays), np.isfinite(delays).mean()
        met = case.target is None or bool(median <= case.target)
        yield f"{case.name:50} {median:13g} {seen:13.0%} {case.target or '':>8}", met


def quiet_rows(only: str, years: int) -> Iterator[tuple[str, bool]]:
    yield f"{f'no change, in {years} years':66} false pages: by probes   by steps   confirmations", True
    for case, size in product(QUIET, (CODING, SUPPORT, SMALL)):
        if only in (name := f"{case.name}, {size.name}"):
            by_probes, by_steps, confirmations = np.sum([case.year(n, size) for n in range(years)], axis=0)
            met = by_probes + by_steps < years or not case.has_target
            yield f"{name:66} {by_probes:22} {by_steps:10} {confirmations:15}", met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=30, help="for each change; 0 leaves them out")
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
