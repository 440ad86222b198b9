"""Endpoints that fail, limit, filter or cache."""

import asyncio
import itertools
import uuid
from collections import Counter

import pytest

from otel_consistency_collector.model import Api, Decision, Skip
from otel_consistency_collector.replay import Replayed, Wait, WaitCause
from tests.support.provider import cycle, edited, error, raw
from tests.support.replay import step

GREEDY = step(temperature=0)
HELD = step(Api.RESPONSES, input=[{"type": "reasoning", "id": "rs_1", "summary": []}])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(401), WaitCause.AUTH),
        (error(403, "Forbidden"), WaitCause.AUTH),
        (error(429, type="insufficient_quota"), WaitCause.QUOTA),
        (error(429, code="project_spend_limit_exceeded"), WaitCause.QUOTA),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), WaitCause.QUOTA),
        (error(400, "You have reached your specified API usage limits."), WaitCause.QUOTA),
        (error(429), WaitCause.RATE_LIMIT),
        (error(200, code=429), WaitCause.RATE_LIMIT),
        (error(529), WaitCause.SERVER_ERROR),
        (error(200), WaitCause.SERVER_ERROR),
        (raw(b"<html>Sign in</html>"), WaitCause.GARBAGE),
        (raw(b"[" * 100_000), WaitCause.GARBAGE),
    ],
)
async def test_trouble_makes_the_step_wait_and_costs_nothing(rig, provider, fault, cause):
    provider.fail(fault)
    one = rig()
    assert (await one.replay()).cause is cause
    assert one.budget.spent.total == 0
    assert one.counts["default", cause] == len(provider.requests) <= 3


@pytest.mark.parametrize(
    "fault",
    [error(404), error(413), error(403, code="model_not_found"), error(429, "Request too large for gpt-4o")],
)
async def test_what_would_fail_again_is_skipped_and_holds_up_nobody(rig, provider, fault):
    provider.fail(fault, times=1)
    one = rig()
    assert await one.replay() is Skip.REFUSED
    assert isinstance(await one.replay(), Replayed)


@pytest.mark.parametrize("fault", [error(401), error(429, headers={"retry-after": "60"})])
async def test_a_pause_stops_the_whole_endpoint(rig, provider, fault):
    provider.fail(fault)
    one = rig(replay_concurrency=2)
    waits = await asyncio.gather(*(one.replay(step(model=f"m{index}")) for index in range(40)))
    assert all(isinstance(wait, Wait) and wait.seconds > 1 for wait in waits)
    assert sum(wait.tried for wait in waits) <= len(provider.requests) <= 2


