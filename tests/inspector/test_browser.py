"""The pages in Chromium."""

import asyncio
import json

import pytest

from otel_consistency_collector.model import Decision, ToolCall
from tests.inspector.shop import ESCALATE, REFUND, body
from tests.support.provider import cycle, simulated
from tests.support.service import cli

pytestmark = pytest.mark.slow

MARKUP = "</pre></title>\"'><img src=x onerror=alert(1)><script>alert(1)</script><b id=made>{{7*7}}"
UNSEEN, SPELLED = "\0\ud83d\u202e", "⟨U+0000⟩⟨U+D83D⟩⟨U+202E⟩"
MADE = "script, #made, main img"


async def test_three_clicks_from_the_overview_to_a_split_step_and_on_to_actions(start, tab):
    site = await start(read_token="sesame")
    site.shop.week(10)
    asked = []
    tab.on("request", lambda request: asked.append(request.url))

    await tab.goto(f"{site.url}/?agent=support")
    await tab.get_by_label("Read token").fill("sesame")
    await tab.get_by_role("button", name="Sign in").click()
    await tab.locator(".sites a").first.click()
    await tab.get_by_role("link", name="choose-refund").click()
    await tab.wait_for_selector(".group")

    assert [" ".join(text.split()) for text in await tab.locator(".group h3").all_inner_texts()] == [
        "3 of 5",
        "1 of 5 live decision",
        "1 of 5",
    ]
    assert (await tab.locator(".group mark").all_inner_texts())[:3] == ["149.0", "161.5", "escalate"]

    await tab.goto(f"{site.url}/changes/1")
    await tab.get_by_role("button", name="Accept this change").click()
    await tab.wait_for_selector("h1 :text('accepted')")
    await tab.goto(f"{site.url}/guidelines/2")
    await tab.get_by_label("although it has not passed").check()
    await tab.get_by_role("button", name="Approve").click()
    await tab.wait_for_selector("h1 :text('overridden')")
    await tab.get_by_role("button", name="Sign out").click()
    await tab.wait_for_selector("[name=token]")
    assert all(url.startswith(site.url) and "sesame" not in url for url in asked)


async def test_markup_stays_text_and_fits_a_phone_on_every_page(site, tab):
    text = MARKUP + UNSEEN
    request = body(model=MARKUP)
    request["messages"][-1]["content"] = request["tools"][0]["function"]["name"] = text
    said, called = Decision(text), Decision(tool_calls=(ToolCall(text, json.dumps({text: text})),))
    run = site.shop.run(name=MARKUP, service=MARKUP, agent=MARKUP, task=MARKUP, outcome=True)
    site.shop.step(run, site=MARKUP)
    step = site.shop.step(run, [said, said, called], live=called, request=request, site=MARKUP)
    site.shop.change(step, said, called, model=MARKUP)
    site.shop.guideline(step, passed=True, content=text)
    await tab.set_viewport_size({"width": 390, "height": 800})

    lists = ["/", "/steps", "/runs", "/reliability", "/changes", "/guidelines", f"/steps?site={MARKUP}"]
    details = [
        f"/runs/{run.id}",
        f"/traces/{run.trace.hex()}",
        "/changes/1",
        "/guidelines/1",
        f"/steps/{step.id}",
    ]
    for path in lists + details:
        assert (await tab.goto(site.url + path)).status == 200
        assert await tab.locator(MADE).count() == 0, path
        assert MARKUP[:50] in await tab.inner_text("main"), path
        assert await tab.evaluate("document.documentElement.scrollWidth") == 390, path

    for place in (".turn.tool pre", ".names", ".group.g0 pre", ".group.g1 pre"):
        assert MARKUP[:80] in await tab.inner_text(place)
    assert await tab.inner_text(".group.g0 pre") == MARKUP + SPELLED
    assert (await site.api(f"/steps/{step.id}"))["context"]["messages"][-1]["text"] == text


