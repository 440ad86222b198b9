import json
from contextlib import closing

import pytest
from pytest import approx

from otel_consistency_collector.budget import Cost
from otel_consistency_collector.model import Usage
from otel_consistency_collector.outlook import StepCosts, statements
from otel_consistency_collector.outlook.step_costs import Watched
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.tables.canaries import Check
from otel_consistency_collector.store.tables.probes import Watch, WatchState
from tests.support import spans
from tests.support.pipeline import Pipeline
from tests.support.provider import simulated
from tests.support.service import serving

PROMPT, ANSWER = 1000, 20  # Tokens, at four bytes each.
STEP = PROMPT + 5 * ANSWER
PROBES = 40 * 24 * (PROMPT + ANSWER)
WATCH = PROBES + 24 * 500  # With the canaries.


def a_step(number, site=None, **fields):
    body = {"model": "m", "messages": [{"role": "user", "content": ""}], **fields}
    room = 4 * PROMPT - len(json.dumps(body, separators=(",", ":")))
    body["messages"][0]["content"] = str(number).ljust(room, "x")
    return spans.step(body, spans.reply("ok"), site=site)


@pytest.fixture
def pipeline(options):
    with closing(open_store(Settings(**options))) as store:
        yield Pipeline(store)


def test_with_no_traffic_only_the_ceiling_is_known(doctor):
    found = doctor(tokens_per_hour=1e6, prices={"m": {"input": 2, "output": 10}})
    assert (found.figure("budget_tokens_per_day"), found.figure("budget_money_per_day")) == (24e6, 240)
    assert not any("tokens_per_day" in f.data for f in found)
    assert doctor(tokens_per_hour=0).of("cost", "fail")


def test_a_day_within_the_budget_in_tokens_and_money(doctor, pipeline):
    pipeline.send(a_step(0))
    found = doctor(
        steps_per_day=2000, sample_rate=0.5, tokens_per_hour=1e6, prices={"m": {"input": 2, "output": 10}}
    )
    assert found.figure("tokens_per_day") == approx(1000 * STEP + WATCH, rel=0.005)
    money = (1000 * (2 * PROMPT + 10 * 5 * ANSWER) + 960 * WATCH / PROBES * (2 * PROMPT + 10 * ANSWER)) / 1e6
    assert found.figure("money_per_day") == approx(money, rel=0.005)
    assert (found.figure("affordable_sample_rate"), found.figure("sample_rate")) == (1, 0.5)
    assert not found.of("cost", "warn")


def test_a_budget_that_binds_and_the_one_that_would_not(doctor, pipeline):
    pipeline.send(a_step(0))
    found = doctor(steps_per_day=100_000, tokens_per_hour=1e6)
    assert found.figure("affordable_sample_rate") == approx((24e6 - WATCH) / (100_000 * STEP), rel=0.005)
    assert (found.figure("tokens_per_day"), found.figure("money_per_day")) == (approx(24e6), None)
    assert found.figure("unpriced_models") == ["m"]
    enough = found.figure("tokens_per_hour_needed") + 1
    assert not doctor(steps_per_day=100_000, tokens_per_hour=enough).of("cost", "warn")


def test_probes_take_at_most_their_share(doctor, pipeline):
    pipeline.send(a_step(0))
    found = doctor(steps_per_day=1, tokens_per_hour=10_000)
    assert found.figure("tokens_per_day") == approx(0.3 * 240_000 + STEP, rel=0.005)
    [gap] = found.of("cost", "warn")
    assert gap.data["doubling_passes"] > 48
    enough = option(gap, "tokens-per-hour")
    assert not doctor(steps_per_day=1, tokens_per_hour=enough).of("cost", "warn")


def test_stress_doubles_a_cool_step_and_a_skipped_one_is_free(doctor, pipeline):
    pipeline.send(a_step(0, temperature=0.2), spans.step({"model": "m"}, captured=False))
    assert doctor().figure("tokens_per_step") == approx(STEP / 2, rel=0.005)
    assert doctor(stress=True).figure("tokens_per_step") == approx(STEP, rel=0.005)


