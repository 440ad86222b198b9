import asyncio
import json

import pytest
from click.testing import CliRunner

from otel_consistency_collector.cli.root import root
from otel_consistency_collector.store.tables import probes
from tests.support import spans
from tests.support.processes import eventually
from tests.support.provider import always, call, coin, cycle, error, simulated
from tests.support.service import flags, serving
from tests.support.watch import number_of, question, rigged

REFUND, ESCALATE = call("refund", amount=10), call("escalate", to="\x1b[31mbilling")


@pytest.fixture
def provider():
    with simulated(REFUND) as running:
        yield running


def invoke(*arguments, **options):
    return CliRunner().invoke(root, [*arguments, *flags(options)], catch_exceptions=False)


@pytest.mark.slow
def test_serve_alarms_on_a_switch_and_not_on_harder_traffic_or_a_restart(provider, tmp_path):
    options = {"data_dir": tmp_path, "replay_url": provider.url, "probe_interval": 0.02, "sample_rate": 1}
    toss = coin(REFUND, ESCALATE)
    provider.decide = lambda body: toss(body) if number_of(body) >= 4 else REFUND
    with serving(**options) as served:
        served.send(*(spans.step(question(number), spans.reply("ok")) for number in range(4)), version="1")
        served.until(lambda now: now.sum("probes") == 4)
        served.send(*(spans.step(question(number), spans.reply("ok")) for number in (4, 5)), version="2")
        now = served.until(lambda now: now.sum("probes") == 6 and now.series("release_timestamp_seconds"))
        assert [sample.value for sample in now.series("provider_changed", model="m")] == [0]
        assert now.sum("replay_tokens_total", purpose="probes") > 0
    with serving(**options) as served:
        last = now.sum("probe_last_pass_timestamp_seconds")
        assert served.metrics().sum("probes") == 6
        assert (
            served.until(lambda now: now.sum("probe_last_pass_timestamp_seconds") > last).sum(
                "provider_changed"
            )
            == 0
        )
        provider.decide = always("\x1b[31mNo.")
        served.until(lambda now: now.sum("provider_changed") == 1)

        listed = json.loads(invoke("changes", "list", "--json", data_dir=tmp_path).stdout)
        assert (listed["watches"][0]["status"], listed["changes"][0]["status"]) == ("changed", "open")
        assert "1 to 2" in invoke("changes", "list", data_dir=tmp_path).stdout
        shown = invoke("changes", "show", "1", data_dir=tmp_path).stdout
        assert 'refund({"amount": 10})' in shown
        assert "\\x1b[31mNo." in shown
        assert json.loads(invoke("changes", "show", "--json", data_dir=tmp_path).stdout)["compared"][0][
            "moved"
        ]
        assert invoke("changes", "accept", "9" * 30, data_dir=tmp_path).exit_code == 2
        assert "Accepted change 1" in invoke("changes", "accept", data_dir=tmp_path).stdout
        assert served.metrics().sum("provider_changed") == 0
        assert "Traceback" not in served.log


@pytest.mark.slow
def test_one_replica_runs_the_passes_and_another_takes_over(provider, postgres):
    options = {"database_url": postgres.new_url(), "replay_url": provider.url, "sample_rate": 1}
    with serving(**options, probe_interval=0.05) as first, serving(**options, probe_interval=0.05) as second:
        second.send(spans.step(question(1), spans.reply("ok")))
        second.until(lambda now: now.sum("probes") == 1)
        assert first.metrics().sum("replay_tokens_total", purpose="probes") > 0
        assert second.metrics().sum("replay_tokens_total", purpose="probes") == 0
        first.process.terminate()
        eventually(lambda: second.metrics().sum("replay_tokens_total", purpose="probes") > 0)


def fill(provider, options, count=12, model="m"):
    async def score():
        async with rigged(provider, **options) as rig:
            rig.score([question(number, model) for number in range(count)], [REFUND] * 5)
            return rig.read(lambda tx: (tx.all("SELECT * FROM scores ORDER BY id"), probes.states(tx)))

    return asyncio.run(score())


def test_compare_shows_what_changes_and_leaves_the_scores(provider, store_options):
    before = fill(provider, store_options)
    noisy = {number: cycle(REFUND, REFUND, REFUND, ESCALATE, ESCALATE) for number in range(2, 12)}
    provider.decide = lambda body: noisy.get(number_of(body), always(ESCALATE))(body)
    options = store_options | {"replay_url": provider.url, "to_model": "next"}

    dry = invoke("compare", "--dry-run", **options)
    assert "for 12 replays" in dry.stderr
    assert not provider.requests
    result = json.loads(invoke("compare", "--json", **options).stdout)
    assert {request.body["model"] for request in provider.requests} == {"next"}
    assert (result["compared"], result["changed"], result["flip_before"]) == (12, 2, 0)
    assert 0 < result["flip_difference"]["low"] < result["flip_after"] == pytest.approx(0.5)
    assert result["spent"]["tokens"] == provider.billed.total
    text = invoke("compare", **options).stdout
    assert "2 of 12 decisions changed" in text
    assert "It flips more" in text
    assert fill(provider, store_options, count=0) == before


def test_compare_stops_at_the_budget_and_says_so(provider, tmp_path):
    fill(provider, {"data_dir": tmp_path})
    result = invoke("compare", data_dir=tmp_path, replay_url=provider.url, tokens_per_hour=40, output_cap=16)
    assert result.exit_code == 4
    assert "left out, budget" in result.stderr
    assert 0 < provider.billed.total <= 24 * 40


@pytest.mark.slow
def test_compare_shows_the_budget_that_serve_has(provider, tmp_path):
    fill(provider, {"data_dir": tmp_path})
    with serving(data_dir=tmp_path, tokens_per_hour=1000):
        result = invoke("compare", "--dry-run", data_dir=tmp_path, replay_url=provider.url)
    assert "The budget holds 24,000 tokens." in result.stderr


def test_compare_names_what_is_wrong(provider, tmp_path):
    def complaint(**options):
        result = invoke("compare", data_dir=tmp_path, **options)
        assert result.exit_code == 2
        return result.stderr

    assert "no store" in complaint()
    fill(provider, {"data_dir": tmp_path})
    assert "--replay-url" in complaint()
    assert "No scored step" in complaint(service="none")
    assert "no endpoint 'typo'" in complaint(replay_url=provider.url, to_endpoint="typo")
    provider.fail(error(401))
    assert "does not accept the key" in complaint(replay_url=provider.url)
    fill(provider, {"data_dir": tmp_path}, model="second")
    assert "--from-model" in complaint(replay_url=provider.url)
