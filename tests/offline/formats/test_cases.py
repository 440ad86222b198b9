"""Each file of `cases/`, through the command that a user would run."""

import json

import pytest

from tests.support.formats import case, figures, loaded, passk
from tests.support.provider import call, cycle, error, simulated
from tests.support.recordings import invoke


def analyze(name, provider, *options):
    result = invoke("analyze", case(name), "--replay-url", provider.url, "--json", *options)
    return result, json.loads(result.stdout)


@pytest.mark.parametrize(
    ("name", "format", "expected"),
    [
        ("promptfoo", "promptfoo results", (3, 0.667, 0.667)),
        ("terminal-bench", "terminal-bench results", (4, 0.5, 0.25)),
        ("inspect-ai", "Inspect AI logs", (3, 0.5, 0.333)),
    ],
)
def test_results_give_the_figure_that_the_file_states(name, format, expected):
    report = passk(case(name))
    assert (figures(report), report["files"][0]["format"]) == (expected, format)
    assert report["notes"][-1].endswith(f"is {expected[1]:.3f}, and its runs agree.")
    text = invoke("passk", case(name)).stdout
    assert format in text and report["files"][0]["rule"] in text


@pytest.mark.parametrize(("name", "message"), [("date-column", "--task-column"), ("bad-byte", "line 4")])
def test_a_table_that_would_mislead_stops(name, message):
    result = invoke("passk", case(name), "--k", 2)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


def test_calls_in_langchains_additional_kwargs_are_compared():
    result = invoke("score", case("langchain-kwargs"), "--json", "--fail-under", 1)
    scored = json.loads(result.stdout)
    assert (result.exit_code, scored["stability"], scored["groups"]) == (1, 0.4, [0, 1, 0, 1, 0])


def test_saved_requests_that_flip_fail_the_gate():
    torn = cycle(call("refund"), call("replace"))
    with simulated(lambda body: torn(body) if len(body["messages"]) > 1 else call("find_order")) as provider:
        result, report = analyze("saved-requests", provider, "--fail-under", 1)
    assert (result.exit_code, [run["score"] for run in report["runs"]]) == (1, [0.4] * 3)
    assert {len(sent.body["messages"]) for sent in provider.replays} == {3}


@pytest.mark.parametrize(
    ("name", "format", "runs", "model", "temperature"),
    [
        ("tau2-bench", "tau2-bench results", 2, "gpt-4o-mini", 0.7),
        ("jaeger", "Jaeger traces", 1, "gpt-4o-mini", 0.7),
        ("phoenix", "Phoenix spans", 1, "gpt-4o-mini", 0.7),
        ("swe-agent", "SWE-agent trajectories", 1, "gpt-4o", 1),
        ("langfuse-sdk", "OTLP, with spans of langfuse-sdk", 1, "gpt-4o-mini", 0.7),
        ("altk-evolve", "ALTK-Evolve trajectories", 1, "", None),
        ("google-adk", "OTLP", 1, "gpt-4o-mini", 0.7),
    ],
)
def test_each_run_has_two_steps_and_the_second_holds_a_call_and_its_result(
    name, format, runs, model, temperature
):
    with simulated() as provider:
        result, report = analyze(name, provider)
    assert (result.exit_code, f" as {format}" in result.stderr) == (0, True)
    assert [(len(run["steps"]), run["score"]) for run in report["runs"]] == [(2, 1)] * runs
    sent = max((each.body for each in provider.replays), key=lambda body: len(body["messages"]))
    assert (sent["model"], sent.get("temperature")) == (model, temperature)
    asked, answered = sent["messages"][-2:]
    assert asked["tool_calls"][0]["id"] == answered["tool_call_id"] == "call_1"
    assert asked["tool_calls"][0]["function"]["name"] in [tool["function"]["name"] for tool in sent["tools"]]


def test_tau2_bench_gives_outcomes_and_sends_the_policy():
    with simulated() as provider:
        _, report = analyze("tau2-bench", provider)
    assert [(run["task_id"], run["outcome"]) for run in report["runs"]] == [
        ("0", "success"),
        ("0", "failure"),
    ]
    policy = loaded("tau2-bench")["info"]["environment_info"]["policy"]
    assert all(policy in sent.body["messages"][0]["content"] for sent in provider.replays)


def test_a_signature_goes_back_with_its_call():
    def is_unsigned(received):
        calls = [each for message in received.body["messages"] for each in message.get("tool_calls", ())]
        return not all("extra_content" in each for each in calls)

    with simulated() as provider:
        provider.fail(error(400), when=is_unsigned)
        _, report = analyze("gemini-signature", provider)
    assert report["summary"]["scored"] == 2
