import math
import os
import random
from collections import Counter
from dataclasses import replace

import pytest

from otel_consistency_collector import budget
from tests.support import spans
from tests.support.pipeline import Pipeline, chat, conversation


@pytest.fixture
def store(timed_store):
    return timed_store


def near(count, trials, chance):
    return abs(count - trials * chance) < 4 * math.sqrt(trials * chance * (1 - chance))


@pytest.mark.slow
@pytest.mark.parametrize(
    "key", ["run_id", "conversation_id", "trace", "trace for each turn", "trace for each step"]
)
def test_whole_runs_are_kept_or_dropped_at_the_rate(store, key):
    pipeline, chance, turns = Pipeline(store, sample_rate=0.3), random.Random(1), [[] for _ in range(4)]
    for number in range(300):
        traces = [chance.randbytes(16) for _ in range(4)]
        shared = {"trace": 4, "trace for each turn": 2}.get(key, 1)
        ids = {key: f"id-{number}"} if key.endswith("_id") else {}
        # They all begin alike, which must not make them one draw.
        for turn, step in enumerate(
            conversation("Hi", 4, answers="answer" if number % 2 else f"to {number}")
        ):
            turns[turn].append(spans.step(*step, trace_id=traces[turn // shared], **ids))
    for made in turns:
        pipeline.send(*made)
    pipeline.close_runs()
    runs = pipeline.runs()
    kept = Counter(step.run for step in pipeline.steps())
    assert len(runs) == 300 and {run.rate for run in runs} == {0.3}
    assert set(kept.values()) == {4} and near(len(kept), 300, 0.3)
    assert pipeline.counted("steps_skipped_total", -1) == {"not_sampled": 4 * (300 - len(kept))}


def test_an_unsampled_run_is_one_small_row_and_only_a_first_step_without_ids_is_read(store):
    pipeline, reads = Pipeline(store, sample_rate=1e-12), []

    def watched(seen):
        return seen._replace(call=seen.call._replace(read=lambda: reads.append(seen) or seen.call.read()))

    for ids, expected in (({"run_id": "r"}, 0), ({"trace_id": os.urandom(16)}, 1)):
        batch = pipeline.reader.traces(spans.export(chat("a", 100, **ids)))
        pipeline.take(replace(batch, observations=[watched(seen) for seen in batch.observations]))
        assert len(reads) == expected
    pipeline.close_runs()
    assert [pipeline.rows(table) for table in ("runs", "steps", "messages")] == [2, 0, 0]
    assert all(
        run.steps == 100 and len(run.fingerprints) < 1000 and not run.uncounted for run in pipeline.runs()
    )


@pytest.mark.slow
def test_a_burst_past_the_budget_is_thinned_evenly(store, clock):
    pipeline = Pipeline(
        store, step_cost=100, tokens_per_hour=2500, run_idle=5, probe_interval=0
    )  # Pays for 600 of 2,400 steps.
    for number in range(600):
        pipeline.send(*chat(str(number), 7 if number % 2 else 1, run_id=str(number)))
    clock.now += 10
    pipeline.close_runs()
    kept = [int(run.name) for run in pipeline.runs() if run.sampled]
    assert near(sum(number % 2 for number in kept), 300, 0.25), "long runs"
    assert near(sum(not number % 2 for number in kept), 300, 0.25), "short runs"
    assert near(sum(number < 300 for number in kept), 300, 0.25), "early runs"
    assert near(sum(number >= 300 for number in kept), 300, 0.25), "late runs"
    assert pipeline.counted("steps_skipped_total", -1) == {"budget": 2400 - pipeline.rows("queue")}
    assert pipeline.rows("steps") == pipeline.rows("queue")


@pytest.mark.slow
def test_a_burst_within_the_budget_is_replayed_whole(store, clock):
    pipeline = Pipeline(store, step_cost=100, tokens_per_hour=2500, run_idle=5, probe_interval=0)
    for number in range(130):
        pipeline.send(*chat(str(number), 4, run_id=str(number)))
        clock.now += 0.1
        pipeline.close_runs()
    clock.now += 10
    pipeline.close_runs()
    assert pipeline.rows("queue") == 520


@pytest.mark.slow
def test_under_a_steady_overload_neither_short_runs_nor_the_start_of_the_hour_are_favoured(store, clock):
    """Three days of 24 runs an hour, which would cost four times the budget."""
    pipeline = Pipeline(store, step_cost=100, tokens_per_hour=1800, probe_interval=0)
    bucket, chance, spent = budget.Terms(pipeline.settings).tokens.whole, random.Random(0), 0
    for number in range(72 * 24):
        clock.now += 150
        pipeline.send(*chat(str(number), chance.choice([1, 5]), run_id=str(number)))
        pipeline.close_runs()
        with store.write() as tx:  # Plays the replay's part.
            for job, cost in tx.all("SELECT id, cost FROM queue ORDER BY id"):
                if bucket.level(tx) >= cost:
                    bucket.add(tx, -cost)
                    tx.execute("DELETE FROM queue WHERE id = ?", job)
                    spent += cost
    later = pipeline.runs()[24 * 24 :]

    def mean_rate(runs):
        return sum(run.rate for run in runs) / len(runs)

    overall = mean_rate(later)
    assert 0.15 < overall < 0.3 and near(sum(run.sampled for run in later), len(later), overall)
    assert mean_rate([run for run in later if run.steps == 1]) == pytest.approx(overall, rel=0.05)
    assert mean_rate([run for run in later if int(run.name) % 24 < 6]) == pytest.approx(overall, rel=0.05)
    assert 0.7 * 96 * 1800 < spent <= 96 * 1800


def test_a_run_that_never_goes_quiet_is_replayed_in_instalments(store, clock):
    pipeline = Pipeline(store, run_idle=30)
    for made in chat("a", 40, run_id="r"):
        pipeline.send(made)
        clock.now += 20
        pipeline.close_runs()
    assert pipeline.rows("queue") == 30
