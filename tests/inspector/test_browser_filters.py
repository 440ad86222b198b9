"""Filters and search in Chromium, and what a page says when it has nothing to show."""

import os
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.inspector.browsing import PAGE_LINKS, crawl, links
from tests.inspector.shop import REFUND, body
from tests.support import spans
from tests.support.provider import error, simulated

pytestmark = pytest.mark.slow

LISTS = ("/", "/patterns", "/steps", "/runs", "/reliability", "/changes", "/guidelines")


def step(**tags):
    return spans.step(body(4), spans.reply("One moment."), **tags)


async def filter_by(tab, name, value):
    await tab.locator(".filters").get_by_label(name).fill(value)
    await tab.get_by_role("button", name="Filter").click()
    await tab.wait_for_url(f"**{name}={value}*")


async def test_after_back_the_filter_and_the_figures_agree(site, tab):
    site.shop.step(site.shop.run(agent="support"))
    site.shop.step(site.shop.run(agent="billing"), [REFUND] * 5)
    for path in LISTS:
        await tab.goto(f"{site.url}{path}?agent=support")
        await filter_by(tab, "agent", "billing")

        await tab.go_back(wait_until="commit")

        # As a function, since the pages' policy forbids evaluating a string.
        await tab.wait_for_function(
            "() => location.search == '?agent=support' && document.readyState == 'complete'"
        )
        assert await tab.input_value(".filters [name=agent]") == "support", path
        assert "billing" not in await tab.inner_text("main")


async def test_every_link_and_action_keeps_the_filter(start, tab):
    with simulated() as provider:
        site = await start(replay_url=provider.url, guideline_model="writer")
    split = site.shop.week(10)
    await site.ended((await site.post("/api/guidelines/2/verify")).json)
    await site.until("/patterns", lambda view: view["patterns"] and not view["unfiled"])
    chosen = {"service": ["shop"], "agent": ["support"], "model": ["simulated"], "window": ["30d"]}

    def kept(url):
        return {name: value for name, value in parse_qs(urlsplit(url).query).items() if name in chosen}

    await tab.goto(f"{site.url}/?service=shop&agent=support&model=simulated&window=30d")
    kinds = set()
    async for kind in crawl(tab):
        kinds.add(kind)
        others = await links(tab, f"{PAGE_LINKS}:not(.filters a, .switch[aria-label=window] a)")
        others += await tab.eval_on_selector_all(
            "form:not([method=post], [action^='/api/'])",
            "forms => forms.map(form => `${form.action}?${new URLSearchParams(new FormData(form))}`)",
        )
        assert [url for url in others if kept(url) != chosen] == [], kind
    assert kinds >= {
        *LISTS,
        *(f"{path}/ID" for path in ("/steps", "/runs", "/changes", "/guidelines", "/jobs")),
    }

    assert kinds >= {"/patterns/ID", "/patterns/ID/suite", "/rules"}

    await tab.get_by_role("link", name="Guidelines", exact=True).click()
    await tab.get_by_role("link", name="Ask for a photograph").click()
    await tab.get_by_role("button", name="Reject").click()
    await tab.wait_for_selector("h1 :text('rejected')")
    await tab.get_by_label("Trace id or run id").fill(split.trace.hex())
    await tab.keyboard.press("Enter")
    await tab.wait_for_selector("h1:has-text('Trace')")
    await tab.get_by_role("link", name="Runs", exact=True).click()
    await tab.get_by_role("button", name="Filter").click()
    await tab.wait_for_url("**run_id=*")
    assert kept(tab.url) == chosen
    await tab.get_by_role("link", name="Clear").click()
    await tab.wait_for_url("**/runs?window=30d")


async def test_a_run_is_found_by_its_second_conversation_whatever_the_filter(site, tab):
    await site.send(
        *(step(run_id="ticket-7", conversation_id=id, agent="support") for id in ("chat", "mail"))
    )
    await tab.goto(f"{site.url}/?agent=billing")

    await tab.get_by_label("Trace id or run id").fill(" mail ")
    await tab.keyboard.press("Enter")

    await tab.wait_for_selector("h1:has-text('Run ticket-7')")
    assert "under another service or agent" in await site.page("/runs?run_id=mail&agent=billing")


