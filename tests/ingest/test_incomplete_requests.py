"""Spans written by hand in other dialects, whole and incomplete."""

import json

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from otel_consistency_collector.model import Api, Decision, Fidelity, Skip
from tests.support.spans import any_value, key_values, openinference_step, reply, span

from .support import BODY, READER, observe, read

QUESTION = BODY["messages"][0]["content"]
ASKED = {"role": "user", "parts": [{"type": "text", "content": QUESTION}]}
ANSWERED = {"role": "assistant", "parts": [{"type": "text", "content": "Soon."}]}
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o"}
LLM = {"openinference.span.kind": "LLM", "llm.model_name": "gpt-4o"}

MINIMAL = {
    "conventions as JSON": CHAT
    | {"gen_ai.input.messages": json.dumps([ASKED]), "gen_ai.output.messages": json.dumps([ANSWERED])},
    "conventions as structures": CHAT
    | {"gen_ai.input.messages": [ASKED], "gen_ai.output.messages": [ANSWERED]},
    "conventions with content": CHAT
    | {"gen_ai.input.messages": BODY["messages"], "gen_ai.output.messages": [{"content": "Soon."}]},
    "OpenInference values": LLM
    | {"input.value": json.dumps(BODY), "output.value": json.dumps(reply("Soon."))},
    "OpenInference request and text": LLM | {"input.value": json.dumps(BODY), "output.value": "Soon."},
    "OpenInference text": LLM | {"input.value": QUESTION, "output.value": "Soon."},
    "OpenInference flattened": LLM
    | {
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": QUESTION,
        "llm.output_messages.0.message.content": "Soon.",
    },
    "OpenLLMetry flattened": {
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": QUESTION,
        "gen_ai.completion.0.content": "Soon.",
    },
    "Vercel": {
        "ai.operationId": "ai.generateText.doGenerate",
        "ai.model.id": "gpt-4o",
        "ai.prompt.messages": json.dumps(BODY["messages"]),
        "ai.response.text": "Soon.",
    },
}


def conventions(*parts, **attributes):
    messages = [{"role": "user", "parts": list(parts)}] if parts else [ASKED]
    named = {f"gen_ai.{name.replace('__', '.')}": value for name, value in attributes.items()}
    return span(CHAT | {"gen_ai.input.messages": json.dumps(messages)} | named)


@pytest.mark.parametrize("name", MINIMAL)
def test_the_least_that_a_dialect_can_say_is_enough(name):
    [seen] = observe(span(MINIMAL[name]), scope="app")
    content = seen.call.read()
    assert (seen.call.model, content.request.body, content.decision) == ("gpt-4o", BODY, Decision("Soon."))


@pytest.mark.parametrize("name", MINIMAL)
def test_dropped_attributes_are_a_hole_unless_the_wire_request_is_there(name):
    made = span(MINIMAL[name])
    made.dropped_attributes_count = 3
    content = read(made, "app")
    if MINIMAL[name].get("input.value") == json.dumps(BODY):
        assert content.fidelity is Fidelity.EXACT
    else:
        assert content is Skip.DROPPED_ATTRIBUTES


def test_seventy_messages_survive_the_limit_on_attributes():
    body = {**BODY, "messages": [{"role": "user", "content": str(number)} for number in range(70)]}
    made = openinference_step(body, reply("Soon."), attributes={"openinference.span.kind": None})
    made.dropped_attributes_count = len(made.attributes) - 128
    del made.attributes[128:]
    assert read(made, "openinference.instrumentation.openai").request.body == body


def test_json_that_is_cut_anywhere_is_truncated():
    text = json.dumps([{**ASKED, "name": None, "more": [True, -1.5e-3, "é\n"]}])
    cuts = {read(conventions(input__messages=text[:length])) for length in range(1, len(text))}
    assert cuts == {Skip.TRUNCATED}


def flattened(changes):
    return span(MINIMAL["OpenInference flattened"] | changes)


def with_image(url):
    content = [{"type": "image_url", "image_url": {"url": url}}]
    return openinference_step({**BODY, "messages": [{"role": "user", "content": content}]})


