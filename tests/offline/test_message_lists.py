import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector.model import Fidelity, Skip
from otel_consistency_collector.offline.plan import Plan
from otel_consistency_collector.offline.readers.runs import read_runs
from otel_consistency_collector.settings import Settings
from tests.support import needs
from tests.support.provider import call
from tests.support.recordings import conversation, tool_call, write_lines

SETTINGS = Settings()
USER, RESULT = {"role": "user", "content": "Hi"}, {"role": "tool", "tool_call_id": "c1", "content": "ok"}
DONE = {"role": "assistant", "content": "Done."}
PLAIN = [USER, tool_call("refund", amount=100), RESULT, DONE]


def read(*values, **defaults):
    return read_runs([], values, SETTINGS, **defaults)


def test_each_reply_is_a_step_whose_request_is_all_that_came_before():
    (run,) = read({"id": "r", "model": "m", "top_p": 0.9, "messages": [*PLAIN, USER]}, model="other").runs
    assert [step.site for step in run.steps] == ["start", "after:refund"]
    assert [step.request.body["messages"] for step in run.steps] == [PLAIN[:1], PLAIN[:3]]
    assert run.steps[0].live == call("refund", amount=100)
    assert (run.id, run.steps[0].request.model, run.steps[0].request.body["top_p"]) == ("r", "m", 0.9)
    assert {step.fidelity for step in run.steps} == {Fidelity.REBUILT}


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        (json.dumps(PLAIN, indent=2), 1),
        ("\n".join(map(json.dumps, PLAIN)), 1),
        (json.dumps(PLAIN) + "\n" + json.dumps(PLAIN), 2),
        (json.dumps([PLAIN, PLAIN]), 2),
        (json.dumps({"traj": PLAIN}) + "\n" + json.dumps(PLAIN), 2),
    ],
)
def test_layouts(tmp_path, text, runs):
    path = write_lines(tmp_path / "runs", text)
    recording = read_runs([path, tmp_path / "." / "runs"], [], SETTINGS)
    assert ([len(run.steps) for run in recording.runs], recording.problems) == ([2] * runs, ())


@pytest.mark.parametrize(
    ("given", "outcome"),
    [("success", True), ("PASS", True), ("failed", False), ("error", False), (0.9, False), ("n/a", None)],
)
def test_outcomes_are_read_as_passk_reads_them(given, outcome):
    recording = read(conversation(outcome=given))
    assert recording.runs[0].facts.outcome is outcome
    assert not any("Pass^k" in notice for notice in recording.notices)


@pytest.mark.parametrize("fields", [{"outcome": "escalated"}, {"reward": 3}])
def test_an_outcome_that_is_unclear_is_left_out_and_told(fields):
    recording = read(conversation(**fields))
    assert recording.runs[0].facts.outcome is None
    assert any("Pass^k leaves out 1 run" in notice for notice in recording.notices)


def test_a_message_in_another_style_is_not_replayed_as_an_empty_one():
    recording = read([{"role": "user", "parts": [{"text": "Hi"}]}, DONE, USER, DONE])
    assert "it holds `parts`" in recording.problems[0].cause
    assert {step.skip for step in recording.runs[0].steps} == {Skip.MALFORMED}


CALL = PLAIN[1]["tool_calls"][0]
STYLES = {
    "annotated": [USER | {"rating": 5}, PLAIN[1] | {"thinking": "Hm"}, RESULT | {"name": "refund"}, DONE],
    "no id on the result": [USER, PLAIN[1], {"role": "tool", "content": "ok"}, DONE],
    "calls as content": [
        USER,
        {"role": "assistant", "content": [CALL | {"type": "function_call"}]},
        RESULT,
        DONE,
    ],
    "anthropic": [
        USER,
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "c1", "name": "refund", "input": {"amount": 100}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "ok"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
    ],
    "responses": [
        USER,
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "call_id": "c1", **CALL["function"]},
        {"type": "function_call_output", "call_id": "c1", "output": "ok"},
        {"role": "assistant", "content": [{"type": "output_text", "text": "Done."}]},
    ],
}


@pytest.mark.parametrize("style", STYLES)
def test_other_styles_become_the_same_requests(style):
    assert read(STYLES[style]).runs[0].steps == read(PLAIN).runs[0].steps


