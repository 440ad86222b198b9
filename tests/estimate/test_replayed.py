from dataclasses import replace

import numpy as np
import pytest

from benchmarks.pass_k_worlds import FLAKY_TWIN, WORLDS, draw
from otel_consistency_collector.estimate import Method, reliability, summary
from otel_consistency_collector.model import RunRecord, StepRecord

STEADY = StepRecord("steady", 5, 5, (5,))
SHAKY = StepRecord("shaky", 5, 4, (4, 1))


def run(*steps, outcome=True, unscored=0, **fields):
    return RunRecord(outcome=outcome, steps=len(steps) + unscored, scored=steps, **fields)


def strict(runs, k):
    found = summary(runs, [k]).at(k).by(Method.STRICT)
    return found and found.pass_hat_k.value


def simulate(world, samples, reruns=1):
    """The mean error of estimated Pass^5, and how often the range held the truth."""
    rng, errors, held = np.random.default_rng(3), [], []
    for _ in range(samples):
        sample = draw(world, 2000, rng)
        at = summary(sample.first_runs + sample.reruns(rng, 400, reruns), [5]).at(5)
        errors.append(at.by(Method.ESTIMATED).pass_hat_k.value - sample.truth(5))
        held.append(at.range.low <= sample.truth(5) <= at.range.high)
    return np.mean(errors), np.mean(held)


@pytest.mark.slow
@pytest.mark.parametrize("name", WORLDS)
def test_the_estimate_is_close_and_the_range_holds(name):
    error, held = simulate(WORLDS[name], 20)
    assert (-0.15 if name == "some tasks flaky" else -0.03) < error < 0.03
    assert held >= 0.9


@pytest.mark.slow
def test_third_runs_tell_flaky_tasks_from_flaky_tools():
    assert -0.07 < simulate(WORLDS["some tasks flaky"], 20, reruns=2)[0] < 0.03
    assert abs(simulate(FLAKY_TWIN, 20, reruns=2)[0]) < 0.03


def test_the_costliest_site_is_the_harmful_one_and_not_the_one_that_flips_most():
    rng = np.random.default_rng(4)
    sample = draw(WORLDS["harm at one site"], 2000, rng)
    first, second, *_ = reliability(sample.first_runs + sample.reruns(rng, 1000)).site_costs
    assert (first.site, first.k) == ("step-1", 5)
    assert first.gain.low > 0.08 > 0.01 > second.gain.value


@pytest.mark.slow
def test_on_few_tasks_no_interval_reaches_higher_at_a_larger_k():
    rng, estimates = np.random.default_rng(5), 0
    for _ in range(10):
        sample = draw(WORLDS["weak model"], 40, rng)
        report = reliability(sample.first_runs + sample.reruns(rng, 40))
        highs = [found.pass_hat_k.high for at in report.by_k if (found := at.by(Method.ESTIMATED))]
        estimates += len(highs)
        assert [report.mean_at_k.high, *highs] == sorted([report.mean_at_k.high, *highs], reverse=True)
        assert all(cost.gain.high <= report.mean_at_k.high for cost in report.site_costs)
    assert estimates


def test_strict_counts_every_flip_as_a_failure():
    runs = [run(STEADY, SHAKY), run(SHAKY, SHAKY), run(STEADY, outcome=False)]
    assert strict(runs, 2) == pytest.approx((0.8 + 0.8**2) / 3)
    assert strict(runs, 5) == pytest.approx((0.2 + 0.2**2) / 3)
    assert strict(runs, 7) is None
    assert summary(runs).at(5).headline is None


def test_outcomes_count_for_runs_that_were_not_replayed():
    assert strict([run(SHAKY), *[run(outcome=False, unscored=1)] * 3], 2) == pytest.approx(0.8 / 4)


def test_a_replayed_run_stands_for_those_that_were_not_sampled():
    report = summary([run(STEADY, rate=0.1), run(SHAKY, rate=1)], [2])
    assert report.at(2).same_decisions.value == pytest.approx((10 + 0.8) / 11)
    assert report.flip_rate.value == pytest.approx(0.4 / 11)


def test_same_decisions_needs_neither_outcomes_nor_the_live_decision():
    report = reliability([run(STEADY, replace(SHAKY, live_matches=None), outcome=None)])
    assert [at.same_decisions.value for at in report.by_k] == pytest.approx([0.6, 0.4, 0])
    assert report.mean_at_k is None and not any(at.methods or at.range for at in report.by_k)


@pytest.mark.parametrize(
    ("whole", "partial"),
    [
        ([run(SHAKY, SHAKY, SHAKY)] * 4, [run(SHAKY, SHAKY, SHAKY), *[run(SHAKY, unscored=2)] * 3]),
        ([run(STEADY, SHAKY)] * 2, [run(STEADY, SHAKY), run(STEADY, unscored=1)]),
        ([run(SHAKY), run(*[SHAKY] * 9)], [run(SHAKY), run(SHAKY, unscored=8)]),
    ],
    ids=["steps missing at random", "the shaky step missing", "long runs incomplete"],
)
def test_unscored_steps_do_not_make_runs_look_steadier(whole, partial):
    assert strict(partial, 3) == pytest.approx(strict(whole, 3))


def test_there_is_no_figure_where_no_run_was_scored_in_full():
    report = reliability([run(STEADY, unscored=1)] * 50)
    assert report.at(2).methods == () and report.at(2).same_decisions is None
    assert "scored in full" in report.withheld["strict"]


def test_the_estimate_needs_second_runs():
    report = reliability([run(SHAKY)] * 500)
    assert [found.method for found in report.at(5).methods] == [Method.STRICT]
    assert "ran again" in report.withheld["estimated"]


def test_the_estimate_is_withheld_where_third_runs_contradict_it():
    runs = [run(STEADY, task_id=str(task)) for task in range(300)]
    runs += [RunRecord(str(task), time == 1, time) for task in range(100) for time in (1, 2)]
    report = reliability(runs)
    assert report.at(5).by(Method.ESTIMATED) is None and not report.site_costs
    assert "contradicts" in report.withheld["estimated"]


def test_flips_that_never_do_harm_cost_nothing():
    runs = [run(SHAKY, task_id=str(task), started=time) for task in range(40) for time in range(2)]
    report = reliability(runs)
    estimate = report.at(5).by(Method.ESTIMATED).pass_hat_k
    assert estimate.value == pytest.approx(1) and estimate.low < 0.8 and not report.site_costs