async def test_no_menu_item_or_column_is_cut_off_on_a_phone(site, tab):
    site.shop.week(10)
    for number in range(8):
        arm = ("guided", "held_back")[number % 2]
        site.shop.run(task=str(number), outcome=number % 3 == 0, arm=arm, relation="unrelated")
    await tab.set_viewport_size({"width": 390, "height": 800})
    for path in ("/", "/runs", "/reliability", "/changes", "/guidelines/1"):
        await tab.goto(site.url + path)
        cut_off = "found => found.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)"
        assert await tab.eval_on_selector_all("nav, .scroll", cut_off) == [], path


async def test_analyze_writes_the_same_pages_as_one_file(tmp_path, tab):
    recorded = body(8) | {"success": True}  # With no outcome, it would be a saved request.
    recorded["messages"][1]["content"] = MARKUP + UNSEEN
    (tmp_path / "run.json").write_text(json.dumps(recorded))
    file, torn = tmp_path / "reports" / "analysis.html", cycle(REFUND, REFUND, REFUND, ESCALATE, ESCALATE)
    with simulated(lambda asked: torn(asked) if len(asked["messages"]) == 6 else REFUND) as provider:
        options = {"replay_url": provider.url, "html": file, "replay_concurrency": 1}
        done = await asyncio.to_thread(cli, "analyze", tmp_path / "run.json", "--fresh", **options)
    assert done.returncode == 0, done.stderr
    asked = []
    tab.on("request", lambda request: asked.append(request.url))

    await tab.goto(file.as_uri())
    assert await tab.locator("h1:visible").all_inner_texts() == ["Overview"]
    await tab.locator(".sites a:visible").first.click()
    await tab.locator("td a:visible").first.click()

    assert await tab.locator("h1:visible").all_inner_texts() == ["after:get_order"]
    headings = await tab.locator(".replay h2:visible").all_inner_texts()
    assert [heading.partition(",")[0] for heading in headings] == ["5 faithful replays", "5 stress replays"]
    assert "escalate" in await tab.locator("mark:visible").all_inner_texts()
    assert MARKUP + SPELLED in await tab.locator(".sheet:visible").text_content()
    assert await tab.locator(f"{MADE}, form").count() == 0
    links = await tab.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
    sheets = await tab.eval_on_selector_all(".sheet", "sheets => sheets.map(sheet => '#' + sheet.id)")
    assert set(links) == {"#", *sheets} and len(set(sheets)) == len(sheets)
    assert asked == [file.as_uri()]


async def test_analyze_gives_each_agent_its_figures_and_each_run_its_name(tmp_path, tab):
    runs = [
        body(4)
        | {
            "model": agent,
            "agent": agent,
            "id": f"{agent}-{n}",
            "task_id": "t",
            "success": won,
            "temperature": 1,
        }
        for agent, outcomes in (("calm", [True] * 5), ("torn", [True, False, False, False, False]))
        for n, won in enumerate(outcomes)
    ]
    (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
    file, torn = tmp_path / "analysis.html", cycle(REFUND, REFUND, REFUND, ESCALATE, ESCALATE)
    with simulated(lambda asked: torn(asked) if asked["model"] == "torn" else REFUND) as provider:
        options = {"replay_url": provider.url, "html": file, "replay_concurrency": 1}
        done = await asyncio.to_thread(
            cli, "analyze", tmp_path / "runs.jsonl", "--fresh", "--json", **options
        )
    assert done.returncode == 0, done.stderr
    agents = json.loads(done.stdout)["agents"]
    assert {one["agent"]: one["reliability"]["mean_at_k"]["value"] for one in agents} == {
        "calm": 1,
        "torn": 0.2,
    }

    await tab.goto(file.as_uri())

    rows = [text.split() for text in await tab.locator(".agents:visible tbody tr").all_inner_texts()]
    assert [(row[0], row[1], row[5]) for row in rows] == [
        ("torn", "60.0%", "20.0%"),
        ("calm", "0.0%", "100.0%"),
    ]
    assert set(await tab.locator("td.time:visible").all_inner_texts()) == {f"torn-{n}" for n in range(5)}
    await tab.get_by_role("link", name="Pass^k", exact=True).click()
    assert await tab.locator("h2.agent:visible").all_inner_texts() == ["calm", "torn"]
    means = tab.locator(".stat:visible", has_text="Mean@k").locator(".value")
    assert await means.all_inner_texts() == ["100.0%", "20.0%"]
