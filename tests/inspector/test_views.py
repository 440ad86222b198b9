"""What the pages and the API say about a store with known contents."""

import asyncio
import re
from contextlib import closing

import pytest

from otel_consistency_collector.inspector import figures
from otel_consistency_collector.model import Decision, Skip
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.queries import records
from tests.inspector.shop import ESCALATE, LOOK_UP, REFUND, SPLIT, WITH_SHIPPING, body
from tests.support import spans
from tests.support.provider import cycle, simulated

STEADY, FOUR_ONE, THREE_TWO = ([REFUND] * (5 - n) + [ESCALATE] * n for n in range(3))


def ids(listed):
    return [step["id"] for step in listed["steps"]]


async def test_figures_are_by_site_and_of_one_mode(site_on_each_engine):
    site = site_on_each_engine
    run = site.shop.run(outcome=True)
    site.shop.step(run, STEADY, stress=THREE_TWO, site="calm")
    site.shop.step(run, FOUR_ONE, site="torn", live=LOOK_UP)
    site.shop.step(run, THREE_TWO, site="torn")
    site.shop.step(run, skip="hosted_tool")

    faithful, stress = await site.api("/overview"), await site.api("/overview?mode=stress")

    assert faithful["totals"] == {
        "scored": 3,
        "flagged": 2,
        "diverged": 1,
        "flip_rate": pytest.approx(1 / 3),
        "sure_flip_rate": pytest.approx(1 / 3),
        "unsure_share": 0,
    }
    assert [(s["site"], s["totals"]["flip_rate"]) for s in faithful["sites"]] == [("torn", 0.5), ("calm", 0)]
    assert [step["faithful"]["sizes"] for step in faithful["worst"]] == [[3, 2], [4, 1]]
    assert stress["totals"] == {
        "scored": 1,
        "flagged": 1,
        "diverged": None,
        "flip_rate": 0.6,
        "sure_flip_rate": 0.6,
        "unsure_share": 0,
    }
    assert [(step["site"], step["faithful"]) for step in stress["worst"]] == [("calm", None)]
    assert stress["reliability"] is None
    skipped = {"reason": "hosted_tool", "steps": 1, "advice": Skip.HOSTED_TOOL.advice, "is_recent": True}
    assert faithful["coverage"] == {"seen": 4, "skips": [skipped]}


async def test_the_window_and_the_trend(site_on_each_engine):
    site = site_on_each_engine
    site.shop.step(site.shop.run(20 * 86_400), THREE_TWO)
    site.shop.step(site.shop.run(3 * 86_400, outcome=True), STEADY)
    site.shop.step(site.shop.run(10, outcome=False), FOUR_ONE)

    scored = [(await site.api(f"/overview?window={w}"))["totals"]["scored"] for w in ("1h", "7d", "30d")]
    week = await site.api("/overview")

    assert scored == [1, 2, 3]
    assert [point["value"] for point in week["trend"]["flip_rate"]] == [0, 0.4]
    assert [point["value"] for point in week["trend"]["success"]] == [1, 0]
    assert week["reliability"]["agents"][0]["report"]["mean_at_k"]["value"] == 0.5
    assert len(ids(await site.api("/steps"))) == 1
    assert len(ids(await site.api("/steps?window=30d"))) == 2


async def test_filters_take_what_grafana_sends(site_on_each_engine):
    site, long = site_on_each_engine, "s" * 150
    named = site.shop.step(site.shop.run(), site="a%' OR 1=1?").id
    unnamed = site.shop.step(site.shop.run(agent=""), site=long, request=body(model="small")).id

    for anything in ("", ".*", "All", "$__all"):
        query = "&".join(f"{name}={anything}" for name in ("service", "agent", "model", "site"))
        assert sorted(ids(await site.api(f"/steps?{query}&from=now-1h"))) == [named, unnamed]
        assert (await site.api(f"/overview?{query}"))["totals"]["scored"] == 2
    assert ids(await site.api("/steps?site=a%25'+OR+1%3D1%3F")) == [named]
    for query in ("agent=unknown", "model=small", f"site={long}", f"site={long[:100]}"):
        assert ids(await site.api(f"/steps?{query}")) == [unnamed]
    assert [each["site"] for each in (await site.api("/overview?agent=unknown"))["sites"]] == [long]
    assert len((await site.api("/runs?agent=unknown"))["runs"]) == 1
    assert "--max-label-values" in await site.page("/steps?agent=other")