def test_tools_are_derived_from_the_calls_of_the_whole_file():
    other = [USER, tool_call("refund", amount=1.5, items=[{"sku": "a"}]), RESULT, tool_call("close")]
    toolless = [{"role": "system", "content": "Another agent."}, USER, DONE]
    first, _, third = (run.steps[0].request.body for run in read(PLAIN, other, toolless).runs)
    close, refund = (tool["function"] for tool in first["tools"])
    item = {"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]}
    assert close["name"] == "close"
    assert refund["parameters"] == {
        "type": "object",
        "properties": {"amount": {"type": "number"}, "items": {"type": "array", "items": item}},
        "required": ["amount"],
    }
    assert "tools" not in third


def test_an_altk_trajectory_scores_its_messages_but_not_its_context():
    tools = [{"type": "function", "function": {"name": "refund", "description": "Pays back."}}]
    saved = {
        "trace_id": "t",
        "model": "unknown",
        "tools": tools,
        "context_messages": PLAIN[:3],
        "messages": [DONE],
    }
    (run,) = read(saved, model="m", temperature=0).runs
    assert [step.request.body for step in run.steps] == [
        {"model": "m", "temperature": 0, "tools": tools, "messages": PLAIN[:3]}
    ]


def test_altks_intermediate_form_gives_the_same_steps():
    replies = [("tool_calls", json.dumps([CALL], indent=2), 1), ("content", "Done.", 3)]
    steps = [
        {"raw_response_type": kind, "raw_response": raw, "messages": PLAIN[:at], "llm_params": {"model": "m"}}
        for kind, raw, at in replies
    ]
    assert read({"task": "Hi", "steps": steps}).runs[0].steps == read(PLAIN, model="m").runs[0].steps


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"messages": [*PLAIN[:2], "BAD", DONE]}),
        json.dumps([*PLAIN[:2], "BAD", DONE]).replace('"BAD"', "{oops}"),
        "\n".join(map(json.dumps, [*PLAIN[:2], "BAD", DONE])).replace('"BAD"', "{oops}"),
    ],
)
def test_steps_after_an_unreadable_message_are_not_replayed_without_it(tmp_path, text):
    recording = read_runs([write_lines(tmp_path / "runs", text)], [], SETTINGS)
    assert [step.skip for step in recording.runs[0].steps] == [None, Skip.MALFORMED]
    assert len(recording.problems) == 1


def test_a_result_whose_call_was_lost_makes_later_steps_incomplete():
    (run,) = read([USER, DONE, RESULT, DONE]).runs
    assert [step.skip for step in run.steps] == [None, Skip.INCOMPLETE]


def test_a_tool_error_and_the_repeat_of_its_call_are_noted():
    facts = read([*PLAIN[:2], RESULT | {"content": "Error: no"}, PLAIN[1]]).runs[0].facts
    assert (facts.had_error, facts.tool_errors, facts.repeated_call) == (True, 1, True)


def test_a_run_names_its_tier_its_scenario_and_its_error():
    facts = read({"messages": PLAIN, "tier": "hard", "scenario": 7, "error": "timed out"}).runs[0].facts
    assert (facts.tier, facts.scenario, facts.had_error, facts.tool_errors) == ("hard", "7", True, 0)


@pytest.mark.parametrize("spell", [int, float, str])
def test_numbers_may_be_spelled_in_any_way(spell):
    saved = conversation(task_id=spell(7), trial=spell(2), reward=spell(1), temperature=spell(0))
    (run,) = read(saved).runs
    assert (run.id, run.facts.outcome, run.steps[0].request.body["temperature"]) == ("7/2", True, 0)


def test_redaction_applies_to_message_lists_too():
    (run,) = read_runs([], [conversation(1)], Settings(redact_patterns=[r"\bme\b"])).runs
    assert run.steps[0].request.body["messages"][1]["content"] == "Refund [REDACTED]."
    assert run.steps[0].fidelity is Fidelity.REDACTED


WORDS = """messages traj steps context_messages llm_params raw_response raw_response_type system tools model
role content tool_calls function name arguments type text tool_use tool_result function_call
function_call_output assistant user tool reward temperature max_tokens tool_call_id trial"""
words = st.sampled_from(WORDS.split())
junk = st.recursive(
    words | st.none() | st.floats() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=8,
)
fields = st.dictionaries(words, junk, max_size=3)


@pytest.mark.slow
@given(fields, fields, st.integers(0, 5))
def test_no_shape_of_record_raises_or_costs_its_neighbour(on_run, on_message, at):
    run = conversation(2)
    run["messages"][at] |= on_message
    recording = read(run | on_run, {"steps": [{"messages": PLAIN} | on_run]}, on_run, conversation(id="good"))
    plan = Plan(recording, SETTINGS, None)
    assert recording.runs[-1].id == "good"
    assert plan.forecast(plan.jobs).cost.replays >= 3


def test_tau_bench():
    recording = read_runs([needs.shared("data/tau-bench-airline/gpt-4o-airline.json.gz")], [], SETTINGS)
    assert (len(recording.runs), recording.problems) == (200, ())
    assert [step.skip for run in recording.runs for step in run.steps] == [None] * 2454
    assert sum(run.facts.outcome for run in recording.runs) == 84
    assert len(recording.runs[0].steps[0].request.body["tools"]) == 14


@pytest.mark.parametrize("temperature", [float("nan"), float("inf"), "warm", [0]])
def test_a_temperature_that_is_no_number_is_a_problem(temperature):
    (problem,) = read({"messages": PLAIN, "temperature": temperature}).problems
    assert "`temperature` is not a number" in problem.cause
