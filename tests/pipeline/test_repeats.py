import json
import os

import pytest

from otel_consistency_collector.ingest import decode_json
from otel_consistency_collector.model import Batch, Fragment
from otel_consistency_collector.store.tables import steps
from tests.support import needs, spans
from tests.support.pipeline import Pipeline, chat, conversation

[(BODY, REPLY)] = conversation("Hello", 1)


def seen(pipeline):
    pipeline.close_runs()
    return pipeline.counted("steps_seen_total", 0).total()


@pytest.mark.parametrize("rate", [0, 1])
def test_a_span_counts_once_however_often_it_is_sent(store, rate):
    pipeline, made = Pipeline(store, sample_rate=rate), chat("a", 20, run_id="r")
    pipeline.send(*made, *made)
    pipeline.close_runs()
    pipeline.send(*made)
    assert seen(pipeline) == pipeline.runs()[0].steps == 20
    assert pipeline.rows("queue") == 20 * rate


@pytest.mark.parametrize("captured_first", [True, False])
def test_content_wins_over_the_same_span_with_tags_alone(store, captured_first):
    pipeline, ids = Pipeline(store), {"trace_id": os.urandom(16), "span_id": os.urandom(8)}
    for captured in (captured_first, not captured_first):
        pipeline.send(spans.step(BODY, REPLY, captured=captured, **ids))
    assert seen(pipeline) == 1
    assert [(step.state, step.skip) for step in pipeline.steps()] == [("queued", "")]


@pytest.mark.parametrize("rate", [0, 1])
def test_a_gateway_with_its_own_clock_does_not_add_a_step(store, rate):
    pipeline, trace = Pipeline(store, sample_rate=rate), os.urandom(16)
    pipeline.send(spans.step(BODY, REPLY, trace_id=trace, started=500), service="gateway")
    pipeline.send(spans.step(BODY, REPLY, trace_id=trace, started=100))
    assert seen(pipeline) == 1


@pytest.mark.parametrize("rate", [0, 1])
@pytest.mark.parametrize("order", [1, -1])
def test_nested_spans_of_one_call_are_one_step(store, rate, order):
    pipeline, trace, outer = Pipeline(store, sample_rate=rate), os.urandom(16), os.urandom(8)
    both = [
        ("oi", spans.openinference_step(BODY, REPLY, trace_id=trace, parent_id=outer)),
        ("otel_consistency", spans.step(BODY, captured=False, trace_id=trace, span_id=outer)),
    ]
    for scope, made in both[::order]:
        pipeline.send(made, scope=scope)
    assert seen(pipeline) == 1 and pipeline.rows("queue") == rate


def test_a_second_instrumentor_in_another_trace_does_not_add_a_step(store):
    pipeline = Pipeline(store)
    pipeline.send(spans.openinference_step(BODY, REPLY, started=100, seconds=3), scope="oi")
    pipeline.send(spans.step(BODY, REPLY, started=101, seconds=1, run_id="r", outcome=True))
    assert seen(pipeline) == 1
    assert [(run.name, run.steps) for run in pipeline.runs()] == [("r", 1)]


@pytest.mark.parametrize("rate", [0, 1])
def test_equal_calls_from_one_source_are_separate_steps(store, rate):
    pipeline, trace = Pipeline(store, sample_rate=rate), os.urandom(16)
    pipeline.send(*(spans.step(BODY, REPLY, trace_id=trace, started=100) for _ in range(3)))
    assert seen(pipeline) == 3


def test_a_span_of_our_own_replay_is_never_replayed(store):
    pipeline = Pipeline(store)
    pipeline.send(
        spans.openinference_step(BODY, REPLY, trace_id=bytes.fromhex("0c0e5157e9c1") + os.urandom(10))
    )
    assert pipeline.counted("steps_skipped_total", -1) == {"own_replay": 1}
    assert pipeline.runs() == []


@pytest.mark.parametrize("order", [("traces", "logs"), ("logs", "traces")])
@pytest.mark.parametrize("capture", ["official-openai-events", "openai-v2-legacy-events"])
@pytest.mark.parametrize("rate", [0, 1])
def test_log_events_meet_their_spans_in_either_order(store, capture, order, rate):
    recorded = json.loads((needs.ROOT / f"tests/ingest/captures/runs/{capture}.json").read_text())
    pipeline = Pipeline(store, sample_rate=rate)
    for signal in order:
        request = decode_json(recorded[signal])
        pipeline.take(getattr(pipeline.reader, signal)(request))
    assert seen(pipeline) == 3
    assert pipeline.rows("fragments") == 0
    assert len(pipeline.steps()) == 3 * rate
    assert "no_content" not in pipeline.counted("steps_skipped_total", -1)
    if rate and capture == "official-openai-events":
        with store.read() as tx:
            lengths = [len(steps.content(tx, step).request.body["messages"]) for step in pipeline.steps()]
        assert lengths == sorted(set(lengths))


@pytest.mark.parametrize("parents", ["one", "each its own"])
def test_a_long_unsampled_run_is_counted_whole_though_all_its_replies_have_one_id(store, parents):
    pipeline = Pipeline(store, sample_rate=0)
    above = [b"rootroot" if parents == "one" else os.urandom(8) for _ in range(500)]
    pipeline.send(*(spans.step(BODY, REPLY, run_id="r", parent_id=parent) for parent in above))
    assert seen(pipeline) == 500


