"""The other forms of each tool's runs, and of saved requests."""

import json

import pytest

from otel_consistency_collector import InputError, providers, score
from otel_consistency_collector.model import Api, Decision, Fidelity, Skip
from otel_consistency_collector.offline.readers.runs import read_runs
from tests.support.formats import SETTINGS, archived, bodies, loaded, read
from tests.support.provider import call
from tests.support.recordings import tool_call

USER, DONE = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Done."}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": "ok"}
LANGCHAIN = loaded("langchain.json")
MEMBERS = loaded("inspect-eval-members.json")


def roles(body):
    return " ".join(message["role"] for message in body["messages"])


@pytest.mark.parametrize("form", LANGCHAIN)
def test_langchains_messages_in_each_form(form):
    recording = read({"values": {"messages": LANGCHAIN[form]}}, LANGCHAIN[form])
    for run in recording.runs:
        assert [step.live for step in run.steps] == [call("add", x=1, y=2), Decision("300")]
    request = recording.runs[1].steps[1].request
    assert (roles(request.body), request.input_tokens) == ("user assistant tool", 50)
    assert request.model.startswith("claude" if "anthropic" in form else "gpt-4o-mini")
    assert ("c2ln" in json.dumps(request.body)) == ("anthropic" in form)  # The signature of its thinking.
    assert score([LANGCHAIN[form][1], tool_call("add", y=2, x=1), LANGCHAIN[form][3]]).groups == (0, 0, 1)


def test_langchains_reasoning_and_signatures_go_back():
    extra = {"reasoning_content": "Hm.", "__gemini_function_call_thought_signatures__": {"c1": "c2ln"}}
    asked = {"type": "ai", "content": "", "additional_kwargs": extra}
    asked["invalid_tool_calls"] = [{"id": "c1", "name": "add", "args": "{oops", "error": "no JSON"}]
    sent = bodies(read([USER, asked, RESULT, DONE]))[1]["messages"][1]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["function"]["arguments"]) == ("Hm.", "{oops")
    assert sent["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "c2ln"}}


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": "", "additional_kwargs": {"tool_outputs": [{"type": "x"}]}},
        {"role": "assistant", "content": None, "actions": [{"tool": "refund"}]},
        {"role": "assistant", "message": None, "value": "Yes"}
        | {"message": {"role": "assistant", "value": "Yes"}},
        {"role": "assistant", "content": "On it.", "tool_uses": [{"name": "refund"}]},
        {"role": "assistant", "content": [{"type": "text", "value": "Yes"}]},
        {"role": "assistant", "tool_calls": [{"toolName": "refund"}]},
        {"role": "assistant", "tool_calls": [{"name": "refund", "kwargs": {"amount": 1}}]},
        {"role": "assistant", "content": [{"type": "function-request", "name": "refund"}]},
    ],
)
def test_what_is_not_understood_is_never_an_empty_answer(message):
    with pytest.raises(InputError, match="candidate 1 can't be read"):
        score([message] * 2)
    recording = read_runs([], [[USER, message, USER, DONE]], SETTINGS)
    assert (len(recording.problems), [step.skip for step in recording.runs[0].steps]) == (1, [Skip.MALFORMED])


def test_blocks_with_no_type_are_text_or_are_refused():
    said, result = (
        USER | {"content": [block]} for block in ({"text": "Hi"}, {"toolResult": {"content": []}})
    )
    assert bodies(read([said, DONE]))[0]["messages"][0]["content"] == [{"type": "text", "text": "Hi"}]
    assert "`toolResult`" in read_runs([], [[result, DONE]], SETTINGS).problems[0].cause


def test_a_reply_that_is_only_thought_is_no_candidate():
    assert score([{"role": "assistant", "content": "", "reasoning_content": "Hm."}] * 3).stability is None


@pytest.mark.parametrize(
    ("first", "second", "steps"),
    [
        ({}, {}, 1),
        ({"id": "m", "stop_reason": "tool_use"}, {"id": "m"}, 1),
        ({"name": "planner"}, {"name": "critic"}, 2),
        ({"finish_reason": "stop"}, {}, 2),
        ({"usage": {"prompt_tokens": 5}}, {"usage": {"prompt_tokens": 9}}, 2),
    ],
)
def test_replies_in_a_row_are_one_step_unless_they_show_two_calls(first, second, steps):
    (run,) = read([USER, DONE | first, tool_call("refund") | second]).runs
    assert (len(run.steps), run.steps[-1].live.tool_calls[0].name) == (steps, "refund")


