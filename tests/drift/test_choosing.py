import pytest

from otel_consistency_collector.store.tables import probes
from tests.support.provider import call, simulated
from tests.support.watch import number_of, question, rigged

A, B = call("refund"), call("escalate")
STEADY, TIED = [A] * 5, [A, A, A, B, B]
DAY = 86_400


@pytest.fixture(scope="module")
def provider():
    with simulated(A) as running:
        yield running


@pytest.fixture
async def rig(provider, store_options):
    async with rigged(provider, **store_options) as made:
        yield made


def run(rig, sql, *parameters):
    rig.write(lambda tx: tx.execute(sql, *parameters))


def ties(rig):
    return sum(probe.near_tie for probe in rig.probes)


async def test_forty_distinct_requests_half_of_them_near_ties(rig):
    rig.score(map(question, range(50)), TIED)
    rig.score([question(50 + number % 30) | {"user": str(number)} for number in range(60)], STEADY)
    rig.tend()
    assert (len(rig.probes), ties(rig)) == (40, 20)
    assert len({number_of(rig.read(probes.request, probe.id).body) for probe in rig.probes}) == 40


async def test_each_model_has_its_own_watch_and_places_fill_at_once(rig):
    rig.score([question(1), question(1), question(1, "other-model")], STEADY)
    rig.tend()
    assert (rig.gauge("probes_learning", "m"), rig.gauge("probes_learning", "other-model")) == (1, 1)
    rig.score(map(question, range(9)), STEADY)
    rig.tend()
    assert rig.gauge("probes_learning", "m") == 9


@pytest.mark.slow
async def test_near_ties_that_come_late_replace_few_usable_probes_at_a_time(rig):
    rig.score(map(question, range(40)), STEADY)
    rig.tend()
    run(rig, "UPDATE probes SET usable = TRUE, draws = 30")
    rig.score(map(question, range(40, 80)), TIED)
    run(rig, "UPDATE watches SET suspicious = TRUE")
    rig.tend()
    assert ties(rig) == 0
    run(rig, "UPDATE watches SET suspicious = FALSE")
    for expected in (4, 8, 12, 16, 20, 20):
        rig.tend()
        rig.tend()
        assert (ties(rig), len(rig.probes)) == (expected, 40)
        run(rig, "UPDATE probes SET usable = TRUE, draws = 30")


@pytest.mark.slow
async def test_renewal_takes_one_probe_at_a_time_and_waits_out_suspicion(rig):
    rig.score(map(question, range(60)), STEADY)
    rig.tend()
    run(rig, "UPDATE probes SET usable = TRUE, captured = captured - ?", 16 * DAY)
    run(rig, "UPDATE watches SET renewed = renewed - ?, suspicious = TRUE", 16 * DAY)
    rig.tend()
    assert rig.gauge("probes") == 40
    run(rig, "UPDATE watches SET suspicious = FALSE")
    rig.tend()
    rig.tend()
    assert (rig.gauge("probes"), rig.gauge("probes_learning")) == (39, 1)


@pytest.mark.slow
async def test_a_probe_that_stopped_answering_gives_way(rig):
    rig.score(map(question, range(41)), STEADY)
    rig.tend()
    silent = rig.probes[0]
    run(rig, "UPDATE probes SET misses = 24 WHERE id = ?", silent.id)
    rig.tend()
    assert len(rig.probes) == 40
    assert silent.digest not in {probe.digest for probe in rig.probes}


async def test_a_probe_outlives_its_step(rig):
    rig.score([question(7)], STEADY)
    rig.tend()
    for table in ("steps", "messages", "runs"):
        run(rig, f"DELETE FROM {table}")
    rig.tend()
    await rig.passes()
    assert rig.probes[0].draws == 1


@pytest.mark.parametrize(
    ("tokens", "held", "slowed"), [(1000, 28, False), (5000, 10, True), (40_000, 0, False)]
)
async def test_a_small_budget_means_fewer_probes_that_then_take_turns(
    provider, tmp_path, caplog, tokens, held, slowed
):
    async with rigged(provider, data_dir=tmp_path, tokens_per_hour=100_000, probe_interval=3600) as rig:
        rig.score(
            [question(number, padding="word" * tokens) | {"temperature": 0} for number in range(45)], STEADY
        )
        rig.tend()
        rig.tend()
        assert (len(rig.probes), rig.gauge("probes_unaffordable")) == (held, 40 - held)
        assert (rig.gauge("probe_affordable_interval_seconds") > 3600) == slowed
        assert caplog.text.count("is underfunded") == (rig.gauge("watch_funded_ratio") < 1) == (tokens > 1000)
