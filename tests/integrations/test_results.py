import threading
from dataclasses import replace

import pytest

from otel_consistency_collector.export.otlp_metrics import POINTS_PER_REQUEST, MetricStream
from otel_consistency_collector.export.results import EVENTS_PER_BATCH, Results
from otel_consistency_collector.export.snapshot import Snapshot
from otel_consistency_collector.metrics import steps
from otel_consistency_collector.model import Comparison, InputError, Kind
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.settings.loading import load
from otel_consistency_collector.store.tables.counters import CounterBuffer
from otel_consistency_collector.store.tables.scores import Score
from otel_consistency_collector.store.tables.steps import Step
from tests.support import spans
from tests.support.deploy_tools import rotel
from tests.support.processes import eventually
from tests.support.provider import call, cycle, simulated
from tests.support.service import new_addresses, serving

pytestmark = pytest.mark.slow

BODY = {"model": "m", "messages": [{"role": "user", "content": "PRIVATE question"}]}
STEP = Step(
    trace=b"t" * 16,
    span=b"s" * 8,
    started=0,
    ended=0,
    arrived=0,
    service="shop",
    agent="",
    model="m",
    site="start",
    fidelity="exact",
)
SCORE = Score(
    step=1,
    mode="faithful",
    at=1e9,
    endpoint="default",
    stability=1.0,
    flagged=False,
    diverged=False,
    classes="0 0",
    live_matches=2,
)
SAME = Comparison((0, 0), Kind.PROSE)


def three_to_two():
    return cycle(*[call("refund", note="PRIVATE")] * 3, *[call("decline", note="PRIVATE")] * 2)


def a_step():
    return spans.step(BODY, spans.reply("PRIVATE answer"), agent="support", site="choose")


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_an_independent_receiver_takes_the_event_and_the_metrics(tmp_path, backend, protocol):
    step = a_step()
    with (
        simulated(three_to_two()) as provider,
        rotel(backend.url) as receiver,
        serving(
            data_dir=tmp_path,
            replay_url=provider.url,
            results_endpoint=receiver.grpc if protocol == "grpc" else receiver.http,
            results_protocol=protocol,
            results_metrics_interval=0.3,
        ) as served,
    ):
        served.send(step)
        [(service, event)] = eventually(lambda: backend.events)
        histogram = eventually(lambda: [p for _, p in backend.points("step_stability") if p.count])[-1]
        assert served.metrics().sum("otlp_exports_total", result="dropped") == 0

    assert (service, event.event_name) == ("shop", "gen_ai.evaluation.result")
    assert (event.trace_id, event.span_id) == (step.trace_id, step.span_id)
    assert backend.values(event) == {
        "event.name": "gen_ai.evaluation.result",
        "gen_ai.evaluation.name": "decision_stability",
        "gen_ai.evaluation.score.value": 0.4,
        "gen_ai.evaluation.score.label": "flagged",
        "gen_ai.evaluation.explanation": "5 replays made 2 different decisions, split 3-2.",
        "gen_ai.agent.name": "support",
        "gen_ai.request.model": "m",
        "agent_consistency.site": "choose",
        "agent_consistency.kind": "prose",
        "agent_consistency.mode": "faithful",
        "agent_consistency.fidelity": "exact",
        "agent_consistency.candidates": 5,
        "agent_consistency.sure_flip_rate": 0.6,
        "agent_consistency.unsure_share": 0,
        "agent_consistency.decided_by": "rules",
        "agent_consistency.diverged": True,
    }
    assert (histogram.count, histogram.sum) == (1, 0.4)
    assert list(histogram.explicit_bounds) == [0, 0.2, 0.4, 0.6, 0.85, 1]
    assert list(histogram.bucket_counts) == [0, 0, 1, 0, 0, 0, 0]
    assert backend.values(histogram)["service_name"] == "shop"
    assert not any(b"PRIVATE" in request.SerializeToString() for request in backend.logs + backend.metrics)


def test_a_restart_carries_on_the_series_and_claims_no_increase(tmp_path, backend):
    options = {
        **new_addresses(),
        "data_dir": tmp_path,
        "results_endpoint": backend.url,
        "results_headers": {"x-key": "k"},
        "results_metrics_interval": 3600,  # So that only starting and stopping export.
    }
    for steps_so_far in (1, 2):
        with serving(**options) as served:
            eventually(lambda exports=2 * steps_so_far - 1: len(backend.metrics) == exports)
            served.send(a_step())
            served.finished(steps_so_far)

    resources, (stopped, started, stopped_again) = zip(*backend.points("steps_seen_total"), strict=True)
    assert [point.as_double for point in (stopped, started, stopped_again)] == [1, 1, 2]
    assert stopped.start_time_unix_nano < stopped.time_unix_nano < started.time_unix_nano
    assert started.start_time_unix_nano == started.time_unix_nano == stopped_again.start_time_unix_nano
    assert len({resource["service.instance.id"] for resource in resources}) == 1
    assert {headers["x-key"] for headers in backend.headers} == {"k"}


async def test_events_are_batched_by_service_while_the_back_end_stalls(backend):
    backend.open.clear()
    async with Results(Settings(results_endpoint=backend.url), CounterBuffer()) as results:
        for number in range(2 * EVENTS_PER_BATCH + 1):
            results.scored(replace(STEP, service=f"service-{number % 2}"), SCORE, SAME)
        assert not backend.logs
        backend.open.set()
    assert [len(request.resource_logs) for request in backend.logs] == [2, 2, 1]
    assert len(backend.events) == 2 * EVENTS_PER_BATCH + 1


async def test_a_stress_score_has_a_name_of_its_own_and_cannot_diverge(backend):
    async with Results(Settings(results_endpoint=backend.url), CounterBuffer()) as results:
        results.scored(STEP, SCORE, SAME)
        results.scored(STEP, replace(SCORE, mode="stress"), SAME)
    faithful, stress = (backend.values(event) for _, event in backend.events)
    assert (faithful["gen_ai.evaluation.score.label"], faithful["agent_consistency.diverged"]) == (
        "stable",
        False,
    )
    assert stress["gen_ai.evaluation.name"] == "decision_stability_under_stress"
    assert not {"agent_consistency.diverged", "gen_ai.agent.name"} & stress.keys()


async def test_with_no_endpoint_nothing_is_started():
    before = set(threading.enumerate())
    async with Results(Settings(), CounterBuffer()) as results:
        results.scored(STEP, SCORE, SAME)
        assert set(threading.enumerate()) <= before


def test_many_series_with_the_longest_labels_fit_grpc():
    series = {(f"{number:0100}",) * len(steps.SCORED.labels): 1.0 for number in range(POINTS_PER_REQUEST + 1)}
    requests = list(MetricStream("one").requests(Snapshot({steps.SCORED: series}, {}), now=1))
    sums = [request.resource_metrics[0].scope_metrics[0].metrics[0].sum for request in requests]
    assert [len(one.data_points) for one in sums] == [POINTS_PER_REQUEST, 1]
    assert all(one.is_monotonic and one.aggregation_temporality == 2 for one in sums)
    assert requests[0].ByteSize() < 4 * 2**20


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ({"results_endpoint": "collector:4318"}, "write it as a URL"),
        ({"results_endpoint": "http://me:secret@127.0.0.1"}, "results_headers"),
        (
            {"results_endpoint": "http://127.0.0.1", "results_events": False, "results_metrics_interval": 0},
            "nothing",
        ),
    ],
)
def test_bad_options_name_their_fix(flags, advice):
    with pytest.raises(InputError, match=advice) as raised:
        load(flags)
    assert "secret" not in str(raised.value)
