import asyncio
import math

import pytest

from otel_consistency_collector.budget import Budget, StoredBucket, TokenBucket
from otel_consistency_collector.model import Mode, Usage
from otel_consistency_collector.service.components import open_components
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.tables import counters, leases, queue
from otel_consistency_collector.store.tables.buckets import save_rate
from otel_consistency_collector.store.tables.labels import Labels

SETTINGS = Settings(tokens_per_hour=100, prices={"m": {"input": 2, "output": 10}})


def budget(store, purpose="steps"):
    return StoredBucket(store, SETTINGS, purpose=purpose, labels=Labels(10))


async def test_reservations_made_at_once_never_exceed_the_bucket(store):
    granted = await asyncio.gather(*(budget(store).reserve(500) for _ in range(20)))
    assert sum(granted) == 4


async def test_settling_returns_the_unused_and_counts_tokens_and_money(store):
    assert await budget(store).reserve(2400)
    await budget(store).settle(2400, Usage(1000, 100), "m")
    assert not await budget(store).reserve(1400) and await budget(store).reserve(1300)
    assert await store.reading(counters.read) == {
        ("agent_consistency_replay_tokens_total", ("m", "steps")): 1100,
        ("agent_consistency_replay_cost_total", ("m", "steps")): pytest.approx(0.003),
    }


async def test_probes_take_at_most_their_share_and_take_it_from_the_whole(store):
    assert await budget(store, "probes").reserve(720)
    assert not await budget(store, "probes").reserve(100)
    assert not await budget(store).reserve(1800) and await budget(store).reserve(1680)


def test_the_bucket_fills_up_to_a_days_worth_and_not_when_the_clock_goes_back(store):
    bucket = TokenBucket("all", 100)
    with store.write() as tx:
        bucket.add(tx, -2400)
        for hours, level in ((3, 300), (100, 2400), (-5, 0)):
            tx.execute("UPDATE buckets SET at = ?", tx.now - hours * 3600)
            assert bucket.level(tx) == pytest.approx(level)


async def test_a_command_takes_the_rate_that_serve_has_unless_given_one(store, store_options):
    await store.writing(save_rate, SETTINGS.tokens_per_hour)
    for given, expected in (({}, 2400), ({"tokens_per_hour": 1}, 24)):
        async with open_components(Settings(**store_options, **given)) as components:
            assert components.bucket("compare").capacity == expected


async def test_a_cheap_step_does_not_pass_a_dear_one(store):
    patient, order = Budget(budget(store), wait_seconds=math.inf), []

    async def reserve(tokens):
        await patient.reserve(tokens)
        order.append(tokens)

    await patient.reserve(2000)
    waiting = asyncio.gather(reserve(1000), reserve(10))
    await asyncio.sleep(0.3)
    await patient.settle(2000, Usage(), "m")
    await waiting
    assert order == [1000, 10]


async def test_a_tenth_of_the_bucket_is_at_stake_in_a_crash_or_one_large_replay(store):
    cautious = Budget(budget(store), most_reserved=240)
    assert await cautious.reserve(1000)
    small = [asyncio.create_task(cautious.reserve(100)) for _ in range(3)]
    await cautious.settle(1000, Usage(), "m")
    await asyncio.gather(*small[:2])
    await asyncio.sleep(0.1)
    assert not small[2].done()
    await cautious.settle(100, Usage(), "m")
    assert await small[2]


async def test_a_job_has_one_holder_until_its_lease_runs_out_and_is_finished_once(store):
    await store.writing(queue.add, Mode.FAITHFUL, [(step, "default", 1) for step in range(12)])
    claims = await asyncio.gather(*(store.writing(queue.claim, "default", 3) for _ in range(6)))
    jobs = [job for claim in claims for job in claim]
    assert sorted(job.step for job in jobs) == list(range(12))
    with store.write() as tx:
        tx.execute("UPDATE queue SET due = due - ? WHERE id = ?", queue.LEASE_SECONDS, jobs[0].id)
        [taken_over] = queue.claim(tx, "default", 12)
        queue.release(tx, [jobs[0]])  # Its old holder no longer has a say.
        assert queue.claim(tx, "default", 12) == []
        assert [queue.finish(tx, job) for job in (taken_over, jobs[0])] == [True, False]


def test_a_duty_has_one_holder(store):
    with store.write() as tx:
        assert [leases.acquire(tx, "probes", holder, 60) for holder in "aba"] == [True, False, True]
        leases.release_all(tx, "a")
        assert leases.acquire(tx, "probes", "b", 0) and leases.acquire(tx, "probes", "a", 60)
