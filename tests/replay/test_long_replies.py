"""Models that think, and replies that must be streamed."""

import asyncio

import pytest
from aiohttp import web

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Decision, Request, Skip, ToolCall
from otel_consistency_collector.replay import Replayed, WaitCause
from tests.support.provider import always, error, hang, raw
from tests.support.replay import BODIES, bodies, step

APIS = [Api.CHAT, Api.RESPONSES, Api.MESSAGES]
REFUND = Decision(tool_calls=(ToolCall("refund", '{"order":7,"reason":"it arrived in many pieces"}'),))


def events(provider, received):
    return list(providers.SPECS[received.api].simulate_stream(received.body, provider.complete(received)))


@pytest.mark.parametrize(
    ("fields", "cap"),
    [
        ({"model": "anthropic/claude-sonnet-4.5", "reasoning": {"effort": "high"}}, None),
        ({"model": "claude-sonnet-4-5", "reasoning_effort": "low"}, None),
        ({"model": "anthropic/claude-sonnet-4.5", "reasoning": {"max_tokens": 8000}}, 16_192),
        ({"model": "anthropic/claude-sonnet-4.5", "reasoning": {"effort": "none"}}, 1024),
        ({"model": "deepseek-v4-pro"}, 8192),
    ],
)
async def test_our_cap_never_sets_how_long_a_model_thinks(rig, provider, fields, cap):
    await rig().replay(step(**fields))
    assert bodies(provider, "max_tokens") == [cap]


async def test_a_reply_that_no_cap_bounds_is_reserved_for_at_its_longest(rig):
    uncapped = step(model="claude-sonnet-4-5", reasoning_effort="low")
    assert await rig(tokens=60_000).replay(uncapped) is Skip.TOO_COSTLY
    assert len((await rig(tokens=70_000).replay(uncapped)).candidates) == 5


async def test_a_model_that_thinks_unasked_gets_the_room_from_then_on(rig, provider):
    provider.decide = lambda body: Decision("Yes.", cut_off=body["max_tokens"] < 9000)
    one = rig()
    for _ in range(2):
        assert (await one.replay(step(temperature=0), k=2)).candidates == (Decision("Yes."),) * 2
    assert bodies(provider, "max_tokens")[:5] == [1024, 4096, 4096, 16_384, 16_384]
    assert len(provider.requests) == 7


async def test_a_thinkers_cap_shrinks_until_a_small_context_takes_it(rig, provider):
    too_long = error(400, "The maximum context length is 2048 tokens.")
    provider.fail(too_long, when=lambda received: received.body["max_tokens"] > 1500)
    assert isinstance(await rig().replay(step(model="qwen3-8b")), Replayed)
    assert isinstance(await rig().replay(step(model="qwen3-8b", thinking_budget=1000)), Replayed)
    assert bodies(provider, "max_tokens") == [8192, 2730, 910, 9192, 3730, 1910, 1303]


@pytest.mark.parametrize("api", APIS)
async def test_a_model_that_only_streams_is_scored_from_streams(rig, provider, api):
    provider.decide = always(REFUND)
    provider.fail(error(400, "This model only support stream mode"), when=lambda r: "stream" not in r.body)
    one = rig()
    for _ in range(2):
        assert (await one.replay(step(api), k=2)).candidates == (REFUND,) * 2
    assert bodies(provider, "stream").count(None) == 1
    assert one.budget.spent == provider.billed


@pytest.mark.parametrize(("field", "streams"), [("stream_options", True), ("stream", None)])
async def test_a_refused_stream_or_its_usage_is_done_without(rig, provider, field, streams):
    provider.fail(error(400, f"Unknown field {field}"), when=lambda received: field in received.body)
    assert isinstance(await rig().replay(output_tokens=5000), Replayed)
    assert bodies(provider, "stream") == [True, streams]


@pytest.mark.slow
@pytest.mark.parametrize("api", [Api.CHAT, Api.MESSAGES])
async def test_a_long_reply_is_streamed_and_outlasts_the_timeout_while_bytes_come(rig, provider, api):
    def dripping(provider, received):
        async def body():
            for _ in range(15):
                await asyncio.sleep(0.1)
                yield b": ping\n\n"
            yield b"".join(events(provider, received))

        return web.Response(body=body(), content_type="text/event-stream")

    provider.fail(dripping)
    long = step(api, max_tokens=32_000, stream=True)
    assert isinstance(await rig(replay_timeout=1).replay(long, k=1), Replayed)
    provider.heal()
    provider.fail(hang)
    assert (await rig(replay_timeout=0.2).replay(long, k=1)).cause is WaitCause.UNREACHABLE


async def test_after_a_timeout_a_models_replies_are_streamed(rig, provider):
    provider.fail(hang, when=lambda received: "stream" not in received.body)
    one = rig(replay_timeout=0.4)
    assert (await one.replay()).cause is WaitCause.UNREACHABLE
    assert isinstance(await one.replay(), Replayed)


@pytest.mark.parametrize("api", APIS)
async def test_a_stream_that_breaks_off_is_no_candidate(rig, provider, api):
    provider.decide = always("The refund is on its way, and will take a week.")
    provider.fail(lambda *asked: web.Response(body=b"".join(events(*asked)[:2])), times=1)
    result = await rig().replay(step(api), k=2, output_tokens=5000)
    assert result.candidates == (provider.decide({}),) * 2


async def test_an_error_in_a_stream_is_read_like_any_other(rig, provider):
    provider.fail(raw(b'event: error\ndata: {"type": "error", "error": {"type": "rate_limit_error"}}\n\n'))
    assert (await rig().replay(step(Api.MESSAGES, max_tokens=32_000))).cause is WaitCause.RATE_LIMIT


@pytest.mark.parametrize(
    ("kind", "api", "route"),
    [
        ("gemini", Api.GEMINI, "/v1beta/models/m:streamGenerateContent?alt=sse"),
        ("gemini", Api.MESSAGES, "/v1/publishers/anthropic/models/m:streamRawPredict"),
        ("bedrock", Api.CONVERSE, "/model/m/converse-stream"),
        ("bedrock", Api.MESSAGES, "/model/m/invoke-with-response-stream"),
        ("ollama", Api.OLLAMA, "/api/chat"),
        ("ollama", Api.OLLAMA_GENERATE, "/api/generate"),
    ],
)
async def test_every_kind_of_endpoint_streams_a_long_reply(rig, provider, kind, api, route):
    provider.decide = always("The refund is on its way, and will take a week.")
    endpoint = {"name": kind, "kind": kind, "url": provider.origin, "apis": [api], "credentials": "none"}
    one = rig(endpoints=[endpoint], replay_url=None)
    result = await one.replay(Request(api, BODIES[api] | {"model": "m"}), k=2, output_tokens=5000)
    assert (result.candidates, result.usage) == ((provider.decide({}),) * 2, provider.billed)
    assert {(received.path, received.streams) for received in provider.requests} == {(route, True)}
    assert ("stream" in provider.requests[0].body) == (kind == "ollama" or "Raw" in route)
