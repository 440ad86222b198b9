"""Precision, recall and F1 of `flagged`, on the files given or else on benchmarks/cases."""

import argparse
import asyncio
from collections import Counter
from pathlib import Path

from comparison_cases import CASES, read_cases

from otel_consistency_collector.budget import Budget, MemoryBucket
from otel_consistency_collector.judge import Judge
from otel_consistency_collector.settings import Settings


async def measure(path: Path, settings: Settings, *, show_errors: bool) -> None:
    judge, budget = Judge(settings), Budget(MemoryBucket(10**7))
    cases = read_cases(path)
    outcomes: Counter[tuple[bool, bool]] = Counter()
    exact = 0
    for case in cases:
        comparison = await judge.compare(case.candidates, budget=budget)
        split, flagged = any(case.groups), comparison.flagged(settings.flag_below)
        outcomes[split, flagged] += 1
        exact += comparison.groups == case.groups
        if show_errors and comparison.groups != case.groups:
            error = "groups" if split == flagged else "MISSED" if split else "FALSE FLAG"
            print(f"  {error}: {case.name} {comparison.groups}", *comparison.differences, sep="\n      ")
    await judge.close()
    hits, misses, false = outcomes[True, True], outcomes[True, False], outcomes[False, True]
    print(
        f"{path.name}: {len(cases)} sets, {hits + misses} split; {misses} missed, {false} falsely flagged; "
        f"F1 {2 * hits / max(1, 2 * hits + misses + false):.3f}; {exact} grouped exactly"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(CASES.glob("*.yaml")))
    parser.add_argument("--errors", action="store_true", help="Show each set that is grouped wrongly.")
    parser.add_argument("--judge-url")
    parser.add_argument("--judge-model")
    arguments = parser.parse_args()
    settings = Settings.model_validate(
        {"judge_url": arguments.judge_url, "judge_model": arguments.judge_model}
    )
    for path in arguments.files:
        asyncio.run(measure(path, settings, show_errors=arguments.errors))


if __name__ == "__main__":
    main()
