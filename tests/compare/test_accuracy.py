import pytest

from benchmarks.comparison_cases import CASES, read_cases
from tests.compare.helpers import compare
from tests.support import needs


def f1(path):
    outcomes = [(any(case.groups), compare(*case.candidates).flagged(0.85)) for case in read_cases(path)]
    hits = sum(split and flagged for split, flagged in outcomes)
    return 2 * hits / (2 * hits + sum(split != flagged for split, flagged in outcomes))


@pytest.mark.parametrize(("name", "target"), [("hard-sets.jsonl", 0.95), ("prose-pairs.jsonl", 0.90)])
def test_the_reference_sets_reach_their_targets(name, target):
    assert f1(needs.shared(f"data/decisions/{name}")) >= target


@pytest.mark.parametrize("path", sorted(CASES.glob("*.yaml")), ids=lambda path: path.stem)
def test_accuracy_on_our_own_cases_does_not_slip(path):
    assert f1(path) >= {"round-6": 0.80, "round-9": 0.75}.get(path.stem, 0.93)  # Those two are of weak spots.
