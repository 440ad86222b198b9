"""Jobs in Chromium: their cost, progress and cancelling, and what they say when they fail."""

import asyncio
import re

import pytest

from benchmarks.guideline_world import WRITER, World, record
from tests.support.provider import error, hang, simulated

pytestmark = pytest.mark.slow


@pytest.fixture
def world():
    return World(seed=1, repeats=2, other_failures=0)


@pytest.fixture
def provider(world):
    with simulated(world.decide) as provider:
        yield provider


@pytest.fixture
async def scored(start, world, provider):
    """A site with the world's traffic scored, and guideline 1 written."""
    site = await start(replay_url=provider.url, guideline_model=WRITER, run_idle=0, tokens_per_hour=1e9, k=15)
    await record(site.processor.components, world, True)
    await site.ended((await site.post("/api/guidelines/generate", json={"most": 1})).json)
    return site


async def press(tab, *buttons):
    for name in buttons:
        await tab.get_by_role("button", name=name).click()


async def ending(tab):
    """The state and the text of the job's page, once it has reloaded itself to the end."""
    state = tab.locator("h1 .badge", has_text=re.compile("^(done|failed|cancelled)$"))
    return await state.inner_text(), await tab.inner_text("main")


async def test_a_verification_that_fails_says_why_and_the_verdict_stays(scored, provider, tab):
    site = scored

    async def verify(before_start=lambda plan: None):
        await tab.goto(f"{site.url}/guidelines/1")
        await press(tab, "Verify")
        await tab.wait_for_url("**/jobs/*")
        before_start(await site.processor.components.verifier.plan(1))
        await press(tab, "Start")
        return await ending(tab)

    async def fails(cause, before_start=lambda plan: None):
        state, text = await verify(before_start)
        assert (state, cause in text, "Verdict:" in text) == ("failed", True, False), text
        provider.heal()
        await tab.get_by_role("link", name="Back").click()
        assert await tab.locator("h2 .badge").inner_text() == "passed"

    def in_round_two(plan):
        def asked(requests):
            return sum(received.body.get("n", 1) for received in requests)

        first_round = len(plan.subjects) * 3 * site.processor.components.settings.guideline_candidates
        since = len(provider.requests)
        provider.fail(error(404), when=lambda _: asked(provider.requests[since:]) > first_round)

    assert "Verdict: passed" in (await verify())[1]
    for status in (404, 400):
        provider.fail(error(status))
        await fails(f"status {status}")
    await fails("status 404", in_round_two)
    assert (await site.api("/jobs"))["jobs"][0]["done"] >= 48  # The first round was answered.
    await site.store.writing(lambda tx: tx.execute("UPDATE steps SET parts = NULL"))
    await fails("have expired")


@pytest.mark.parametrize(("fault", "cause"), [(error(404), "status 404"), (None, "malformed")])
async def test_a_generation_that_writes_nothing_has_failed(start, tab, fault, cause):
    with simulated("No.") as provider:
        site = await start(replay_url=provider.url, guideline_model="writer")
        site.shop.step(site.shop.run())
        if fault:
            provider.fail(fault)
        await tab.goto(f"{site.url}/guidelines")
        await press(tab, "Generate", "Start")
        state, text = await ending(tab)
    assert (state, cause in text) == ("failed", True), text


async def test_a_long_job_shows_its_cost_and_progress_and_can_be_cancelled(scored, provider, tab):
    site, sent = scored, len(provider.requests)
    await tab.goto(f"{site.url}/guidelines/1")
    await press(tab, "Verify")
    forecast, left = [await tab.locator(".stat .value").nth(at).inner_text() for at in (0, 1)]
    cost = (await site.processor.components.verifier.plan(1)).cost
    assert (forecast, len(provider.requests)) == (f"{cost.tokens:,.0f} tokens", sent)
    assert int(re.sub(r"\D", "", left)) == pytest.approx(24e9, rel=1e-3)

    provider.fail(hang, when=lambda _: len(provider.requests) > sent + 10)
    await press(tab, "Start")
    await tab.wait_for_selector(".stat :text-matches('^[1-9]\\\\d* of \\\\d+$')")
    tab = await tab.context.new_page()  # The work goes on, and can be found again.
    await tab.goto(site.url)
    await tab.get_by_role("link", name="Jobs").click()
    await tab.get_by_role("link", name="Verify guideline 1").click()
    await press(tab, "Cancel")

    assert (await ending(tab))[0] == "cancelled"
    (job, _) = (await site.api("/jobs"))["jobs"]
    assert 0 < job["done"] < job["total"] and 0 < job["tokens"] < cost.tokens
    sent = len(provider.requests)
    provider.heal()
    await asyncio.sleep(0.5)
    assert (len(provider.requests), (await site.api("/guidelines/1"))["report"]) == (sent, None)


async def test_a_plan_that_the_budget_cannot_pay_says_so_before_it_starts(start, tab):
    prices = {"writer": {"input": 1000, "output": 1000}}
    with simulated() as provider:
        site = await start(
            replay_url=provider.url, guideline_model="writer", spend_per_day=0.25, prices=prices
        )
        site.shop.step(site.shop.run())
        await tab.goto(f"{site.url}/guidelines")
        await press(tab, "Generate")
        assert "--spend-per-day" in await tab.inner_text(".notice.bad")
    assert "0.25" in await tab.inner_text(".stat:has-text('Budget left') .value")


async def test_a_job_that_a_restart_ended_says_so_and_can_be_started_again(start, tab):
    with simulated() as provider:
        provider.fail(hang)
        options = {"replay_url": provider.url, "guideline_model": "writer"}
        site = await start(**options)
        site.shop.step(site.shop.run())
        job = (await site.post("/api/guidelines/generate", json={"most": 3})).json
        await site.stop()
        site = await start(**options)

        await tab.goto(f"{site.url}/jobs/{job['id']}")
        state, text = await ending(tab)
        assert (state, "It did not finish" in text) == ("failed", True)
        await press(tab, "Start again")
        await tab.wait_for_selector("h1 :text('planned')")
        await press(tab, "Start")
        await tab.wait_for_selector("h1 :text('running')")
        assert (await site.api(tab.url.removeprefix(site.url)))["arguments"] == {"most": 3}
