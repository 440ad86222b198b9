import asyncio
import itertools
import threading

import pytest

from otel_consistency_collector.estimate.change import EXTRA, USABLE
from otel_consistency_collector.store.packing import decompress
from otel_consistency_collector.store.tables import changes, probes
from tests.support.provider import always, call, coin, cycle, edited, error, simulated
from tests.support.watch import number_of, question, rigged

pytestmark = pytest.mark.slow

REFUND, ESCALATE = call("refund", amount=10), call("escalate", to="billing")


@pytest.fixture
def provider():
    with simulated(REFUND) as running:
        yield running


async def learn(rig, count, passes=USABLE):
    """Greedy requests, which get one answer a pass."""
    rig.score([question(number) | {"temperature": 0} for number in range(count)], [REFUND] * 5)
    rig.tend()
    await rig.passes(passes)


def stored_text(rig):
    columns = ("data FROM probe_requests", "data FROM probe_histories", "answers FROM change_probes")
    rows = [row for column in columns for row in rig.read(lambda tx, c=column: tx.all(f"SELECT {c}"))]
    return b"".join(decompress(data) for (data,) in rows if data).decode()


async def test_a_switch_is_recorded_survives_a_restart_and_is_accepted(provider, store_options):
    async with rigged(provider, **store_options) as rig:
        await learn(rig, 4, USABLE - 1)
        assert (rig.gauge("probes"), rig.gauge("probes_learning"), rig.gauge("provider_changed")) == (0, 4, 0)
        assert rig.gauge("probe_flip_ratio") is None
        await rig.passes()
        assert (rig.gauge("probes"), rig.gauge("probe_flip_ratio", "baseline")) == (4, 0)
        assert rig.read(probes.states)[0].status == "steady"
        assert len(provider.requests) == 4 * USABLE
        last_steady = rig.read(probes.history, rig.probes[0].id).draws[-1].at

    async with rigged(provider, **store_options) as rig:
        rig.tend()
        provider.decide = lambda body: ESCALATE if number_of(body) < 3 else REFUND
        provider.fail(edited(lambda reply: reply.update(model="m-2")))
        assert await rig.passes_to_alarm(4)
        await rig.passes(6)
        (change,) = rig.changes
        assert change.began == rig.read(probes.history, rig.probes[0].id).draws[USABLE].at > last_steady
        assert (change.probes, change.moved, change.flip_before, change.flip_after) == (4, 3, 0, 0)
        assert change.note == "The served model went from m to m-2."
        assert rig.gauge("provider_change_raised_flips") == rig.gauge("probe_flip_ratio", "recent") == 0
        old, new = changes.answers_of(rig.read(changes.probes_of, change.id)[0])
        assert (old.example, old.before, old.after) == (REFUND, USABLE, 0)
        assert (new.example, new.before) == (ESCALATE, 0)

        assert rig.write(changes.accept, change.id)
        assert (rig.gauge("provider_changed"), rig.gauge("probes"), rig.gauge("probes_learning")) == (0, 0, 4)
        await rig.passes(USABLE + 4)
        assert not rig.write(changes.accept, change.id)
        assert (rig.gauge("provider_changed"), rig.gauge("probes")) == (0, 4)


async def test_a_higher_flip_rate_is_named_as_one(provider, tmp_path):
    async with rigged(provider, data_dir=tmp_path) as rig:
        await learn(rig, 6)
        provider.decide = coin(REFUND, ESCALATE)
        assert await rig.passes_to_alarm(12)
        await rig.passes(4)
        assert rig.gauge("provider_change_raised_flips") == 1
        assert rig.changes[0].flip_after == pytest.approx(0.5, abs=0.15)


async def test_suspicion_brings_extra_passes_at_once_and_they_are_not_kept(provider, tmp_path):
    async with rigged(provider, data_dir=tmp_path) as rig:
        await learn(rig, 8, 30)
        provider.requests.clear()
        provider.decide = cycle(*[ESCALATE] * 8, *[REFUND] * 1000)  # One bad moment.
        await rig.passes()
        assert len(provider.requests) == 8 * (1 + EXTRA)
        assert not any("n" in request.body for request in provider.requests)
        assert {probe.draws for probe in rig.probes} == {31}
        assert await rig.passes_to_alarm(6) is None
        assert rig.read(probes.states)[0].status == "steady"


