"""Turning on and off, and living beside the app's other telemetry."""

import importlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import pytest
from openai._base_client import AsyncAPIClient, SyncAPIClient
from opentelemetry import baggage, context, propagate
from opentelemetry.instrumentation.utils import suppress_instrumentation
from opentelemetry.sdk.resources import Resource

from otel_consistency import _faults
from otel_consistency._apis import chat


def tokens(app):
    return sum(span.attributes.get("gen_ai.usage.input_tokens", 0) for span in app.spans)


def test_uninstrument_puts_everything_back_and_instrument_works_again(ask, instrument, endpoint):
    owners = (SyncAPIClient, AsyncAPIClient, ThreadPoolExecutor, threading.Thread)
    before = [dict(vars(owner)) for owner in owners]
    for _ in range(2):
        instrumentor = instrument()
        instrumentor.instrument()
        ask()
        instrumentor.uninstrument()
        ask()
        assert [dict(vars(owner)) for owner in owners] == before
    assert len(endpoint.steps) == 2


def test_a_method_copied_to_a_subclass_gives_one_step(monkeypatch, client, ask, instrument, steps):
    def request(self, *args, **kwargs):
        return SyncAPIClient.request(self, *args, **kwargs)

    monkeypatch.setattr(type(client), "request", request)
    instrument()
    ask()
    assert len(steps()) == 1


def test_a_fault_of_ours_reaches_the_log_but_not_the_agent(monkeypatch, ask, instrument, caplog):
    monkeypatch.setattr(chat, "site", lambda body: int(body["messages"][0]["content"]))
    instrument()
    assert ask("private").id == "reply-1"
    assert "could not record a model call (ValueError" in caplog.text
    assert "private" not in caplog.text
    caplog.clear()
    _faults._reported.clear()


def test_suppression_and_the_sdks_off_switch_are_obeyed(monkeypatch, ask, instrument, steps):
    instrumentor = instrument()
    with suppress_instrumentation():
        ask()
    instrumentor.uninstrument()
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    instrument()
    ask()
    assert steps() == []


def test_the_service_is_the_apps_without_the_rest_of_its_resource(make_app, ask, instrument, steps):
    resource = Resource({"service.name": "shop", "service.version": "2", "process.command_line": "--key k"})
    instrument(tracer_provider=make_app(resource=resource).provider)
    ask()
    assert steps()[0].resource == {"service.name": "shop", "service.version": "2"}


def test_tokens_are_left_to_a_model_span_around_ours(ask, app, instrument):
    instrument(ENDPOINT="", tracer_provider=app.provider)
    theirs = {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 11}
    with app.tracer.start_as_current_span("chat", attributes=theirs):
        ask()
    assert (len(app.spans), tokens(app)) == (2, 11)


@pytest.mark.parametrize("has_endpoint", [False, True])
def test_tokens_are_left_to_anthropics_own_span(has_endpoint, provider, endpoint, app, instrument):
    instrument(ENDPOINT=endpoint.url if has_endpoint else "", tracer_provider=app.provider)
    options = {"open_telemetry": {"tracer_provider": app.provider}}
    with anthropic.Anthropic(base_url=provider.url, api_key="key", **options) as client:
        client.messages.create(model="model", max_tokens=1, messages=[])
    theirs, ours = app.spans
    assert (theirs.parent, tokens(app)) == (ours.context, 11)


@pytest.mark.parametrize("mark", ["header", "baggage", "trace id"])
def test_our_own_replay_through_a_gateway_is_marked_and_not_captured(mark, ask, instrument, steps):
    incoming = {
        "baggage": baggage.set_baggage("agent_consistency.replay", "1"),
        "trace id": propagate.extract({"traceparent": f"00-0c0e5157e9c1{'1' * 20}-{'2' * 16}-01"}),
    }
    instrument()
    token = context.attach(incoming.get(mark, context.Context()))
    ask(extra_headers={"x-otel-consistency-replay": "1"} if mark == "header" else {})
    context.detach(token)
    [step] = steps()
    assert (step["agent_consistency.replay"], "agent_consistency.request" in step) == (True, False)


@pytest.mark.parametrize(("name", "variables"), [("xai_sdk", {}), ("ollama", {"HTTP_HOOKS": "false"})])
def test_loading_a_model_sdk_that_we_cant_record_is_logged_once(
    name, variables, monkeypatch, tmp_path, instrument, caplog
):
    (tmp_path / f"{name}.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    for _ in range(2):
        instrumentor = instrument(**variables)
        importlib.import_module(name)
        instrumentor.uninstrument()
    del sys.modules[name]
    assert caplog.text.count(f"the model calls that {name} makes itself are not recorded") == 1
