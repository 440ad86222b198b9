"""What goes out, and in how many requests."""

import asyncio

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Decision, Mode, Skip
from tests.support.provider import cycle, edited, error
from tests.support.replay import bodies, step


@pytest.mark.parametrize("api", [Api.CHAT, Api.RESPONSES, Api.MESSAGES])
async def test_the_body_goes_out_as_recorded_less_its_delivery_fields(rig, provider, api):
    recorded = {
        "temperature": 0,
        "top_p": 0.30000000000000004,
        "seed": 2**70,
        providers.cap_fields(api)[0]: 50,
    }
    delivery = {"stream": True, "stream_options": {}, "metadata": {"a": "b"}, "service_tier": "priority"}
    delivery |= {"user": "customer-7", "safety_identifier": "customer-7"}
    provider.decide = cycle("a\ud800", "b\0")
    result = await rig().replay(step(api, "x\ud800\0é", **recorded, **delivery), k=2)
    assert result.candidates == (Decision("a\ud800"), Decision("b\0"))
    assert result.served_model == "m"
    expected = step(api, "x\ud800\0é", **recorded).body | ({"store": False} if api is Api.RESPONSES else {})
    assert [received.body for received in provider.requests] == [expected] * 2


async def test_an_unsafe_step_is_never_sent(rig, provider):
    assert await rig().replay(step(Api.RESPONSES, conversation="c")) is Skip.SERVER_STATE
    assert await rig().replay(step(tenant="a")) is Skip.UNSAFE_FIELD
    assert not provider.requests
    await rig(allowed_fields=["tenant"]).replay(step(tenant="a"))
    assert bodies(provider, "tenant") == ["a"]


@pytest.mark.parametrize(
    ("fields", "options", "sent"),
    [
        ({"temperature": 0.7}, {}, [5]),
        ({"n": 2}, {}, [5]),
        ({"temperature": 0, "n": 1}, {}, [None] * 5),
        ({"temperature": 0.7, "seed": 0}, {}, [None] * 5),
        ({"n": 3}, {"independent": True}, [None] * 5),
        ({"temperature": 0, "seed": 1}, {"mode": Mode.STRESS}, [5]),
        ({}, {"k": 1}, [None]),
    ],
)
async def test_one_request_or_k(rig, provider, fields, options, sent):
    result = await rig().replay(step(**fields), **options)
    assert bodies(provider, "n") == sent
    assert len(result.candidates) == options.get("k", 5)


async def test_one_request_warms_the_cache_and_the_rest_go_at_once(rig, provider):
    all_four = asyncio.Barrier(4)

    async def together(provider, received):
        await all_four.wait()
        return edited()(provider, received)

    provider.fail(together, when=lambda _: provider.billed.total > 0)
    assert len((await rig(replay_timeout=20).replay(step(temperature=0))).candidates) == 5
    assert provider.most_in_flight == 4


@pytest.mark.parametrize("behaviour", ["refuse", "ignore", "refuse without saying why"])
async def test_an_endpoint_without_n_is_topped_up_and_remembered_by_model(rig, provider, behaviour):
    provider.n = behaviour
    if "why" in behaviour:
        provider.fail(error(400, "Bad request"), when=lambda received: "n" in received.body)
    one = rig()
    for model in ("m", "m", "other"):
        assert len((await one.replay(step(model=model))).candidates) == 5
    assert [received.body["model"] for received in provider.requests if "n" in received.body] == [
        "m",
        "other",
    ]
    assert one.replayer.avoids_n(one.replayer.endpoints[0], "m")


@pytest.mark.parametrize(
    ("status", "message"),
    [(500, "Only one completion choice is allowed"), (501, "n > 1 is not implemented"), (200, "n must be 1")],
)
async def test_n_may_be_refused_under_another_status(rig, provider, status, message):
    provider.fail(error(status, message), when=lambda received: "n" in received.body)
    assert len((await rig().replay()).candidates) == 5


@pytest.mark.parametrize("reason", ["abort", "insufficient_system_resource"])
async def test_a_reply_that_the_server_broke_off_is_no_candidate(rig, provider, reason):
    broken = {"finish_reason": reason, "message": {"role": "assistant", "content": "I wi"}}
    provider.fail(edited(lambda reply: reply["choices"][0].update(broken)), times=1)
    candidates = (await rig().replay()).candidates
    assert (len(candidates), len(set(candidates))) == (5, 1)


