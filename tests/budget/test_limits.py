"""The limits in tokens and in money, as a store enforces them."""

import asyncio
import math
import random

import pytest

from otel_consistency_collector.budget import Budget, Cost, Reservation, StoredBucket, balance, share_settings
from otel_consistency_collector.model import Skip, Unavailable, Usage
from otel_consistency_collector.service.components import open_components
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.tables import counters
from otel_consistency_collector.store.tables.labels import Labels

HOUR, DAY = 3600, 86_400
PRICES = {"m": {"input": 1000, "output": 5000}}  # A thousand tokens of input cost 1.
TOKENS = {"tokens_per_hour": 100, "prices": PRICES, "probe_interval": 0}
MONEY = {"spend_per_day": 2.4, "prices": PRICES, "probe_interval": 0}
either_limit = pytest.mark.parametrize("limit", [TOKENS, MONEY], ids=["tokens", "money"])


def bucket(store, options=TOKENS, purpose="steps", **more):
    return StoredBucket(store, Settings(**options | more), purpose=purpose, labels=Labels(10))


async def spend(source, tokens):
    if hold := await source.reserve("m", Usage(tokens)):
        await source.settle(hold, Usage(tokens))
    return bool(hold)


@either_limit
async def test_reservations_made_at_once_never_exceed_the_limit(store, limit):
    holds = await asyncio.gather(*(bucket(store, limit).reserve("m", Usage(500)) for _ in range(20)))
    assert sum(map(bool, holds)) == 4


@either_limit
async def test_settling_returns_the_unused_and_counts_tokens_and_money(store, limit):
    source = bucket(store, limit)
    await source.settle(await source.reserve("m", Usage(2400)), Usage(1000, 10))
    assert not await source.reserve("m", Usage(1400)) and await source.reserve("m", Usage(1300))
    assert await store.reading(counters.read) == {
        ("agent_consistency_replay_tokens_total", ("m", "steps")): 1010,
        ("agent_consistency_replay_cost_total", ("m", "steps")): pytest.approx(1.05),
    }


@either_limit
@pytest.mark.parametrize("order", [1, -1])
async def test_the_watch_and_scoring_each_keep_their_share(store, limit, order):
    for purpose, share in [("probes", 720), ("steps", 1680)][::order]:
        source = bucket(store, limit, purpose, probe_interval=HOUR)
        assert not await spend(source, share + 5)
        assert await spend(source, share - 1)


async def test_tokens_that_the_watch_leaves_go_to_scoring(timed_store, clock):
    source = bucket(timed_store, probe_interval=HOUR)
    await spend(source, 1680)
    clock.now += 10 * HOUR
    assert await source.available() == pytest.approx(1000)


async def test_money_replaces_the_default_in_tokens_but_not_one_that_is_set(store):
    rich = MONEY | {"spend_per_day": 1e6}
    assert await spend(bucket(store, rich), 10_000_000)
    assert not await spend(bucket(store, rich, tokens_per_hour=100_000), 10_000_000)
    assert not await spend(bucket(store, MONEY, tokens_per_hour=100_000), 1000)


async def test_no_24_hours_pass_the_limit_in_money_the_first_included(timed_store, clock):
    source, chance, spent = bucket(timed_store, MONEY), random.Random(0), []
    for _ in range(150):
        while await spend(source, tokens := chance.randint(100, 500)):
            spent.append((clock.now, tokens))
        clock.now += chance.uniform(0, HOUR)
    days = [sum(tokens for at, tokens in spent if start <= at <= start + DAY) for start, _ in spent]
    assert 2200 < max(days) <= 2400
    assert sum(tokens for _, tokens in spent) > 3 * 2000


async def test_the_bucket_fills_up_to_a_days_worth(timed_store, clock):
    source = bucket(timed_store)
    await spend(source, 2400)
    for hours, level in ((3, 300), (100, 2400)):
        clock.now += hours * HOUR
        assert await source.available() == pytest.approx(level)


@pytest.mark.parametrize("jump", [5 * HOUR, 365 * DAY])
async def test_a_clock_that_jumps_and_returns_neither_stops_nor_doubles_the_refill(timed_store, clock, jump):
    source = bucket(timed_store)
    await spend(source, 2400)
    clock.now += jump
    await spend(source, 10)
    clock.now -= jump
    assert not await spend(source, 50)
    clock.now += 2 * HOUR
    assert await source.available() == pytest.approx(200)


async def test_money_spent_under_a_clock_that_ran_ahead_counts_for_a_day(timed_store, clock):
    source = bucket(timed_store, MONEY)
    clock.now += 365 * DAY
    await spend(source, 2400)
    clock.now -= 365 * DAY
    assert not await spend(source, 100)
    clock.now += DAY + HOUR
    assert await spend(source, 2300)


