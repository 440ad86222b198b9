"""Guidelines, from flagged steps to retirement, through the inspector."""

import asyncio
import json

import aiohttp
import pytest

from benchmarks.guideline_world import WRITER, World, record
from otel_consistency_collector.store.tables import guidelines
from tests.support.provider import hang, simulated
from tests.support.service import cli

ENTITY = {
    "type": "guideline",
    "content": "Read the policy first.",
    "metadata": {"task_description": "Refund"},
}


def upload(text, **fields):
    form = aiohttp.FormData(fields)
    form.add_field("file", text.encode(), filename="guidelines.json")
    return form


@pytest.mark.slow
async def test_the_whole_loop(start):
    world = World(seed=1, repeats=2, other_failures=0)
    with simulated(world.decide) as provider:
        site = await start(
            replay_url=provider.url, guideline_model=WRITER, run_idle=0, tokens_per_hour=1e9, k=15
        )
        await record(site.processor.components, world, True)
        sent = len(provider.requests)

        planned = await site.post("/guidelines/generate", data={"most": "1", "agent": "", "dry_run": "true"})
        plan = await site.page(planned.headers["Location"])
        assert "tokens" in plan and ">Start<" in plan and len(provider.requests) == sent

        written = await site.ended((await site.post("/api/guidelines/generate", json={"most": 1})).json)
        path = f"/guidelines/{written['outcomes'][0]['guideline']}"
        assert (await site.post(f"/api{path}/approve")).status == 400
        verified = await site.ended((await site.post(f"/api{path}/verify")).json)

    assert verified["outcomes"][0]["text"].startswith("Verdict: passed")
    assert "Placebo" in await site.page(path)
    approved = (await site.post(f"/api{path}/approve")).json
    assert (approved["status"], approved["overridden"]) == ("approved", False)
    assert (await site.post(f"{path}/retire")).headers["Location"] == path
    assert [one["status"] for one in (await site.api("/guidelines"))["guidelines"]] == ["retired"]


@pytest.mark.slow
async def test_a_source_that_came_after_the_approval_asks_for_another(site):
    first, second = (site.shop.step(site.shop.run()) for _ in range(2))
    made = site.shop.guideline(first, passed=True)
    await site.post("/guidelines/1/approve")
    assert "Approve" not in await site.page("/guidelines/1")
    late = guidelines.Source(
        guideline=made.id,
        step=second.id,
        run=second.run,
        site=second.site,
        task_id="",
        task_digest="",
        task="A parcel is late.",
    )
    await site.store.writing(guidelines.add_sources, [late])

    assert "Approve again" in await site.page("/guidelines/1")
    data_dir = site.processor.components.settings.data_dir
    shown = (await asyncio.to_thread(cli, "guidelines", "show", "1", data_dir=data_dir)).stdout
    assert shown.count("New source") == shown.count("approve it again") == 1
    await site.post("/guidelines/1/approve")
    assert [source["new"] for source in (await site.api("/guidelines/1"))["sources"]] == [False, False]


async def test_a_double_click_starts_one_job(start):
    with simulated() as provider:
        provider.fail(hang)
        site = await start(replay_url=provider.url, guideline_model="writer")
        site.shop.step(site.shop.run())
        first, second = [(await site.post("/api/guidelines/generate")).json for _ in range(2)]
        other = await site.post("/api/guidelines/generate", json={"most": 1})

        assert (first["id"], first["state"], other.status) == (second["id"], "running", 503)
        assert 'http-equiv="refresh"' in await site.page(f"/jobs/{first['id']}")


async def test_a_job_that_the_budget_refuses_says_why(start):
    with simulated() as provider:
        site = await start(replay_url=provider.url, guideline_model="writer", tokens_per_hour=1)
        site.shop.step(site.shop.run())
        job = await site.ended((await site.post("/api/guidelines/generate")).json)
    assert (job["state"], provider.requests) == ("failed", [])
    assert "--tokens-per-hour" in job["outcomes"][0]["text"]


async def test_import_review_and_export(site_on_each_engine):
    site = site_on_each_engine
    bad = await site.post("/guidelines/import", data=upload(json.dumps([ENTITY, {"type": "note"}])))
    assert (bad.status, "The file, line 1: entry 2" in bad.text) == (400, True)
    assert await site.api("/guidelines/export") == []

    assert (
        "Imported 1 guideline"
        in (await site.post("/guidelines/import", data=upload(json.dumps([ENTITY])))).text
    )
    assert (await site.post("/api/guidelines/import", json=[ENTITY])).json == {
        "added": [],
        "already_there": 1,
    }
    assert await site.api("/guidelines/export") == [ENTITY]
    assert await site.api("/guidelines/export?status=approved") == []

    assert (await site.post("/api/guidelines/1/retire")).status == 400
    assert (await site.post("/api/guidelines/1/approve", json={"override": True})).json["overridden"] is True
    assert (await site.post("/api/guidelines/1/reject")).json["status"] == "rejected"
    assert (await site.post("/api/guidelines/2/reject")).status == 404
    (added,) = (await site.post("/api/guidelines/import?agent=billing", json=[ENTITY])).json["added"]
    assert (await site.api(f"/guidelines/{added}"))["guideline"]["agent"] == "billing"
