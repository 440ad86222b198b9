"""A fix, and an `expect`, in each provider API."""

import json
from dataclasses import replace

import pytest

from otel_consistency_collector import providers, run_suite
from otel_consistency_collector.model import Api, Decision, InputError, Request
from otel_consistency_collector.providers import editing
from otel_consistency_collector.suites import Case
from tests.support.provider import always, call

SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}}
FUNCTION = {"name": "replace", "description": "Send it again."}
TOOLS = {
    Api.CHAT: {"type": "function", "function": FUNCTION | {"parameters": SCHEMA}},
    Api.RESPONSES: {"type": "function", **FUNCTION, "parameters": SCHEMA, "strict": False},
    Api.MESSAGES: FUNCTION | {"input_schema": SCHEMA, "cache_control": {"type": "ephemeral"}},
    Api.GEMINI: {"function_declarations": [FUNCTION | {"parameters": SCHEMA}]},
    Api.CONVERSE: {"toolSpec": FUNCTION | {"inputSchema": {"json": SCHEMA}}},
    Api.OLLAMA: {"type": "function", "function": FUNCTION | {"parameters": SCHEMA}},
}
KINDS = {Api.MESSAGES: "anthropic", Api.GEMINI: "gemini", Api.CONVERSE: "bedrock", Api.INVOKE: "bedrock"}
KINDS |= {Api.OLLAMA: "ollama", Api.OLLAMA_GENERATE: "ollama"}
LLAMA = "<|start_header_id|>system<|end_header_id|>\n\nOld words.<|eot_id|><|start_header_id|>user"


def request_in(api):
    if api is Api.INVOKE:
        return Request(api, {"model": "meta.llama3-8b-instruct-v1:0", "prompt": LLAMA})
    if api is Api.OLLAMA_GENERATE:
        return Request(api, {"model": "m", "prompt": "It broke.", "system": "Old words."})
    return providers.plain_request(api, "m", "It broke.", system="Old words.", temperature=1, max_tokens=99)


def options(provider, api):
    kind = KINDS.get(api, "openai")
    url = provider.url if kind == "openai" else provider.origin
    return {"endpoints": [{"name": "e", "kind": kind, "url": url, "key_variable": "KEY"}]}


@pytest.mark.parametrize("api", Api)
def test_a_fix_reaches_the_provider(provider, tmp_path, monkeypatch, api):
    monkeypatch.setenv("KEY", "k")
    has_tools, right = api in TOOLS, call("replace", order=7) if api in TOOLS else Decision("Yes.")
    provider.decide = lambda body: right if "New words." in json.dumps(body) else Decision("No.")
    saved = Case(id="a", request=request_in(api), expect=right)
    (path := tmp_path / "suite.jsonl").write_text(json.dumps(saved.to_json()))
    fix = {"system_prompt": "New words.", "temperature": 0.3, "model": "meta.next"}
    result = run_suite(path, **fix, tools=[TOOLS[Api.CHAT]] if has_tools else None, **options(provider, api))
    assert result and "Fixed: 1" in str(result)
    tried = [Request(api, each.body) for each in provider.requests if each.model == "meta.next"]
    assert tried and {each.api for each in provider.requests} == {api}
    for request in tried:
        assert "Old words." not in json.dumps(request.body) and providers.temperature(request) == 0.3
        assert providers.tools(request) == ({"replace": SCHEMA} if has_tools else {})


@pytest.mark.parametrize("api", [Api.CHAT, Api.MESSAGES])
def test_a_body_that_fits_two_apis_goes_in_the_one_that_an_endpoint_takes(
    provider, tmp_path, monkeypatch, api
):
    monkeypatch.setenv("KEY", "k")
    body = {"model": "claude-sonnet-4-5", "max_tokens": 99, "messages": [{"role": "user", "content": "Hi"}]}
    (path := tmp_path / "suite.jsonl").write_text(json.dumps({"request": body, "expect": "ok"}))
    assert run_suite(path, system_prompt="Help.", **options(provider, api))
    assert {each.api for each in provider.requests} == {api}
    path.write_text(json.dumps({"request": body, "api": Api.CHAT}))
    assert run_suite(path, **options(provider, api)).passed == (api is Api.CHAT)