@pytest.mark.parametrize("reported", [Usage(5_000_000, 1), Usage(1, 5_000_000), Usage(1, 20_000)])
async def test_an_absurd_figure_takes_a_tenth_of_the_money_though_the_usual_model_is_cheap(store, reported):
    prices = {"m": {"input": 0.1, "output": 0.4}, "dear": {"input": 15, "output": 75}}
    source = bucket(store, MONEY, prices=prices)
    await spend(source, 5000)
    charged = Reservation(source, "dear").believable(reported, Usage(100, 10))
    assert (15 * charged.input_tokens + 75 * charged.output_tokens) / 1e6 <= 0.241


async def test_a_model_with_no_price_is_not_free(store):
    assert await bucket(store, MONEY).refusal("other", Usage(1)) is Skip.NO_PRICE
    assert await bucket(store, TOKENS).refusal("other", Usage(1)) is None
    with pytest.raises(Unavailable, match="no price for 'other'"):
        await bucket(store, MONEY).require(Cost.of([("other", Usage(1))], Settings(**MONEY)))


async def test_a_job_that_the_money_cannot_pay_for_is_told_which_option_to_raise(store):
    with pytest.raises(Unavailable, match=r"about 3\.00 .* has 2\.40 .* --spend-per-day"):
        await bucket(store, MONEY).require(Cost.of([("m", Usage(3000))], Settings(**MONEY)))


async def test_a_balance_in_money_shows_in_tokens_at_the_price_of_late(store):
    await spend(bucket(store, MONEY), 400)
    assert await store.reading(balance, Settings(**MONEY)) == pytest.approx((100, 2000, 2))


async def test_a_command_takes_the_budget_that_serve_has_unless_given_one(store, store_options):
    await store.writing(share_settings, Settings(**TOKENS))
    for given, expected in (({}, 2400), ({"tokens_per_hour": 1}, 24)):
        async with open_components(Settings(**store_options, **given)) as components:
            assert components.bucket("compare").capacity == expected


async def test_a_command_does_not_write_another_currency_in_the_ledger(store, store_options):
    await store.writing(share_settings, Settings(spend_per_day=5))
    async with open_components(Settings(**store_options, prices=PRICES, currency="JPY")) as components:
        assert (components.settings.spend_per_day, components.settings.prices) == (5, {})


async def test_a_cheap_step_does_not_pass_a_dear_one(store):
    patient, order = Budget(bucket(store), wait_seconds=math.inf), []

    async def reserve(tokens):
        await patient.reserve("m", Usage(tokens))
        order.append(tokens)

    first = await patient.reserve("m", Usage(2000))
    waiting = asyncio.gather(reserve(1000), reserve(10))
    await asyncio.sleep(0.3)
    await patient.settle(first, Usage())
    await waiting
    assert order == [1000, 10]


@either_limit
async def test_a_reservation_of_much_of_the_budget_holds_up_no_other(store, limit):
    patient = Budget(bucket(store, limit), wait_seconds=math.inf, most_awaited=2)
    await spend(patient, 1500)
    both = asyncio.gather(patient.reserve("m", Usage(1000)), patient.reserve("m", Usage(10)))
    assert list(map(bool, await asyncio.wait_for(both, 10))) == [False, True]


async def test_a_tenth_of_the_bucket_is_at_stake_in_a_crash_or_one_large_replay(store):
    cautious = Budget(bucket(store), most_reserved=0.1)
    large = await cautious.reserve("m", Usage(1000))
    small = [asyncio.create_task(cautious.reserve("m", Usage(100))) for _ in range(3)]
    await cautious.settle(large, Usage())
    first, _ = await asyncio.gather(*small[:2])
    await asyncio.sleep(0.1)
    assert not small[2].done()
    await cautious.settle(first, Usage())
    assert await small[2]


@either_limit
async def test_reservations_in_one_transaction_add_up_like_single_ones(store, limit):
    source = bucket(store, limit)
    holds = await asyncio.gather(*(source.reserve("m", Usage(500), Usage(300)) for _ in range(8)))
    assert [hold and hold.usage.total for hold in holds] == [500] * 4 + [300] + [None] * 3
    await asyncio.gather(*(source.settle(hold, Usage(100)) for hold in holds if hold))
    assert not await source.reserve("m", Usage(1950)) and await source.reserve("m", Usage(1850))


async def test_with_plenty_left_reservations_do_not_take_turns(store, monkeypatch):
    budget = Budget(Budget(bucket(store)))
    await budget.reserve("m", Usage(10))
    writes, write = [], store.write
    monkeypatch.setattr(store, "write", lambda: writes.append(1) or write())
    assert all(await asyncio.gather(*(budget.reserve("m", Usage(10)) for _ in range(20))))
    assert len(writes) == 1
