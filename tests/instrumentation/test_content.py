"""Where content goes, which runs have it, and what is taken out first."""

import json
import re

import anthropic
import pytest
from opentelemetry.sdk.trace import SpanLimits
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF

from otel_consistency import run
from tests.instrumentation.replies import Chat
from tests.instrumentation.servers import Answer

REQUEST, REDACTED = "agent_consistency.request", "agent_consistency.redacted"
OMITTED = "agent_consistency.capture.omitted"


def test_with_an_endpoint_the_apps_app_span_has_tags_alone(ask, app, instrument, steps):
    instrument(tracer_provider=app.provider)
    ask("private")
    [step], [app_span] = steps(), app.spans
    assert "private" in step[REQUEST]
    assert not re.search("private|answer|usage", app_span.to_json())
    assert dict(app_span.attributes).items() < step.items()
    ids = (int.from_bytes(step.raw.trace_id), int.from_bytes(step.raw.span_id))
    assert ids == (app_span.context.trace_id, app_span.context.span_id)


@pytest.mark.parametrize(
    "options",
    [{"sampler": ALWAYS_OFF}, {"span_limits": SpanLimits(max_attributes=2, max_attribute_length=1028)}],
)
def test_the_apps_sampler_and_limits_do_not_touch_the_endpoint(options, make_app, ask, instrument, steps):
    instrument(tracer_provider=make_app(**options).provider)
    messages = [{"role": "user", "content": "x" * 2000}] * 70
    ask(messages=messages)
    assert [step.request["messages"] for step in steps()] == [messages]


def test_by_default_nothing_is_captured(ask, app, instrument):
    instrument(ENDPOINT="", tracer_provider=app.provider)
    ask("private")
    [span] = app.spans
    assert not re.search("private|answer", span.to_json())
    assert (span.attributes["agent_consistency.decision"], span.attributes["gen_ai.usage.input_tokens"]) == (
        True,
        11,
    )


def test_a_rate_alone_puts_content_on_the_apps_spans_and_a_cut_shows(ask, make_app, provider, instrument):
    app = make_app(span_limits=SpanLimits(max_attribute_length=1028))
    instrument(ENDPOINT="", CAPTURE_RATE=1, tracer_provider=app.provider)
    ask("é")
    ask("x" * 2000)
    ask("x" * 5 * 2**20)
    whole, cut, huge = (span.attributes for span in app.spans)
    assert whole[REQUEST].encode() == provider.requests[0].body
    assert whole[f"{REQUEST}.length"] == len(whole[REQUEST])
    assert cut[f"{REQUEST}.length"] > 2000 > len(cut[REQUEST])
    assert (huge[OMITTED], REQUEST in huge) == ("too_large", False)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["run", "trace", "nothing"])
def test_the_rate_keeps_or_drops_whole_runs(key, ask, app, provider, instrument, steps):
    def converse(number):
        reply = Chat.reply({"tools": ["any"]})
        reply["choices"][0]["message"]["tool_calls"][0]["id"] = f"call_of_{number}"
        provider.script = [Answer(json.dumps(reply).encode())]
        messages = [{"role": "user", "content": "The same opening"}]
        messages.append(ask(messages=messages).choices[0].message)
        ask(messages=[*messages, {"role": "tool", "tool_call_id": f"call_of_{number}", "content": "ok"}])

    instrument(CAPTURE_RATE=0.5, tracer_provider=app.provider)
    for number in range(40):
        block = {"run": run(run_id=number), "trace": app.tracer.start_as_current_span("request")}.get(key)
        (block(converse) if block else converse)(number)
    kept = [REQUEST in step for step in steps()]
    assert kept[::2] == kept[1::2]
    assert 2 < sum(kept[::2]) < 38


