"""CPU time to compare one set of five candidates, by kind, on the files given or else on benchmarks/cases."""

import argparse
import statistics
import time
import timeit
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

from comparison_cases import CASES, read_cases

from otel_consistency_collector.compare import Comparer, kind_of
from otel_consistency_collector.model import Decision, Kind
from otel_consistency_collector.settings import CompareSettings

REPEATS = 40


def milliseconds(comparer: Comparer, candidates: list[Decision]) -> float:
    """The best of several runs, which leaves out imports and other programs. No result is cached."""
    runs = timeit.repeat(
        lambda: comparer.compare(candidates), timer=time.process_time, repeat=REPEATS, number=1
    )
    return min(runs) * 1000


def five(candidates: list[Decision]) -> list[Decision]:
    """Fills a small set up with copies. Those of prose are spaced anew, so that each has to be read."""
    more = enumerate(islice(cycle(candidates), max(0, 5 - len(candidates))), start=1)
    copies = [
        Decision(each.text.replace(" ", "  ", at)) if kind_of(each) is Kind.PROSE else each
        for at, each in more
    ]
    return [*candidates, *copies][:5]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(CASES.glob("*.yaml")))
    comparer = Comparer(CompareSettings.model_validate({}))
    for path in parser.parse_args().files:
        times: dict[str, list[float]] = defaultdict(list)
        for case in read_cases(path):
            candidates = five(case.candidates)
            kind, taken = comparer.compare(candidates).kind, milliseconds(comparer, candidates)
            times[kind].append(taken)
            if kind is not Kind.PROSE:
                times["all structured"].append(taken)
        print(path.name)
        for name, each in sorted(times.items()):
            spread = f"median {statistics.median(each):.2f}, most {max(each):.2f}"
            print(f"  {name:15}{len(each):4} sets  mean {statistics.mean(each):.2f} ms, {spread}")


if __name__ == "__main__":
    main()
