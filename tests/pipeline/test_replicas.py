"""Batches that reach several replicas at once, on one PostgreSQL."""

import json
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from otel_consistency_collector.ingest.otlp.json import decode_json
from otel_consistency_collector.model import Batch, OutcomeReport, OutcomeSource, Unavailable
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.maintenance import Retention
from otel_consistency_collector.store.tables import runs, steps
from tests.support import needs, spans
from tests.support.chaos import books
from tests.support.pipeline import Pipeline, chat, conversation
from tests.support.processes import eventually
from tests.support.relay import relayed

pytestmark = pytest.mark.slow


@pytest.fixture
def replica(postgres):
    """Makes replicas of one installation, each with its own connections and caches."""
    with ExitStack() as stack:

        def make(url=postgres.new_url(), **options):  # noqa: B008
            store = stack.enter_context(closing(open_store(Settings(database_url=url))))
            pipeline = Pipeline(store, **options)
            pipeline.intake.replica = pipeline.closer.replica = os.urandom(4).hex()
            return pipeline

        yield make


def batch(pipeline, made, **options):
    return pipeline.reader.traces(spans.export(made, **options))


def store(pipeline, made):
    pipeline.intake.store(pipeline.store, made, lambda service: pipeline.settings.sample_rate)


def waiting_for_locks(pipeline):
    with pipeline.store.read() as tx:
        return tx.value("SELECT count(*) FROM pg_locks WHERE NOT granted")


def overlapping(one, first, other, second):
    """Store the second batch while the first is all done but for its commit. It must wait for that."""
    with ThreadPoolExecutor(1) as pool:
        with one.store.write() as tx:
            one.intake.process(tx, first, lambda service: one.settings.sample_rate)
            tx.value("SELECT 1")
            stored = pool.submit(store, other, second)
            eventually(lambda: stored.done() or waiting_for_locks(one))
            assert not stored.done()
        stored.result()


def seen(pipeline):
    return books(pipeline.store).seen


def test_neither_a_batch_nor_closing_nor_an_outcome_waits_for_a_batch_of_other_runs(replica):
    one, other = replica(), replica()
    for pipeline, name in ((one, "a"), (other, "b")):
        pipeline.send(*chat(name, 2, name, run_id=name, agent="support"))
    with one.store.write() as tx:
        one.intake.process(
            tx, batch(one, chat("a", 3, "a", run_id="a", agent="support")[2:]), lambda service: 1
        )
        tx.value("SELECT 1")
        other.send(*chat("b", 3, "b", run_id="b", agent="support")[2:], *chat("c", 2, agent="support"))
        assert other.store.transact(lambda tx: runs.record_outcome(tx, "b", True))
        other.close_runs()
        assert [run.name for run in other.runs() if run.opened] == ["a"]
    assert seen(one) == 8


async def test_expiry_does_not_wait_for_a_batch_of_other_runs(replica):
    one, other = replica(), replica(content_days=1, figure_days=2)
    for pipeline, name in ((one, "a"), (other, "b")):
        pipeline.send(*chat(name, 2, name, run_id=name, agent="support"))
    one.close_runs()
    with one.store.write() as tx:
        tx.execute("UPDATE steps SET arrived = arrived - 1e5")
        tx.execute("UPDATE runs SET touched = touched - 2e5 WHERE name = 'a'")
    with one.store.write() as tx:
        unsampled = chat("c", 1, "c", run_id="c", agent="support", site="start")
        one.intake.process(tx, batch(one, unsampled), lambda service: 0)
        tx.value("SELECT 1")
        await Retention(other.store, other.settings, labels=other.intake.labels, process="p").enforce()
        assert [run.name for run in other.runs()] == ["b"] and other.rows("messages") == 0
    assert books(one.store).balance


@pytest.mark.parametrize(
    "ids", [{"run_id": "r"}, {"conversation_id": "c"}, {"trace_id": b"t" * 16}, {}], ids=str
)
@pytest.mark.parametrize("order", [1, -1])
def test_two_halves_of_a_run_that_are_stored_at_once_are_one_run(replica, ids, order):
    one, other = replica(), replica()
    made = chat("a", 4, **ids)
    first, second = [batch(one, made[:2]), batch(one, made[2:])][::order]
    overlapping(one, first, other, second)
    one.close_runs()
    [run] = one.runs()
    assert run.steps == seen(one) == 4 and {step.run for step in one.steps()} == {run.id}


@pytest.mark.parametrize("rate", [0, 1])
def test_a_batch_that_reaches_two_replicas_at_once_counts_once(replica, rate):
    one, other = replica(sample_rate=rate), replica(sample_rate=rate)
    made = chat("a", 3, trace_id=os.urandom(16), agent="support")
    overlapping(one, batch(one, made), other, batch(other, made))
    assert seen(one) == 3