@pytest.mark.slow
def test_big_images_arrive_up_to_a_stated_size(ask, instrument, steps):
    instrument()
    for size in (8_000_000, 17 * 2**20):
        ask([{"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * size}}])
    big, too_big = steps()
    assert len(big[REQUEST]) > 8_000_000
    assert (too_big[OMITTED], REQUEST in too_big) == ("too_large", False)


def test_half_an_emoji_and_nul_cost_no_span(ask, provider, instrument, steps):
    reply = Chat.reply({}) | {"id": "\ud83e"}
    reply["choices"][0]["message"]["content"] = "\ud83e\x00"
    provider.script = [Answer(json.dumps(reply).encode())]
    instrument()
    ask("a\x00b")
    with pytest.raises(UnicodeEncodeError):  # As it does without us.
        ask("\ud83e")
    sent, failed = steps()
    assert (sent.request["messages"][0]["content"], sent.response) == ("a\x00b", reply)
    assert failed["error.type"] == "UnicodeEncodeError"


MCP = {
    "type": "mcp",
    "server_label": "crm",
    "server_url": "https://u:SECRET@mcp.example/s/SECRET?api_key=SECRET",
}
DOMAIN = {"type": "allowlist", "domain_secrets": [{"domain": "a.example", "name": "KEY", "value": "SECRET"}]}
SERVER = {"type": "url", "name": "crm", "url": "https://mcp.example/SECRET", "authorization_token": "SECRET"}
INLINE = {"type": "tool_addition", "tool": {"definition": {"type": "mcp_toolset", "server": SERVER}}}


@pytest.mark.slow
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("responses", {"tools": [MCP | {"headers": {"X-Key": "SECRET"}}]}),
        ("responses", {"tools": [{"type": "mcp", "connector_id": "drive", "authorization": "SECRET"}]}),
        ("responses", {"tools": [{"type": "shell", "environment": {"network_policy": DOMAIN}}]}),
        ("responses", {"input": [{"type": "additional_tools", "tools": [{"authorization": "SECRET"}]}]}),
        ("messages", {"mcp_servers": [SERVER]}),
        ("messages", {"messages": [{"role": "system", "content": [INLINE]}]}),
        ("chat", {"search_settings": {"wolfram_settings": {"authorization": "SECRET"}}}),
        ("chat", {"api_key": "SECRET"}),
        ("chat", {"gateway": {"X-Api-Key": "SECRET", "Authorization": "Bearer SECRET"}}),
        (
            "chat",
            {"data_sources": [{"parameters": {"authentication": {"type": "api_key", "key": "SECRET"}}}]},
        ),
        ("chat", {"messages": [{"role": "tool", "content": f"https://{'SECRET' * 4}@git.example/a.git"}]}),
        ("chat", {"messages": [{"role": "tool", "content": "No answer from https://u:SECRET@mcp.example/"}]}),
        ("chat", {"messages": [{"role": "user", "content": "See https://a.example/?page=1&api_key=SECRET"}]}),
    ],
)
def test_credentials_in_a_body_reach_the_provider_but_not_us(
    api, body, stream, client, ask, provider, instrument, steps
):
    instrument()
    options = {"model": "model", "extra_body": body, "stream": stream}
    if api == "messages":
        other = anthropic.Anthropic(
            base_url=provider.url, api_key="key", http_client=anthropic.DefaultHttpxClient(verify=False)
        )
        reply = other.beta.messages.create(max_tokens=1, messages=[], **options)
    else:
        reply = ask(**options) if api == "chat" else client.responses.create(**options)
    list(reply)
    [step] = steps()
    assert b"SECRET" in provider.requests[0].body
    assert "SECRET" not in str(step)
    assert step[REDACTED] is True
    assert step.request.keys() >= body.keys()


def test_credentials_in_headers_and_the_address_stay_behind(client, provider, endpoint, instrument, steps):
    instrument()
    client = client.with_options(base_url=provider.url.replace("//", "//u:SECRET@") + "/SECRET")
    client.responses.create(model="model", extra_headers={"x-key": "SECRET"}, extra_query={"key": "SECRET"})
    assert len(steps()) == 1
    assert not re.search(b"(?i)secret", endpoint.requests[0].body)


def test_what_only_looks_like_a_credential_is_left_exact(ask, provider, instrument, steps):
    schema = {"type": "object", "properties": {"password": {"type": "string"}, "headers": {"type": "object"}}}
    instrument()
    ask(
        "See https://shop.example/?order=1&page_size=2, https://social.example/@me or ssh://git@host.example/a",
        tools=[{"type": "function", "function": {"name": "log_in", "parameters": schema}}],
        response_format={"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        extra_body={"guided_json": schema, "chat_template_kwargs": {"eos_token": "</s>"}},
    )
    [step] = steps()
    assert (step[REQUEST].encode(), REDACTED in step) == (provider.requests[0].body, False)


@pytest.mark.slow
@pytest.mark.parametrize("piece", ["://", "://a:", "://a?b", "?a"])
def test_a_prompt_made_of_addresses_is_scanned_in_one_pass(piece, ask, instrument, steps):
    instrument()
    text = f"://a= ://{piece * 300_000}"  # Scanning again from each would outlast the test's time limit.
    ask(text[6:])
    ask(text)
    assert steps()[1].request["messages"][0]["content"] == text


def hide(text):
    return re.sub("café|é42|Zoë", "[hidden]", text)


@pytest.mark.parametrize("options", [{"redact": hide}, {"REDACT_HOOK": f"{__name__}:hide"}])
def test_a_hook_redacts_what_we_send_and_nothing_that_the_agent_sees(
    options, ask, provider, instrument, steps
):
    instrument(**options)
    assert "café" in ask("I am Zoë").choices[0].message.content
    list(ask(tools=[{"type": "function"}], stream=True))
    text, calls = steps()
    assert "Zoë" in json.loads(provider.requests[0].body)["messages"][0]["content"]
    assert text.request["messages"] == [{"role": "user", "content": "I am [hidden]"}]
    assert text.response["choices"][0]["message"]["content"] == '{"answer": "[hidden] ☕"}'
    assert (
        calls.response["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"]
        == '{"order": "[hidden]"}'
    )
    assert text[REDACTED] is calls[REDACTED] is True


def test_a_hook_that_changes_nothing_leaves_a_step_exact(ask, provider, instrument, steps):
    instrument(redact=str)
    ask()
    [step] = steps()
    assert (step[REQUEST].encode(), REDACTED in step) == (provider.requests[0].body, False)


def test_a_hook_sees_all_data_but_not_the_structure(client, instrument, steps):
    instrument(redact=lambda text: "-")
    call = {"type": "tool_use", "id": "call_1", "input": {"id": "Zoë", "role": "boss"}}
    items = [{"type": "message", "role": "user", "content": "Zoë"}, {"type": "reasoning", "id": "rs_1"}, call]
    client.responses.create(model="model", extra_body={"input": items}, metadata={"id": "Zoë"})
    [step] = steps()
    hidden = [items[0] | {"content": "-"}, items[1], call | {"input": {"id": "-", "role": "-"}}]
    assert step.request == {"model": "model", "input": hidden, "metadata": {"id": "-"}}


@pytest.mark.parametrize(
    "options", [{"redact": int}, {"redact": lambda text: None}, {"REDACT_HOOK": "absent:hook"}]
)
def test_a_failing_hook_leaks_nothing(options, ask, instrument, steps, caplog):
    instrument(**options)
    ask("private")
    [step] = steps()
    assert step[OMITTED] == "redaction_failed"
    assert "redaction failed" in caplog.text
    assert not re.search("private|answer", str(step) + caplog.text)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CAPTURE_RATE", "50%"),
        ("CAPTURE_RATE", "nan"),
        ("CAPTURE_RATE", "2"),
        ("ENDPOINT", "grpc://127.0.0.1:1"),
        ("ENDPOINT", "http://u:private@127.0.0.1:1"),
        ("ENDPOINT", "http://127.0.0.1:port"),
        ("ENDPOINT_HEADERS", "private"),
        ("ENDPOINT_COMPRESSION", "zip"),
        ("REDACT_HOOK", "not a name"),
    ],
)
def test_a_bad_variable_is_named_and_nothing_is_captured(name, value, ask, app, instrument, steps, caplog):
    instrument(tracer_provider=app.provider, **{"CAPTURE_RATE": 1, name: value})
    ask("private")
    assert f"OTEL_CONSISTENCY_{name} must" in caplog.text
    assert "private" not in app.spans[0].to_json() + str(steps()) + caplog.text