INCOMPLETE = {
    "an image without its bytes": (conventions({"type": "blob", "modality": "image"}), Skip.MISSING_MEDIA),
    "an image in a bucket": (conventions({"type": "uri", "uri": "s3://b/1.png"}), Skip.MISSING_MEDIA),
    "a hidden image": (with_image("__REDACTED__"), Skip.MISSING_MEDIA),
    "an uploaded file": (conventions({"type": "file", "file_id": "file-1"}), Skip.SERVER_STATE),
    "a search": (conventions({"type": "server_tool_call"}), Skip.HOSTED_TOOL),
    "an unknown part": (conventions({"type": "hologram"}), Skip.INCOMPLETE),
    "parts with no content": (conventions({"type": "text"}), Skip.NO_CONTENT),
    "tools by name only": (conventions(tool__definitions=[{"name": "find"}]), Skip.MISSING_TOOLS),
    "an ending in a call": (conventions(response__finish_reasons=["tool_calls"]), Skip.MISSING_TOOLS),
    "cut tools": (conventions(tool__definitions='[{"name": "fi'), Skip.TRUNCATED),
    "a cut system prompt": (conventions(system_instructions='[{"type": "te'), Skip.TRUNCATED),
    "a mark for messages": (conventions(input__messages="[REDACTED]"), Skip.MALFORMED),
    "a completion": (conventions(operation__name="text_completion"), Skip.UNSUPPORTED_API),
    "more tokens than text": (conventions(response__id="resp_1", usage__input_tokens=900), Skip.SERVER_STATE),
    "hidden inputs": (span(LLM | {"input.value": "__REDACTED__"}), Skip.NO_CONTENT),
    "hidden text": (flattened({"llm.input_messages.0.message.content": "__REDACTED__"}), Skip.INCOMPLETE),
    "text cut at a usual limit": (
        flattened({"llm.input_messages.0.message.content": "x" * 4096}),
        Skip.TRUNCATED,
    ),
    "a gap": (flattened({"llm.input_messages.2.message.role": "user"}), Skip.DROPPED_ATTRIBUTES),
    "a cut request": (flattened({"input.value": json.dumps(BODY)[:40]}), Skip.TRUNCATED),
}


@pytest.mark.parametrize("name", INCOMPLETE)
def test_a_hole_is_named(name):
    made, skip = INCOMPLETE[name]
    assert read(made, "app") is skip


def test_anthropics_own_mark_of_truncation_is_seen():
    made = span(MINIMAL["conventions as JSON"] | {"anthropic.content.truncated": True})
    assert read(made, "com.anthropic.sdk.python") is Skip.TRUNCATED


def test_a_cut_answer_leaves_the_request():
    for made in (conventions(output__messages='[{"ro'), flattened({"output.value": '{"choices": [{"me'})):
        content = read(made, "app")
        assert (content.request.body, content.decision) == (BODY, None)


@pytest.mark.parametrize(
    ("model", "field"),
    [("gpt-35-turbo", "max_tokens"), ("o3", "max_completion_tokens"), ("gpt-5.6", "max_completion_tokens")],
)
def test_the_output_cap_has_the_name_that_the_model_accepts(model, field):
    assert read(conventions(request__model=model, request__max_tokens=9.0)).request.body[field] == 9


def test_thinking_before_the_user_last_spoke_is_not_needed():
    thought = {"role": "assistant", "parts": [{"type": "reasoning", "content": "Hm."}, *ANSWERED["parts"]]}
    request = read(conventions(provider__name="anthropic", input__messages=[ASKED, thought, ASKED])).request
    assert (request.api, request.body["messages"][1]["content"]) == (Api.MESSAGES, "Soon.")


def test_message_events_are_joined_in_order_once_each_and_only_when_all_are_there():
    made = span(CHAT, run_id="r", site="greet")
    bodies = {
        "gen_ai.system.message": {"content": "Be brief."},
        "gen_ai.user.message": {"content": QUESTION},
        "gen_ai.choice": {"index": 0, "finish_reason": "stop", "message": {"content": "Soon."}},
        "some.other.log": {"content": "noise"},
    }
    logs = ExportLogsServiceRequest()
    records = logs.resource_logs.add().scope_logs.add().log_records
    for name, body in bodies.items():
        named = key_values({"event.name": name})
        records.add(trace_id=made.trace_id, span_id=made.span_id, attributes=named, body=any_value(body))
    fragments = [fragment.data for fragment in READER.logs(logs).fragments]
    [waiting] = observe(made, scope="app", version="2")

    def joined(pieces):
        return READER.reassemble(waiting.call.awaiting_events, pieces)

    assert joined([]).call.read() is Skip.NO_CONTENT
    assert joined(fragments[:2]).call.read() is Skip.INCOMPLETE
    whole = joined(fragments[::-1] * 2)
    assert whole.call.read().request.body["messages"] == [
        {"role": "system", "content": "Be brief."},
        *BODY["messages"],
    ]
    assert (whole.tags, whole.version, whole.call.source) == (waiting.tags, "2", waiting.call.source)
    assert (whole.call.site, whole.call.awaiting_events) == ("greet", b"")


def test_content_may_be_in_an_event_of_the_span():
    made = span(CHAT)
    details = key_values({"gen_ai.input.messages": json.dumps([ASKED])})
    made.events.add(name="gen_ai.client.inference.operation.details", attributes=details)
    assert read(made, "app").request.body == BODY


def test_what_a_hand_made_span_records_beside_its_input_is_sent_too():
    tool = {"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}
    attributes = {
        "input.value": json.dumps(BODY),
        "llm.invocation_parameters": json.dumps({"temperature": 0, "seed": None}),
        "llm.tools.0.tool.json_schema": json.dumps(tool),
    }
    content = read(span(LLM | attributes), scope="app")
    assert content.request.body == BODY | {"temperature": 0, "tools": [tool]}
    assert content.fidelity is Fidelity.REBUILT


def test_a_tool_with_an_empty_schema_is_whole():
    tools = json.dumps([{"type": "function", "name": "hang_up", "parameters": {}}])
    [tool] = read(conventions(tool__definitions=tools), scope="app").request.body["tools"]
    assert tool["function"] == {"name": "hang_up", "parameters": {}}