def test_twins_in_two_traces_that_are_stored_at_once_are_one_step(replica):
    one, other = replica(), replica()
    [step] = conversation("a", 1)
    outer = batch(one, [spans.step(*step, run_id="r", started=10, seconds=3)])
    inner = batch(
        one, [spans.openinference_step(*step, conversation_id="c", started=11, seconds=1)], scope="oi"
    )
    overlapping(one, outer, other, inner)
    assert len(one.steps()) == len(one.runs()) == 1


def test_a_span_finds_its_run_though_that_joined_another_while_it_waited(replica):
    one, other = replica(), replica()
    made, early, late = list(conversation("a", 4)), os.urandom(16), os.urandom(16)
    one.send(spans.step(*made[0], trace_id=early), spans.step(*made[2], trace_id=late))
    one.send(spans.span(trace_id=early, run_id="r"), spans.span(trace_id=late, conversation_id="c"))
    assert len(one.runs()) == 2
    other_trace = spans.step(*made[3], conversation_id="c")
    overlapping(one, batch(one, [spans.span(trace_id=late, run_id="r")]), other, batch(one, [other_trace]))
    assert {step.run for step in one.steps()} == {run.id for run in one.runs()}
    assert sum(run.steps for run in one.runs()) == 3


def test_log_events_meet_spans_that_are_stored_at_the_same_time(replica):
    one, other = replica(), replica()
    recorded = json.loads((needs.ROOT / "tests/ingest/captures/runs/official-openai-events.json").read_text())
    traces, logs = (
        one.reader.traces(decode_json(recorded["traces"])),
        one.reader.logs(decode_json(recorded["logs"])),
    )
    overlapping(one, traces, other, logs)
    assert [bool(step.parts) for step in one.steps()] == [True] * 3


def test_a_message_is_not_deleted_under_a_batch_that_has_just_found_it(replica):
    one, other = replica(), replica()
    one.send(*chat("a", 2, run_id="dropped", agent="support"))
    one.store.transact(lambda tx: tx.execute("UPDATE runs SET rate = 0, settled = TRUE"))
    with ThreadPoolExecutor(1) as pool:
        with one.store.write() as tx:
            one.intake.process(
                tx, batch(one, chat("a", 2, run_id="kept", agent="support")), lambda service: 1
            )
            tx.value("SELECT 1")
            closed = pool.submit(other.store.transact, other.closer.close_idle_runs)
            eventually(lambda: closed.done() or waiting_for_locks(one))
        assert closed.result() == 1
    with one.store.read() as tx:
        assert [len(steps.content(tx, step).request.body["messages"]) for step in one.steps()] == [2, 4]


def test_replicas_give_out_no_more_label_values_than_the_limit(replica):
    one, other = replica(max_label_values=1), replica(max_label_values=1)
    overlapping(one, batch(one, chat("a", 1, agent="a")), other, batch(one, chat("b", 1, "b", agent="b")))
    assert one.counted("steps_seen_total", 1) == {"a": 1, "other": 1}


def test_work_that_meets_a_deadlock_is_done_again(replica):
    both_hold_one, tries = threading.Barrier(2), []

    def work(tx, first, second):
        tx.lock(first)
        tries.append(first)
        if len(tries) <= 2:
            both_hold_one.wait(60)
        tx.lock(second)
        tx.execute("INSERT INTO duties VALUES (?, '', 0)", first)

    one = replica()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda order: one.store.transact(lambda tx: work(tx, *order)), ["ab", "ba"]))
    assert len(tries) == 3 and one.rows("duties") == 2


def test_a_batch_that_meets_a_deadlock_is_stored_and_counts_once(replica):
    one, other = replica(), replica()
    made = chat("a", 2, run_id="r", agent="support")
    with ThreadPoolExecutor(1) as pool:
        with one.store.write() as tx:
            tx.execute("SET LOCAL deadlock_timeout = '1h'")  # So that the batch is the one to give way.
            runs.lock_ids(tx, ["r"])
            tx.value("SELECT 1")
            stored = pool.submit(store, other, batch(other, made))
            eventually(lambda: waiting_for_locks(one))
            runs.lock_traces(tx, [made[0].trace_id])
        stored.result()
    assert seen(one) == len(one.steps()) == 2