async def test_a_refusal_of_the_prompt_is_not_blamed_on_n(rig, provider):
    one = rig()
    provider.fail(error(400, "Invalid schema:\nline 1"), when=lambda received: "stop" in received.body)
    assert await one.replay(step(stop="x")) is Skip.REFUSED
    await one.replay()
    assert bodies(provider, "n") == [5, None, 5]


@pytest.mark.parametrize(("recorded", "sent"), [(0, 0.5), (0.9, 0.9), (None, None)])
async def test_stress_raises_a_temperature_but_never_lowers_it(rig, provider, recorded, sent):
    await rig().replay(step(temperature=recorded, seed=3), mode=Mode.STRESS)
    assert (bodies(provider, "temperature"), bodies(provider, "seed")) == ([sent], [None])


async def test_only_our_own_temperature_is_given_up(rig, provider):
    provider.fail(error(400, "Unsupported value: 'temperature'"), when=lambda r: "temperature" in r.body)
    one = rig()
    assert len((await one.replay(step(temperature=0), mode=Mode.STRESS)).candidates) == 5
    assert await one.replay(step(temperature=0)) is Skip.REFUSED


async def test_store_is_turned_off_or_left_out_where_it_is_refused(rig, provider):
    await rig().replay(step(store=True))
    provider.fail(error(400, 'Unknown name "store"'), when=lambda received: "store" in received.body)
    await rig().replay(step(store=True))
    assert bodies(provider, "store") == [False, False, None]
    assert await rig().replay(step(Api.RESPONSES)) is Skip.REFUSED  # Leaving it out would store.


async def test_a_cap_is_added_where_there_is_none(rig, provider):
    one = rig(output_cap=100)
    await one.replay()
    await one.replay(output_tokens=500)
    await one.replay(step(max_tokens=7), output_tokens=500)
    await one.replay(step(model="o3"))
    assert bodies(provider, "max_tokens") == [100, 1500, 7, None]
    assert bodies(provider, "max_completion_tokens") == [None, None, None, 800]


async def test_the_cap_moves_to_the_field_that_the_model_takes(rig, provider):
    complaint = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    provider.fail(error(400, complaint), when=lambda received: "max_tokens" in received.body)
    one = rig()
    await one.replay()
    await one.replay()
    assert bodies(provider, "max_completion_tokens") == [None, 1024, 1024]
    assert bodies(provider, "n") == [5, 5, 5]


async def test_our_cap_shrinks_where_it_overflows_the_context(rig, provider):
    provider.fail(error(400, "'max_tokens' is too large"), when=lambda r: r.body["max_tokens"] > 500)
    assert len((await rig().replay()).candidates) == 5


async def test_a_reply_that_our_cap_ended_is_drawn_again_with_more_room(rig, provider):
    provider.decide = lambda body: Decision("long", cut_off=body["max_tokens"] < 2000)
    assert (await rig().replay()).candidates == (Decision("long"),) * 5
    assert (await rig().replay(step(max_tokens=9))).candidates == (Decision("long", cut_off=True),) * 5


async def test_requests_in_flight_stay_within_the_limit(rig, provider):
    provider.delay = 0.02
    one = rig(replay_concurrency=3)
    await asyncio.gather(*(one.replay(step(temperature=0)) for _ in range(6)))
    assert len(provider.requests) == 30
    assert 1 < provider.most_in_flight <= 3


async def test_a_per_minute_limit_holds_requests_back(rig, provider):
    one = rig(replay_per_minute=1)
    await one.replay()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(one.replay(), 0.3)
    assert len(provider.requests) == 1


async def test_a_beta_feature_in_the_body_gets_its_header(rig, provider):
    edits = {"edits": [{"type": "clear_thinking_20251015"}, {"type": "compact_20260112"}]}
    await rig().replay(step(Api.MESSAGES, context_management=edits), k=1)
    await rig().replay(step(Api.MESSAGES, '{"type":"compact_20260112"}'), k=1)
    sent = [received.headers.get("anthropic-beta") for received in provider.requests]
    assert sent == ["context-management-2025-06-27,compact-2026-01-12", None]
