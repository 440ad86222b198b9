import random

import pytest

from otel_consistency_collector.guidelines import trial_readings
from otel_consistency_collector.guidelines.retrieval import arm_of
from otel_consistency_collector.guidelines.statistics.trial import success
from otel_consistency_collector.model import RunRecord, StepRecord
from otel_consistency_collector.settings import Settings


def trial(seed, effect, tasks=40):
    """Tasks differ in difficulty, and the easy ones are run far more often."""
    chance, runs = random.Random(seed), []
    for task in range(tasks):
        ease = chance.uniform(0.3, 0.95)
        for _ in range(20 if ease > 0.7 else 3):
            arm = "held_back" if chance.random() < 0.2 else "guided"
            runs.append(RunRecord(str(task), chance.random() < ease + effect * (arm == "guided"), arm=arm))
    return runs


@pytest.mark.slow
@pytest.mark.parametrize("effect", [0, -0.25])
def test_the_change_is_unbiased_and_its_interval_covers_it(effect):
    changes = [success(trial(seed, effect)).change for seed in range(200)]
    assert sum(change.value for change in changes) / 200 == pytest.approx(effect, abs=0.015)
    assert sum(change.low <= effect <= change.high for change in changes) >= 186
    alarms = sum(change.high < 0 for change in changes)
    assert alarms >= 170 if effect else alarms <= 8


def test_one_run_in_each_arm_raises_no_alarm():
    runs = [RunRecord("a", False, arm="guided"), RunRecord("a", True, arm="held_back")]
    assert success(runs).change.high > 0


def test_gauges_by_arm_and_relation():
    def runs(arm, relation, outcomes, sizes):
        scored = (StepRecord("s", 5, sizes[0], sizes),)
        return [
            RunRecord(f"{relation}{task}", won, n, 1, scored, arm=arm, relation=relation)
            for task in range(10)
            for n, won in enumerate(outcomes)
        ]

    given = [
        *runs("guided", "same", [True, True], (5,)),
        *runs("held_back", "same", [True, False], (3, 2)),
        *runs("guided", "unrelated", [False], (5,)),
        *runs("made-up", "same", [True], (5,)),
        *runs("guided", "made-up", [True], (5,)),
    ]
    readings = list(trial_readings("shop", "a", given, Settings()))
    found = {(r.metric.short_name, *r.labels[2:]): r.value for r in readings}
    assert all(len(r.labels) == len(r.metric.labels) and "made-up" not in r.labels for r in readings)
    assert found["guideline_runs", "guided", "same"] == 20
    assert found["guideline_flip_ratio", "held_back", "same"] == pytest.approx(0.6)
    assert found["guideline_mean_at_k_ratio", "held_back", "same"] == 0.5
    assert found["guideline_pass_hat_k_ratio", "guided", "same", "2", "measured"] == 1
    assert found["guideline_pass_hat_k_ratio", "held_back", "same", "2", "measured"] == 0
    assert found["guideline_mean_at_k_change_ratio", "related"] == 0.5
    assert ("guideline_mean_at_k_change_ratio", "unrelated") not in found


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_the_stated_share_is_held_back(share):
    held = sum(arm_of(f"run-{n}", share) == "held_back" for n in range(5000))
    assert held / 5000 == pytest.approx(share, abs=0.02 if 0 < share < 1 else 0)
