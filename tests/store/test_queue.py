import asyncio
from contextlib import closing

import pytest

from otel_consistency_collector.model import Mode
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.tables import leases, queue
from otel_consistency_collector.store.tables.queue import NewJob


def claim(tx, most):
    return queue.claim(tx, "default", "shop", most, can_pay=lambda cost: True)


async def test_a_job_has_one_holder_until_its_lease_runs_out_and_is_finished_once(store):
    await store.writing(queue.add, Mode.FAITHFUL, [NewJob(step, "default", "shop", 1) for step in range(12)])
    claims = await asyncio.gather(*(store.writing(claim, 3) for _ in range(6)))
    jobs = [job for each in claims for job in each]
    assert sorted(job.step for job in jobs) == list(range(12))
    with store.write() as tx:
        tx.execute("UPDATE queue SET due = due - ? WHERE id = ?", queue.LEASE_SECONDS, jobs[0].id)
        [taken_over] = claim(tx, 12)
        queue.release(tx, [jobs[0]])  # Its old holder no longer has a say.
        assert claim(tx, 12) == []
        assert [queue.finish(tx, job) for job in (taken_over, jobs[0])] == [True, False]


def test_a_duty_has_one_holder(store):
    with store.write() as tx:
        assert [leases.acquire(tx, "probes", holder, 60) for holder in "aba"] == [True, False, True]
        leases.release_all(tx, "a")
        assert leases.acquire(tx, "probes", "b", 0) and leases.acquire(tx, "probes", "a", 60)


def test_a_lease_taken_under_a_clock_that_ran_ahead_does_not_outlast_it(timed_store, clock):
    clock.now += 86_400
    with timed_store.write() as tx:
        queue.add(tx, Mode.FAITHFUL, [NewJob(1, "default", "shop")])
        assert claim(tx, 1)
    clock.now -= 86_400
    with timed_store.write() as tx:
        assert claim(tx, 1) and not claim(tx, 1)


@pytest.mark.slow
def test_a_job_that_is_being_finished_holds_up_no_renewal(postgres):
    with closing(open_store(Settings(database_url=postgres.new_url()))) as store:
        with store.write() as tx:
            queue.add(tx, Mode.FAITHFUL, [NewJob(step, "default", "shop") for step in (1, 2)])
            finished, other = claim(tx, 2)
            tx.execute("UPDATE queue SET due = 0")
        with store.write() as finishing:
            assert queue.finish(finishing, finished)
            with store.write() as tx:
                queue.renew(tx, [finished, other])
        with store.read() as tx:
            assert tx.all("SELECT id FROM queue WHERE due > 0") == [(other.id,)]
