"""Prompt caches and the flex tier."""

import asyncio
import json

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api
from otel_consistency_collector.replay import Replayed, WaitCause
from tests.support.prompt_cache import ClaudeCache, blocks_of, prompts_billed, tokens_of
from tests.support.provider import edited, error
from tests.support.replay import bodies, step

LONG = "The parcel left the depot on Monday, and should be with you soon. " * 330
MARK, HOUR = {"type": "ephemeral"}, {"type": "ephemeral", "ttl": "1h"}


def claude(text=LONG, **fields):
    return step(Api.MESSAGES, text, model="claude-sonnet-4-5", max_tokens=99, **fields)


def block(text, mark=None):
    return {"type": "text", "text": text} | ({"cache_control": mark} if mark else {})


def marks_sent(provider):
    return [json.dumps(received.body).count("cache_control") for received in provider.requests]


@pytest.fixture
def cache(provider):
    provider.fail(cache := ClaudeCache())
    return cache


async def test_five_candidates_from_claude_cost_1_65_prompts_as_forecast(rig, provider, cache):
    one, request = rig(), claude()
    forecast = one.replayer.expected_usage(request, k=5)
    assert (await one.replay(request)).usage == cache.billed
    assert prompts_billed(cache.billed) / tokens_of(request.body) == pytest.approx(1.65)
    assert prompts_billed(forecast) == pytest.approx(prompts_billed(cache.billed), rel=0.02)
    assert blocks_of(provider.requests[0].body) == [block(LONG, MARK)]
    assert request == claude()


async def test_steps_that_leave_together_write_their_system_prompt_once(rig, cache):
    one = rig()
    await asyncio.gather(*(one.replay(claude(f"Order {number}?", system=LONG)) for number in range(6)))
    assert cache.billed.cache_write_tokens < 1.1 * len(LONG) / 4


async def test_a_low_rate_takes_few_steps_at_a_time_so_that_each_finds_its_prompt(rig, provider, cache):
    one = rig(replay_per_minute=3)
    one.replayer._sessions["default"].limiter._spacing = 0
    await asyncio.gather(*(one.replay(claude(letter + LONG)) for letter in "ab"))
    assert "".join(blocks_of(received.body)[0]["text"][0] for received in provider.requests) == "aaaaabbbbb"


@pytest.mark.parametrize(
    ("request_", "k", "marks"),
    [
        (claude(), 1, 0),
        (claude("Too short."), 2, 0),
        (claude(cache_control=HOUR), 2, 1),
        (claude([block(LONG, HOUR)], system="Be brief."), 2, 1),
        (claude([block(LONG, HOUR), block("More.")], system="Be brief."), 2, 2),
        (claude([*[block("Some.", MARK)] * 3, block(LONG)]), 2, 4),
        (
            claude([*[block("Some.", MARK)] * 3, block(LONG)], tools=[{"name": "f", "cache_control": MARK}]),
            2,
            4,
        ),
        (step(text=LONG, model="anthropic/claude-sonnet-4.5", temperature=0), 2, 1),
        (step(text=LONG, model="gpt-4o", temperature=0), 2, 0),
    ],
)
async def test_marks_are_added_only_where_they_pay_and_beside_the_requests_own(
    rig, provider, request_, k, marks
):
    await rig().replay(request_, k=k)
    assert marks_sent(provider) == [marks] * k
    own = providers.SPECS[request_.api].cache_marks
    assert all(mark in own(provider.requests[0].body) for mark in own(request_.body))


@pytest.mark.parametrize(("message", "again"), [("cache_control: Extra inputs", 0), ("Bad request", 1)])
async def test_an_endpoint_that_refuses_marks_gets_the_request_as_recorded(rig, provider, message, again):
    provider.fail(error(400, message), when=lambda received: "cache_control" in json.dumps(received.body))
    one = rig()
    for _ in range(2):
        assert len((await one.replay(claude(), k=2)).candidates) == 2
    assert marks_sent(provider) == [1, 0, 0, *[1] * again, 0, 0]
    assert provider.requests[-1].body == claude().body


