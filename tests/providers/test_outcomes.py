"""What a reply or an error stands for: which decision, or whose fault."""

import json

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.model import Api, Decision, Request, ToolCall
from otel_consistency_collector.providers import errors
from otel_consistency_collector.settings import CompareSettings

GROQ = {"error": {"message": "Failed.", "code": "tool_use_failed", "failed_generation": "<function=ref"}}
PASSED_ON = {"error": {"message": f"litellm.BadRequestError: GroqException - {json.dumps(GROQ)}"}}
ROUTED = {"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL", "message": {}}


def groups(*candidates):
    comparison = Comparer(CompareSettings()).compare(candidates)
    assert not comparison.unsure_pairs
    return comparison.groups


@pytest.mark.parametrize(
    ("api", "reply", "shown"),
    [
        (Api.CHAT, GROQ, "<function=ref"),
        (Api.RESPONSES, GROQ, "<function=ref"),
        (Api.CHAT, PASSED_ON, ""),
        (Api.CHAT, {"choices": [ROUTED]}, ""),
        (Api.MESSAGES, {"content": [], "stop_reason": "schema_enforcement_failed"}, ""),
        (Api.MESSAGES, {"content": "I will", "stop_reason": "schema_enforcement_failed"}, "I will"),
    ],
)
def test_a_rejected_call_is_a_decision(api, reply, shown):
    assert providers.decisions(api, reply) == [Decision.malformed(shown)]


def test_rejected_calls_are_one_decision_and_no_other():
    good = Decision(tool_calls=(ToolCall("refund", "{}"),))
    assert groups(good, Decision.malformed("a"), Decision.malformed("b"), Decision("a")) == (0, 1, 1, 2)


def test_tools_of_one_name_differ_by_their_namespace_or_toolset():
    def responses(namespace):
        call = {"type": "function_call", "name": "find", "namespace": namespace, "arguments": "{}"}
        return providers.decision(Api.RESPONSES, {"output": [call]})

    def messages(toolset):
        call = {"type": "tool_use", "name": "wait", "toolset_name": toolset, "input": {}}
        return providers.decision(Api.MESSAGES, {"content": [call]})

    assert groups(responses("crm"), responses("billing"), responses("crm")) == (0, 1, 0)
    assert groups(messages("browser"), messages("computer"), messages(None)) == (0, 1, 2)
    history = [
        {"type": "function_call", "name": "find", "namespace": "crm", "call_id": "c"},
        {"type": "function_call_output", "call_id": "c", "output": "none"},
    ]
    declared = [{"type": "namespace", "name": "crm", "tools": [{"name": "find", "parameters": {"a": 1}}]}]
    request = Request(Api.RESPONSES, {"input": history, "tools": declared})
    assert providers.tools(request) == {"crm.find": {"a": 1}}
    assert providers.site(providers.turns(request)) == "after:find"


@pytest.mark.parametrize(("phases", "text"), [(["commentary", "final_answer"], "1"), (["commentary"], "0")])
def test_commentary_is_no_part_of_an_answer(phases, text):
    items = [{"role": "assistant", "phase": phase, "content": str(at)} for at, phase in enumerate(phases)]
    assert providers.decision(Api.RESPONSES, {"output": items}) == Decision(text)
    assert [turn.text for turn in providers.turns(Request(Api.RESPONSES, {"input": items}))] == [text]


@pytest.mark.parametrize(
    ("status", "error", "cause"),
    [
        (422, {"type": "budget_exceeded", "message": "Budget has been exceeded! Max budget: 10"}, "quota"),
        (400, {"message": "Your credit balance is too low to access the Anthropic API."}, "quota"),
        (400, {"message": 'OpenAIException - {"error": {"type": "insufficient_quota"}}'}, "quota"),
        (429, {"message": "insufficient_quota"}, "quota"),
        (422, {"type": "budget_exceeded", "message": "ExceededBudget: End User=ana over budget."}, None),
        (429, {"type": "budget_exceeded", "message": "Key: k, exceeded budget for model=gpt-5"}, None),
        (400, {"message": "Invalid schema for function 'get_credit_balance'."}, None),
        (400, {"message": "Unknown tool set_spend_limit", "param": "tools[0].budget_exceeded"}, None),
        (400, {"message": "Invalid value: 'insufficient balance'. Use 'incorrect api key'."}, None),
        (400, {"message": "Tool `report_authentication_error` is not unique."}, None),
        (400, {"message": "API key not valid. Please pass a valid API key."}, "auth"),
    ],
)
def test_only_the_keys_own_trouble_pauses_an_endpoint(status, error, cause):
    body = {"error": error}
    assert errors.read(status, body, json.dumps(body).encode()).cause == cause
