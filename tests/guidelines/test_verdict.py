import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector.estimate.arms import share
from otel_consistency_collector.guidelines.statistics.evidence import (
    Arm,
    Role,
    StepEvidence,
    flip_rate,
    gain,
)
from otel_consistency_collector.guidelines.statistics.report import Report
from otel_consistency_collector.guidelines.statistics.verdict import Verdict, judge


def step(id, role, guided, without, placebo=None, **known):
    counts = {Arm.GUIDED: guided, Arm.WITHOUT: without, Arm.PLACEBO: placebo or without}
    return StepEvidence(id, role, counts, **known)


def flagged(guided=(30, 0), placebo=None, ids=range(8), **known):
    known = known or {"wins": {0: 1}}
    return [step(id, Role.SIMILAR if id else Role.SOURCE, guided, (16, 14), placebo, **known) for id in ids]


STEADY = [step(id, Role.STEADY, (30, 0), (30, 0)) for id in range(10, 16)]


def test_a_guideline_that_steadies_on_the_right_decision_passes():
    found = judge(flagged() + STEADY)
    assert (found.verdict, found.doubtful) == (Verdict.PASSED, frozenset())


@pytest.mark.parametrize(
    ("steps", "verdict", "reason"),
    [
        (flagged((15, 15)) + STEADY, Verdict.NO_EFFECT, "no guideline"),
        (flagged(placebo=(30, 0)) + STEADY, Verdict.NO_EFFECT, "placebo"),
        ([*flagged(), *STEADY, step(20, Role.STEADY, (17, 13), (30, 0))], Verdict.HARMFUL, "step 20"),
        ([*flagged(), *STEADY, step(20, Role.STEADY, (0, 30), (30, 0))], Verdict.HARMFUL, "step 20"),
        (
            flagged() + [step(n, Role.STEADY, (110, 10), (120, 0)) for n in (20, 21, 22)],
            Verdict.HARMFUL,
            "lose",
        ),
        (flagged(losses={0: 1}) + STEADY, Verdict.STEADILY_WRONG, "failed runs"),
        (flagged() + flagged(ids=[9], losses={0: 2}) + STEADY, Verdict.STEADILY_WRONG, "step 9"),
        (flagged(wins={0: 1, 1: 6}, losses={0: 7}) + STEADY, Verdict.STEADILY_WRONG, "failed runs"),
        (flagged(wins={1: 1}) + STEADY, Verdict.INCONCLUSIVE, "no run made"),
        (flagged(wins={}) + STEADY, Verdict.INCONCLUSIVE, "outcome"),
        (flagged(), Verdict.INCONCLUSIVE, "steady steps: 0"),
        (flagged(ids=[0, 0]) + STEADY, Verdict.INCONCLUSIVE, "not written from"),
        ([], Verdict.INCONCLUSIVE, "Too few"),
    ],
)
def test_each_way_to_fail_is_named_and_ends_the_replays(steps, verdict, reason):
    found = judge(steps)
    assert (found.verdict, found.doubtful) == (verdict, frozenset())
    assert reason in found.reasons[0]


def test_harm_that_is_neither_shown_nor_ruled_out_asks_for_more_of_that_step():
    found = judge([*flagged(), *STEADY, step(20, Role.STEADY, (13, 2), (15, 0))])
    assert (found.verdict, found.doubtful) == (Verdict.INCONCLUSIVE, {20})


def test_one_failed_run_among_many_good_ones_is_pointed_out_but_does_not_block():
    found = judge(flagged() + flagged(ids=[9], losses={0: 1}) + STEADY)
    assert found.verdict is Verdict.PASSED
    assert any("step 9" in reason for reason in found.reasons)


def test_figures_match_the_textbook():
    assert flip_rate([step(1, Role.SOURCE, (3, 2), (5, 0))], Arm.GUIDED).value == pytest.approx(0.6)
    assert str(share(56, 70) - share(48, 80)) == "0.20 (0.05 to 0.33)"  # Newcombe (1998), example a.


@pytest.mark.parametrize(("without", "guided"), [(0.5, 0.5), (0.6, 0.98), (0.85, 0.85), (0.7, 0.9)])
def test_the_interval_of_the_gain_covers_the_truth(without, guided):
    chance, truth = np.random.default_rng(0), 2 * without * (1 - without) - 2 * guided * (1 - guided)

    def draw(right):
        return chance.multinomial(15, [right, 1 - right]).tolist()

    found = [
        gain([step(id, Role.SOURCE, draw(guided), draw(without)) for id in range(6)], Arm.WITHOUT)
        for _ in range(400)
    ]
    assert np.mean([one.low <= truth <= one.high for one in found]) >= 0.92


_COUNTS = st.lists(st.integers(0, 40), min_size=3, max_size=3).filter(lambda counts: sum(counts) >= 2)
_KNOWN = st.dictionaries(st.integers(0, 2), st.integers(1, 5))


@pytest.mark.slow
@given(st.lists(st.tuples(st.sampled_from(Role), _COUNTS, _COUNTS, _COUNTS, _KNOWN, _KNOWN), max_size=8))
def test_any_evidence_gives_a_report_with_ordered_intervals_that_survives_storage(rows):
    steps = [step(id, *row[:4], wins=row[4], losses=row[5]) for id, row in enumerate(rows)]
    found = judge(steps)
    report = Report.of(found.verdict, found.reasons, steps, 0)
    for figure in (figure for row in report.rows for figure in (row.guided, row.without, row.placebo)):
        assert 0 <= figure.low <= figure.value <= figure.high <= 1
    assert Report.from_json(json.loads(json.dumps(report.to_json()))) == report
