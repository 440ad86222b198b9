"""What the provider watch sees on the default budget, by the size of a step, with the service's own code.

    python -m benchmarks.watch weights [--trials 30]
    python -m benchmarks.watch doubling [--trials 10]
    python -m benchmarks.watch real FILE   # Recorded answers of two versions of a model.

The provider is simulated. Each row also gives what the watch tells its user that it can see.
"""

import argparse
import asyncio
import gzip
import json
import logging
import random
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from otel_consistency_collector import providers
from otel_consistency_collector.budget import WATCH_SHARE
from otel_consistency_collector.estimate.change import BASELINE
from otel_consistency_collector.model import Decision, Json
from otel_consistency_collector.store.tables import changes, probes
from tests.support.watch import number_of

from .watch_world import Model, Size, Watched, watched

SMALL, SUPPORT, CODING = Size(450, 50), Size(5_350, 150), Size(59_700, 300)
STEPS = 80  # Or as many as scoring's share of a full bucket pays for.
TRIALS_OF_A_BASELINE = 5
PATIENCE = 60


def flip_rates(mean: float, spread: str, chance: random.Random) -> list[float]:
    """Either every request flips alike, or half are near-ties and the others never flip."""
    if spread == "alike":
        return [mean] * STEPS
    return [2 * mean * chance.uniform(0.5, 1.5) * (chance.random() < 0.5) for _ in range(STEPS)]


@dataclass(frozen=True)
class Case:
    size: Size
    honours_n: bool
    flips: float = 0.1
    spread: str = "near-ties"
    share: float = 0  # Of the decisions, that new weights change.
    target: int | None = None  # Passes, in four trials of five.
    baseline: int = BASELINE  # Passes before flips double.
    tokens_per_hour: int = 100_000

    def __str__(self) -> str:
        n = "with n" if self.honours_n else "no n"
        budget = f"{self.tokens_per_hour:>9,}/h"
        return f"{self.size!s:>6} tokens, {n:6} {budget}  flips {self.flips:.2f} {self.spread:9}"

    def model(self, seed: int) -> Model:
        flips = flip_rates(self.flips, self.spread, random.Random(seed))
        return Model(
            flips, self.size, seed=seed, honours_n=self.honours_n, canaries=("logprobs", "text")[seed % 2]
        )

    @asynccontextmanager
    async def after_first_pass(self, seed: int) -> AsyncIterator[Watched]:
        size = self.size
        cost = size.prompt + 5 * size.output if self.honours_n else 5 * (size.prompt + size.output)
        with TemporaryDirectory() as folder:
            async with watched(self.model(seed), Path(folder), tokens_per_hour=self.tokens_per_hour) as watch:
                watch.score(range(min(STEPS, int(24 * self.tokens_per_hour * (1 - WATCH_SHARE) / cost))))
                await watch.passes()
                yield watch


WEIGHTS = (
    Case(SMALL, True, share=0.25, target=2),
    Case(SUPPORT, True, share=0.25, target=2),
    Case(CODING, True, share=0.5, target=3),
    Case(SUPPORT, True, 0.2, "alike", share=0.25),
    Case(CODING, True, 0.2, "alike", share=0.5),
    Case(SMALL, False, share=0.25),
    Case(SUPPORT, False, share=0.25),
    Case(CODING, False, share=0.5),
    Case(CODING, False, share=0.5, tokens_per_hour=200_000),
)
DOUBLING = (
    Case(SMALL, True, 0.1, "alike", target=24, baseline=48),
    Case(SMALL, True, 0.2, "alike", target=24, baseline=48),
    Case(SUPPORT, True, 0.1, "alike", target=48),
    Case(SUPPORT, True, 0.1, target=48),
    Case(SUPPORT, True, 0.2, "alike", target=48),
    Case(SMALL, False, 0.1, "alike", baseline=72),
    Case(SUPPORT, False, 0.1, "alike"),
    Case(SUPPORT, False, 0.1, "alike", tokens_per_hour=400_000),
)


def outlook(watch: Watched) -> str:
    return str(watch.rig.read(probes.states)[0].watch.outlook)


