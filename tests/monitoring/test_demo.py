"""Every query, against a real Prometheus that scrapes the demo."""

import math
import re
import subprocess
import time

import pytest

from tests.monitoring.shipped import BOARDS, PANELS, PROMETHEUS, QUERIES, filled
from tests.support import needs
from tests.support.processes import clean_environment, eventually, free_port, running
from tests.support.prometheus import prometheus
from tests.support.service import COMMAND, get

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def demo():
    needs.program("prometheus")
    address = f"127.0.0.1:{free_port()}"
    with running(
        [*COMMAND, "demo", "--stay", "--http", address], stdout=subprocess.DEVNULL, env=clean_environment()
    ):
        yield f"http://{address}"


@pytest.fixture(scope="module")
def scraper(demo, tmp_path_factory):
    with prometheus(
        tmp_path_factory.mktemp("prometheus"), demo, rule_files=[str(PROMETHEUS / "rules.yml")]
    ) as server:
        # The provider's change is the demo's last scene.
        eventually(lambda: server.query("agent_consistency_provider_changed == 1"), 400)
        yield server


def has_data(scraper, query):
    # What comes before the window needs a window that is shorter than the demo.
    expression = filled(query["expr"], window="10s" if "offset $window" in query["expr"] else "1h")
    if query.get("instant"):
        return any(map(math.isfinite, scraper.query(expression).values()))
    now = time.time()
    found = scraper.api("query_range", query=expression, start=now - 10, end=now, step=5)["result"]
    return any(math.isfinite(float(value)) for series in found for _, value in series["values"])


def test_the_demo_fills_every_query_and_variable(scraper):
    empty = dict(QUERIES)
    deadline = time.monotonic() + 120  # The estimates are made every few seconds.
    while empty and time.monotonic() < deadline:
        empty = {name: query for name, query in empty.items() if not has_data(scraper, query)}
        time.sleep(1)
    assert list(empty) == []
    for variable in BOARDS["reliability"]["templating"]["list"]:
        # Only Kubernetes adds a namespace.
        if variable["type"] == "query" and variable["name"] != "namespace":
            selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            assert scraper.api(f"label/{label}/values", **{"match[]": filled(selector)}), label


def test_exemplars_and_links_lead_into_the_inspector(demo, scraper):
    with_exemplars = [filled(query["expr"]) for query in QUERIES.values() if query.get("exemplar")]
    assert len(with_exemplars) == 2
    for expression in with_exemplars:
        ids = scraper.api("query_exemplars", query=expression)[0]["exemplars"][0]["labels"]
        assert get(f"{demo}/traces/{ids['trace_id']}?span={ids['span_id']}")
    site = scraper.api("query", query="topk(1, agent_consistency_steps_flagged_total)")["result"][0]["metric"]
    for link in set(re.findall(r"\$\{inspector:raw\}([^']*)", str(PANELS))):
        assert get(demo + re.sub(r"\$\{[\w.]+\.(\w+):percentencode\}", lambda name: site[name[1]], link))


def test_the_rules_run_and_only_the_provider_change_pages(scraper):
    def rules():
        return [rule for group in scraper.api("rules")["groups"] for rule in group["rules"]]

    eventually(lambda: all(rule["health"] != "unknown" for rule in rules()), 120)
    assert [rule["name"] for rule in rules() if rule["health"] != "ok"] == []
    firing = eventually(lambda: scraper.query('ALERTS{alertstate="firing"}', by="alertname"))
    assert firing.keys() - {"AgentConsistencyProviderRaisedFlipRate"} == {"AgentConsistencyProviderChanged"}