async def test_pages_hold_every_step_once_worst_first(site):
    run = site.shop.run()
    for number in range(105):
        site.shop.step(run, (FOUR_ONE, THREE_TWO, STEADY)[number % 3])

    pages = [await site.api(f"/steps?page={page}") for page in (1, 2)]

    listed = [step for page in pages for step in page["steps"]]
    assert [page["paging"]["more"] for page in pages] == [True, False]
    assert [step["faithful"]["stability"] for step in listed] == [0.4] * 35 + [0.6] * 35
    assert len({step["id"] for step in listed}) == 70
    assert 'href="/steps?agent=support&amp;page=2"' in await site.page("/steps?agent=support")
    rest = await site.api(f"/runs/{run.id}?page=2")
    assert (rest["first"], len(rest["steps"]), rest["run"]["flagged"]) == (101, 5, 70)


async def test_a_step_shows_its_groups_and_where_the_live_decision_fell(site):
    run = site.shop.run()
    split, stray = site.shop.step(run, live=WITH_SHIPPING), site.shop.step(run, STEADY, live=ESCALATE)

    (replay,) = (await site.api(f"/steps/{split.id}"))["replays"]
    (diverged,) = (await site.api(f"/steps/{stray.id}"))["replays"]

    assert [(group["size"], group["is_live"]) for group in replay["groups"]] == [
        (3, False),
        (1, True),
        (1, False),
    ]
    assert re.findall("<mark>(.*?)</mark>", await site.page(f"/steps/{split.id}"))[:2] == ["149.0", "161.5"]
    assert diverged["stray"]["decision"]["tool_calls"][0]["name"] == "escalate"
    assert await site.api(f"/steps/{split.id}/request") == body()


async def test_a_trace_leads_to_its_step_where_that_is_one(site_on_each_engine):
    site = site_on_each_engine
    lone, run = site.shop.step(site.shop.run()), site.shop.run(name="ticket 7")
    _, second = site.shop.step(run), site.shop.step(run)
    trace, unsampled = run.trace.hex(), site.shop.run(draw=0.9, rate=0.1, steps=3)

    async def target(path):
        while (reply := await site.ask(path)).status in (302, 303):
            path = reply.headers["Location"]
        return path, reply.status

    assert await target(f"/traces/{lone.trace.hex().upper()}") == (f"/steps/{lone.id}", 200)
    assert await target(f"/traces/{trace}?span={second.span.hex()}") == (f"/steps/{second.id}", 200)
    assert await target(f"/find?q=00-{trace}-{second.span.hex()}-01") == (f"/steps/{second.id}", 200)
    assert await target(f"/find?q=+{trace}+") == (f"/traces/{trace}", 200)
    assert await target("/find?q=ticket+7") == (f"/runs/{run.id}", 200)
    assert len(ids(await site.api(f"/traces/{trace}?span={'0' * 16}"))) == 2
    assert "sampled runs only" in await site.page(f"/traces/{unsampled.trace.hex()}")
    assert "was not sampled" in await site.page(f"/runs/{unsampled.id}")
    assert (await site.ask(f"/traces/{'0' * 32}")).status == 404


async def test_a_run_id_that_looks_like_a_trace_id_is_found(site):
    run = site.shop.run(name="ab" * 16)
    assert (await site.ask(f"/find?q={run.name}")).headers["Location"] == f"/runs/{run.id}"


async def test_expired_content_says_so_and_keeps_its_score(site):
    step = site.shop.step(site.shop.run())
    change = site.shop.change(step)
    with site.store.write() as tx:
        tx.execute("UPDATE steps SET parts = NULL, decision = NULL")
        tx.execute("UPDATE change_probes SET answers = NULL")
        tx.execute("DELETE FROM candidates")

    page = await site.page(f"/steps/{step.id}")

    assert "The prompt has expired" in page and "The candidates have expired" in page and "0.30" in page
    assert "has expired" in await site.page(f"/changes/{change.id}")
    assert ids(await site.api("/steps")) == [step.id]
    assert (await site.ask(f"/api/steps/{step.id}/request")).status == 404