def test_a_twin_is_found_among_many_alike_steps(store):
    pipeline = Pipeline(store)
    pipeline.send(
        *(spans.openinference_step(BODY, REPLY, started=100 + n / 10) for n in range(250)), scope="oi"
    )
    pipeline.send(spans.openinference_step(BODY, REPLY, started=130, seconds=3), scope="oi")
    pipeline.send(spans.step(BODY, REPLY, started=131, seconds=1))
    assert seen(pipeline) == 251


@pytest.mark.parametrize("between", [0, 48, 49, 120])
def test_a_copy_and_a_twin_are_found_however_far_apart_in_one_batch(store, between):
    pipeline, first = Pipeline(store), spans.step(BODY, REPLY, started=101, seconds=1)
    [(body, reply)] = conversation("Another", 1)
    others = [spans.step(body, reply, started=101.5) for _ in range(between)]
    twin = spans.openinference_step(BODY, REPLY, started=100, seconds=3)
    late_copy = spans.step(BODY, REPLY, started=102, trace_id=first.trace_id, span_id=first.span_id)
    request = spans.export([first, *others, late_copy])
    request.MergeFrom(spans.export([twin], scope="oi"))
    pipeline.take(pipeline.reader.traces(request))
    assert seen(pipeline) == pipeline.rows("queue") == between + 1


def test_a_better_report_leaves_no_text_of_the_one_that_it_replaced(store):
    pipeline, ids = Pipeline(store), {"trace_id": os.urandom(16), "span_id": os.urandom(8)}
    [(other, _)] = conversation("Removed", 1)
    pipeline.send(spans.step(other, REPLY, attributes={"agent_consistency.redacted": True}, **ids))
    before = pipeline.rows("messages")
    pipeline.send(spans.step(BODY, REPLY, **ids))
    pipeline.close_runs()
    with store.read() as tx:
        assert [steps.content(tx, step).request.body for step in pipeline.steps()] == [BODY]
    assert pipeline.rows("messages") == before


def test_the_events_of_a_slow_call_outlast_the_end_of_its_run(store):
    pipeline, trace = Pipeline(store), os.urandom(16)
    pipeline.send(spans.step(BODY, REPLY, trace_id=trace))
    pipeline.take(Batch(fragments=[Fragment(trace, b"underway", b"the request")]))
    pipeline.close_runs()
    assert pipeline.rows("fragments") == 1


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("service", ["shop", "gateway"])
def test_a_better_report_is_priced_with_the_steps_own_service_and_usage(store, service, together):
    pipeline, trace, outer = Pipeline(store), os.urandom(16), os.urandom(8)
    pipeline.intake.estimate_cost = lambda service, _request, _size, tokens: (
        100 + tokens if service == "shop" else 0
    )
    first = spans.export([spans.step(BODY, REPLY, captured=False, trace_id=trace, span_id=outer)])
    better = spans.openinference_step(BODY, REPLY | {"usage": None}, trace_id=trace, parent_id=outer)
    requests = [
        export.SerializeToString() for export in (first, spans.export([better], service=service, scope="oi"))
    ]
    for request in [b"".join(requests)] if together else requests:
        pipeline.take(pipeline.reader.traces(request))
    assert [step.cost for step in pipeline.steps()] == [run.cost for run in pipeline.runs()] == [120]


@pytest.mark.parametrize("scope", ["otel_consistency", "child"])
def test_a_step_that_gets_its_content_in_a_batch_is_found_by_a_twin_in_another_trace(store, scope):
    pipeline, trace, outer = Pipeline(store), os.urandom(16), os.urandom(8)
    call = {"trace_id": trace, "started": 100, "seconds": 3}
    pipeline.send(spans.step(BODY, REPLY, captured=False, span_id=outer, **call))
    ids = {"parent_id": outer} if scope == "child" else {"span_id": outer}
    request = spans.export([spans.step(BODY, REPLY, **call, **ids)], scope=scope)
    request.MergeFrom(spans.export([spans.openinference_step(BODY, REPLY, started=101)], scope="oi"))
    pipeline.take(pipeline.reader.traces(request))
    assert seen(pipeline) == 1


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_wrappers_under_one_scope_are_one_step_and_another_call_is_not(store, order):
    trace, (first, second) = b"t" * 16, conversation("wrapped", 2)
    wrapper = {"gen_ai.operation.name": "generate_content", "gen_ai.request.model": "m"}
    outer = spans.span(wrapper, trace_id=trace, started=1, seconds=9)
    inner = spans.span(wrapper, trace_id=trace, parent_id=outer.span_id, started=2, seconds=7)
    call = spans.step(*first, trace_id=trace, parent_id=inner.span_id, started=3)
    other = spans.step(*second, trace_id=trace, parent_id=call.span_id, started=4)
    pipeline = Pipeline(store, sample_rate=1)
    for at in order:
        pipeline.send((outer, inner, call)[at])
    pipeline.send(other)
    assert [step.skip for step in pipeline.steps()] == ["", ""]