def test_the_rate_comes_from_the_store_but_not_from_a_burst(doctor, pipeline):
    pipeline.send(*map(a_step, range(100)))
    assert "--steps-per-day" in doctor().of("cost", "warn")[-1].fix
    with pipeline.store.write() as tx:
        tx.execute("UPDATE runs SET touched = touched - 72 * (100 - id)")
    assert doctor().figure("steps_per_day") == approx(1200, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("n", ["honour", "ignore"])
def test_the_forecast_is_what_serve_spends_from_its_store_or_its_metrics(doctor, options, n, tmp_path):
    with (
        simulated("x" * (4 * ANSWER - 1), n=n) as provider,
        serving(**options, replay_url=provider.url) as served,
    ):
        served.send(*map(a_step, range(4)))
        served.finished(4)
        spent = provider.billed.total / 4
        for place in (tmp_path / "elsewhere", options["data_dir"]):
            found = doctor(replay_url=provider.url, data_dir=place, probe_interval=3600)
            assert found.figure("tokens_per_step") == approx(spent, rel=0.02)
            assert found.figure("probe_tokens_per_day") == approx(PROBES, rel=0.1)


def option(finding, name):
    return float(finding.fix.rstrip(".").split(f"--{name} ")[1])


def test_a_budget_in_money_says_what_it_buys_and_what_would_buy_it_all(doctor, pipeline):
    pipeline.send(a_step(0, model="gpt-4o"))
    found = doctor(steps_per_day=5000, spend_per_day=5, probe_interval=0)
    dollars = (2.5 * PROMPT + 10 * 5 * ANSWER) / 1e6
    assert found.figure("affordable_steps_per_day") == approx(0.95 * 5 / dollars, rel=0.005)
    assert (found.figure("budget_tokens_per_day"), found.figure("budget_money_per_day")) == (None, 5)
    [gap] = found.of("cost", "warn")
    assert "$142.50 a month" in gap.message and "tokens-per-hour" not in gap.fix
    enough = option(gap, "spend-per-day")
    assert enough == approx(5000 * dollars / 0.95, rel=0.06)
    assert not doctor(steps_per_day=5000, spend_per_day=enough, probe_interval=0).of("cost", "warn")


def test_a_model_with_no_price_fails_a_budget_in_money(doctor, pipeline):
    pipeline.send(a_step(0))
    assert "no price for 'm'" in doctor(spend_per_day=5).of("cost", "fail")[0].fix


def test_a_model_with_no_price_does_not_hide_what_the_money_buys_of_the_others(doctor, pipeline):
    pipeline.send(a_step(0), a_step(1, model="own"))
    found = doctor(spend_per_day=5, probe_interval=0, prices={"own": {"input": 2, "output": 10}})
    assert found.figure("unpriced_models") == ["m"]
    assert found.figure("affordable_steps_per_day") == approx(0.95 * 5 / 0.003, rel=0.01)


def test_a_watch_that_is_blind_is_not_said_to_page():
    blind = WatchState(Watch(endpoint="e", model="m", least_tokens=1e5), 0, 0, None, Check(watch=1))
    request = Cost(input_tokens=PROMPT)
    watched = [Watched(model="m", request=request, typical=Usage(PROMPT), honours_n=True)]
    said = statements(Settings(), StepCosts(step=request, watched=watched), running=[blind])
    assert "not armed now. Its share of the budget has too little left" in said[-1].text


def test_the_sites_that_stay_short_are_named_with_the_budget_that_mends_it(doctor, pipeline):
    sites = ["common"] * 97 + ["rare", "rare", "rarest"]
    pipeline.send(*(a_step(number, site=site) for number, site in enumerate(sites)))
    pipeline.close_runs()

    def about_sites(**options):
        found = doctor(steps_per_day=1000, probe_interval=0, **options)
        return next(each for each in found if "sites" in each.data)

    gap = about_sites(tokens_per_hour=1000)
    assert "/rare," in gap.message and gap.status == "warn"
    mended = about_sites(tokens_per_hour=option(gap, "tokens-per-hour"))
    assert "/rare," not in mended.message and "/rarest" in mended.message and mended.status == "ok"
