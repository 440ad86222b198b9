import pytest

from otel_consistency_collector.model import Usage
from otel_consistency_collector.service.components import open_components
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
    await admission.settle()
    return pipeline.rows("queue")


def runs(count):
    return [step for number in range(count) for step in chat("a", 1, run_id=str(number))]


async def test_reservations_in_flight_do_not_lower_the_sampling_rate(components):
    admission = components.admission
    await admission.budget.reserve(24_000)
    assert await queued(components, admission, runs(10)) == 10
    await admission.budget.settle(24_000, Usage(24_000, 0), "m")
    await admission.settle()
    assert admission.load.rate == 0


async def test_a_step_that_the_bucket_can_never_pay_for_does_not_lower_it_either(components):
    absurd = chat("b", 1, attributes={"gen_ai.usage.output_tokens": 999_999_999})
    assert await queued(components, components.admission, [*absurd, *runs(10)]) == 11
