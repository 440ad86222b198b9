"""Spans reach `serve` through rotel, which shares no code with us or with the Python SDK."""

import subprocess
import sys

import pytest

from otel_consistency_collector.ingest import decode_json
from tests.ingest.support import capture
from tests.support import spans
from tests.support.deploy_tools import rotel
from tests.support.processes import clean_environment
from tests.support.provider import cycle, simulated
from tests.support.service import serving

pytestmark = pytest.mark.slow

AGENT = """
import openai, otel_consistency
otel_consistency.ConsistencyInstrumentor().instrument()
with otel_consistency.run("support", task_id="42") as run:
    openai.OpenAI().chat.completions.create(model="m", messages=[{"role": "user", "content": "Refund?"}])
    run.outcome(success=True)
"""
TOKEN = "--otlp-exporter-custom-headers=authorization=Bearer secret"


@pytest.mark.parametrize("protocol", ["http", "grpc"])
def test_a_real_agents_step_and_outcome_pass_through(tmp_path, protocol):
    with (
        simulated(cycle("yes", "no")) as provider,
        serving(data_dir=tmp_path, replay_url=provider.url, ingest_token="secret") as served,
        rotel(served.otlp if protocol == "http" else f"http://{served.grpc}", protocol, TOKEN) as forwarder,
    ):
        environment = clean_environment(
            OTEL_CONSISTENCY_ENDPOINT=forwarder.http, OPENAI_BASE_URL=provider.url, OPENAI_API_KEY="none"
        )
        subprocess.run([sys.executable, "-c", AGENT], env=environment, check=True)
        metrics = served.until(lambda now: now.finished and now.series("mean_at_k_ratio"))

    assert metrics.sum("steps_scored_total", agent="support", fidelity="exact") == 1
    assert metrics.sum("step_stability_sum") == 0.4
    assert metrics.sum("mean_at_k_ratio", agent="support") == 1
    assert provider.replays[0].body["messages"] == provider.requests[0].body["messages"]


def test_content_in_log_events_passes_through(tmp_path):
    recorded = capture("runs/official-openai-events")
    with (
        simulated() as provider,
        serving(data_dir=tmp_path, replay_url=provider.url, run_idle=3) as served,
        rotel(f"http://{served.grpc}", "grpc") as forwarder,
    ):
        for signal in ("logs", "traces"):
            assert spans.post(forwarder.http, decode_json(recorded[signal]), path=f"/v1/{signal}") == 200
        metrics = served.until(lambda now: now.finished and not now.sum("queue_depth"))
    assert metrics.sum("steps_scored_total", fidelity="rebuilt") == metrics.sum("steps_seen_total") >= 3
