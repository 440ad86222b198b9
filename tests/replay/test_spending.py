"""Reserving before sending, and settling afterwards."""

import asyncio
from dataclasses import replace

import pytest

from otel_consistency_collector.model import Mode, Skip, Usage
from otel_consistency_collector.replay import Replayed, WaitCause
from tests.support.media import pdf
from tests.support.processes import eventually
from tests.support.provider import always, edited, hang
from tests.support.replay import step


@pytest.mark.parametrize("n", ["honour", "ignore", "refuse"])
async def test_one_reservation_covers_the_replay_and_usage_settles_it(rig, provider, n):
    provider.n, provider.decide = n, always("word " * 79)
    one = rig(output_cap=100)
    result = await one.replay(step(text="1234567890" * 300))
    assert result.usage == one.budget.spent == provider.billed
    (reserved,) = one.budget.reservations
    assert reserved >= 5 * (3000 + 100)


async def test_nothing_is_sent_without_tokens(rig, provider):
    assert await rig(tokens=1000).replay() is Skip.TOO_COSTLY
    one = rig(tokens=10_000)
    await one.budget.settle(await one.budget.reserve("m", Usage(9000)), Usage(9000))
    assert (await one.replay()).cause is WaitCause.BUDGET
    assert not provider.requests


async def test_concurrent_replays_use_the_budget_and_never_pass_it(rig, provider):
    provider.decide = always("x" * 390)
    one = rig(tokens=5000, output_cap=100)
    results = await asyncio.gather(*(one.replay(step(temperature=0)) for _ in range(20)))
    assert 4000 < provider.billed.total <= 5000
    assert {result.cause for result in results if not isinstance(result, Replayed)} == {WaitCause.BUDGET}


async def test_missing_usage_is_estimated_from_above(rig, provider):
    provider.decide = always("A plain reply of a few words.")
    provider.fail(edited(lambda reply: reply.pop("usage")))
    assert provider.billed.total == 0 < (spent := (await rig().replay()).usage.total)
    assert provider.billed.total <= spent < 4 * provider.billed.total


async def test_llama_cpp_reports_one_choice_of_n(rig, provider):
    usage = {"prompt_tokens": 30, "completion_tokens": 9}
    provider.fail(edited(lambda reply: reply.update(usage=usage, timings={})))
    assert (await rig().replay()).usage == Usage(30, 45)


async def test_input_that_a_gateway_adds_is_reserved_from_then_on(rig, provider):
    provider.fail(edited(lambda reply: reply.update(usage={"prompt_tokens": 9000, "completion_tokens": 1})))
    one = rig()
    await one.replay(step(temperature=0))
    await one.replay(step(temperature=0))
    assert one.budget.reservations[1] >= 4 * 9000
    assert one.budget.reservations[2] >= 5 * 9000


@pytest.mark.parametrize("field", ["prompt_tokens", "completion_tokens"])
async def test_usage_past_the_bounds_is_learned_from_a_call_with_n_too(rig, provider, field):
    provider.fail(edited(lambda reply: reply.update(usage={field: 40_000})))
    one = rig(tokens=70_000)
    assert isinstance(await one.replay(), Replayed)
    assert (await one.replay()).cause is WaitCause.BUDGET
    assert len(provider.requests) == 1


async def test_a_timeout_may_have_been_billed_and_is_not_repeated(rig, provider):
    provider.fail(hang)
    one = rig(replay_timeout=0.2)
    assert (await one.replay()).cause is WaitCause.UNREACHABLE
    assert one.budget.spent.output_tokens == 5 * 1024
    assert len(provider.requests) <= 1


async def test_a_cancelled_replay_pays_for_what_was_in_flight(rig, provider):
    provider.fail(hang)
    one = rig()
    replay = asyncio.create_task(one.replay(step(temperature=0)))
    await asyncio.to_thread(eventually, lambda: provider.requests)
    replay.cancel()
    await asyncio.wait([replay])
    assert one.budget.spent.output_tokens == 1024


async def test_a_large_pdf_is_reserved_for_by_its_live_count(rig, provider):
    provider.fail(edited(lambda reply: reply["usage"].update(prompt_tokens=3000, total_tokens=3005)))
    part = {"type": "file", "file": {"file_data": f"data:application/pdf;base64,{pdf(0, 2**20)}"}}
    one = rig(tokens=25_000)
    assert isinstance(
        await one.replay(replace(step(text=[part], temperature=0), input_tokens=3000)), Replayed
    )
    assert len(one.budget.reservations) == 1


async def test_a_live_count_that_is_too_low_is_corrected_before_the_other_requests_leave(rig, provider):
    one = rig(tokens=18_000, output_cap=16)
    result = await one.replay(replace(step(text="word " * 4000, temperature=0), input_tokens=1700))
    assert len(result.candidates) == 3
    assert provider.billed.total < 18_000


async def test_a_file_that_outgrew_its_estimate_swells_no_other_steps_reservation(rig, provider):
    provider.fail(edited(lambda reply: reply["usage"].update(prompt_tokens=300_000)), times=1)
    one = rig()
    await one.replay(step(text=[{"type": "video_url", "video_url": {"url": "https://example.invalid"}}]), k=1)
    await one.replay(k=1)
    assert one.budget.reservations[1] < 2000


async def test_expected_tokens_count_the_prompt_once_only_with_n(rig, provider):
    one = rig()

    def expected(request):
        return one.replayer.expected_usage(
            request, k=5, mode=Mode.FAITHFUL, request_bytes=3999, output_tokens=10
        ).total

    assert (expected(step()), expected(step(temperature=0))) == (1050, 5050)
    provider.n = "ignore"
    await one.replay()
    assert expected(step()) == 5050


@pytest.mark.parametrize("tokens", [10**12, 5_000_000])
async def test_an_absurd_usage_figure_is_charged_at_most_a_tenth_and_reported(rig, provider, tokens):
    provider.fail(edited(lambda reply: reply.update(usage={"prompt_tokens": tokens, "completion_tokens": 1})))
    one = rig(tokens=2_400_000)
    one.budget._bucket.most_per_replay = lambda model, like: 240_000
    assert 0 < (await one.replay()).usage.total <= 240_000
    assert one.counts["default",] == 1
    await one.replay()
    assert one.budget.reservations[1] == one.budget.reservations[0]


@pytest.mark.parametrize("temperature", [0, 1])
async def test_a_huge_output_cap_does_not_stall_a_step_that_the_tokens_left_can_pay_for(rig, temperature):
    result = await rig(tokens=150_000).replay(step(temperature=temperature, max_tokens=64_000))
    assert len(result.candidates) == 5


@pytest.mark.parametrize(
    ("tokens", "left", "cap"), [(10**6, 10**6, 64_000), (10**6, 30_000, 1024), (30_000, 30_000, 1024)]
)
async def test_a_huge_output_cap_gives_way_to_ours_only_where_it_cannot_be_reserved(
    rig, provider, tokens, left, cap
):
    one = rig(tokens=tokens, output_cap=1024)
    await one.budget.settle(await one.budget.reserve("m", Usage(tokens - left)), Usage(tokens - left))
    assert len((await one.replay(step(max_tokens=64_000))).candidates) == 5
    (sent,) = provider.requests
    assert [value for name, value in sent.body.items() if name.startswith("max_")] == [cap]


async def test_once_n_is_seen_to_cost_one_prompt_only_one_is_reserved(rig):
    one = rig(output_cap=16)
    for _ in range(2):
        await one.replay(step(text="word " * 5000))
    first, second = one.budget.reservations
    assert second < first / 4