def test_inspects_calls_are_exact_where_logged_and_rebuilt_alike_where_not(tmp_path):
    exact = read(archived(tmp_path, MEMBERS))
    members = json.loads(json.dumps(MEMBERS).replace('"call":', '"unlogged":'))
    rebuilt = read(archived(tmp_path, members))
    assert sorted(len(run.steps) for run in exact.runs) == [0, 0, 2, 2, 2, 2]
    assert [{s.fidelity for r in each.runs for s in r.steps} for each in (exact, rebuilt)] == [
        {Fidelity.EXACT},
        {Fidelity.REBUILT},
    ]
    assert bodies(rebuilt) == [
        {k: v for k, v in body.items() if k != "tool_choice"} for body in bodies(exact)
    ]
    assert bodies(exact)[0]["messages"][0]["content"].startswith("You convert units.")


@pytest.mark.parametrize(
    "thought",
    [{"reasoning": "c2ln", "summary": "Hm.", "redacted": True}, {"reasoning": "Hm.", "signature": "c2ln"}],
)
def test_inspects_log_of_claudes_thinking_goes_back_signed(thought):
    log = loaded("inspect-ai")
    reply = DONE | {"model": "claude-sonnet-4-5", "content": [thought | {"type": "reasoning"}, "Yes."]}
    log["samples"][0]["messages"] = [USER, reply, USER, DONE]
    blocks = bodies(read(log))[1]["messages"][1]["thinking_blocks"]
    assert blocks == [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}]


def test_an_inspect_scorers_calls_are_not_the_agents():
    sample = MEMBERS["samples/cm_epoch_1.json"]
    scorer = next(event for event in sample["events"] if event.get("type") == "scorer")
    graded = next(event for event in sample["events"] if event["event"] == "model") | {
        "span_id": scorer["id"]
    }
    log = MEMBERS["header.json"] | {"samples": [sample | {"events": [*sample["events"], graded]}]}
    assert len(bodies(read(log))) == 2


def test_the_tau2_agent_does_not_see_the_users_own_tools():
    results = loaded("tau2-bench")
    results["info"]["environment_info"]["tool_defs"] = {"extend_hire": {"doc": "Extends.", "params": None}}
    results["simulations"][0]["messages"][1:1] = [
        {
            "role": "user",
            "content": None,
            "tool_calls": [{"id": "u", "name": "check_phone", "arguments": {}}],
        },
        {"role": "tool", "id": "u", "content": "off", "requestor": "user"},
    ]
    body = bodies(read(results))[1]
    assert (roles(body), body["tools"][0]["function"]["description"]) == (
        "system assistant user assistant tool",
        "Extends.",
    )


def test_swe_agent_replays_its_queries_and_no_demonstration():
    saved = loaded("swe-agent")
    saved["replay_config"]["agent"]["model"]["name"] = "openai/gpt-4o"
    saved["replay_config"] = json.dumps(saved["replay_config"])
    history = saved["history"]
    history[1:1] = [USER | {"agent": "main"}, DONE | {"agent": "main", "is_demo": True}]
    history.append(DONE | {"agent": "main", "content": "Exit due to cost limit"})
    assert [(len(body["messages"]), body["model"]) for body in bodies(read(saved))] == [
        (4, "gpt-4o"),
        (6, "gpt-4o"),
    ]
    for step, end in zip(saved["trajectory"], (4, 6), strict=True):
        step["query"] = history[:1] + history[3:end]
    assert list(map(roles, bodies(read({"attempts": [saved]})))) == [
        "system user",
        "system user assistant tool",
    ]


def test_an_attempt_that_swe_agent_rejected_does_not_shift_the_queries():
    saved = loaded("swe-agent")
    history, steps = saved["history"], saved["trajectory"]
    steps.insert(0, {"action": "", "thought": "", "response": "No command."})
    for step, query in zip(steps, (history[:2], [*history[:2], DONE, USER], history[:4]), strict=True):
        step["query"] = query
    assert list(map(roles, bodies(read(saved)))) == [
        "system user assistant user",
        "system user assistant tool",
    ]


