"""Past max_store_bytes, whatever filled the store gives way first."""

import random

import pytest

from otel_consistency_collector.model import Fragment
from otel_consistency_collector.store.maintenance import Retention
from otel_consistency_collector.store.tables import fragments, steps
from tests.support.chaos import books
from tests.support.pipeline import Pipeline, chat

LIMIT = 2 * 2**20


class Shop(Pipeline):
    def __init__(self, store):
        super().__init__(store, max_store_bytes=LIMIT)
        self.enforce = Retention(store, self.settings, labels=self.intake.labels, process="one").enforce
        self._chance = random.Random(0)

    def noise(self, size):
        """Text that takes about that many bytes once compressed, or twice as many if it is not."""
        return self._chance.randbytes(size).hex()

    def add(self, names, size, agent="support"):
        self.send(*(chat(self.noise(size), 1, run_id=name, agent=agent)[0] for name in names))

    def size(self):
        with self.store.read() as tx:
            return tx.live_size()

    def readable(self):
        """The names of the runs that have all of their content."""
        with self.store.read() as tx:
            lacking = {step.run for step in self.steps() if not steps.content(tx, step)}
        return [run.name for run in self.runs() if run.id not in lacking]


@pytest.fixture
def shop(store):
    return Shop(store)


def named(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


async def test_one_huge_open_run_loses_its_content_and_no_other_run_anything(shop):
    shop.add(small := named("small", 300), 500)
    shop.close_runs()
    for _ in range(2):  # It goes on.
        shop.add(["huge"] * 60, 100_000)
        assert shop.size() > 3 * LIMIT
        await shop.enforce()
        assert shop.size() <= LIMIT and shop.readable() == small
    shop.close_runs()
    assert shop.runs()[-1].steps == 120 and shop.counted("steps_skipped_total", -1) == {"expired": 120}
    assert books(shop.store).balance


async def test_a_run_whose_rows_alone_fill_the_store_goes_whole(shop):
    shop.add(small := named("small", 100), 500)
    for _ in range(12):
        shop.add(["endless"] * 500, 1)
    await shop.enforce()
    assert shop.size() <= LIMIT and [run.name for run in shop.runs()] == small
    assert books(shop.store).balance and books(shop.store).seen == 6100


async def test_a_flood_from_one_agent_costs_a_quiet_one_nothing(shop):
    shop.add(quiet := named("quiet", 100), 500, agent="quiet")
    for batch in range(6):
        shop.add(named(f"flood{batch}-", 100), 10_000, agent="flood")
    await shop.enforce()
    left = shop.readable()
    assert 0.75 * LIMIT < shop.size() <= LIMIT and left[:100] == quiet and left[-1] == "flood5-99"


async def test_where_nobody_stands_out_the_oldest_runs_go(shop):
    names = named("run", 300)
    for number, name in enumerate(names):
        shop.add([name], 10_000, agent=f"agent{number % 3}")
    await shop.enforce()
    left = shop.readable()
    assert 0.75 * LIMIT < shop.size() <= LIMIT and left == names[-len(left) :]


async def test_a_long_prompt_that_all_runs_share_makes_none_of_them_outsized(shop):
    prompt = shop.noise(300_000)
    for name in (names := named("run", 30)):
        shop.send(*chat(prompt, 1, run_id=name))
    shop.add(["huge"] * 25, 100_000)
    await shop.enforce()
    assert shop.readable() == names


async def test_a_flood_of_log_events_costs_no_run(shop):
    shop.add(small := named("small", 100), 500)
    events = [Fragment(b"%16d" % number, b"s" * 8, shop.noise(10_000).encode()) for number in range(600)]
    await shop.store.writing(fragments.add_events, events, ())
    await shop.enforce()
    assert shop.size() <= LIMIT and shop.readable() == small
