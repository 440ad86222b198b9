"""Jobs in the store: across replicas, kills and deletion."""

import asyncio
import json
import urllib.request
from contextlib import closing

import pytest

from benchmarks.guideline_world import DRAFT
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.maintenance import Selection, delete
from otel_consistency_collector.store.tables import jobs
from otel_consistency_collector.store.tables.labels import Labels
from tests.inspector.shop import Shop
from tests.support.processes import eventually
from tests.support.provider import hang, simulated
from tests.support.service import serving


def row(name, state):
    return jobs.JobRow(name=name, action="/a", state=state, plan=b"", arguments=b"")


@pytest.mark.slow
async def test_any_replica_shows_a_job_joins_it_and_cancels_it(start, postgres):
    with simulated() as provider:
        provider.fail(hang)
        shared = {"database_url": postgres.new_url(), "replay_url": provider.url, "guideline_model": "writer"}
        one, other = [await start(replica_name=name, **shared) for name in "ab"]
        one.shop.step(one.shop.run())

        both = await asyncio.gather(*(site.post("/api/guidelines/generate") for site in (one, other)))
        (id,) = {reply.json["id"] for reply in both}
        for site in (one, other):
            await site.until(f"/jobs/{id}", lambda job: job["total"] == 1 and provider.requests)
        assert len(provider.requests) == 1
        await one.post(f"/api/jobs/{id}/cancel")
        assert (await other.ended({"id": id}))["state"] == "cancelled"

        again = (await one.post("/api/guidelines/generate")).json
        assert (await other.post(f"/api/jobs/{again['id']}/cancel")).json["id"] == again["id"] != id
        assert (await other.ended(again))["state"] == "cancelled"


@pytest.mark.slow
async def test_a_job_whose_process_was_killed_reads_as_failed(start, tmp_path):
    with simulated() as provider:
        provider.fail(hang)
        options = {"data_dir": tmp_path / "store", "replay_url": provider.url, "guideline_model": "writer"}
        with closing(open_store(Settings(**options))) as store:
            Shop(store).step(Shop(store).run())
        with serving(**options) as served:
            with urllib.request.urlopen(f"{served.url}/api/guidelines/generate", b"{}") as reply:
                job = json.load(reply)
            eventually(lambda: provider.requests)
            served.process.kill()
            served.process.wait()
        site = await start(**options)

        ended = await site.ended(job)

        assert (ended["state"], "did not finish" in ended["outcomes"][0]["text"]) == ("failed", True)
        assert len(provider.requests) == 1  # It is not resumed unasked,
        assert (await site.post("/api/guidelines/generate")).json["id"] != job["id"]  # and blocks no other.


async def test_a_result_outlives_a_restart_but_not_the_prompts_that_it_rests_on(start, store_options):
    with simulated(json.dumps(DRAFT)) as provider:
        options = {"replay_url": provider.url, "guideline_model": "writer", **store_options}
        site = await start(**options)
        site.shop.step(site.shop.run())
        job = await site.ended((await site.post("/api/guidelines/generate")).json)
    await site.stop()
    site = await start(**options)
    assert (await site.api(f"/jobs/{job['id']}"))["outcomes"] == job["outcomes"]
    assert (job["state"], DRAFT["content"] in job["outcomes"][0]["text"]) == ("done", True)

    await asyncio.to_thread(delete, site.store, Selection(agents=("support",)), labels=Labels(10))

    page = await site.page(f"/jobs/{job['id']}")
    assert DRAFT["content"] not in page and "were deleted" in page


def test_a_lease_that_ran_out_is_not_renewed(timed_store, clock):
    with timed_store.write() as tx:
        jobs.add(tx, row("a", "running"), [])
    for wait, is_held in (
        (jobs.LEASE_SECONDS - 1, True),
        (jobs.LEASE_SECONDS - 1, True),
        (jobs.LEASE_SECONDS, False),
    ):
        clock.now += wait
        with timed_store.write() as tx:
            assert [bool(jobs.held(tx, "/a")), bool(jobs.renew(tx, "a", 1, 2, 3))] == [is_held] * 2


def test_plans_crowd_out_no_job_and_old_ones_go(store):
    with store.write() as tx:
        jobs.add(tx, row("running", "running"), [1])
        jobs.add(tx, row("done", "done"), [1, 2])
        for number in range(jobs.MOST_KEPT + 5):
            jobs.add(tx, row(str(number), "planned"), [3])
        assert [job.name for job in jobs.started(tx)] == ["done", "running"]
        assert [bool(jobs.named(tx, name)) for name in "45"] == [False, True]

        jobs.forget(tx, [1])
        jobs.finish(tx, "running", "done", b"It quotes step 1.", 1, 1, 0)
        assert jobs.named(tx, "running").result is None

        jobs.add(tx, row("still running", "running"), [])
        jobs.expire(tx, tx.now + 10)
        assert tx.all("SELECT name FROM jobs") == [("still running",)]
        assert tx.all("SELECT job FROM job_steps") == []