def test_mini_swe_agent():
    info = {"config": {"model": {"model_name": "openai/gpt-4o", "model_kwargs": {"temperature": 0}}}}
    messages = [USER, DONE | {"extra": {"cost": 1}}, {"role": "exit", "content": ""}]
    saved = {"trajectory_format": "mini-swe-agent-1.1", "info": info, "messages": messages}
    assert bodies(read(saved)) == [{"model": "gpt-4o", "temperature": 0, "messages": [USER]}]


def test_atif():
    def agent(*ids, results=(), **fields):
        calls = [{"tool_call_id": id, "function_name": "ls", "arguments": {"path": id}} for id in ids]
        return {
            "source": "agent",
            "message": "",
            "tool_calls": calls,
            "observation": {"results": list(results)},
        } | fields

    steps = [
        {"source": "system", "message": "You list files."},
        {"source": "user", "message": [{"type": "text", "text": "Hi"}]},
        agent("a", results=[{"source_call_id": "a", "content": "x"}], is_copied_context=True),
        agent(
            "b",
            "c",
            results=[{"content": "one screen"}],
            reasoning_content="Hm.",
            metrics={"prompt_tokens": 7},
        ),
        agent(message="ls -l", results=[{"content": "y"}], model_name="gpt-4.1"),
        agent(message="Done."),
    ]
    inner = {"trajectory_id": "sub", "agent": {"name": "helper"}, "steps": [steps[1], steps[-1]]}
    saved = {
        "schema_version": "ATIF-v1.7",
        "session_id": "s",
        "steps": steps,
        "subagent_trajectories": [inner],
    }
    run, helper = read(saved | {"agent": {"name": "lister", "model_name": "openai/gpt-4o"}}).runs
    assert (run.id, run.agent, helper.id, len(helper.steps)) == ("s", "lister", "s/sub", 1)
    assert [step.request.model for step in run.steps] == ["gpt-4o", "gpt-4.1", "gpt-4o"]
    last = run.steps[-1].request.body
    assert roles(last) == "system user assistant tool assistant tool tool assistant user"
    assert (last["messages"][4]["reasoning_content"], last["messages"][6]["content"]) == ("Hm.", "one screen")
    assert run.steps[0].request.input_tokens == 7


def atif(*steps):
    said = [{"source": "agent", "message": "Done."} | step for step in steps]
    return {"schema_version": "ATIF-v1.7", "steps": [{"source": "user", "message": "Hi"}, *said]}


def test_atif_steps_that_each_count_a_call_are_not_joined():
    assert len(bodies(read(atif({"llm_call_count": 1}, {"llm_call_count": 1})))) == 2


@pytest.mark.parametrize(
    "odd",
    [
        {"observation": "x"},
        {"observation": {"results": ["x"]}},
        {"observation": {"results": [{"output": "x"}]}},
        {"tool_calls": {"function_name": "ls"}},
    ],
)
def test_what_an_atif_step_holds_in_another_shape_is_not_taken_for_empty(odd):
    recording = read_runs([], [atif(odd, {"source": "user"}, {})], SETTINGS)
    assert (len(recording.problems), recording.runs[0].steps[-1].skip) == (1, Skip.MALFORMED)


CHAT = {"model": "m", "messages": [USER, DONE, USER], "logit_bias": {"1": 2}}
REPLY = {"choices": [{"message": DONE, "finish_reason": "stop"}], "usage": {"prompt_tokens": 9}}


@pytest.mark.parametrize(
    ("record", "live"),
    [
        (CHAT, None),
        (CHAT | {"timestamp": 1, "api_key": "secret"}, None),
        (CHAT | {"id": "r", "response": REPLY}, "Done."),
        ({"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": CHAT}, None),
        ({"id": "a", "request": CHAT, "response": DONE}, "Done."),
        ({"request": json.dumps(CHAT), "response": "Done."}, "Done."),
        (
            {"request": {"headers": {}, "body": CHAT}, "response": {"status_code": 200, "body": REPLY}},
            "Done.",
        ),
        ({"request": CHAT, "response": {"error": {"message": "overloaded"}}}, None),
        ({"request": CHAT, "status": 502, "response": "Bad Gateway"}, None),
        ({"request": CHAT, "response": 'data: {"choices": []}\n\ndata: [DONE]'}, None),
        (CHAT | {"run_id": "r", "response": REPLY}, "Done."),
    ],
)
def test_a_saved_request_is_one_exact_step(record, live):
    ((step,),) = (run.steps for run in read(record).runs)
    assert (step.request.body, step.fidelity, step.live and step.live.text) == (CHAT, Fidelity.EXACT, live)


