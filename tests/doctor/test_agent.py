"""`doctor -- COMMAND`, with real child processes."""

import sys

import pytest

from tests.instrumentation.servers import Provider

pytestmark = pytest.mark.slow

AGENT = """
import sys, urllib3, otel_consistency

def post(path, **body):
    return urllib3.request("POST", sys.argv[1] + path, json=body).json()

otel_consistency.ConsistencyInstrumentor().instrument(redact=lambda text: text.replace("Ann", "[name]"))
print("The agent's own output.")
asked = [{"role": "user", "content": "Where is my order?"}]
tools = [{"type": "function", "function": {"name": "lookup"}}]
reply = post("/chat/completions", model="gpt", messages=asked, tools=tools)["choices"][0]["message"]
results = [{"role": "tool", "tool_call_id": call["id"], "content": "ok"} for call in reply["tool_calls"]]
post("/chat/completions", model="gpt", messages=[*asked, reply, *results], tools=tools)
post("/v1/completions?key=sk-secret", model="old", prompt="Hello")
with otel_consistency.run("billing"):
    post("/v1/models/gemini:generateContent", contents=[{"parts": [{"text": "I am Ann"}]}])
    post("/chat/completions", model="gpt", messages=asked, novel_field=1)
import xai_sdk
"""


@pytest.fixture
def run(command):
    def run(*words, own=(), **settings):
        return command("--json", *own, last=("--", *map(str, words)), **settings)

    return run


def test_it_says_what_became_of_each_call(run, tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    (tmp_path / "xai_sdk.py").touch()
    with Provider() as live, Provider() as replays:
        result = run(sys.executable, tmp_path / "agent.py", live.url, replay_url=replays.url)
    assert "Its real tools will run" in result.stderr
    calls = result.findings.of("call")
    fields = ("recorded", "run", "agent", "site", "endpoint", "skip")
    assert [(call.status, *map(call.data.get, fields)) for call in calls] == [
        ("ok", True, 1, None, "start", "default", None),
        ("ok", True, 1, None, "after:cancel", "default", None),
        ("fail", False, None, None, None, None, None),
        ("fail", True, 2, "billing", "start", None, "no_endpoint"),
        ("warn", True, 2, "billing", "start", None, "unsafe_field"),
    ]
    assert "/v1/completions" in calls[2].message
    assert "--provider gemini" in calls[3].fix
    assert "--allowed-fields novel_field" in calls[4].fix
    assert ["xai_sdk" in finding.message for finding in result.findings.of("agent", "warn")] == [True]
    assert (result.exit_code, "sk-secret" in result.output) == (1, False)
    assert not any(b"my order" in request.body for request in replays.requests)


@pytest.mark.parametrize(
    ("arguments", "messages"),
    [
        (["-c", "raise SystemExit(3)"], ["The command ended with status 3.", "No model call was seen."]),
        (["-I", "-c", "pass"], ["The command did not load otel-consistency."]),
    ],
)
def test_an_agent_that_records_nothing_is_told_why(arguments, messages, run):
    assert [finding.message for finding in run(sys.executable, *arguments).findings.of("agent")] == messages


def test_an_agent_that_does_not_end_is_interrupted_in_time(run):
    result = run(sys.executable, "-c", "import time; time.sleep(200)", own=["--listen", "0.5"])
    assert not any("status" in finding.message for finding in result.findings.of("agent"))


def test_a_command_that_cant_start_is_a_bad_option(command):
    result = command(last=("--", "agent.py"))
    assert (result.exit_code, "doctor -- python agent.py" in result.stderr) == (2, True)