@pytest.mark.parametrize("pooler", [False, True], ids=["direct", "PgBouncer"])
def test_shuffled_and_repeated_spans_at_three_replicas_give_whole_runs(postgres, replica, pooler):
    chance, made = random.Random(0), []
    for number in range(40):
        ids = [{"run_id": f"{number}"}, {"conversation_id": f"{number}"}, {"trace_id": os.urandom(16)}, {}]
        made += chat(f"{number}", 4, agent="support", **ids[number % 4])
    made += chance.sample(made, 40)
    chance.shuffle(made)
    with postgres.pooled(connections=3) if pooler else ExitStack() as url:
        replicas = [replica(url) if pooler else replica() for _ in range(3)]

        def send(turn):
            pipeline = replicas[turn % 3]
            store(pipeline, batch(pipeline, made[turn::20]))
            pipeline.store.transact(pipeline.closer.close_idle_runs)

        with ThreadPoolExecutor(6) as pool:
            list(pool.map(send, range(20)))
        one = replicas[0]
        one.close_runs()
        assert [run.steps for run in one.runs()] == [4] * 40
        assert seen(one) == one.rows("queue") == 160 and books(one.store).balance
        assert one.rows("key_locks") == 0
        with one.store.read() as tx:
            assert all(steps.content(tx, step) for step in steps.STEPS.where(tx, "TRUE"))


def test_two_steps_that_are_left_out_at_once_pass_on_all_of_their_weight(replica):
    one = replica()
    one.send(*chat("a", 4))
    one.close_runs()
    first, second, *_ = one.steps()

    def leave_out(tx, id):
        steps.pass_on_weight(tx, steps.STEPS.get(tx, id))
        steps.set_state(tx, id, steps.State.SKIPPED, "budget")

    with ThreadPoolExecutor(1) as pool:
        with one.store.write() as tx:
            leave_out(tx, first.id)
            done = pool.submit(one.store.transact, lambda tx: leave_out(tx, second.id))
            eventually(lambda: waiting_for_locks(one))
        done.result()
    assert [step.weight for step in one.steps() if step.state == "queued"] == pytest.approx([2, 2])


def test_behind_pgbouncer_each_transaction_has_its_timeouts_and_leaves_nothing(postgres, replica):
    with postgres.pooled(connections=2) as url:
        one = replica(url)
        for number in range(12):  # More than it takes psycopg to prepare a statement.
            one.send(*chat(f"{number}", 2))
            assert one.store.transact(lambda tx: tx.value("SHOW lock_timeout")) == "20s"
        with needs.module("psycopg").connect(url, autocommit=True) as other_program:
            left = "SELECT current_setting('lock_timeout'), count(*) FROM pg_prepared_statements"
            assert other_program.execute(left).fetchall() == [("0", 0)]


def test_a_replica_that_freezes_in_a_transaction_loses_its_locks(replica):
    one, other = replica(), replica()
    with pytest.raises(Unavailable), one.store.write() as tx:
        assert tx.value("SHOW idle_in_transaction_session_timeout") == "15s"
        tx.send("SET LOCAL idle_in_transaction_session_timeout = '1s'")
        tx.lock(runs.LOCK)
        other.send(*chat("a", 1))
    assert seen(one) == 1


def everything(pipeline, count):
    """Two batches with every way in which a span meets what is stored, `count` times each."""
    earlier, later, twins = [], [], []
    for number in range(count):
        trace, tags = os.urandom(16), {"agent": f"agent {number}", "site": f"site {number}"}
        for kind, ids in enumerate([{"run_id": f"{number}"}, {"conversation_id": f"{number}"}, {}]):
            made = chat(f"{number} {kind}", 3, **ids)
            earlier += [made[0], made[2]]
            later += [made[1], *chat(f"{number} {kind} new", 2, **tags)]
        [step] = conversation(f"{number} twin", 1)
        earlier.append(spans.openinference_step(*step, run_id=f"twin {number}", started=10, seconds=3))
        twins.append(spans.step(*step, started=11, seconds=1))
        earlier += [spans.step(*step, trace_id=trace, run_id=f"{number}.{n // 10}") for n in range(70)]
        later += [spans.step(*step, trace_id=trace), spans.span(trace_id=trace, **tags)]
        held = {"model": "m", "input": "Go on.", "previous_response_id": f"resp_{number}"}
        at = {"server.address": "api.openai.com"}
        later.append(
            spans.step(held, {"output": []}, api="openai.responses", attributes=at, run_id=f"{number}")
        )
    recorded = json.loads((needs.ROOT / "tests/ingest/captures/runs/official-openai-events.json").read_text())
    last = [batch(pipeline, later), batch(pipeline, twins, scope="other")]
    last.append(pipeline.reader.traces(decode_json(recorded["traces"])))
    reports = [OutcomeReport(source=OutcomeSource.ROOT_SPAN, success=True, at=1, trace_id=trace)] * count
    events = pipeline.reader.logs(decode_json(recorded["logs"])).fragments
    return batch(pipeline, earlier), Batch(
        [seen for each in last for seen in each.observations], events, reports
    )


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize("rate", [0.3, 1])
def test_a_batch_takes_twelve_round_trips_at_most(postgres, replica, count, rate):
    with relayed(postgres.new_url()) as relay:
        one = replica(relay.url, sample_rate=rate)
        for made in everything(one, count):
            before = relay.round_trips
            store(one, made)
            assert 3 <= relay.round_trips - before <= 12
