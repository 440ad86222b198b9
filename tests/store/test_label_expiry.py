"""Idle names give up their places, the busiest agents get theirs, and no sum moves."""

import random
from collections import Counter

import pytest

from otel_consistency_collector.store.maintenance import LabelExpiry
from otel_consistency_collector.store.tables import counters, labels
from tests.support.pipeline import Pipeline, chat

DAY = 86_400


class Replica(Pipeline):
    def __init__(self, store, **options):
        super().__init__(store, **options)
        self.labels = self.intake.labels
        self.expiry = LabelExpiry(store, self.settings, labels=self.labels)
        self.sent = 0

    def run(self, times=1, service="shop", **tags):
        for _ in range(times):
            self.sent += 1
            self.send(*chat("a", 1, run_id=f"{id(self)} {self.sent}", **tags), service=service)

    def series(self):
        with self.store.read() as tx:
            return counters.read(tx)

    def seen(self, label=1):
        return self.counted("steps_seen_total", label)


def age(store, days):
    with store.write() as tx:
        tx.execute("UPDATE label_values SET used = used - ? WHERE used > 0", days * DAY)
        tx.execute("UPDATE runs SET touched = touched - ?", days * DAY)


async def test_names_that_came_and_went_leave_their_places_to_new_ones(store):
    replica = Replica(store, max_label_values=3)
    for pod in range(4):
        replica.run(5, agent=f"pod-{pod}")
    await replica.expiry.enforce()
    age(store, 1.1)
    for name in ("real", "true", "new"):
        replica.run(agent=name)
    await replica.expiry.enforce()
    for name in ("real", "true", "new"):
        replica.run(agent=name)
    assert replica.seen() == {"other": 23, "real": 1, "true": 1, "new": 1}
    assert sorted(agent for _, agent in replica.expiry.named_agents) == ["new", "real", "true"]
    assert replica.expiry.other_agents == 4


@pytest.mark.parametrize(("tag", "position"), [("service", 0), ("site", 3)])
async def test_so_do_other_labels_and_a_name_in_use_stays(store, tag, position):
    replica = Replica(store, max_label_values=3)
    for name in ("steady", "gone", "left"):
        replica.run(**{tag: name})
    await replica.expiry.enforce()
    age(store, 8)
    replica.run(**{tag: "steady"})
    await replica.expiry.enforce()
    replica.run(**{tag: "new"})
    seen = replica.seen(position)
    assert (seen["steady"], seen["new"], seen["gone"], seen.total()) == (2, 1, 0, 5)


async def test_a_name_is_kept_for_the_window_while_there_is_room(store):
    replica = Replica(store)
    replica.run(agent="weekly", site="report")
    await replica.expiry.enforce()
    age(store, 6)
    await replica.expiry.enforce()
    assert replica.seen(3) == {"report": 1}
    age(store, 8)
    await replica.expiry.enforce()
    assert replica.seen(3) == {"expired 1": 1} and replica.rows("label_values") == 0


async def test_the_busiest_agents_have_series_though_they_came_last(store):
    replica = Replica(store, max_label_values=10)
    for number in range(30):
        replica.run(agent=f"quiet-{number}", service=f"service-{number}")
    await replica.expiry.enforce()
    busy = {(f"late-{number}", f"busy-{number}") for number in range(10)}
    for _ in range(2):
        for service, agent in busy:
            replica.run(2, service=service, agent=agent)
        await replica.expiry.enforce()
    assert busy <= set(replica.expiry.named_agents) and len(replica.expiry.named_agents) == 11
    assert replica.expiry.other_agents == 29
    assert all(replica.seen()[agent] == 2 for _, agent in busy) and replica.seen().total() == 70


async def test_another_replica_learns_that_a_place_is_free(store):
    one, other = Replica(store, max_label_values=1), Replica(store, max_label_values=1)
    one.run(site="old")
    other.run(site="old")
    for _ in range(2):
        for replica in (one, other):
            await replica.expiry.enforce()
        age(store, 2)
    other.run(site="new")
    one.run(site="old")
    assert one.seen(3) == {"expired 1": 2, "new": 1, "other": 1}


async def test_a_place_from_format_1_counts_as_just_used(store):
    replica = Replica(store, max_label_values=1)
    with store.write() as tx:
        labels.add(tx, [labels.Place("model", "m")])
    await replica.expiry.enforce()
    assert replica.rows("label_values") == 1


async def test_through_any_churn_sums_hold_and_no_series_rises_without_cause(store):
    chance, replica = random.Random(0), Replica(store, max_label_values=4)
    retirements = 0
    for _ in range(25):
        for _ in range(chance.randrange(6)):
            names = {tag: f"{tag}-{chance.randrange(12)}" for tag in ("service", "agent", "site")}
            replica.run(**names)
        before = replica.series()
        age(store, chance.choice([0, 0.6, 3]))
        await replica.expiry.enforce()
        after = replica.series()
        assert totals(after) == totals(before) and replica.seen().total() == replica.sent
        assert all(before[series] == after[series] for series in before.keys() & after.keys())
        assert len({labels[3] for _, labels in after if "expired" in "".join(labels[3:4])}) <= 1
        assert len(replica.seen()) <= 4 + 1
        retirements += before != after
    assert retirements > 5


def totals(series):
    sums = Counter()
    for (name, _), value in series.items():
        sums[name] += value
    return sums