async def test_empty_pages_say_what_to_turn_on(site):
    overview = await site.page("/")
    assert "OTEL_CONSISTENCY_ENDPOINT" in overview and "--replay-url" in overview
    assert (await site.api("/overview"))["totals"]["flip_rate"] is None
    assert "run.outcome(" in await site.page("/reliability")
    assert "--stress" in await site.page("/?mode=stress")
    assert "--probe-interval" in await site.page("/changes")
    assert "--guideline-model" in await site.page("/guidelines")
    waiting = site.shop.step(site.shop.run(), faithful=None)
    assert "Steps waiting: 1" in await site.page("/")
    assert "waits for its replay" in await site.page(f"/steps/{waiting.id}")


@pytest.mark.slow
async def test_a_huge_step_makes_a_small_page_that_says_what_is_left_out(site):
    request = body()
    request["messages"] += [{"role": "user", "content": f"{n} " + "x" * 30_000} for n in range(300)]
    essays = [Decision(word * 100_000) for word in ("yes ", "yes ", "no ")]
    step = site.shop.step(site.shop.run(), essays, live=essays[0], request=request)

    page = await site.page(f"/steps/{step.id}")

    assert len(page) < 600_000
    assert "106 earlier messages" in page and "more characters are left out" in page and "online shop" in page


@pytest.mark.slow
async def test_on_a_large_store_figures_are_kept_and_then_renewed(start, monkeypatch):
    monkeypatch.setattr(figures, "SMALL", 0)
    monkeypatch.setattr(figures, "_FRESH_SECONDS", 0)
    monkeypatch.setattr(figures.Figures, "renew", lambda _: asyncio.sleep(0))  # Only requests renew them.
    site = await start()
    run = site.shop.run()
    site.shop.step(run)
    before = await site.api("/overview")
    site.shop.step(run)

    kept = await site.api("/overview")

    assert (kept["as_of"], kept["totals"]["scored"]) == (before["as_of"], 1)
    assert len(kept["worst"]) == 2
    while (await site.api("/overview"))["totals"]["scored"] != 2:
        await asyncio.sleep(0.1)


@pytest.mark.slow
async def test_spans_that_were_sent_and_replayed_show_up(start):
    with simulated(cycle(REFUND, REFUND, REFUND, ESCALATE, ESCALATE)) as provider:
        site = await start(replay_url=provider.url, run_idle=0, tokens_per_hour=1e9)
        span = spans.step(body(), spans.reply("Hello"), agent="support")
        assert await asyncio.to_thread(spans.post, site.processor.otlp_http, spans.export([span])) == 200
        while not (listed := (await site.api("/steps"))["steps"]):
            await asyncio.sleep(0.1)

    assert (listed[0]["site"], listed[0]["faithful"]["sizes"]) == ("after:get_order", [3, 2])
    assert (await site.ask(f"/traces/{span.trace_id.hex()}")).headers[
        "Location"
    ] == f"/steps/{listed[0]['id']}"


def test_the_inspectors_index_is_not_chosen_for_other_queries(tmp_path):
    with closing(open_store(Settings(data_dir=tmp_path))) as store, store.read() as tx:
        runs = ",".join(map(str, range(500)))
        plan = tx.all(f"EXPLAIN QUERY PLAN {records._SCORES.format(runs)}")
    assert "steps_by_run" in plan[0][-1]


async def test_the_guideline_trial_shows_both_arms_and_a_run_says_which_it_was_in(site):
    for arm, outcomes, candidates in (("guided", "yyyn", [REFUND] * 5), ("held_back", "yn", SPLIT)):
        for task, outcome in enumerate(outcomes):
            run = site.shop.run(task=str(task), outcome=outcome == "y", arm=arm, relation="similar")
            site.shop.step(run, candidates)
    site.shop.run(outcome=False, arm="made-up", relation="similar")

    [arms] = (await site.api("/reliability"))["agents"][0]["trial"]
    figures = [
        (arm["runs"], arm["flip_rate"]["value"], arm["mean_at_k"]["value"])
        for arm in (arms["guided"], arms["held_back"])
    ]
    assert (arms["relation"], figures) == ("similar", [(4, 0, 0.75), (2, pytest.approx(0.7), 0.5)])
    assert "+25.0 points" in await site.page("/reliability")
    assert "<dd>held back</dd>" in await site.page(f"/runs/{run.id}")
