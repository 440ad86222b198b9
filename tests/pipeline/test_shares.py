"""Fair shares of the budget: between services, for costly runs and for rare sites."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otel_consistency_collector.pipeline.sampling import costly_runs
from otel_consistency_collector.pipeline.sampling.shares import Claim, allowances
from otel_consistency_collector.store.tables.runs import Run
from tests.support.sampled_world import Played, SampledWorld

HOUR, DAY = 3600, 86_400
SCORING, TENTH = 1_680_000, 240_000  # Of the default budget.
SMALL_RUN, LARGE_RUN = [Played()] * 2, [Played(tokens=30_000)]


@pytest.fixture
def world(timed_store, clock):
    return lambda **options: SampledWorld(timed_store, clock, **options)


amounts = st.integers(0, 1000)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(amounts, st.lists(st.builds(Claim, amounts, st.integers(1, 9), amounts), min_size=1, max_size=6))
def test_all_is_shared_out_and_nobody_who_wants_more_stands_below_another(total, claims):
    given = [min(claim.wanted, most) for claim, most in zip(claims, allowances(total, claims), strict=True)]
    assert sum(given) == pytest.approx(min(total, sum(claim.wanted for claim in claims)))
    levels = [
        ((claim.had + got) / claim.weight, got, claim) for claim, got in zip(claims, given, strict=True)
    ]
    highest = max((level for level, got, _ in levels if got > 1e-6), default=0)
    assert all(level >= highest - 1e-6 for level, got, claim in levels if got < claim.wanted - 1e-6)


def test_one_huge_run_takes_a_tenth_and_stops_nobody(world):
    one = world()
    one.arrive("coding", [Played(tokens=80_000)] * 400)
    one.wait()
    one.arrive("shop", *[SMALL_RUN] * 10)
    one.arrive("coding", *[SMALL_RUN] * 10)
    one.wait()
    huge, small = one.scored["coding"][:-20], one.scored["coding"][-20:]
    assert 0 < sum(step.tokens for step in huge) <= TENTH
    assert sum(step.weight for step in huge) == pytest.approx(400)
    assert len(one.scored["shop"]) == 20 and {step.weight for step in small} == {1}
    assert one.counted("steps_skipped_total", -1) == {"budget": 400 - len(huge)}


def test_a_step_that_costs_over_a_tenth_is_scored_but_only_one_of_its_run(world):
    one = world()
    one.arrive("coding", [Played(tokens=400_000)] * 3)
    one.wait()
    assert [step.weight for step in one.scored["coding"]] == [3]


def test_a_run_that_never_ends_takes_a_tenth_in_all(world):
    one = world()
    for _ in range(25):
        one.arrive("coding", [Played(tokens=20_000)] * 4, name="endless")
        one.wait()
    assert TENTH / 2 < one.spent("coding") <= TENTH


def test_the_weights_of_late_instalments_are_unbiased():
    chance, weights, trials = random.Random(0), Counter(), 2000
    for _ in range(trials):
        run = Run(draw=chance.random(), rate=1)
        for instalment in range(15):
            part = costly_runs.part_of(run, [28_000] * 2, TENTH)
            run.allowed += part.share * 56_000
            run.queued += part.steps * 28_000
            weights[instalment // 5] += part.steps / part.share
        assert run.queued <= TENTH
    assert [total / trials for total in weights.values()] == pytest.approx([10] * 3, rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("overrun", [1, 5])
def test_a_flood_leaves_room_for_a_quiet_service_that_comes_later(world, overrun):
    one = world(overrun=overrun)
    for _ in range(3):
        one.arrive("noisy", *[LARGE_RUN] * 100)
        one.wait()
    one.arrive("quiet", *[SMALL_RUN] * 4)
    one.wait()
    assert len(one.scored["quiet"]) == 8
    assert 0.75 * SCORING < one.spent("noisy") < 0.89 * SCORING


@pytest.mark.slow
@pytest.mark.parametrize(("shares", "ratio"), [({}, 1), ({"a": 3}, 3)])
def test_services_that_want_more_get_their_shares_and_a_modest_one_all_it_wants(world, clock, shares, ratio):
    one, start = world(budget_shares=shares), clock.now
    for _ in range(2 * 24):
        one.arrive("a", *[[Played(tokens=10_000)]] * 10)
        one.arrive("b", *[[Played(tokens=10_000)]] * 20)
        one.arrive("modest", [Played()])
        one.wait(HOUR)
    assert one.spent("a", start + DAY) / one.spent("b", start + DAY) == pytest.approx(ratio, rel=0.3)
    assert len(one.scored["modest"]) == 48
    assert sum(one.spent(name, start + DAY) for name in one.scored) > 0.9 * SCORING


@pytest.mark.slow
def test_money_is_paced_so_that_no_part_of_a_day_goes_unscored(world, clock):
    one, start = world(spend_per_day=2.4), clock.now
    one.arrive("shop", *[[Played()]] * 400)
    for _ in range(3 * 24):
        one.arrive("shop", *[[Played()]] * 20)
        one.wait(HOUR)
    periods = Counter((step.at - start - 1) // (6 * HOUR) for step in one.scored["shop"])
    assert len(periods) == 12
    assert 0.8 * SCORING < one.spent("shop", start + 2 * DAY + 1) <= SCORING


@pytest.mark.slow
def test_a_rare_site_gets_enough_to_alert_and_the_agents_counters_stay_unweighted(world, clock):
    one, chance, start = world(), random.Random(0), clock.now
    for _ in range(2 * 24):
        rare = [[Played("rare")] * (chance.random() < 0.03) for _ in range(40)]
        one.arrive("shop", *([Played("common"), Played("common"), *more] for more in rare))
        one.wait(HOUR)
    assert one.by_site("shop", start + DAY)["rare"] >= 15
    by_run = Counter(step.site for step in one.scored["shop"] if step.weight)
    assert by_run["rare"] / by_run.total() < 0.03
    seen, skipped = (one.counted(name, 0).total() for name in ("steps_seen_total", "steps_skipped_total"))
    assert seen - skipped == by_run.total()
