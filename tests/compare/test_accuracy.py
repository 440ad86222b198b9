"""The rules alone, against labelled sets."""

import pytest

from benchmarks.comparison_accuracy import accuracy, compare_by_rules
from benchmarks.comparison_cases import CASES, read_cases
from tests.support import needs

pytestmark = pytest.mark.slow

# How far the reported flip rate may lie from the true one.
REAL = {
    "agentdojo-tool-calls": 0.05,
    "agentdojo-replies": 0.08,
    "dbt-sql": 0.15,
    "llm-stability-json": 0.05,
    "llm-stability-maths": 0.05,
    "llm-stability-reasoning": 0.05,
    "llmdrift-counting": 0.05,
    "llmdrift-prime": 0.05,
}


def measured(path):
    cases = read_cases(path)
    return accuracy(cases, compare_by_rules(cases))


def test_the_flip_rate_is_true_on_real_output():
    found = {name: measured(needs.shared(f"data/decisions/real/{name}.jsonl.gz")) for name in REAL}
    for name, each in found.items():
        assert each.reported_rate == pytest.approx(each.true_rate, abs=REAL[name]), name
        assert each.sure_rate - 0.03 <= each.true_rate <= each.highest_rate + 1e-9, name
        assert each.found >= each.true_flips / 2, name
    assert sum(e.surely_found for e in found.values()) >= 0.8 * sum(e.true_flips for e in found.values())


@pytest.mark.parametrize(("name", "target"), [("hard-sets.jsonl", 0.95), ("prose-pairs.jsonl", 0.90)])
def test_the_reference_sets_reach_their_targets(name, target):
    assert measured(needs.shared(f"data/decisions/{name}")).f1 >= target


@pytest.mark.parametrize(
    ("name", "least"), [("calls-and-json", 0.93), ("code-and-sql", 0.93), ("replies", 0.8)]
)
def test_accuracy_on_our_own_cases_does_not_slip(name, least):
    found = measured(CASES / f"{name}.yaml")
    assert found.f1 >= least
    assert found.wrong_sure_pairs <= 2
