"""After each fault the books balance: every step seen is scored, skipped with a reason, or waiting."""

import gzip
import os
import random
import resource
import signal
import time
import urllib.error
import urllib.request
from contextlib import closing

import pytest

from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from tests.support import needs, spans
from tests.support.chaos import STEPS_PER_RUN, books, kill_at_random
from tests.support.pipeline import chat, conversation
from tests.support.processes import eventually
from tests.support.provider import error, hang, raw, simulated
from tests.support.service import serving
from tests.support.stores import postgres_server

pytestmark = pytest.mark.slow


def balanced(metrics, seen):
    return metrics.sum("steps_seen_total") == metrics.finished + metrics.sum("queue_depth") == seen


def test_kills_lose_no_acknowledged_step_and_score_none_twice(store_options):
    after = kill_at_random(store_options, kills=3, replicas=3 if "database_url" in store_options else 1)
    assert after.books.balance and after.books.scored == after.books.seen == after.acknowledged > 0
    assert after.runs * STEPS_PER_RUN == after.acknowledged


def test_the_budget_holds_across_restarts_and_replicas(store_options):
    with simulated() as provider, closing(open_store(Settings(**store_options))) as store:
        options = store_options | {"replay_url": provider.url, "tokens_per_hour": 100, "output_cap": 16}
        for start in (0, 100):
            with serving(**options) as one, serving(**options) as other:
                for number in range(start, start + 100):
                    (one, other)[number % 2].send(*chat(str(number), 2, run_id=str(number)))
                one.until(lambda now: not now.sum("open_runs"))
                eventually(lambda: books(store).scored > 5)
                one.process.kill()
        assert books(store).balance and books(store).seen == 400 and books(store).skipped > 200
    assert 0 < provider.billed.total <= 100 * 25


def test_a_dead_replicas_work_is_taken_over_and_all_report_the_same_gauges(postgres):
    with simulated() as provider:
        options = {"database_url": postgres.new_url(), "replay_url": provider.url}
        provider.fail(hang)
        with serving(**options) as doomed:
            doomed.send(*chat("a", 3, run_id="r", task_id="t", outcome=True))
            eventually(lambda: provider.requests)
            doomed.process.kill()
        provider.heal()
        with serving(**options) as one, serving(**options) as other:
            eventually(lambda: one.metrics().finished + other.metrics().finished == 3)
            for replica in (one, other):
                assert replica.until(lambda now: now.sum("mean_at_k_ratio") == 1).sum("queue_depth") == 0


def test_sigterm_hands_back_unfinished_replays_and_checkpoints(tmp_path):
    with simulated() as provider:
        provider.fail(hang)
        with serving(replay_url=provider.url, data_dir=tmp_path) as served:
            served.send(*chat("a", 3))
            eventually(lambda: provider.requests)
            served.process.send_signal(signal.SIGTERM)
            assert served.process.wait(25) == 0 and "Traceback" not in served.log
    assert [path.name for path in tmp_path.iterdir()] == ["store.sqlite3"]
    with closing(open_store(Settings(data_dir=tmp_path))) as store, store.read() as tx:
        assert tx.all("SELECT lease, due <= ? FROM queue", tx.now) == [(None, True)] * 3


def test_a_full_disk_makes_senders_retry_and_loses_nothing(tmp_path):
    if not hasattr(resource, "prlimit"):
        needs.missing("needs Linux, to limit the size of another process's files")
    with simulated() as provider, serving(replay_url=provider.url, data_dir=tmp_path) as served:
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (2**20, resource.RLIM_INFINITY))
        for accepted in range(100):  # noqa: B007
            request = spans.export(chat(os.urandom(20_000).hex(), 1))
            if (status := spans.post(served.otlp, request)) != 200:
                break
        assert status == 503 and balanced(served.metrics(), accepted)
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert spans.post(served.otlp, request) == 200
        metrics = served.finished(accepted + 1)
    assert balanced(metrics, accepted + 1) and metrics.sum("steps_scored_total") == accepted + 1


def test_postgres_restarting_makes_senders_retry_and_loses_nothing():
    with (
        postgres_server() as postgres,
        simulated(delay=1) as provider,
        serving(replay_url=provider.url, database_url=postgres.new_url()) as served,
    ):
        served.send(*chat("before", 3))
        eventually(lambda: provider.requests)
        postgres.stop()
        during = spans.export(chat("during", 2))
        assert spans.post(served.otlp, during) == 503
        with pytest.raises(urllib.error.HTTPError, match="503"):
            served.ready()
        postgres.start()
        eventually(lambda: spans.post(served.otlp, during) == 200)
        metrics = served.finished(5)
    assert balanced(metrics, 5) and metrics.sum("steps_scored_total") == 5


@pytest.mark.parametrize(
    "fault",
    [hang, error(429, headers={"retry-after": "1"}), error(500), raw(b"<html>")],
    ids=["stalls", "rate-limits", "fails", "garbage"],
)
def test_steps_outlast_a_provider_in_trouble(tmp_path, fault):
    with (
        simulated() as provider,
        serving(replay_url=provider.url, data_dir=tmp_path, replay_timeout=1) as served,
    ):
        provider.fail(fault)
        served.send(*chat("a", 4))
        metrics = served.until(lambda now: now.sum("replay_requests_total") >= 3)
        assert balanced(metrics, 4) and metrics.sum("queue_depth") == 4
        provider.heal()
        metrics = served.finished(4)
    assert balanced(metrics, 4) and metrics.sum("step_stability_sum") == 4


def test_duplicate_late_and_shuffled_spans_from_skewed_clocks(store_options):
    chance, year = random.Random(0), 365 * 86_400
    made = [
        spans.step(*step, started=time.time() + skew, run_id=str(skew), outcome=True)
        for skew in (-year, 0, year)
        for step in conversation(str(skew), 4)
    ]
    chance.shuffle(made)
    with simulated() as provider, serving(replay_url=provider.url, **store_options) as served:
        served.send(*made[:7], *made[:3])
        served.finished(7)
        served.send(*made)
        served.finished(12)
        metrics = served.until(lambda now: now.sum("window_runs") == 3 and now.sum("steps_per_run") == 4)
    assert balanced(metrics, 12) and metrics.sum("steps_scored_total") == 12


def test_a_gzip_bomb_is_refused_and_work_goes_on(tmp_path):
    bomb = gzip.compress(bytes(2**24)) * 64
    with serving(data_dir=tmp_path) as served:
        headers = {"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}
        with pytest.raises(urllib.error.HTTPError, match="413"):
            urllib.request.urlopen(urllib.request.Request(f"{served.otlp}/v1/traces", bomb, headers))
        served.send(*chat("a", 2))
        assert balanced(served.finished(2), 2)