@pytest.mark.parametrize("written_in", TOOLS)
@pytest.mark.parametrize("api", TOOLS)
def test_tools_of_any_shape_are_written_in_the_requests_own(api, written_in):
    edited = editing.with_tools(request_in(api), [TOOLS[written_in]])
    assert providers.check(edited) is None and providers.tools(edited) == {"replace": SCHEMA}
    (declared,) = edited.body.get("toolConfig", edited.body)["tools"]
    assert "Send it again." in json.dumps(declared)
    assert declared == TOOLS[api] if api is written_in else len(declared) <= len(TOOLS[api])


def test_only_the_opening_instructions_are_replaced():
    later = [{"role": "user", "content": "Hi"}, {"role": "system", "content": "A reminder."}]
    opening = [{"role": "developer", "content": "One."}, {"role": "system", "content": "Two."}]
    for api, field in ((Api.CHAT, "messages"), (Api.RESPONSES, "input")):
        request = Request(api, {"model": "m", field: opening + later})
        assert editing.system_prompt(request) == "One.\n\nTwo."
        assert editing.with_system_prompt(request, "New.").body[field] == [
            opening[0] | {"content": "New."},
            *later,
        ]
    both = editing.with_system_prompt(request.with_body(request.body | {"instructions": "Zero."}), "New.")
    assert editing.system_prompt(both) == "New." and both.body["input"] == later


def test_thinking_that_a_new_prompt_would_void_is_left_out():
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    reply = {"role": "assistant", "content": [thought, {"type": "text", "text": "Yes?"}]}
    body = {
        "model": "claude-opus-5-1",
        "system": "Old.",
        "messages": [{"role": "user", "content": "Hi"}, reply],
    }
    bound, older = (Request(Api.MESSAGES, body | more) for more in ({}, {"model": "claude-haiku-4-5"}))
    assert "Hm." not in str(editing.with_system_prompt(bound, "New.").body)
    assert "Hm." in str(editing.with_system_prompt(older, "New.").body)


def test_a_fix_that_a_request_has_no_place_for_is_refused():
    bare = replace(request_in(Api.INVOKE), body={"model": "meta.llama", "prompt": "Old words. It broke."})
    with pytest.raises(InputError, match="marks no system prompt"):
        editing.with_system_prompt(bare, "New words.")
    with pytest.raises(InputError, match="no tools"):
        editing.with_tools(bare, [TOOLS[Api.CHAT]])


@pytest.mark.parametrize(
    ("api", "expect"),
    [
        (
            Api.MESSAGES,
            {"content": [{"type": "tool_use", "id": "t", "name": "replace", "input": {"order": 7}}]},
        ),
        (Api.RESPONSES, [{"type": "function_call", "name": "replace", "arguments": '{"order": 7}'}]),
        (Api.RESPONSES, {"type": "function_call", "name": "replace", "arguments": '{"order": 7}'}),
        (
            Api.GEMINI,
            {"role": "model", "parts": [{"functionCall": {"name": "replace", "args": {"order": 7}}}]},
        ),
        (
            Api.CONVERSE,
            {"content": [{"text": "Ok"}, {"toolUse": {"name": "replace", "input": {"order": 7}}}]},
        ),
        (Api.OLLAMA, {"tool_calls": [{"function": {"name": "replace", "arguments": {"order": 7}}}]}),
    ],
)
def test_an_expect_may_be_in_the_requests_own_api(provider, tmp_path, monkeypatch, api, expect):
    monkeypatch.setenv("KEY", "k")
    (path := tmp_path / "s").write_text(
        json.dumps({"request": request_in(api).body, "api": api, "expect": expect})
    )
    for order, passes in ((7, True), (8, False)):
        provider.decide = always(call("replace", order=order))
        assert run_suite(path, **options(provider, api)).passed is passes
