from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import provider_change as simulation
from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.drift.answers import Sorter
from otel_consistency_collector.estimate import change, change_between, change_summary
from otel_consistency_collector.estimate.change_evidence import log_e_values
from otel_consistency_collector.model import Decision
from otel_consistency_collector.settings import CompareSettings


def extras(rows):
    return change.aligned(rows, change.EXTRA)


@pytest.mark.slow
@given(st.integers(24, 168), st.integers(1, 48), st.integers(1, 60), st.floats(0.1, 1))
def test_the_evidence_has_a_mean_of_one_at_the_tolerance_and_less_within_it(earlier, later, misses, share):
    misses = min(misses, earlier)
    splits = np.arange(min(misses, later) + 1)
    same = np.ones_like(splits)
    e = np.exp(
        log_e_values(earlier * same, misses - splits, later * same, splits, same * np.log(2), np.array([1.0]))
    )

    def mean(odds):
        ways = [comb(later, x) * comb(earlier, misses - x) * odds**x for x in splits.tolist()]
        return np.average(e[:, 0], weights=ways)

    assert mean(2.0) == pytest.approx(1)
    assert mean(2.0 * share) <= 1 + 1e-9


@pytest.mark.slow
def test_the_whole_test_is_an_e_value_whatever_the_number_of_answers():
    chance, found = np.random.default_rng(0), []
    for _ in range(400):
        shares = chance.dirichlet(np.full(chance.integers(2, 7), 0.7))
        drawn = [chance.choice(len(shares), chance.integers(28, 220), p=shares).tolist() for _ in range(6)]
        answers = change.aligned([row[4:] for row in drawn])
        found.append(change.log_evidence(answers, extras([row[:4] for row in drawn]))[0])
    assert np.mean(np.array(found) > np.log(10)) < 0.02
    assert np.exp(found).mean() < 1


def test_a_baseline_grows_to_168_and_then_stays():
    history = []
    for answer in range(300):
        change.keep(history, answer)
    assert history == [*range(168), *range(252, 300)]


@pytest.mark.slow
@pytest.mark.parametrize("case", simulation.CHANGES[:3], ids=lambda case: case.name)
def test_the_median_alarm_comes_in_time(case):
    assert np.median(case.delays(np.random.default_rng(1), 9)) <= case.target


@pytest.mark.parametrize("baseline", [24, 216])
def test_an_hour_in_which_every_near_tie_is_a_toss_up_raises_no_alarm(baseline):
    for seed in range(12):
        world = simulation.World(np.random.default_rng(seed), simulation.USUAL)
        for _ in range(baseline):
            world.learn(1)
        assert not any(world.run_pass(load).changed for load in (100, 1, 1, 1))


def test_one_pass_alone_never_alarms_but_a_switch_that_holds_in_the_extras_does():
    answers = change.aligned([[0] * 200 + [1]] * 40)
    assert change.assess(answers) == change.Assessment(suspicious=True, hints_at_switch=True)
    assert not change.assess(answers, extras([[0] * 4] * 40)).changed
    assert change.assess(answers, extras([[1] * 4] * 40)).changed


def test_a_toss_up_that_settles_on_either_side_is_a_change_but_fewer_flips_are_not():
    for side in (0, 1):
        assert change.assess(change.aligned([[0, 1] * 84 + [side] * 24] * 5)).changed
    assert not change.assess(change.aligned([([0] * 7 + [1]) * 21 + [0] * 48] * 40)).suspicious


def test_the_onset_is_the_first_pass_that_differs():
    answers = change.aligned([[0] * 50 + [1] * 7, [0] * 30 + [2] * 7, [0, 1] * 20, [0] * 3])
    assert change_summary.onset(answers, extras([[]] * 4)) == 7


def test_a_probe_has_moved_when_a_new_answer_takes_over_from_a_rare_one():
    assert change_summary.moved([0] * 16 + [1] * 8, [0] * 10 + [2] * 14)
    assert not change_summary.moved([0] * 16 + [1] * 8, [0] * 13 + [1] * 10 + [2])


def test_a_switch_is_no_rise_in_flips():
    assert not change_summary.raised_flips([([0] * 30, [1] * 5)] * 40)
    assert change_summary.raised_flips([([0] * 30, [1, 0, 0, 1, 0])] * 10)


class Counting(Comparer):
    calls = 0

    def compare(self, *arguments, **options):
        self.calls += 1
        return super().compare(*arguments, **options)


REPLIES = [
    Decision(f"{opening} Your refund is ${amount}.") for opening in ("Sure.", "Okay.") for amount in range(7)
]


@pytest.mark.slow
@given(
    st.lists(st.sampled_from(REPLIES), min_size=1, max_size=20).flatmap(
        lambda a: st.tuples(st.just(a), st.permutations(a))
    )
)
def test_classes_do_not_depend_on_when_an_answer_came(orders):
    comparer = Comparer(CompareSettings())
    one, other = (
        dict(zip(order, Sorter(comparer, "", {}, {}).sort(order).classes, strict=True)) for order in orders
    )
    assert one == other


@pytest.mark.slow
def test_a_pass_costs_few_comparisons_even_where_no_answer_repeats():
    comparer = Counting(CompareSettings())
    sorter, answers = Sorter(comparer, "", {}, {}), [Decision(f"Your refund is ${n}.") for n in range(230)]
    sorter.sort(answers[:200])
    comparer.calls = 0
    for end in range(201, 231):
        result = sorter.sort(answers[:end])
    assert comparer.calls / 30 < 30
    assert change_summary.flip_rate(result.decisions) == 1

    comparer.calls = 0
    Sorter(comparer, "", {}, sorter.comparisons).sort(answers)
    assert comparer.calls == 0
    Sorter(comparer, "other rules", {}, sorter.comparisons).sort(answers[:3])
    assert comparer.calls == 3


def test_a_step_changed_only_beyond_its_own_noise():
    assert change_between.p_value([0] * 5, [1] * 5) == pytest.approx(2 / 252)
    assert change_between.p_value([0, 0, 0, 1, 1], [1, 1, 1, 1, 0]) > 0.5
    assert change_between.p_value([0] * 20, [1] * 20) < 0.001


def test_the_interval_of_a_flip_difference_holds_the_truth():
    chance, held = np.random.default_rng(0), 0
    for _ in range(300):
        runs = chance.normal(0.1, 0.2, 8)
        found = change_between.flip_difference(
            [(n, run + chance.normal(0, 0.1)) for n, run in enumerate(runs) for _ in range(5)]
        )
        held += found.low <= 0.1 <= found.high
    assert 0.92 <= held / 300 < 0.995
    assert change_between.flip_difference([(1, 0.0), (1, 0.4)]) is None
