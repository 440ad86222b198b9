import json
import re
import shutil
import subprocess

import pytest

from tests.support.deploy_tools import node_modules, tool
from tests.support.needs import ROOT
from tests.support.processes import clean_environment
from tests.support.provider import always, call, simulated
from tests.support.service import serving

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "examples/node"


def careful_clerk(body):
    order, last = re.search(r"A-\d", body["messages"][1]["content"])[0], body["messages"][-1]
    if last["role"] == "user":
        return call("look_up", order=order)
    if json.loads(last["content"]).get("daysSinceDelivery", 99) <= 30:
        return call("refund", order=order)
    return always("That is settled.")(body)


def test_the_node_agent_is_scored_with_no_package_of_ours(tmp_path):
    assert not any(
        "consistency" in name for name in json.loads((EXAMPLE / "package.json").read_text())["dependencies"]
    )
    (tmp_path / "node_modules").symlink_to(node_modules())
    for name in ("agent.js", "package.json"):
        shutil.copy(EXAMPLE / name, tmp_path)

    with (
        simulated(careful_clerk) as provider,
        serving(data_dir=tmp_path / "store", replay_url=provider.url) as served,
    ):
        environment = clean_environment(
            OTEL_EXPORTER_OTLP_ENDPOINT=served.otlp, OPENAI_BASE_URL=provider.url, OPENAI_API_KEY="none"
        )
        agent = subprocess.run(
            [tool("node"), "agent.js"], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert agent.stdout.splitlines() == ["A-1: success", "A-2: success"], agent.stderr
        metrics = served.until(lambda now: now.finished == 5 and now.series("mean_at_k_ratio"))

    labels = {"service_name": "node-shop", "agent": "refunds"}
    scored = {s.labels["site"] for s in metrics.series("steps_scored_total", **labels) if s.value}
    assert scored == {"start", "after:look_up", "after:refund"}
    assert metrics.sum("step_stability_sum", fidelity="rebuilt", **labels) == 5
    assert metrics.sum("mean_at_k_ratio", **labels) == 1

    def essence(received):
        tools = [tool["function"]["name"] for tool in received.body["tools"]]
        return json.dumps([received.body["messages"], tools], sort_keys=True)

    live = [received for received in provider.requests if not received.is_replay]
    assert set(map(essence, provider.replays)) == set(map(essence, live))
