"""The alerts, run by promtool."""

import re
import subprocess

import pytest
import yaml

from tests.monitoring.shipped import ALERTS, PROMETHEUS, promtool_test
from tests.support import needs

SUITES = {
    path.name: yaml.safe_load(path.read_text()) for path in sorted((PROMETHEUS / "tests").glob("*.yml"))
}
SHARES = {"x": 0.5, "y": 0.375, "z": 0.125}  # Powers of two add up exactly.


def on_three_replicas(series):
    """Counters are shared out and gauges repeated. Each pod also gets a label that the rules don't know."""
    is_counter = re.match(r"\w+_(total|sum|count)\{", series["series"])
    for pod, share in SHARES.items():
        factor = share if is_counter else 1
        yield {
            "series": series["series"].replace('instance="', f'node="{pod}", instance="{pod}-'),
            "values": re.sub(
                r"(?<![x\d.])[\d.]+",
                lambda number, factor=factor: str(float(number[0]) * factor),
                series["values"],
            ),
        }


def test_promtool_finds_no_fault():
    subprocess.run(
        [needs.program("promtool"), "check", "rules", "--lint-fatal", PROMETHEUS / "rules.yml"], check=True
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", SUITES)
def test_alerts_fire_and_stay_silent(name):
    subprocess.run([needs.program("promtool"), "test", "rules", PROMETHEUS / "tests" / name], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", SUITES)
def test_three_replicas_give_the_same_alerts_with_the_same_figures(name, tmp_path):
    tests = [
        test
        | {"input_series": [each for one in test.get("input_series", ()) for each in on_three_replicas(one)]}
        for test in SUITES[name]["tests"]
    ]
    promtool_test(tmp_path, SUITES[name] | {"rule_files": [str(PROMETHEUS / "rules.yml")], "tests": tests})


def test_every_alert_is_tested_firing_and_silent():
    checks = [
        check
        for suite in SUITES.values()
        for test in suite["tests"]
        for check in test.get("alert_rule_test", ())
    ]
    assert {check["alertname"] for check in checks if check.get("exp_alerts")} == ALERTS.keys()
    assert {check["alertname"] for check in checks if not check.get("exp_alerts")} == ALERTS.keys()


def test_every_alert_has_its_runbook_entry():
    runbook = (needs.ROOT / "docs" / "runbook.md").read_text(encoding="utf-8")
    assert re.findall(r"^## (AgentConsistency\w+)$", runbook, re.MULTILINE) == list(ALERTS)
    for name, alert in ALERTS.items():
        assert alert["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"
