"""The budget through the real service: money, a run's limit, and extra steps for a rare site."""

import json

import pytest

from tests.support import spans
from tests.support.provider import simulated
from tests.support.service import get, serving

pytestmark = pytest.mark.slow

GPT_4O = 2.5e-6, 10e-6  # Dollars a token, in and out.


def step(number, tokens=5500, model="gpt-4o", max_tokens=None, **tags):
    body = {"model": model, "messages": [{"role": "user", "content": str(number).ljust(4 * tokens, "x")}]}
    body |= {"max_tokens": max_tokens} if max_tokens else {}
    reply = spans.reply("ok") | {"usage": {"prompt_tokens": tokens, "completion_tokens": 1}}
    return spans.step(body, reply, agent="support", **tags)


def test_a_limit_in_money_holds_and_an_unpriced_model_is_named(tmp_path):
    options = {"spend_per_day": 0.5, "tokens_per_hour": 1e9, "run_idle": 1}
    with simulated() as provider, serving(data_dir=tmp_path, replay_url=provider.url, **options) as served:
        served.send(step(0, model="my-own", run_id="own"))
        assert served.finished(1).sum("steps_skipped_total", reason="no_price") == 1
        overview = json.loads(get(f"{served.url}/api/overview"))
        assert "no price for 'my-own'" in overview["budget"][-1]["fix"]
        served.send(*(step(number, max_tokens=16_000) for number in range(1, 100)), service="shop")
        metrics = served.until(lambda now: now.sum("steps_scored_total") >= 15 and now.finished >= 90)
        bill = provider.billed.input_tokens * GPT_4O[0] + provider.billed.output_tokens * GPT_4O[1]
        assert metrics.sum("replay_cost_total") - 1e-9 <= bill <= 0.5 == metrics.sum("budget_spend_per_day")
        assert "$0.50 in any 24 hours, so at most $15.00 a month" in served.log


def test_a_run_that_turns_out_five_times_as_costly_still_takes_a_tenth(tmp_path):
    with (
        simulated(n="ignore") as provider,
        serving(data_dir=tmp_path, replay_url=provider.url, tokens_per_hour=100_000) as served,
    ):
        served.send(*(step(number, run_id="long") for number in range(30)))
        metrics = served.finished(30)
        assert 150_000 < provider.billed.total <= 240_000
        assert metrics.sum("steps_scored_total") + metrics.sum("steps_skipped_total", reason="budget") == 30


def test_a_burst_that_turns_out_five_times_as_costly_leaves_hours_of_backlog_and_not_days(store_options):
    options = {"tokens_per_hour": 5000, "probe_interval": 0, "run_idle": 1, **store_options}
    with simulated(n="ignore") as provider, serving(replay_url=provider.url, **options) as served:
        served.send(*(step(number, 500, run_id=str(number)) for number in range(200)))
        # Six hours pay for 12 steps at most.
        metrics = served.until(lambda now: now.finished + now.sum("queue_depth") == 200 <= now.finished + 12)
    assert metrics.sum("steps_scored_total") >= 30 and provider.billed.total <= 121_000


def test_extra_steps_have_series_of_their_own(tmp_path):
    with (
        simulated() as provider,
        serving(data_dir=tmp_path, replay_url=provider.url, tokens_per_hour=2500, run_idle=1) as served,
    ):
        sites = ["common"] * 19 + ["rare"]
        # These ids draw no more runs than expected. Otherwise the extra steps would wait for a refill.
        served.send(*(step(n, 500, site=sites[n % 20], run_id=f"a{n}") for n in range(400)))
        metrics = served.until(
            lambda now: now.finished == 400 and now.sum("extra_steps_scored_total", site="rare")
        )
    assert metrics.sum("steps_scored_total", site="rare") < 10
    assert metrics.sum("step_stability_count") == metrics.sum("steps_scored_total")
    assert metrics.sum("extra_steps_scored_total", site="common") == metrics.sum("queue_depth") == 0