async def test_marks_stop_where_they_are_paid_for_and_never_read(rig, provider):
    provider.fail(ClaudeCache(seconds=0, keeps=False))
    one = rig()
    for _ in range(6):
        await one.replay(claude())
    assert marks_sent(provider)[-6:] == [1, 0, 0, 0, 0, 0]
    assert one.replayer.expected_usage(claude(), k=5).cache_read_tokens < 100


async def test_openais_cache_keeps_its_key_and_is_learned(rig, provider):
    def cached(reply):
        reply["usage"]["input_tokens_details"]["cached_tokens"] = reply["usage"]["input_tokens"]

    provider.fail(edited(cached), when=lambda _: provider.billed.total)
    request = step(Api.RESPONSES, LONG, prompt_cache_key="shop", prompt_cache_options={"mode": "explicit"})
    one = rig()
    assert one.replayer.expected_usage(request, k=5).cache_read_tokens == 0
    used = (await one.replay(request)).usage
    assert used.cache_read_tokens == used.input_tokens * 4 / 5
    assert one.replayer.expected_usage(request, k=5).cache_read_tokens > used.cache_read_tokens / 2
    assert bodies(provider, "prompt_cache_key") == ["shop"] * 5
    assert bodies(provider, "prompt_cache_options") == [{"mode": "implicit"}] * 5


@pytest.mark.parametrize(
    ("on", "is_scoring", "served", "asked"),
    [
        (True, True, "flex", "flex"),
        (True, True, "default", "flex"),
        (True, False, None, None),
        (False, True, None, None),
    ],
)
async def test_flex_is_for_scoring_and_charged_as_the_reply_says(
    rig, provider, on, is_scoring, served, asked
):
    provider.fail(edited(lambda reply: reply.update(service_tier=served)))
    result = await rig(replay_flex=on).replay(step(service_tier="priority"), is_scoring=is_scoring)
    assert (bodies(provider, "service_tier"), result.usage.flex) == ([asked], served == "flex")


@pytest.mark.parametrize(
    ("fault", "tiers"),
    [
        (error(429, "Resource Unavailable", headers={"retry-after": "60"}), ["flex", None, "flex", None]),
        (error(498, code="capacity_exceeded"), ["flex", None, "flex", None]),
        (error(400, "Invalid service_tier argument"), ["flex", None, None]),
    ],
)
async def test_without_flex_a_step_goes_to_the_standard_tier_unbilled_and_at_once(
    rig, provider, fault, tiers
):
    provider.fail(fault, when=lambda received: "service_tier" in received.body)
    one = rig(replay_flex=True)
    for _ in range(2):
        assert isinstance(await one.replay(is_scoring=True), Replayed)
    assert bodies(provider, "service_tier") == tiers
    assert bodies(provider, "n") == [5] * len(tiers)
    assert one.budget.spent == provider.billed


async def test_a_rate_limit_on_flex_is_still_one(rig, provider):
    provider.fail(error(429, "Rate limit reached for gpt-5", headers={"retry-after": "60"}))
    assert (await rig(replay_flex=True).replay(is_scoring=True)).cause is WaitCause.RATE_LIMIT


async def test_flex_waits_long_and_holds_up_no_other_request(rig, provider):
    async def after_the_other(provider, received):
        while not provider.billed.total:
            await asyncio.sleep(0.01)
        return edited()(provider, received)

    provider.fail(after_the_other, when=lambda received: "service_tier" in received.body)
    one = rig(replay_flex=True, replay_concurrency=1)
    await one.replayer._sessions["default"].client()
    results = await asyncio.gather(one.replay(is_scoring=True), one.replay())
    assert all(isinstance(result, Replayed) for result in results)
    provider.heal()
    provider.delay = 0.1
    assert isinstance(await rig(replay_flex=True, replay_timeout=0.01).replay(is_scoring=True), Replayed)
