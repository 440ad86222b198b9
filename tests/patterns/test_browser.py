"""Patterns, cause and feedback in Chromium."""

import json
import re
from urllib.parse import quote_plus

import pytest

from otel_consistency_collector.model import Decision, ToolCall
from tests.inspector.test_browser import MADE, MARKUP, UNSEEN
from tests.monitoring.shipped import ALERTS
from tests.patterns.release import SITE, add, bad_release, filed, refund, replacement, request

pytestmark = pytest.mark.slow


async def text(tab, selector):
    return " ".join((await tab.locator(selector).first.inner_text()).split())


async def test_two_clicks_from_the_alert_to_the_pattern_and_its_cause_and_on_to_feedback(site, tab):
    await bad_release(site)
    labels = {"service_name": "shop", "agent": "support", "site": SITE}
    link = ALERTS["AgentConsistencyFlipRateRegressed"]["annotations"]["inspector_url"]
    link = re.sub(r"\{\{ \$labels\.(\w+) \| urlquery \}\}", lambda name: quote_plus(labels[name[1]]), link)

    await tab.goto(link.replace("http://localhost:9464", site.url))
    assert re.match(r"Version 1\.5 flips more.* 49 of 50 steps flagged", await text(tab, ".suspect"))
    await tab.get_by_role("link", name="issue_refund or send_replacement").click()
    await tab.wait_for_selector(".feedback")
    assert re.search(r"49 of 50 steps in this pattern\. On 1\.4 .* 0 of 60", await text(tab, ".suspect"))
    assert "14" in await tab.locator(".diff[open] mark").all_inner_texts()

    await tab.get_by_role("button", name="The right answer is: issue_refund").click()
    await tab.wait_for_selector(".feedback .badge.good")
    await tab.get_by_label("Why").fill("Either is fine")
    await tab.get_by_role("button", name="These are the same decision").click()
    await tab.wait_for_selector("td:text('Either is fine')")
    await tab.get_by_role("navigation", name="Main").get_by_text("Patterns").click()
    await tab.wait_for_selector("h2:text('Ruled the same decision')")
    assert await tab.locator(".suspect").count() == 0
    await tab.get_by_role("link", name="issue_refund or send_replacement").click()
    await tab.get_by_role("button", name="Undo").click()
    await tab.wait_for_selector("td :text('Undone')")
    assert (await site.api("/overview"))["totals"]["flagged"] == 54


async def test_feedback_on_a_step(site, tab):
    step = add(site.shop, [refund("W-1")] * 3 + [refund("W-1", 149.01), replacement("W-1")])
    await filed(site)
    await tab.goto(f"{site.url}/steps/{step.id}")
    await tab.locator(".group.g2").get_by_role("button", name="This is the right answer").click()
    assert "send_replacement" in await text(tab, ".card.right")
    await tab.locator(".group.g1").get_by_role("button", name="Same decision as the first").click()
    await tab.get_by_role("link", name=f"step {step.id}").click()
    await tab.wait_for_selector(".replay :text('Rule 1 has made')")
    assert await text(tab, ".replay h2") == "5 faithful replays, 2 decisions"
    assert "right answer" in await tab.locator(".group.g1 .badge").all_inner_texts()


async def test_markup_stays_text_and_fits_a_phone(site, tab):
    said = MARKUP + UNSEEN + "`"
    called = Decision(tool_calls=(ToolCall(said, json.dumps({said: said})),))
    for number in range(20):
        candidates = [refund("W-1")] * 3 + [called if number % 2 else refund("W-1")] * 2
        version, asked = (MARKUP * 2, request(said)) if number % 2 else ("1", request())
        step = add(
            site.shop, candidates, version=version, asked=asked, site=MARKUP, agent=MARKUP, ago=50 - number
        )
    await filed(site)
    id = (await site.api("/patterns"))["patterns"][0]["pattern"]["id"]
    await tab.set_viewport_size({"width": 390, "height": 800})
    for path in ("/patterns", f"/patterns/{id}", "/rules", f"/steps/{step.id}"):
        if path == "/rules":
            await site.post(f"/api/patterns/{id}/same", json={"note": MARKUP})
        assert (await tab.goto(site.url + path)).status == 200
        assert await tab.locator(MADE).count() == 0, path
        assert MARKUP[:50] in await tab.inner_text("main"), path
        assert await tab.evaluate("document.documentElement.scrollWidth") == 390, path
        cut_off = "found => found.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)"
        assert await tab.eval_on_selector_all(".card, .scroll", cut_off) == [], path
