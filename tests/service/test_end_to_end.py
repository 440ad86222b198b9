"""An unmodified agent, the real instrumentor, `serve` and a real Prometheus."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.processes import clean_environment, eventually
from tests.support.prometheus import prometheus
from tests.support.provider import call, coin, simulated
from tests.support.service import serving

pytestmark = pytest.mark.slow

RUNS = 60
AGENT = f"""
from openai import OpenAI

client = OpenAI()
names = "find_order", "refund", "escalate"
tools = [{{"type": "function", "function": {{"name": name}}}} for name in names]
for order in range({RUNS}):
    messages = [{{"role": "user", "content": f"Order {{order}} came broken."}}]
    reply = client.chat.completions.create(model="m", messages=messages, tools=tools).choices[0].message
    messages += [reply, {{"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "sent"}}]
    client.chat.completions.create(model="m", messages=messages, tools=tools)
"""
FLIP_RATE = """
1 - sum by (site) (agent_consistency_step_stability_sum{mode="faithful", service_name="shop"})
  / sum by (site) (agent_consistency_step_stability_count{mode="faithful", service_name="shop"})
"""


def test_prometheus_tells_the_steady_step_from_the_coin_flip(tmp_path):
    toss = coin(call("refund"), call("escalate"))
    (tmp_path / "agent.py").write_text(AGENT)
    with (
        simulated(lambda body: toss(body) if len(body["messages"]) > 1 else call("find_order")) as provider,
        serving(replay_url=provider.url, data_dir=tmp_path / "store") as served,
        prometheus(tmp_path / "prometheus", served.url) as monitor,
    ):
        variables = clean_environment(
            OTEL_CONSISTENCY_ENDPOINT=served.otlp,
            OTEL_SERVICE_NAME="shop",
            OPENAI_BASE_URL=provider.url,
            OPENAI_API_KEY="none",
            # The app's own exporters would call a Collector on the default port.
            **{f"OTEL_{signal}_EXPORTER": "none" for signal in ("TRACES", "METRICS", "LOGS")},
        )
        launcher = Path(sys.executable).with_name("opentelemetry-instrument")
        subprocess.run([launcher, sys.executable, "agent.py"], cwd=tmp_path, env=variables, check=True)
        eventually(lambda: monitor.query("sum(agent_consistency_steps_scored_total)").get(None) == 2 * RUNS)
        rates = monitor.query(FLIP_RATE, by="site")
        eventually(lambda: monitor.query("agent_consistency_steps_per_run") == {None: 2})
        span = {"start": time.time() - 600, "end": time.time()}
        exemplars = monitor.api("query_exemplars", query="agent_consistency_step_stability_bucket", **span)
    assert rates == {"start": 0, "after:find_order": pytest.approx(0.5, abs=0.1)}
    assert len(exemplars[0]["exemplars"][0]["labels"]["trace_id"]) == 32
