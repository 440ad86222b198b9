"""The reported flip rate against the true one, on the labelled files given or else on benchmarks/cases.

Run as `python -m benchmarks.comparison_accuracy [FILE...]`. A rate is a mean over sets. Flips are pairs of
candidates, pooled over a file. F1 is that of `flagged`, over sets.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

from benchmarks import comparison_judges
from benchmarks.comparison_cases import CASES, Case, read_cases
from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.model import Comparison
from otel_consistency_collector.settings import CompareSettings

_SETTINGS = CompareSettings.model_validate({})
_HEADER = "File                       Sets   True Reported  Sure  Most  Flips Found  Sure False Wrong     F1"


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    sets: int
    true_rate: float
    reported_rate: float
    sure_rate: float  # The low end of the flip rate's range.
    highest_rate: float  # Its high end, where every unsure pair differs.
    true_flips: int
    found: int  # True flips that the best estimate reports.
    surely_found: int
    false_flips: int
    wrong_sure_pairs: int  # Sure verdicts, of either sort, that contradict the labels.
    f1: float

    def __str__(self) -> str:
        return (
            f"{self.sets:5} {self.true_rate:6.3f} {self.reported_rate:8.3f} {self.sure_rate:5.3f} "
            f"{self.highest_rate:5.3f} {self.true_flips:6} {self.found:5} {self.surely_found:5} "
            f"{self.false_flips:5} {self.wrong_sure_pairs:5} {self.f1:6.3f}"
        )


def compare_by_rules(cases: Sequence[Case]) -> list[Comparison]:
    comparer = Comparer(_SETTINGS)
    return [comparer.compare(case.candidates, question=case.question) for case in cases]


def accuracy(cases: Sequence[Case], comparisons: Sequence[Comparison]) -> Accuracy:
    results = list(zip(cases, comparisons, strict=True))
    by_set = [_pairs(case, comparison) for case, comparison in results]
    pooled = [pair for pairs in by_set for pair in pairs]
    flags = Counter((any(case.groups), each.flagged(_SETTINGS.flag_below)) for case, each in results)
    hits, errors = flags[True, True], flags[True, False] + flags[False, True]
    return Accuracy(
        sets=len(cases),
        true_rate=fmean(fmean(pair.flip for pair in pairs) for pairs in by_set),
        reported_rate=fmean(1 - (each.stability or 0) for each in comparisons),
        sure_rate=fmean(each.sure_flip_rate or 0 for each in comparisons),
        highest_rate=fmean((each.sure_flip_rate or 0) + (each.unsure_share or 0) for each in comparisons),
        true_flips=sum(pair.flip for pair in pooled),
        found=sum(pair.flip and pair.reported for pair in pooled),
        surely_found=sum(pair.flip and pair.reported and pair.sure for pair in pooled),
        false_flips=sum(pair.reported and not pair.flip for pair in pooled),
        wrong_sure_pairs=sum(pair.sure and pair.reported != pair.flip for pair in pooled),
        f1=2 * hits / max(1, 2 * hits + errors),
    )


@dataclass(frozen=True, kw_only=True)
class _Pair:
    flip: bool
    reported: bool
    sure: bool


def _pairs(case: Case, comparison: Comparison) -> list[_Pair]:
    return [
        _Pair(
            flip=case.groups[one] != case.groups[other],
            reported=comparison.groups[one] != comparison.groups[other],
            sure=(one, other) not in comparison.unsure_pairs,
        )
        for one, other in combinations(range(len(case.groups)), 2)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(CASES.glob("*.yaml")))
    parser.add_argument("--errors", action="store_true", help="Show each set that is grouped wrongly.")
    parser.add_argument(
        "--part",
        choices=("all", "tuning", "held-out"),
        default="all",
        help="Every third set of a file is held out: change no rule for the sake of one of those.",
    )
    parser.add_argument("--judge", nargs=2, metavar=("URL", "MODEL"), help="Let this model judge.")
    parser.add_argument("--prompts", action="store_true", help="Print a judge's prompts, and no figures.")
    parser.add_argument(
        "--replies", type=Path, help="Take a judge's replies to those prompts from this file."
    )
    arguments = parser.parse_args()
    if arguments.prompts:
        cases = [case for path in arguments.files for case in read_cases(path)]
        print(*dict.fromkeys(comparison_judges.prompt_lines(cases)), sep="\n")
        return
    print(_HEADER)
    for path in arguments.files:
        parts = [(case, "held-out" if at % 3 == 2 else "tuning") for at, case in enumerate(read_cases(path))]
        cases = [case for case, part in parts if arguments.part in ("all", part)]
        if arguments.judge:
            comparisons = comparison_judges.by_model(cases, *arguments.judge)
        elif arguments.replies:
            comparisons = comparison_judges.by_replies(cases, arguments.replies)
        else:
            comparisons = compare_by_rules(cases)
        print(f"{path.name.partition('.')[0]:26}{accuracy(cases, comparisons)}")
        for case, comparison in zip(cases, comparisons, strict=True):
            if arguments.errors and comparison.groups != case.groups:
                print(
                    f"  {case.name}: {comparison.groups} for {case.groups}",
                    *comparison.differences,
                    sep="\n    ",
                )


if __name__ == "__main__":
    main()
