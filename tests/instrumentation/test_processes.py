"""Whole programs: started by `opentelemetry-instrument`, forked, and ended."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import clean_environment, free_port

pytestmark = pytest.mark.slow

PROGRAMS = Path(__file__).parent / "programs"
INSTRUMENT = Path(sys.executable).with_name("opentelemetry-instrument")
# The distro, where it is installed, would export to localhost:4317.
NO_EXPORTERS = {f"OTEL_{signal}_EXPORTER": "none" for signal in ("TRACES", "METRICS", "LOGS")}


def variables(provider, endpoint, **added):
    ours = {
        "OPENAI_BASE_URL": provider.url,
        "OPENAI_API_KEY": "key",
        "OTEL_CONSISTENCY_ENDPOINT": endpoint.url,
    }
    return clean_environment(**(ours | NO_EXPORTERS | added))


def asked(endpoint):
    return sorted(step.request["messages"][0]["content"] for step in endpoint.steps)


@pytest.fixture
def start(provider, endpoint):
    def start(*command, **added):
        environment = variables(provider, endpoint, **added)
        done = subprocess.run(
            command, env=environment, cwd=PROGRAMS, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    return start


def test_an_unmodified_agent_needs_only_variables(start, endpoint):
    added = {
        "OTEL_SERVICE_NAME": "shop",
        "OTEL_TRACES_SAMPLER": "always_off",
        "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "20",
        "OTEL_CONSISTENCY_REDACT_HOOK": "privacy:hide",
    }
    assert start(INSTRUMENT, sys.executable, "plain_agent.py", **added) == ""
    assert asked(endpoint) == ["I am [name]"] * 2
    assert {step.resource["service.name"] for step in endpoint.steps} == {"shop"}
    assert [step.get("agent_consistency.response.partial") for step in endpoint.steps] == [None, True]


def test_with_the_endpoint_down_the_agent_ends_well_and_the_loss_is_told(start):
    nowhere = f"http://127.0.0.1:{free_port()}"
    log = start(INSTRUMENT, sys.executable, "plain_agent.py", OTEL_CONSISTENCY_ENDPOINT=nowhere)
    assert "dropped 2 span(s)" in log
    assert "Traceback" not in log


def test_a_forked_child_sends_its_own_steps_and_not_its_parents(start, endpoint):
    start(sys.executable, "forking_agent.py")
    assert asked(endpoint) == ["child", "parent"]
    assert len({step.raw.trace_id for step in endpoint.steps}) == 2


def test_we_import_no_sdk_and_nothing_of_the_collector(start):
    program = (
        "import sys, otel_consistency; otel_consistency.ConsistencyInstrumentor().instrument();"
        "assert not sys.modules.keys() & {'openai', 'anthropic', 'otel_consistency_collector'}"
    )
    assert start(sys.executable, "-c", program) == ""
