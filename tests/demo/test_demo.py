import re
import signal
import subprocess

import pytest

from otel_consistency_collector.demo.alert import ALERT, Flags, fires
from otel_consistency_collector.demo.model import SimulatedModel
from otel_consistency_collector.demo.shop import POLICY
from tests.monitoring.shipped import PROMETHEUS, promtool_test
from tests.support.processes import clean_environment, running
from tests.support.provider import error, simulated
from tests.support.service import COMMAND, cli

pytestmark = pytest.mark.slow


def test_the_demo_goes_from_a_bad_release_to_a_proven_fix_and_on():
    result = cli("demo")
    assert (result.returncode, result.stderr) == (0, "")
    said = result.stdout
    rates = dict(re.findall(r"^  ([\w-]+) +\d+ +\d+ +([\d.]+) *$", said, re.MULTILINE))
    assert rates["choose-remedy"] == rates["write-reply"] == "0.00"  # A reworded reply is no flip.
    # Half of the bad release's tickets flip at 2 × 0.6 × 0.4.
    assert 0.18 < float(re.search(r"^  1\.1 +\d+ of \d+ +([\d.]+)", said, re.MULTILINE)[1]) < 0.3
    scenes = [
        "provider is simulated",
        "Release 1.1 goes out",
        f"{ALERT}: at choose-remedy",
        "`refund` or `replace`",
        "it comes with version 1.1",
        f"- {POLICY}",
        "Saved 20 cases and 10 steady ones",
        "FAILED",
        "effect is simulated",
        "Broken: 0",
        "PASSED: 30 of 30 cases passed with the fix",
        "gain is simulated",
        "Verdict: passed",
        "Detected at pass",
        "Please phone the shop",
    ]
    places = [said.index(scene) for scene in scenes]
    assert places == sorted(places)
    assert re.search(r"guided +\d+ +0\.0\d", said)


def test_the_demos_alert_is_the_shipped_rule(tmp_path):
    """On each side of each of its thresholds, with the baseline in one hour and the rise in a later one.

    No count is at a threshold itself, since Prometheus extrapolates an increase a little.
    """
    pairs = [(Flags(0, 108), Flags(flagged, 72)) for flagged in (19, 20, 23, 24, 33)]
    pairs += [(Flags(20, 200), Flags(flagged, 100)) for flagged in (42, 44, 48, 50)]
    pairs += [(Flags(0, steps), Flags(29, recent)) for steps in (97, 101) for recent in (29, 31)]
    pairs += [(Flags(0, 20_000), Flags(flagged, 10_000)) for flagged in (480, 520)]
    assert sum(fires(*pair) for pair in pairs) == 7
    series = [
        {
            "series": f'agent_consistency_{name}_total{{mode="faithful", site="{site}"}}',
            "values": f"0x30 {before[at]}x119 {before[at] + now[at]}x40",
        }
        for site, (before, now) in enumerate(pairs)
        for at, name in enumerate(("steps_surely_flagged", "steps_compared"))
    ]
    firing = [{"labels": f'{{site="{site}"}}', "value": 1} for site, pair in enumerate(pairs) if fires(*pair)]
    query = f'group by (site) (ALERTS{{alertname="{ALERT}", alertstate="firing"}})'
    checks = [{"expr": query, "eval_time": "180m", "exp_samples": firing}]
    test = {"interval": "1m", "input_series": series, "promql_expr_test": checks}
    promtool_test(tmp_path, {"rule_files": [str(PROMETHEUS / "rules.yml")], "tests": [test]})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_quietly_and_leaves_no_store(tmp_path, number):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with running([*COMMAND, "demo"], env=clean_environment() | {"TMPDIR": str(tmp_path)}, **pipes) as demo:
        assert any("An agent handles" in line for line in demo.stdout) and list(tmp_path.iterdir())
        demo.send_signal(number)
        said, errors = demo.communicate()
    assert (demo.returncode, errors, list(tmp_path.iterdir())) == (0, "", []) and "Detected" not in said


def test_with_a_real_model_it_plays_a_few_tickets_and_does_not_claim_to_simulate():
    with simulated(SimulatedModel()) as provider:
        result = cli("demo", replay_url=provider.url, model="theirs")
    assert result.returncode == 0 and "find-order" in result.stdout and "simulated" not in result.stdout
    assert provider.replays and {received.body["model"] for received in provider.requests} == {"theirs"}


def test_a_model_that_refuses_is_explained():
    with simulated() as provider:
        provider.fail(error(404, "no such model"))
        result = cli("demo", replay_url=provider.url, model="typo")
    assert result.returncode == 2 and "--model" in result.stderr and "no such model" in result.stderr