async def test_a_mistyped_name_is_the_reason_for_every_empty_page(start, tab):
    site = await start(run_idle=3600)
    site.shop.week(10)
    site.shop.step(site.shop.run(agent="billing"), faithful=None, request=body(model="small"))  # It waits.
    for path in LISTS:
        await tab.goto(f"{site.url}{path}?agent=Suport")
        text = await tab.inner_text("main")
        assert "has the agent Suport. Did you mean support?" in " ".join(text.split()), path
        assert not [
            false for false in ("Steps waiting", "needs outcomes", "--replay-url", "longer") if false in text
        ]
    assert "has the site" in await site.page("/steps?agent=support&site=nowhere")
    assert "this agent and this model together" in await site.page("/?agent=support&model=small")
    assert "Steps waiting: 1." in await site.page("/?agent=billing")


async def test_an_agent_reached_by_a_handoff_has_its_runs_and_is_told_whose_outcomes_they_are(start, tab):
    with simulated() as provider:
        site = await start(replay_url=provider.url, run_idle=0)
        trace, root = os.urandom(16), os.urandom(8)
        await site.send(
            spans.span(trace_id=trace, span_id=root, agent="triage", run_id="ticket-7", outcome=True),
            step(trace_id=trace, parent_id=root, agent="billing"),
        )
        await site.until("/overview", lambda view: view["totals"]["scored"])

    for path in ("/", "/reliability", "/runs"):
        await tab.goto(f"{site.url}{path}?agent=billing")
        text = " ".join((await tab.inner_text("main")).split())
        assert "billing is reached by a handoff, in runs of triage" in text and "needs outcomes" not in text
    assert await tab.locator("td.run a").all_inner_texts() == ["ticket-7"]


async def test_the_advice_to_set_an_endpoint_goes_once_one_is_set(start, tab):
    async def advice(site):
        texts = []
        for path in ("/", "/steps/1", "/runs/1"):
            await tab.goto(site.url + path)
            texts.append(await tab.content())
        return ["--provider" in text or "--replay-url" in text for text in texts]

    site = await start(run_idle=0)
    await site.send(step())
    await site.until("/overview", lambda view: view["coverage"]["skips"])
    assert await advice(site) == [True, True, False]
    await site.stop()

    with simulated() as provider:
        site = await start(run_idle=0, replay_url=provider.url)
        assert await advice(site) == [False, False, False]
        await site.stop()

        site = await start(run_idle=0, endpoints=[{"name": "a", "url": provider.url, "models": ["another"]}])
        await site.send(step())
        await site.until("/overview", lambda view: view["coverage"]["skips"][0]["steps"] == 2)
        assert await advice(site) == [True, False, False]  # That endpoint does not take this step.


@pytest.mark.parametrize("fault", ["down", "key"])
async def test_every_page_of_every_replica_says_that_an_endpoint_fails(start, postgres, tab, fault):
    with simulated() as provider:
        url = postgres.new_url()
        idle = await start(database_url=url, replica_name="idle", run_idle=3600)
        site = await start(database_url=url, replay_url=provider.url, run_idle=0)
        site.shop.week(10)
        provider.go_down() if fault == "down" else provider.fail(error(401))
        await site.send(step())
        await idle.until("/notices", lambda now: now["failing_endpoints"])

        await tab.goto(idle.url)
        said = {kind: await tab.inner_text(".outage") async for kind in crawl(tab)}

        await tab.goto(f"{idle.url}/steps/999")
        said["missing"] = await tab.inner_text(".outage")
        fix = "Check the URL" if fault == "down" else "does not accept the key"
        assert said.keys() >= {*LISTS, "/steps/ID"} and all(fix in text for text in said.values())
        provider.come_up() if fault == "down" else provider.heal()
        await idle.until("/notices", lambda now: not now["failing_endpoints"])
        await tab.reload()
        assert await tab.locator(".outage").count() == 0
