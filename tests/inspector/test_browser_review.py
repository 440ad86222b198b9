"""Reviewing in Chromium: outdated pages, another store, an ended sign-in and a viewer's token."""

import json

import pytest

from otel_consistency_collector.guidelines.retrieval import Retriever
from otel_consistency_collector.guidelines.tasks import Task
from otel_consistency_collector.store.tables import guidelines
from tests.inspector.browsing import crawl, sign_in
from tests.support.provider import simulated

pytestmark = pytest.mark.slow


async def status(site, id=1):
    return (await site.api(f"/guidelines/{id}"))["guideline"]["status"]


def found_harmful(tx, verdict="harmful"):
    guidelines.set_report(tx, 1, verdict, guidelines.report(tx, 1) | {"verdict": verdict})


def source(step, task, id=""):
    kept = Task.of(id, task)
    place = {"guideline": 1, "step": step.id, "run": step.run, "site": step.site}
    return guidelines.Source(task_id=id, task_digest=kept.digest, task=kept.text, **place)


async def test_a_decision_from_an_older_tab_is_a_conflict(site, tab):
    site.shop.guideline(passed=True)
    older = await tab.context.new_page()
    for each in (older, tab):
        await each.goto(f"{site.url}/guidelines/1")
    await tab.get_by_role("button", name="Reject").click()
    await tab.wait_for_selector("h1 :text('rejected')")

    await older.get_by_role("button", name="Approve").click()

    assert "It is now rejected" in await older.inner_text(".dialog")
    assert (await older.inner_text("h1"), await status(site)) == ("Conflict", "rejected")
    await older.get_by_role("link", name="as it is now").click()
    await older.get_by_role("button", name="Approve").click()
    await older.wait_for_selector("h1 :text('approved')")


async def test_whatever_a_decision_rests_on_outdates_it_but_a_double_click_does_not(site):
    site.shop.guideline(passed=True)
    step = site.shop.step(site.shop.run())

    async def approve_after(change):
        order = {"revision": (await site.api("/guidelines/1"))["revision"], "override": True}
        await site.store.writing(change)
        return [(await site.post("/api/guidelines/1/approve", json=order)).status for _ in range(2)]

    assert await approve_after(found_harmful) == [409, 409]
    assert await approve_after(lambda tx: guidelines.add_sources(tx, [source(step, "Late")])) == [409, 409]
    assert await status(site) == "pending"
    assert await approve_after(lambda tx: found_harmful(tx, "passed")) == [409, 409]
    assert await approve_after(lambda tx: None) == [200, 200]


@pytest.mark.parametrize("verdict", ["harmful", "steadily_wrong"])
async def test_an_approved_guideline_that_is_found_harmful_is_warned_of(site, tab, verdict):
    site.shop.guideline(passed=True)
    await site.post("/api/guidelines/1/approve")
    await tab.goto(f"{site.url}/guidelines")
    assert await tab.locator(".bad").count() == 0
    await site.store.writing(found_harmful, verdict)

    await tab.reload()
    assert "Still in use" in await tab.inner_text("tbody tr")
    await tab.goto(site.url)
    await tab.locator(".harm").get_by_role("link", name="guideline 1").click()
    assert await tab.locator(".harm").is_visible()
    await tab.get_by_role("button", name="Retire").click()

    await tab.wait_for_selector("h1 :text('retired')")
    assert await tab.locator(".harm").count() == 0


async def test_an_export_matches_the_same_tasks_elsewhere(start, tab, tmp_path):
    here, there = await start(), await start(data_dir=tmp_path / "elsewhere")
    here.shop.guideline(passed=True)
    tasks = [
        ("t-1", "My grinder arrived cracked."),
        ("", "Write to ann@shop.test about the lost parcel of order W-20418."),
        ("t-3", "Move the delivery to Friday."),
        ("", "Cancel the newsletter."),  # It comes after the approval.
    ]
    sources = [source(here.shop.step(here.shop.run()), text, id) for id, text in tasks]
    await here.store.writing(guidelines.add_sources, sources[:3])
    await here.post("/api/guidelines/1/approve")
    await here.store.writing(guidelines.add_sources, sources[3:])

    await tab.goto(f"{here.url}/guidelines")
    async with tab.expect_download() as downloading:
        await tab.get_by_role("link", name="Export").click()
    file = await (await downloading.value).path()
    await tab.goto(f"{there.url}/guidelines")
    await tab.get_by_label("File").set_input_files(file)
    await tab.get_by_label("For which agent").fill(" support\u00a0")
    await tab.get_by_role("button", name="Import").click()
    await tab.get_by_role("link", name="Review them").click()
    await tab.get_by_role("link", name="Refund the item").click()
    assert "Move the delivery" in await tab.inner_text("main") and "ann@" not in file.read_text()
    await there.post("/api/guidelines/1/approve", json={"override": True})

    for site in (here, there):
        retriever = Retriever(site.store, site.processor.components.matcher, 5)
        asked = [Task.of(*task) for task in [*tasks, ("t-3", "Reworded")]]
        found = [(await retriever.retrieve("shop", "support", task)).relation for task in asked]
        assert found == ["same", "same", "same", "unrelated", "same"]
    assert (await here.post("/api/guidelines/import", data=file.read_bytes())).json["added"] == []
    assert await there.api("/guidelines/export") == json.loads(file.read_bytes())