async def test_prose_that_never_repeats_is_steady_until_its_meaning_changes(provider, tmp_path):
    openings = ["Sure.", "Of course.", "Certainly.", "Okay.", "Thanks for waiting.", "No problem.", "Got it."]
    closings = ["", "Thank you!", "Have a nice day.", "Thanks.", "Have a great day!", "Happy to help."]
    frames = list(itertools.product(openings, closings))

    def saying(sentence):
        by_probe = [cycle(*(f"{a} {sentence} {b}" for a, b in frames)) for _ in range(3)]
        return lambda body: by_probe[number_of(body)](body)

    provider.decide = saying("Your refund of $100 has been approved.")
    async with rigged(provider, data_dir=tmp_path) as rig:
        await learn(rig, 3)
        assert await rig.passes_to_alarm(12) is None
        provider.decide = saying("I can't refund this order.")
        assert await rig.passes_to_alarm(6)


@pytest.mark.parametrize("fault", [error(500), error(400), edited(headers={"x-cache": "HIT"})])
async def test_errors_and_cached_replies_are_no_answers(provider, tmp_path, fault):
    async with rigged(provider, data_dir=tmp_path) as rig:
        await learn(rig, 2, 2)
        last_pass = rig.gauge("probe_last_pass_timestamp_seconds")
        provider.fail(fault)
        await rig.passes(2)
        assert [(probe.draws, probe.misses) for probe in rig.probes] == [(2, 0)] * 2
        assert rig.gauge("probe_last_pass_timestamp_seconds") == last_pass


async def test_a_cache_that_shows_only_in_repeated_ids_raises_no_alarm(provider, tmp_path):
    async with rigged(provider, data_dir=tmp_path) as rig:
        await learn(rig, 6)
        provider.decide = always(ESCALATE)
        for number in range(6):
            fixed = edited(lambda reply, n=number: reply.update(id=f"chatcmpl-9a8b7c6d5e4f3a2b1c{n}"))
            provider.fail(fixed, when=lambda received, n=number: number_of(received.body) == n)
        assert await rig.passes_to_alarm(4) is None


async def test_an_interrupted_pass_leaves_nothing_and_two_at_once_count_once(provider, store_options):
    async with rigged(provider, **store_options) as rig:
        await learn(rig, 3, 1)
        released = threading.Event()

        async def held(provider, received):
            await asyncio.to_thread(released.wait, 60)
            return edited()(provider, received)

        provider.fail(held, when=lambda received: number_of(received.body) == 2)
        running = asyncio.create_task(rig.passes())
        while len(provider.requests) < 6:
            await asyncio.sleep(0.01)
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
        assert [probe.draws for probe in rig.probes] == [1] * 3

        released.set()
        provider.heal()
        both = asyncio.Event()
        arrived = len(provider.requests)

        async def after_both_began(provider, received):
            if len(provider.requests) == arrived + 6:
                both.set()
            await both.wait()
            return edited()(provider, received)

        provider.fail(after_both_began)
        await asyncio.gather(rig.passes(), rig.components.watch.prober(rig.probes[0].watch).run_pass())
        assert [probe.draws for probe in rig.probes] == [2] * 3
        assert rig.read(probes.states)[0].watch.passes == 2


async def test_a_probe_is_not_sent_where_its_service_may_no_longer_go(provider, tmp_path):
    async with rigged(provider, data_dir=tmp_path) as rig:
        await learn(rig, 2, 0)
    endpoints = [{"name": "default", "url": provider.url, "services": ["another"]}]
    async with rigged(provider, data_dir=tmp_path, replay_url=None, endpoints=endpoints) as rig:
        rig.tend()
        await rig.passes()
    assert not provider.requests


async def test_forgetting_and_expiry_remove_the_text_but_not_the_event(provider, store_options):
    async with rigged(provider, **store_options) as rig:
        await learn(rig, 4)
        provider.decide = lambda body: call("tell", secret=f"answer-{number_of(body)}")
        assert await rig.passes_to_alarm(4)
        first, second, *_ = sorted(rig.probes, key=lambda probe: probe.step)
        assert rig.write(probes.forget, [first.run], run_names=[second.run_name]) == 2
        text = stored_text(rig)
        for number, kept in enumerate([False, False, True, True]):
            assert (f"question {number}" in text) == (f"answer-{number}" in text) == kept
        assert rig.write(probes.expire, first.captured - 1) == 0
        assert rig.write(probes.expire, first.captured + 3600) == 2
        assert stored_text(rig) == ""
        assert (rig.gauge("provider_changed"), rig.changes[0].moved) == (1, 4)
