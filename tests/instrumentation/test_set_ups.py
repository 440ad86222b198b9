"""Each supported set-up, with its real packages, from an unmodified agent to the flip rate in `serve`."""

import re
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.tables.steps import STEPS
from tests.instrumentation import environments
from tests.instrumentation.shop_model import FLIP_RATE, ShopModel
from tests.support import needs
from tests.support.service import serving

LOOP = {"start": 0, "after:lookup": FLIP_RATE, "after:refund": 0}


class SetUp(NamedTuple):
    package: str  # Its row in the manual's table.
    flip_rates: dict  # By agent and site.
    environment: str = "frameworks"


SET_UPS = {
    "anthropic_clouds": SetUp("anthropic", {"unknown": LOOP}),
    "boto3": SetUp("boto3", {"unknown": LOOP}),
    "google_genai": SetUp("google-genai", {"unknown": LOOP}),
    "litellm": SetUp("litellm", {"unknown": LOOP}),
    "ollama": SetUp("ollama", {"unknown": LOOP}),
    "crewai": SetUp("crewai", {"support": LOOP, "writer": {"draft": 0, "task-3": 0}}, "openai-2"),
    "dspy": SetUp("dspy", {"ReAct": LOOP}),
    "google_adk": SetUp("google-adk", {"support": LOOP}),
    "langgraph": SetUp("langgraph", {"support": {"find": 0, "choose": FLIP_RATE, "reply": 0}}),
    "llama_index": SetUp("llama-index-core", {"support": LOOP}),
    "openai_agents": SetUp("openai-agents", {"support": LOOP}),
    "smolagents": SetUp("smolagents", {"support": LOOP}),
    "strands": SetUp("strands-agents", {"support": LOOP}),
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with ShopModel() as model:
        vertex = {"project": "shop", "region": "europe-west1", "providers": ["vertex"]}
        endpoints = [
            *(
                {"name": kind, "kind": kind}
                for kind in ("openai", "anthropic", "gemini", "bedrock", "ollama")
            ),
            {"name": "vertex-gemini", "kind": "gemini", **vertex},
            {"name": "vertex-claude", "kind": "anthropic", **vertex},
        ]
        endpoints = [each | {"url": model.url, "credentials": "none"} for each in endpoints]
        # Only OpenAI's and Azure's own hosts are trusted with that field unasked.
        options = {"sample_rate": 1, "allowed_fields": "previous_response_id"}
        with serving(environments.OFFLINE, data_dir=folder, endpoints=endpoints, **options) as served:
            yield model, served, folder


@pytest.mark.slow
@pytest.mark.parametrize("name", SET_UPS)
def test_a_set_up_gives_the_right_runs_sites_and_flip_rates(name, shop, tmp_path):
    set_up, (model, served, folder) = SET_UPS[name], shop
    python = environments.python(set_up.environment)
    variables = environments.variables(
        tmp_path, SHOP_MODEL=model.url, OTEL_CONSISTENCY_ENDPOINT=served.otlp, OTEL_SERVICE_NAME=name
    )
    program = Path(__file__).with_name("set_ups") / f"on_{name}.py"
    command = [python, python.with_name("opentelemetry-instrument"), python, program]
    done = subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    assert "otel-consistency:" not in done.stderr

    orders = int(re.search(r"^orders: (\d+)$", done.stdout, re.MULTILINE)[1])
    expected = {
        (agent, site): rate for agent, sites in set_up.flip_rates.items() for site, rate in sites.items()
    }
    ends = ("steps_scored_total", "steps_skipped_total")
    now = served.until(
        lambda now: sum(now.sum(end, service_name=name) for end in ends) >= orders * len(expected)
    )
    assert [
        (s.labels, s.value) for s in now.series("steps_skipped_total", service_name=name) if s.value
    ] == []
    assert now.sum("steps_seen_total", service_name=name) == orders * len(expected)
    for (agent, site), rate in expected.items():
        labels = {"service_name": name, "agent": agent, "site": site}
        assert now.sum("steps_scored_total", fidelity="exact", **labels) == orders, labels
        assert 1 - now.sum("step_stability_sum", **labels) / orders == pytest.approx(rate), labels
    with closing(open_store(Settings(data_dir=folder))) as store, store.read() as tx:
        runs = Counter(step.run for step in STEPS.where(tx, "service = ?", name))
    assert list(runs.values()) == [len(expected)] * orders


def test_the_manuals_table_names_the_versions_that_are_tested():
    pins = dict(re.findall(r"([\w-]+)==(\d+\.\d+)", (needs.ROOT / ".ci/sdk-environments").read_text()))
    manual = (needs.ROOT / "docs/instrumentation.md").read_text(encoding="utf-8")
    for set_up in SET_UPS.values():
        [row] = [line for line in manual.splitlines() if line.startswith(f"| `{set_up.package}` |")]
        assert pins[set_up.package] in row.split("|")[2]
