import re
import signal
import subprocess

import pytest

from otel_consistency_collector.demo.model import SimulatedModel
from tests.support.processes import clean_environment, running
from tests.support.provider import error, simulated
from tests.support.service import COMMAND, cli

pytestmark = pytest.mark.slow


def test_the_demo_finds_the_near_tie_proves_a_guideline_and_sees_the_provider_change():
    result = cli("demo")
    assert (result.returncode, result.stderr) == (0, "")
    rates = dict(re.findall(r"^  ([\w-]+) +\d+ +\d+ +([\d.]+) *$", result.stdout, re.MULTILINE))
    # A third of the tickets flip at 2 × 0.6 × 0.4, and a reworded reply is no flip.
    assert (
        0.1 < float(rates["choose-remedy"]) < 0.22 and rates["find-order"] == rates["write-reply"] == "0.00"
    )
    for said in (
        "provider is simulated",
        "gain is simulated",
        "tool: re",
        "Verdict: passed",
        "Detected at pass",
        "Please phone the shop",
    ):
        assert said in result.stdout
    assert re.search(r"guided +\d+ +0\.0\d", result.stdout)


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