async def test_a_task_that_an_imported_guideline_gains_is_exported_too(site):
    entity = {
        "type": "guideline",
        "content": "Ask.",
        "metadata": {"task_description": "A", "agent_id": " b "},
    }
    await site.post("/api/guidelines/import", json=[entity])
    gained = source(site.shop.step(site.shop.run()), "B")
    await site.store.writing(guidelines.add_sources, [gained])

    (exported,) = await site.api("/guidelines/export?agent=b")

    assert [task["text"] for task in exported["metadata"]["source_tasks"]] == ["B", "A"]
    assert await site.api("/guidelines/export?agent=c") == []
    assert (await site.post("/api/guidelines/import", json=[entity, exported])).json["added"] == []


async def test_an_action_after_the_sign_in_has_ended_is_offered_again(start, tab, tmp_path):
    site = await start(read_token="sesame", view_token="look")
    site.shop.guideline()
    await tab.goto(f"{site.url}/guidelines/1?agent=support")
    await sign_in(tab, "sesame")
    await tab.get_by_label("although it has not passed").check()
    await tab.context.clear_cookies()

    await tab.get_by_role("button", name="Approve").click()
    assert "nothing was done" in await tab.inner_text(".notice.warn")
    for token, refusal in (("wrong", "not the token"), ("look", "can only view")):
        await sign_in(tab, token)
        await tab.wait_for_selector(f"[role=alert]:has-text('{refusal}')")
    await sign_in(tab, "sesame")
    await tab.wait_for_selector("h1:text('Not done yet')")
    assert (await site.store.reading(guidelines.get, 1)).status == "pending"
    await tab.get_by_role("button", name="Let it reach agents").click()
    await tab.wait_for_selector("h1 :text('overridden')")
    assert tab.url == f"{site.url}/guidelines/1?agent=support"

    (file := tmp_path / "in.json").write_text(json.dumps([{"type": "guideline", "content": "Ask first."}]))
    await tab.goto(f"{site.url}/guidelines")
    await tab.get_by_label("File").set_input_files(file)
    await tab.get_by_label("For which agent").fill("billing")
    await tab.context.clear_cookies()
    await tab.get_by_role("button", name="Import").click()
    await sign_in(tab, "sesame")
    await tab.get_by_label("File").set_input_files(file)  # No page can fill that in.
    await tab.locator("main button").click()
    await tab.wait_for_selector(":text('Imported 1 guideline')")
    assert (await site.store.reading(guidelines.get, 2)).agent == "billing"


async def test_a_long_prompt_edit_outlasts_the_sign_in_and_the_plan_unchanged(start, tab):
    edit = "".join(f'Rule {n}: say "größer" & \u200b<b>no more</b> than that.\n' for n in range(6500))
    with simulated() as provider:
        site = await start(read_token="sesame", replay_url=provider.url, tokens_per_hour=1e9)
        site.shop.step(site.shop.run())
        site.session.headers["Authorization"] = "Bearer sesame"
        listed = await site.until("/patterns", lambda view: view["patterns"])
        await tab.goto(f"{site.url}/patterns/{listed['patterns'][0]['pattern']['id']}/suite")
        await sign_in(tab, "sesame")
        await tab.locator("[name=system_prompt]").evaluate("(field, text) => field.value = text", edit)
        await tab.context.clear_cookies()

        await tab.get_by_role("button", name="Try it").click()
        await sign_in(tab, "sesame")
        await tab.get_by_role("button", name="Replay them").click()
        await tab.get_by_role("button", name="Start").click()
        await tab.wait_for_selector("h1 :text-is('done')")

    assert edit.strip() in {received.body["messages"][0]["content"].strip() for received in provider.requests}


async def test_a_viewer_sees_every_page_and_is_offered_no_action(start, tab):
    site = await start(read_token="sesame", view_token="look", guideline_model="writer")
    site.shop.week(10)
    site.session.headers["Authorization"] = "Bearer look"
    await site.until("/patterns", lambda view: view["patterns"] and not view["unfiled"])
    offered = {}
    for token in ("sesame", "look"):
        await tab.goto(site.url)
        await sign_in(tab, token)
        await tab.wait_for_selector("h1:text('Overview')")
        actions = tab.locator("main form[method=post]:visible")
        offered[token] = {kind: await actions.count() async for kind in crawl(tab)}
        await tab.get_by_role("button", name="Sign out").click()

    assert (
        offered["look"].keys() == offered["sesame"].keys() >= {"/steps/ID", "/guidelines/ID", "/changes/ID"}
    )
    assert (
        sum(offered["look"].values())
        == 0
        < min(
            offered["sesame"][kind]
            for kind in ("/guidelines/ID", "/steps/ID", "/patterns/ID", "/patterns/ID/suite")
        )
    )
