from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.pass_k_worlds import with_retries
from otel_consistency_collector.estimate import Method, reliability, summary
from otel_consistency_collector.model import RunRecord


def runs_of(*histories):
    """Each history is a task's outcomes in order: S, F, or ? for none."""
    outcomes = {"S": True, "F": False, "?": None}
    return [
        RunRecord(f"task-{task}", outcomes[letter], started)
        for task, history in enumerate(histories)
        for started, letter in enumerate(history)
    ]


def pass_hat(report, k):
    return report.at(k).by(Method.MEASURED).pass_hat_k


@pytest.mark.slow
@given(
    st.lists(st.text("SF", min_size=4, max_size=4), min_size=1, max_size=12), st.integers(1, 4), st.booleans()
)
def test_equal_repeats_give_the_textbook_formulas(histories, k, planned):
    at = summary(runs_of(*histories), [k], planned=planned).at(k)
    wins = [history.count("S") for history in histories]
    assert at.headline.pass_hat_k.value == pytest.approx(np.mean([comb(c, k) for c in wins]) / comb(4, k))
    assert at.pass_at_k.value == pytest.approx(1 - np.mean([comb(4 - c, k) for c in wins]) / comb(4, k))
    assert at.headline.gap.value == pytest.approx(np.mean(wins) / 4 - at.headline.pass_hat_k.value, abs=1e-9)


def test_planned_repeats_compare_pass_k_with_the_mean_of_the_same_tasks():
    found = summary(runs_of("SSF", "SSS", "F"), [2], planned=True).at(2).headline
    assert found.pass_hat_k.tasks == 2
    assert (found.mean_at_k.value, found.pass_hat_k.value, found.normalised.value) == pytest.approx(
        (5 / 6, 2 / 3, 0.8)
    )


def test_uneven_repeats_multiply_the_rates_of_tasks_still_unbeaten_in_order_of_time():
    report = summary(runs_of("S", "SS", "SF", "SSS", "FSSS")[::-1], [1, 2, 3])
    assert [pass_hat(report, k).value for k in (1, 2, 3)] == pytest.approx([4 / 5, 8 / 15, 8 / 15])
    assert [pass_hat(report, k).tasks for k in (1, 2, 3)] == [5, 4, 2]


@pytest.mark.slow
def test_retrying_after_failure_does_not_bias_it():
    rng = np.random.default_rng(1)
    rates = rng.beta(1.5, 0.5, 20_000)
    runs = with_retries(rates, rng)
    live, naive = summary(runs, [1, 2, 3]), summary(runs, [3], planned=True)
    for k in (1, 2, 3):
        assert pass_hat(live, k).value == pytest.approx(np.mean(rates**k), abs=0.02)
        assert live.at(k).pass_at_k.value == pytest.approx(1 - np.mean((1 - rates) ** k), abs=0.01)
    assert pass_hat(naive, 3).value < np.mean(rates**3) - 0.2


def test_a_task_on_a_schedule_counts_with_all_its_runs():
    report = summary(runs_of("F" + "S" * 99, "F" + "S" * 49, "S"), [1])
    assert report.mean_at_k.value == pytest.approx((0.99 + 0.98 + 1) / 3)


def test_a_run_without_an_outcome_is_no_failure():
    assert pass_hat(summary(runs_of("S?S", "?SS"), [2]), 2).value == 1


@pytest.mark.parametrize("histories", [(), ("?",), ("S", "F"), ("S", "FS", "FF")])
def test_what_was_never_seen_is_absent(histories):
    assert reliability(runs_of(*histories)).at(2).methods == ()


def test_runs_without_a_task_id_are_not_repeats_of_each_other():
    report = reliability([RunRecord(outcome=True)] * 5)
    assert (report.tasks, report.at(2).methods) == (5, ())
    assert "task id" in report.withheld["measured"]


@pytest.mark.parametrize(("wins", "low", "high"), [(10, 0.7225, 1), (8, 0.4902, 0.9433), (0, 0, 0.2775)])
def test_single_runs_get_wilsons_interval(wins, low, high):
    mean = summary(runs_of(*"S" * wins, *"F" * (10 - wins))).mean_at_k
    assert (mean.low, mean.high) == pytest.approx((low, high), abs=1e-4)


def test_repeating_a_few_tasks_does_not_narrow_the_interval():
    few, many = (summary(runs_of(*["S" * n, "F" * n] * 5)).mean_at_k for n in (1, 100))
    assert (many.low, many.high) == pytest.approx((few.low, few.high))


@pytest.mark.slow
@pytest.mark.parametrize("tasks", [20, 200])
def test_intervals_hold_the_truth_under_retries(tasks):
    rng, held = np.random.default_rng(2), []
    for _ in range(200):
        if found := summary(with_retries(rng.beta(1.5, 0.5, tasks), rng), [2]).at(2).headline:
            truths = {found.pass_hat_k: 0.625, found.gap: 0.125, found.normalised: 0.625 / 0.75}
            held += [figure.low <= truth <= figure.high for figure, truth in truths.items()]
    assert np.mean(held) >= 0.92


@pytest.mark.slow
def test_the_range_runs_from_independent_runs_to_identical_ones():
    once = summary(runs_of(*"SSSF" * 5000), [5]).at(5).range
    assert (once.low, once.high) == pytest.approx((0.75**5, 0.75), abs=0.01)
    twice = summary(runs_of(*["SS", "SS", "SF", "FF"] * 5000), [5]).at(5).range
    assert (twice.low, twice.high) == pytest.approx((0.625 * 0.8**4, 0.5), abs=0.01)


HISTORIES = st.lists(st.text("SF", min_size=1, max_size=6), min_size=1, max_size=12)


@pytest.mark.slow
@given(HISTORIES, st.sampled_from("SF"), st.booleans())
def test_one_more_run_moves_mean_at_k_by_about_its_tasks_weight(histories, outcome, of_a_new_task):
    after = [*histories, outcome] if of_a_new_task else [*histories[:-1], histories[-1] + outcome]
    one, other = (summary(runs_of(*each)).mean_at_k.value for each in (histories, after))
    assert abs(one - other) <= 1.5 / len(after)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_a_new_task_does_not_cut_the_others_back_to_their_first_run(seed):
    rng = np.random.default_rng(seed)
    histories = ["".join(np.where(rng.random(5) < rate, "S", "F")) for rate in rng.beta(2, 1, 20)]
    before = summary(runs_of(*histories))
    for new in ("S", "F", "SF", "FSS"):
        after = summary(runs_of(*histories, new))
        for k in (2, 3, 5):
            assert pass_hat(after, k).value == pytest.approx(pass_hat(before, k).value, abs=0.05)
            assert after.at(k).pass_at_k.value == pytest.approx(before.at(k).pass_at_k.value, abs=0.05)


@pytest.mark.slow
@given(HISTORIES, st.booleans())
def test_pass_k_stays_inside_its_own_range(histories, planned):
    for at in summary(runs_of(*histories), range(1, 7), planned=planned).by_k:
        assert not at.headline or at.range.low <= at.headline.pass_hat_k.value <= at.range.high


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.2, 0.5, 0.8])
def test_retries_bias_mean_at_k_by_under_a_point_with_few_tasks(rate):
    rng, errors = np.random.default_rng(3), []
    for _ in range(300):
        runs = with_retries(np.full(20, rate), rng)
        unbiased = np.mean([run.outcome for run in runs if run.started == 0])
        errors.append(summary(runs, [1]).mean_at_k.value - unbiased)
    assert abs(np.mean(errors)) < 0.01