@pytest.mark.parametrize(
    ("header", "least"),
    [
        ({"retry-after": "40"}, 30),
        ({"retry-after-ms": "40000", "retry-after": "2"}, 30),
        ({"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}, 800),
        ({"retry-after": "soon"}, 0),
    ],
)
async def test_retry_after(rig, provider, header, least):
    provider.fail(error(429, headers=header))
    assert least < (await rig().replay()).seconds <= 901


async def test_an_endpoint_that_was_down_is_used_again(rig, provider):
    one = rig()
    provider.go_down()
    wait = await one.replay()
    provider.come_up()
    assert (wait.cause, one.budget.spent.total) == (WaitCause.UNREACHABLE, 0)
    assert len((await one.replay()).candidates) == 5


@pytest.mark.parametrize("fault", [error(500), error(429), error(200), raw(b'{"choi')])
async def test_paid_candidates_outlast_passing_errors(rig, provider, fault):
    provider.fail(fault, times=5, when=lambda _: provider.billed.total > 0)
    result = await rig().replay(GREEDY)
    assert len(result.candidates) == 5
    assert result.usage == provider.billed


async def test_two_paid_candidates_are_kept_when_the_quota_ends(rig, provider):
    provider.fail(
        error(402), when=lambda _: len(provider.requests) > 1 and provider.billed.output_tokens >= 2
    )
    provider.fail(edited())
    assert len((await rig().replay(GREEDY)).candidates) == 2


async def test_filtered_choices_are_no_candidates(rig, provider):
    provider.fail(edited(lambda reply: reply["choices"][0].update(message=None)), times=1)
    assert [candidate.text for candidate in (await rig().replay()).candidates] == ["ok"] * 5
    provider.fail(edited(lambda reply: reply["choices"][0].update(finish_reason="content_filter")))
    assert await rig().replay(GREEDY) is Skip.TOO_FEW_CANDIDATES


@pytest.mark.parametrize(
    "fault",
    [
        edited(headers={"cf-aig-cache-status": "HIT"}),
        edited(headers={"x-portkey-cache-status": "SEMANTIC HIT"}),
        edited(lambda reply: reply.update(id="chatcmpl-B9xq4Lr7Tz2Mw8Kd5Vn3Hp6Ys1Ac")),
        edited(lambda reply: reply.update(usage={"prompt_tokens": 0, "completion_tokens": 0})),
    ],
)
async def test_a_response_cache_is_not_taken_for_stability(rig, provider, fault):
    provider.fail(fault, when=lambda _: provider.billed.total > 0)
    assert await rig().replay(GREEDY) is Skip.CACHED


@pytest.mark.parametrize(
    "change",
    [
        lambda reply: reply.update(id="chatcmpl-123", usage={"prompt_tokens": 0, "completion_tokens": 0}),
        lambda reply: reply.update(id=None, usage=None),
        lambda reply, ticks=itertools.count(1_790_000_000 * 5): reply.update(id=f"cmpl-{next(ticks) // 5}"),  # noqa: B008
    ],
)
async def test_a_simple_server_is_not_taken_for_a_cache(rig, provider, change):
    provider.fail(edited(change, headers={"x-cache": "Miss from cloudfront"}))
    one = rig()
    for text in "abc":
        assert isinstance(await one.replay(step(text=text, temperature=0)), Replayed)


async def test_a_short_id_shows_a_cache_only_if_the_first_reply_has_it_too(rig, provider):
    ids = iter(
        [1, 5, 5, 5, 5, 6, 6, 6, 6, 6]
    )  # A counter that is read late repeats among concurrent requests.
    provider.fail(edited(lambda reply: reply.update(id=f"chatcmpl-{next(ids)}")))
    one = rig()
    assert isinstance(await one.replay(GREEDY), Replayed)
    assert await one.replay(step(text="Again", temperature=0)) is Skip.CACHED


async def test_different_answers_under_one_id_are_fresh(rig, provider):
    fixed = str(uuid.uuid4())
    provider.decide = cycle("a", "b")
    provider.fail(edited(lambda reply: reply.update(id=fixed)))
    assert isinstance(await rig().replay(GREEDY), Replayed)


async def test_a_cause_is_logged_once_without_prompt_or_key(rig, provider, caplog, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    caplog.set_level("INFO")
    provider.fail(error(404, "No model for 'my diary' with key sk-secret", code="model_not_found"))
    one = rig()
    for _ in range(3):
        await one.replay(step(text="my diary"))
    (line,) = caplog.messages
    assert "404 model_not_found" in line
    assert "diary" not in line and "secret" not in line


async def test_a_malformed_call_that_comes_as_an_error_is_a_candidate(rig, provider):
    provider.fail(error(400, code="tool_use_failed", failed_generation="<function=ref"), times=2)
    one = rig()
    result = await one.replay(GREEDY)
    assert Counter(result.candidates) == {Decision.malformed("<function=ref"): 2, Decision("ok"): 3}
    assert (result.served_model, one.counts["default", "ok"]) == ("m", 5)


async def test_an_error_for_one_of_n_choices_is_no_sample_and_no_sign_of_a_cache(rig, provider):
    provider.fail(error(400, code="tool_use_failed"), times=1)
    provider.fail(edited(lambda reply: reply.update(id="chatcmpl-1")))
    assert (await rig().replay()).candidates == (Decision("ok"),) * 5


async def test_one_customers_spent_budget_holds_up_nobody(rig, provider):
    provider.fail(error(429, "ExceededBudget: End User=ana over budget.", type="budget_exceeded"), times=1)
    one = rig()
    assert await one.replay() is Skip.REFUSED
    assert isinstance(await one.replay(), Replayed)


@pytest.mark.parametrize(
    ("request_", "fault", "skip"),
    [
        (HELD, error(404, "Item with id 'rs_1' not found."), Skip.SERVER_STATE),
        (HELD, error(404, "The model does not exist."), Skip.REFUSED),
        (GREEDY, error(400, "Function call is missing a thought_signature."), Skip.INCOMPLETE),
        (GREEDY, error(400, "Missing `reasoning_content` field in the assistant message."), Skip.INCOMPLETE),
    ],
)
async def test_a_refusal_for_what_the_step_lacks_gets_that_reason(rig, provider, request_, fault, skip):
    provider.fail(fault)
    assert await rig().replay(request_) is skip


async def test_saved_reasoning_is_left_out_where_the_endpoint_takes_none(rig, provider):
    said = {"role": "assistant", "content": "Yes."}
    provider.fail(error(400, "property 'reasoning_content' is unsupported"), times=1)
    await rig().replay(step(messages=[said | {"reasoning_content": "Hm."}]))
    assert provider.requests[1].body["messages"] == [said]