def report(case: Case, delays: Sequence[float], limit: int, note: str) -> bool:
    within = sum(delay <= (case.target or limit) for delay in delays) / len(delays)
    met, four_in_five = case.target is None or within >= 0.8, sorted(delays)[(4 * len(delays) - 1) // 5]
    verdict = "" if met else "  MISSED"
    print(
        f"{case}  within {case.target or limit} passes: {within:4.0%}  four in five: {four_in_five}{verdict}"
    )
    print(f"    {note}", flush=True)
    return met


async def weights(case: Case, trials: int) -> bool:
    delays, armed = [], 0
    for seed in range(trials):
        async with case.after_first_pass(seed) as watch:
            armed, said = armed + watch.rig.gauge("watch_armed"), outlook(watch)
            watch.model.change_weights(case.share)
            delays.append(await watch.passes_to_page(case.target or 3))
    return (
        report(case, delays, 3, f"{case.share:.0%} change. Armed: {armed:.0f} of {trials}. {said}")
        and armed == trials
    )


async def doubling(case: Case, trials: int) -> bool:
    """A baseline takes long to draw, so each serves several trials."""
    delays: list[float] = []
    while len(delays) < trials:
        async with case.after_first_pass(len(delays)) as first:
            await first.passes(case.baseline - 1)
            said = outlook(first)
            for _ in range(min(TRIALS_OF_A_BASELINE, trials - len(delays))):
                model = case.model(1000 + len(delays))
                model.flips, model.canaries = [2 * flips for flips in first.model.flips], first.model.canaries
                with TemporaryDirectory() as folder:
                    first.copy_store(Path(folder))
                    async with watched(
                        model, Path(folder), first.now, tokens_per_hour=case.tokens_per_hour
                    ) as watch:
                        delays.append(await watch.passes_to_page(PATIENCE))
    return report(case, delays, 48, f"After {case.baseline} passes. {said}")


class Recorded(Model):
    """Gives a prompt's recorded answers in turn: those of the old model, or after a change of the new."""

    def __init__(self, rows: Sequence[Json], seed: int) -> None:
        super().__init__([0] * len(rows), SUPPORT, seed=seed, honours_n=False, canaries="text")
        self.rows, self.period = rows, "before"
        self._given = [0] * len(rows)

    def decide(self, body: Json) -> Decision:
        number = number_of(body)
        messages, self._given[number] = self.rows[number][f"{self.period}_messages"], self._given[number] + 1
        return providers.message_decision(messages[self._given[number] % len(messages)])


async def confirm(rows: Sequence[Json], seed: int) -> tuple[bool, set[str]]:
    """Whether the change pages, and the prompts that it names."""
    model = Recorded(rows, seed)
    with TemporaryDirectory() as folder:
        async with watched(model, Path(folder)) as watch:
            watch.score(range(len(rows)))
            await watch.passes()
            model.period, model.weights = "after", 1
            if await watch.passes_to_page(2) > 2:
                return False, set()
            compared = watch.rig.read(changes.probes_of, 1)
            return True, {rows[each.step - 1]["id"] for each in compared if each.moved}


async def real(file: Path, trials: int) -> bool:
    rows = [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]
    steady = [row for row in rows if not (row["changed"] or row["borderline"])]
    changed = [row for row in rows if row["changed"]]
    named = set().union(*[(await confirm([row, *steady[:1]], 0))[1] for row in changed])
    print(f"Each beside one steady prompt, {len(named)} of {len(changed)} changed prompts page.")
    results: dict[str, Any] = {}
    for name, chosen in (("all", rows), ("steady", steady)):
        results[name] = [
            await confirm(random.Random(n).sample(chosen, len(chosen)), n) for n in range(trials)
        ]
        pages = sum(paged for paged, _ in results[name])
        print(f"{name.capitalize()} {len(chosen)} prompts: {pages} of {trials} trials page.")
    wrong = set().union(*(names for _, names in results["all"])) & {row["id"] for row in steady}
    print(f"Steady prompts that were named as changed: {len(wrong)}.")
    return not wrong and not any(paged for paged, _ in results["steady"])


async def run(options: argparse.Namespace) -> bool:
    if options.experiment == "real":
        return await real(options.file, options.trials or 20)
    if options.experiment == "weights":
        return all([await weights(c, options.trials or 30) for c in WEIGHTS if options.only in str(c)])
    cases = [case for case in DOUBLING if options.only in str(case)]
    return all([await doubling(case, options.trials or 10) for case in cases])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("experiment", choices=["weights", "doubling", "real"])
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--trials", type=int)
    parser.add_argument("--only", default="", help="the rows that hold this text")
    options = parser.parse_args()
    if options.experiment == "real" and not options.file:
        parser.error("`real` needs a file.")
    logging.disable(logging.WARNING)
    met = asyncio.run(run(options))
    print(f"Simulated, in {time.process_time():.0f} CPU-seconds.")
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
