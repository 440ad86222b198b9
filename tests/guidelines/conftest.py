from contextlib import asynccontextmanager

import pytest

from benchmarks.guideline_world import WRITER, World, record
from otel_consistency_collector.service.processor import running
from otel_consistency_collector.settings import Settings
from tests.support.provider import simulated


@pytest.fixture
def world():
    return World(seed=1, repeats=2, other_failures=0)


@pytest.fixture
def provider(world):
    with simulated(world.decide) as provider:
        yield provider


@pytest.fixture
def served(world, provider, tmp_path):
    """A processor in this process, by default with the world's traffic scored."""

    @asynccontextmanager
    async def serve(traffic=True, outcomes=True, **options):
        settings = Settings(
            **dict.fromkeys(("otlp_http", "otlp_grpc", "http"), "127.0.0.1:0")
            | {"data_dir": tmp_path / "store", "replay_url": provider.url, "guideline_model": WRITER}
            | {"sample_rate": 1, "run_idle": 0, "tokens_per_hour": 1e9, "probe_interval": 0, "k": 15}
            | options
        )
        async with running(settings) as processor:
            if traffic:
                await record(processor.components, world, outcomes)
            yield processor

    return serve