@pytest.mark.parametrize(
    ("record", "api"),
    [
        ({"model": "m", "messages": [USER]}, Api.CHAT),
        ({"model": "m", "input": "Hi", "instructions": "Be brief."}, Api.RESPONSES),
        (
            {"custom_id": "a", "params": {"model": "m", "system": "S", "max_tokens": 9, "messages": [USER]}},
            Api.MESSAGES,
        ),
        (
            {
                "url": "https://x/v1beta/models/m:generateContent",
                "body": {"contents": [{"parts": [{"text": "Hi"}]}]},
            },
            Api.GEMINI,
        ),
        ({"modelId": "m", "messages": [{"role": "user", "content": [{"text": "Hi"}]}]}, Api.CONVERSE),
        ({"model": "m", "messages": [USER], "options": {"temperature": 1}}, Api.OLLAMA),
        ({"model": "m", "prompt": "Hi", "options": {"temperature": 1}}, Api.OLLAMA_GENERATE),
    ],
)
def test_a_saved_request_keeps_its_api(record, api):
    request = read(record).runs[0].steps[0].request
    assert (request.api, request.model) == (api, "m")


def test_a_record_that_may_be_a_run_or_a_request_hides_neither():
    for record in (
        CHAT | {"customer": 7},
        CHAT | {"id": "r"},
        {"messages": CHAT["messages"], "temperature": 1},
    ):
        assert list(map(roles, bodies(read(record)))) == ["user", "user assistant user"]
    named = read(CHAT | {"run_id": "r"})
    assert len(bodies(named)) == 1 and "put its body under `request`" in named.notices[0]
    assert roles(named.runs[0].last_request.request.body) == "user assistant user"
    assert read(CHAT | {"task_id": "t", "reward": 0}).runs[0].last_request is None


@pytest.mark.parametrize(
    "tool",
    [{"type": "function", "function": {"name": "f"}}, {"name": "f", "input_schema": {"type": "object"}}],
)
def test_a_field_of_the_log_does_not_turn_a_function_into_a_hosted_tool(tool):
    (run,) = read({"model": "m", "max_tokens": 9, "messages": [USER], "tools": [tool], "customer": 7}).runs
    assert [providers.check(step.request) for step in run.steps] == [None]


def test_a_batch_lists_requests_and_a_bad_one_costs_only_itself():
    batch = {"requests": [7, {"custom_id": "a", "params": CHAT}, CHAT]}
    recording = read_runs([], [batch, {"recordId": "b", "modelInput": CHAT}], SETTINGS)
    assert [run.id for run in recording.runs] == ["a", "request 3", "b"]
    assert (bodies(recording), len(recording.problems)) == ([CHAT] * 3, 1)


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"type": "any"}, "required"),
        ({"type": "tool", "name": "f"}, {"type": "function", "function": {"name": "f"}}),
        ("none", "none"),
    ],
)
def test_a_rebuilt_request_has_its_tool_choice_in_its_own_api(given, sent):
    assert bodies(read({"messages": [USER, DONE], "tool_choice": given}))[0]["tool_choice"] == sent


@pytest.mark.parametrize(
    "held",
    [
        {"content": "Sure.", "tool_call_chunks": [{"name": "refund", "args": "{}"}]},
        {"content": "Sure.", "parts": [{"type": "tool-invocation", "toolName": "refund"}]},
        {"content": "", "metadata": {"tool_calls": [{"name": "refund"}]}},
    ],
)
def test_a_call_beside_the_content_is_not_overlooked(held):
    with pytest.raises(InputError, match="it holds"):
        score([{"role": "assistant"} | held] * 2)
