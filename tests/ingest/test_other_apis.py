"""Real libraries' spans of Gemini, Bedrock, LiteLLM and ADK, against the requests that they really sent."""

import json
from contextlib import closing

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.ingest import decode_json
from otel_consistency_collector.ingest.dialects import genai
from otel_consistency_collector.ingest.dialects.google import as_sent
from otel_consistency_collector.model import Api, IncompleteRequestError, Request, Skip
from otel_consistency_collector.pipeline import RunGrouper
from otel_consistency_collector.providers import routes
from otel_consistency_collector.providers.translation import translate

from .support import READER, calls_of, capture

ANSWER = "It leaves at five past two, from the north pier."
# Each case's verdicts, where any is a skip. "unseen" is a loss that leaves no trace, which the docs admit.
SKIPS = {
    "openinference-bedrock": {"hosted": [Skip.HOSTED_TOOL]},
    "openinference-gemini": {"hosted": [Skip.HOSTED_TOOL]},
    "openinference-litellm": {},
    "openinference-adk": {},
    "adk": {
        "stream": [None, Skip.INCOMPLETE],
        "image": [Skip.MISSING_MEDIA],
    },  # Gemini 3's signature is lost.
    "adk-schema-1": {"stream": [None, Skip.INCOMPLETE], "image": ["unseen"], "schema": [Skip.INCOMPLETE]},
}


def exchanges(name):
    """Each call's case, its content, and what the mock was sent."""
    recorded = capture(f"apis/{name}")
    wire = iter(recorded["wire"])
    for seen in calls_of(recorded):
        if (content := seen.call.read()) is not Skip.NO_CONTENT:  # ADK has two spans for a call.
            yield seen.tags.task_id, content, next(wire)
            if seen.tags.task_id == "automatic":  # The SDK's second request has no span.
                next(wire)


def at_its_provider(content):
    if isinstance(content, Skip):
        return content
    request = content.request
    try:
        request = translate(request, request.upstream.api) if request.upstream.api else request
    except IncompleteRequestError as error:
        return error.skip
    return providers.check(request) or request


def meaning(request):
    def parsed(text):
        return json.loads(text) if text.startswith("{") else text

    body = as_sent(request.body) if request.api is Api.GEMINI else request.body
    turns = [
        (turn.role, parsed(turn.text), turn.tool_name, [call.canonical() for call in turn.tool_calls])
        for turn in providers.turns(Request(request.api, body))
    ]
    return turns, {name: schema["properties"] for name, schema in providers.tools(request).items()}


@pytest.mark.parametrize("name", SKIPS)
def test_a_call_is_rebuilt_as_its_provider_got_it(name):
    skips, rebuilt = {case: iter(verdicts) for case, verdicts in SKIPS[name].items()}, 0
    for case, content, sent in exchanges(name):
        ours = at_its_provider(content)
        if case in skips and (skip := next(skips[case])):
            assert skip in (ours, "unseen"), case
            continue
        wire, rebuilt = Request(ours.api, sent["request"]), rebuilt + 1
        assert meaning(ours) == meaning(wire), case
        assert ours.model == (routes.read(sent["path"]).model or wire.model), case
        assert name == "adk" or providers.temperature(ours) == providers.temperature(wire), case
        calls = [(call.name, json.loads(call.arguments)) for call in content.decision.tool_calls]
        assert calls == [("next_sailing", {"pier_name": "north"})] or content.decision.text in (
            ANSWER,
            '{"leaves_at": "14:05"}',
        )
    assert rebuilt >= 7


@pytest.mark.parametrize(("name", "warnings"), [("adk", 1), ("adk-schema-1", 0)])
def test_a_temperature_that_adk_leaves_out_is_warned_of_once(name, warnings, caplog):
    genai._warn_of_adks_temperature.cache_clear()
    list(exchanges(name))
    assert caplog.text.count("'ferry' record no temperature") == warnings


def test_geminis_requests_get_back_their_signatures_and_the_users_own_spelling():
    for case, content, sent in exchanges("openinference-gemini"):
        assert {**as_sent(sent["request"]), "model": content.request.model} == content.request.body, case


def test_litellms_prefix_names_the_provider_and_only_one_is_taken_off():
    found = {case: content.request for case, content, _ in exchanges("openinference-litellm")}
    assert {(request.upstream.provider, request.model) for request in found.values()} == {
        ("anthropic", "anthropic/claude-haiku-4-5"),
        ("gemini", "gemini/gemini-3-flash"),
        ("bedrock", "bedrock/us.amazon.nova-lite-v1:0"),
        ("ollama", "ollama_chat/qwen3"),
        ("openai", "gpt-4o-mini"),
        ("openrouter", "openai/gpt-4o-mini"),
        ("azure", "eu"),
    }
    assert routes.read(found["azure"].upstream.route).version == "2024-10-21"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["adk", "adk-schema-1", "openinference-adk"])
def test_adks_spans_of_one_call_are_one_step_even_in_separate_batches(name):
    batch = READER.traces(decode_json(capture(f"apis/{name}")["traces"]))
    one_by_one = [type(batch)([seen]) for seen in sorted(batch.observations, key=lambda seen: seen.ended)]
    for batches in ([batch], one_by_one):
        with closing(RunGrouper(READER)) as grouper:
            for each in batches:
                grouper.add(each)
            runs = {run.tags.task_id: run for run in grouper.runs(lambda *_: None)}
        assert [len(run.steps) for run in runs.values()] == [2, 2, 1, 1, 2, 2]
        assert [step.site for step in runs["tools"].steps] == ["start", "after:next_sailing"]
        assert runs["tools"].tags.agent == "ferries"
