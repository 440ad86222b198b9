import asyncio
from functools import partial

import pytest

from otel_consistency_collector.model import Unavailable, Usage
from otel_consistency_collector.pipeline import step_writer
from otel_consistency_collector.pipeline.sampling import Load
from otel_consistency_collector.service.components import open_components
from otel_consistency_collector.service.processor import running
from otel_consistency_collector.settings import Settings
from tests.support import spans
from tests.support.pipeline import Pipeline, chat


@pytest.fixture
async def components(tmp_path):
    """Nothing is replayed, so nothing listens at its endpoint."""
    settings = Settings(
        data_dir=tmp_path, replay_url="http://127.0.0.1:9/v1", tokens_per_hour=1000, run_idle=0
    )
    async with open_components(settings, create=True) as opened:
        yield opened


async def queued(components, admission, made):
    pipeline = Pipeline(components.store)
    admission.accept(pipeline.reader.traces(spans.export(made)))
    await admission.close_idle_runs()
    return pipeline.rows("queue")


def runs(count):
    return [step for number in range(count) for step in chat("a", 1, run_id=str(number))]


async def test_reservations_in_flight_do_not_lower_the_sampling_rate(components):
    admission = components.admission
    hold = await admission.budget.reserve("m", Usage(16_800))
    assert await queued(components, admission, runs(10)) == 10
    await admission.budget.settle(hold, Usage(16_800))
    await admission.close_idle_runs()
    assert admission.load.rate == 0


async def test_a_step_that_the_bucket_can_never_pay_for_does_not_lower_it_either(components):
    absurd = chat("b", 1, attributes={"gen_ai.usage.output_tokens": 999_999_999})
    assert await queued(components, components.admission, [*absurd, *runs(10)]) == 11


@pytest.fixture
def faults(monkeypatch):
    """While this list is not empty, storing an answer that holds "trip" raises its first item."""
    kind_of, raised = step_writer.kind_of, [KeyError("ours")]

    def faulty(decision):
        if raised and "trip" in decision.text:
            raise raised[0]
        return kind_of(decision)

    monkeypatch.setattr(step_writer, "kind_of", faulty)
    return raised


@pytest.mark.parametrize("fault", [KeyError, TypeError, ValueError, AssertionError])
async def test_a_fault_of_ours_refuses_the_batch_and_costs_no_span(components, faults, fault, caplog):
    faults[0], pipeline = fault("ours"), Pipeline(components.store)
    batch = pipeline.reader.traces(spans.export([*chat("a", 3), *chat("b", 1, "trip"), *chat("c", 2)]))
    for _ in range(2):
        with pytest.raises(Unavailable, match="1 of the spans"):
            components.admission.accept(batch)
        assert len(pipeline.steps()) == 5
    assert [record.exc_info[0] for record in caplog.records] == [fault, fault]
    faults.clear()
    components.admission.accept(batch)
    components.meter.flush(components.store)
    assert len(pipeline.steps()) == pipeline.counted("steps_seen_total", 0).total() == 6
    assert not pipeline.counted("spans_rejected_total", 0)


async def test_a_refused_batch_counts_its_unsampled_steps_once(components, faults):
    """There are more of them than a run's fingerprints remember."""
    admission, pipeline = components.admission, Pipeline(components.store)
    admission.accept(pipeline.reader.traces(spans.export(chat("a", 1, run_id="sampled"))))
    admission.load = Load(sample_rate=0)
    unsampled = [step for _ in range(300) for step in chat("b", 1, run_id="unsampled")]
    batch = pipeline.reader.traces(spans.export([*unsampled, *chat("c", 1, "trip", run_id="sampled")]))
    for _ in range(2):
        with pytest.raises(Unavailable):
            admission.accept(batch)
    faults.clear()
    admission.accept(batch)
    await admission.close_idle_runs()
    assert [run.steps for run in pipeline.runs()] == [2, 300]
    assert pipeline.counted("steps_seen_total", 0).total() == 302


async def test_the_sender_of_a_span_that_trips_a_fault_of_ours_is_told_to_retry(tmp_path, faults):
    anywhere = dict.fromkeys(("http", "otlp_http", "otlp_grpc"), "127.0.0.1:0")
    async with running(Settings(data_dir=tmp_path, **anywhere)) as processor:
        post = partial(spans.post, f"http://{processor.otlp_http}", spans.export(chat("b", 1, "trip")))
        assert await asyncio.to_thread(post) == 503
        faults.clear()
        assert await asyncio.to_thread(post) == 200
