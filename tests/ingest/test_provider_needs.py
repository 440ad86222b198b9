"""A step keeps what its replay will need: signatures, reasoning, and the live call's count of tokens."""

import json
from collections import defaultdict

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.ingest import Reader
from otel_consistency_collector.model import Api, Content, Decision, Request, Skip
from otel_consistency_collector.settings import IngestSettings
from tests.support.spans import openinference_step, reply, span, step

from .support import BODY, calls_of, capture, capture_names, read

SIGNED = {"google": {"thought_signature": "c2ln"}}
TOOLS = [{"type": "function", "function": {"name": "tides", "parameters": {"type": "object"}}}]
OLD, NEW = "claude-sonnet-4-5-20250929", "claude-fable-5-1"


def rebuilt(model, messages):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": model,
        "gen_ai.input.messages": json.dumps(messages),
        "gen_ai.tool.definitions": json.dumps(TOOLS),
    }
    return read(span(attributes), scope="library").request.body["messages"]


def thinking_twice(model, system="Be brief.", first="Hi", second="More", thought="Hm."):
    def said(thinking):
        block = {"type": "thinking", "thinking": thinking, "signature": "c2ln"}
        return {"role": "assistant", "content": [block, {"type": "text", "text": "Yes."}]}

    asked = [{"role": "user", "content": text} for text in (first, second, "And?")]
    messages = [asked[0], said("Well."), asked[1], said(thought), asked[2]]
    return {"model": model, "max_tokens": 99, "system": system, "messages": messages}


def thoughts(content):
    return json.dumps(content.request.body).count("signature")


def test_a_rebuilt_request_keeps_signatures_and_reasoning():
    call = {"id": "c", "type": "function", "function": {"name": "tides", "arguments": "{}"}}
    said = {"role": "assistant", "content": None, "reasoning_content": "Look it up."}
    messages = [
        {"role": "user", "content": "When?"},
        said | {"tool_calls": [call | {"extra_content": SIGNED}]},
        {"role": "tool", "tool_call_id": "c", "content": "16:40"},
    ]
    assert rebuilt("m", messages) == messages


@pytest.mark.parametrize(("model", "kept"), [("deepseek-v4-pro", "Hm."), ("llama-3.3-70b", None)])
def test_a_reasoning_part_goes_back_to_the_models_that_need_it(model, kept):
    parts = [{"type": "reasoning", "content": "Hm."}, {"type": "text", "content": "Yes."}]
    asked = {"role": "user", "content": "Hi"}
    assert (
        rebuilt(model, [asked, {"role": "assistant", "parts": parts}, asked])[1].get("reasoning_content")
        == kept
    )


def test_geminis_own_extra_body_stays_whole():
    literal = {"extra_body": {"google": {"thinking_config": {"thinking_level": "low"}}}}
    assert read(step(BODY | literal)).request.body == BODY | literal
    arguments = BODY | {"extra_body": literal | {"top_k": 4}}
    assert read(openinference_step(arguments), scope="openai").request.body == BODY | literal | {"top_k": 4}


@pytest.mark.parametrize(
    ("model", "secret_in", "left"),
    [(NEW, "system", 0), (NEW, "first", 0), (NEW, "second", 1), (OLD, "first", 2), (OLD, "thought", 1)],
)
def test_redaction_takes_out_the_thinking_that_it_voids(model, secret_in, left):
    body = thinking_twice(model, **{secret_in: "It is s3cret."})
    content = read(step(body, api=Api.MESSAGES), reader=Reader(IngestSettings(redact_patterns=["s3cret"])))
    assert thoughts(content) == left
    assert len(content.request.body["messages"]) == 5


@pytest.mark.parametrize(("model", "left"), [(NEW, 0), (OLD, 2)])
def test_after_redaction_in_the_agent_no_bound_thinking_is_sent(model, left):
    marked = step(thinking_twice(model), api=Api.MESSAGES, attributes={"agent_consistency.redacted": True})
    assert thoughts(read(marked)) == left


def test_a_guideline_under_test_leaves_the_prompt_before_bound_thinking_alone():
    body = thinking_twice(NEW)
    guided = providers.with_system_text(Request(Api.MESSAGES, body), "Check.").body
    assert guided == body | {"messages": [*body["messages"], {"role": "system", "content": "Check."}]}
    older = providers.with_system_text(Request(Api.MESSAGES, thinking_twice(OLD)), "Check.").body
    assert older == thinking_twice(OLD, system="Be brief.\n\nCheck.")


def test_claudes_bound_thinking_is_minded_behind_a_gateway_too():
    said = {"role": "assistant", "content": "Yes."}
    asked = {"role": "user", "content": "It is s3cret."}
    thought = {"thinking_blocks": [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}]}
    body = {"model": f"anthropic/{NEW}", "messages": [asked, said | thought, asked]}
    assert (
        providers.with_system_text(Request(Api.CHAT, body), "Check.").body["messages"][:3] == body["messages"]
    )
    content = read(step(body), reader=Reader(IngestSettings(redact_patterns=["s3cret"])))
    assert content.request.body["messages"][1] == said


def test_a_live_call_that_failed_for_its_malformed_tool_call_is_a_step():
    failed = openinference_step(BODY, failed=True)
    assert read(failed, scope="openai") is Skip.CALL_FAILED
    failed.status.message = "BadRequestError: Error code: 400 - {'error': {'code': 'tool_use_failed'}}"
    assert read(failed, scope="openai").decision == Decision.malformed()
    assert read(step(BODY, attributes={"error.type": "tool_use_failed"})).decision == Decision.malformed()


def test_every_dialect_carries_the_live_calls_input_tokens():
    counts = defaultdict(list)
    for name in capture_names():
        for seen in calls_of(capture(name)):
            if isinstance(content := seen.call.read(), Content):
                counts[name].append(content.request.input_tokens)
    assert len(counts) > 30
    assert [name for name, found in counts.items() if not any(found)] == []


@pytest.mark.parametrize(("given", "cached", "total"), [(900, 800, 900), (12, 800, 812), ("many", None, 0)])
def test_cached_tokens_count_once(given, cached, total):
    usage = {"gen_ai.usage.input_tokens": given, "gen_ai.usage.cache_read.input_tokens": cached}
    assert read(step(BODY, attributes=usage)).request.input_tokens == total


def test_our_own_capture_has_the_count_in_its_response():
    assert read(step(BODY, reply("Soon."))).request.input_tokens == 100
