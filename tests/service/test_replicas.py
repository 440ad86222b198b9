"""Several `serve` processes on one PostgreSQL."""

from contextlib import closing

import pytest

from otel_consistency_collector.export.otlp_metrics import MetricStream
from otel_consistency_collector.export.snapshot import snapshot, with_departed
from otel_consistency_collector.metrics.operations import SPANS_RECEIVED
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.tables import counters, replicas
from tests.support.pipeline import chat
from tests.support.processes import eventually
from tests.support.prometheus import prometheus
from tests.support.provider import coin, simulated
from tests.support.service import serving

DAY = 86_400
RECEIVED = SPANS_RECEIVED.name, ()


def go_quiet(store, name, seconds):
    store.transact(lambda tx: tx.execute("UPDATE replicas SET seen = seen - ? WHERE name = ?", seconds, name))


@pytest.mark.slow
def test_behind_pgbouncer_sums_and_increases_outlast_a_replica(postgres, tmp_path):
    with (
        postgres.pooled(connections=4) as url,
        simulated(coin("yes", "no")) as provider,
        serving(database_url=url, replay_url=provider.url, replica_name="stays") as stays,
        serving(database_url=url, replay_url=provider.url, replica_name="goes") as goes,
        prometheus(tmp_path / "prometheus", stays.url, goes.url) as server,
        closing(open_store(Settings(database_url=url))) as store,
    ):

        def total(name):
            return server.query(f"sum(agent_consistency_{name})").get(None)

        made = chat("a", 6, run_id="r", agent="support")
        stays.send(*made[:2])
        goes.send(*made[1:])
        eventually(lambda: total("steps_seen_total") == total("step_stability_count") == 6, seconds=120)
        goes.process.kill()
        go_quiet(store, "goes", 60)
        eventually(lambda: total("steps_seen_total{departed!=''}") == 4, seconds=120)
        eventually(lambda: total("steps_seen_total") == total("step_stability_count") == 6, seconds=120)
        # What it had counted is no burst of traffic.
        eventually(lambda: server.query("increase(agent_consistency_steps_seen_total{departed!=''}[1h])"))
        assert server.query("sum(increase(agent_consistency_steps_seen_total{departed!=''}[1h]))") == {
            None: 0
        }


def count(store, name, amount):
    buffer = counters.CounterBuffer(name)
    buffer.count(SPANS_RECEIVED, amount=amount)
    buffer.flush(store)
    store.transact(lambda tx: replicas.report(tx, name))


def exported(store, *names):
    """What each of these replicas exports for the departed."""
    with store.read() as tx:
        return [replicas.departed(tx, name) for name in names]


def test_one_replica_exports_the_departed_and_never_a_series_that_rises(store):
    for name, amount in {"a": 1, "b": 10, "c": 100}.items():
        count(store, name, amount)
    assert exported(store, "a", "b", "c") == [None] * 3
    go_quiet(store, "a", 60)
    first, other = exported(store, "b", "c")
    assert first.counters == {RECEIVED: 1} and other is None and exported(store, "b") == [first]
    count(store, "a", 1)  # It is back, and carries on.
    assert exported(store, "a", "b") == [None] * 2
    go_quiet(store, "a", 60)
    [second] = exported(store, "b")
    assert second.counters == {RECEIVED: 2} and second.label != first.label


def test_nobody_departs_while_the_database_takes_no_writes(store):
    for name, amount in {"a": 1, "b": 10, "gone": 100}.items():
        count(store, name, amount)
    go_quiet(store, "gone", 60)
    for name in ("a", "b", "gone"):
        go_quiet(store, name, 600)
    assert [each and each.counters for each in exported(store, "a", "b")] == [{RECEIVED: 100}, None]


def test_the_counters_of_replicas_that_are_long_gone_are_pooled(store):
    for name in "abcd":
        count(store, name, 1)
    for name, seconds in {"a": 2 * DAY, "b": 2 * DAY, "c": 60}.items():
        go_quiet(store, name, seconds)
    store.transact(replicas.forget_long_gone)
    assert exported(store, "d")[0].counters == {RECEIVED: 3}
    with store.read() as tx:
        assert dict(tx.all("SELECT replica, value FROM counters")) == {"": 2, "c": 1, "d": 1}


def test_in_otlp_the_departed_start_when_they_appear():
    stream, own = MetricStream("one"), snapshot({RECEIVED: 1}, [])

    def starts(taken, now):
        return {
            tuple(pair.value.string_value for pair in point.attributes): point.start_time_unix_nano
            for request in stream.requests(taken, now)
            for point in request.resource_metrics[0].scope_metrics[0].metrics[0].sum.data_points
        }

    assert starts(own, 10) == {(): 10}
    both = with_departed(own, replicas.Departed("x", {RECEIVED: 5}))
    assert starts(both, 20) == starts(both, 30) == {(): 10, ("x",): 20}
