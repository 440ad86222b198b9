import json
import os
import socket
import urllib.error
import urllib.request

import pytest

from tests.support import spans
from tests.support.pipeline import chat
from tests.support.provider import always, call, cycle, error, simulated
from tests.support.service import cli, get, new_addresses, serving

pytestmark = pytest.mark.slow

BODY = {"model": "m", "messages": [{"role": "user", "content": "Refund me."}]}


def test_step_metrics_have_the_defined_values(store_options):
    answers = {
        "steady": always("yes"),
        "moved": always("no"),
        "split": cycle(*["yes"] * 3, *[call("ask")] * 2),
    }
    with (
        simulated(lambda body: answers[body["messages"][0]["content"]](body)) as provider,
        serving(replay_url=provider.url, **store_options) as served,
    ):
        made = {
            site: spans.step(
                {"model": "m", "messages": [{"role": "user", "content": site}]},
                spans.reply("yes"),
                site=site,
                agent="support",
            )
            for site in answers
        }
        served.send(*made.values())
        metrics = served.finished(3)
        page = get(f"{served.url}/metrics", Accept="application/openmetrics-text; version=1.0.0")

    def by_site(name):
        return {sample.labels["site"]: sample.value for sample in metrics.series(name)}

    assert by_site("step_stability_sum") == {"steady": 1, "moved": 1, "split": 0.4}
    assert by_site("steps_flagged_total") == {"steady": 0, "moved": 0, "split": 1}
    assert by_site("steps_diverged_total") == {"steady": 0, "moved": 1, "split": 0}
    assert metrics.series("steps_scored_total", site="split")[0].labels == {
        "service_name": "shop",
        "agent": "support",
        "model": "m",
        "site": "split",
        "kind": "prose",
        "mode": "faithful",
        "fidelity": "exact",
    }
    assert [metrics.sum("step_stability_bucket", le=le) for le in ("0.2", "0.4", "1.0")] == [0, 1, 3]
    assert metrics.sum("queue_depth") == 0 and metrics.sum("replay_tokens_total") > 0
    assert f'trace_id="{made["split"].trace_id.hex()}"' in page


def test_series_exist_at_zero_before_a_step_is_scored(tmp_path):
    with (
        simulated() as provider,
        serving(replay_url=provider.url, data_dir=tmp_path, run_idle=3600) as served,
    ):
        served.send(spans.step(BODY, spans.reply("ok")))
        metrics = served.metrics()
    assert metrics.sum("steps_seen_total") == metrics.sum("queue_depth") == 1
    for name in ("steps_scored_total", "steps_flagged_total", "step_stability_count"):
        assert [sample.value for sample in metrics.series(name)] == [0]


def test_with_no_endpoint_it_counts_and_says_what_is_missing(tmp_path):
    with serving(data_dir=tmp_path) as served:
        served.send(*chat("a", 2), spans.step(BODY, captured=False))
        served.send(spans.step({**BODY, "web_search_options": {}}, spans.reply("ok")))
        metrics = served.finished(4)
        assert "--replay-url" in served.log and "tokens an hour" in served.log
    reasons = ("no_endpoint", "no_content", "hosted_tool")
    assert [metrics.sum("steps_skipped_total", reason=reason) for reason in reasons] == [2, 1, 1]


def test_stress_is_a_second_figure_and_only_for_cool_steps(tmp_path):
    def decide(body):
        return next_warm(body) if body["temperature"] == 0.5 else always()(body)

    next_warm = cycle(call("a"), call("b"))
    with (
        simulated(decide) as provider,
        serving(replay_url=provider.url, data_dir=tmp_path, stress=True) as served,
    ):
        served.send(*(spans.step({**BODY, "temperature": heat}, spans.reply("ok")) for heat in (0, 1)))
        metrics = served.until(lambda now: now.sum("steps_scored_total") == 3)
    assert [metrics.sum("steps_flagged_total", mode=mode) for mode in ("faithful", "stress")] == [0, 1]
    assert metrics.sum("steps_seen_total") == metrics.finished == 2


def test_steps_wait_out_a_provider_that_is_down(tmp_path):
    with simulated() as provider, serving(replay_url=provider.url, data_dir=tmp_path) as served:
        provider.go_down()
        served.send(*chat("a", 3))
        metrics = served.until(lambda now: now.sum("replay_requests_total") > 0)
        assert metrics.sum("queue_depth") == 3 and metrics.finished == 0
        provider.come_up()
        assert served.finished(3).sum("steps_scored_total") == 3


def test_a_step_that_only_ever_gets_errors_is_skipped_and_is_no_flip(tmp_path):
    with simulated() as provider, serving(replay_url=provider.url, data_dir=tmp_path) as served:
        provider.fail(error(200), when=lambda received: "poison" in str(received.body))
        served.send(*chat("poison", 1))

        def skipped_among_others(now):
            served.send(*chat(os.urandom(4).hex(), 1))
            return now.sum("steps_skipped_total")

        metrics = served.until(skipped_among_others, seconds=120)
    assert metrics.sum("steps_scored_total") > 0 and metrics.sum("steps_flagged_total") == 0
    assert (
        metrics.sum("steps_skipped_total") == metrics.sum("steps_skipped_total", reason="replay_failed") == 1
    )


def test_a_full_queue_asks_the_sender_to_retry(tmp_path):
    with serving(data_dir=tmp_path, max_queue=2, run_idle=3600) as served:
        served.send(*chat("a", 2))
        served.until(lambda now: now.sum("open_runs") == 1)
        assert spans.post(served.otlp, spans.export(chat("b", 1))) == 503
        assert served.metrics().sum("steps_seen_total") == 2


def post_outcomes(served, body):
    request = urllib.request.Request(
        f"{served.otlp}/v1/outcomes", body.encode(), {"Content-Type": "application/json"}
    )
    try:
        with urllib.request.urlopen(request) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.code, json.load(refusal)


def test_late_and_early_outcomes_count_for_runs_that_were_not_replayed(store_options):
    with serving(sample_rate=0, **store_options) as served:
        for number in range(3):
            served.send(*chat("a", 2, run_id=f"r{number}", task_id=f"t{number // 2}", agent="support"))
        served.finished(6)
        outcomes = [{"run_id": run_id, "outcome": "success"} for run_id in ("r0", "r1", "r3")]
        assert post_outcomes(served, json.dumps(outcomes)) == (200, {"recorded": 3, "unseen_runs": ["r3"]})
        assert cli("outcome", "r2", "failure", **store_options).stdout == "Recorded.\n"
        served.send(*chat("a", 2, run_id="r3", task_id="t1", agent="support"))
        metrics = served.until(lambda now: now.sum("mean_at_k_ratio", agent="support") == 0.75)
        for bad in ('{"run_id": "r0", "outcome": 0.5}', "[" * 5000, '{"run_id": "", "outcome": "success"}'):
            assert post_outcomes(served, bad)[0] == 400
    assert metrics.sum("pass_hat_k_ratio", k="2", method="measured") == 0.5


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--sample-rate", "2"], "--sample-rate: Input should be less than or equal to 1"),
        (["--otlp-http", "4318/"], "--otlp-http: write it as HOST:PORT"),
        (["--http", "0.0.0.0:9464"], "OTEL_CONSISTENCY_READ_TOKEN"),
        (["--database-url", "nonsense"], "database_url: write it as postgresql://"),
    ],
)
def test_a_bad_setting_stops_start_up_with_its_name_and_the_fix(tmp_path, arguments, said):
    result = cli("serve", *arguments, data_dir=tmp_path)
    assert result.returncode == 2 and said in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("listener", ["http", "otlp_http", "otlp_grpc"])
def test_a_busy_port_is_named(tmp_path, listener):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        addresses = new_addresses() | {listener: f"127.0.0.1:{taken.getsockname()[1]}"}
        result = cli("serve", data_dir=tmp_path, **addresses)
    assert result.returncode == 2 and f"--{listener.replace('_', '-')}" in result.stderr


def test_a_processor_that_is_itself_instrumented_does_not_replay_its_own_replays(tmp_path):
    """As where a cluster instruments every Python pod."""
    addresses = new_addresses()
    (tmp_path / "sitecustomize.py").write_text(
        "import otel_consistency; otel_consistency.ConsistencyInstrumentor().instrument()"
    )
    environment = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")]),
        "OTEL_CONSISTENCY_ENDPOINT": f"http://{addresses['otlp_http']}",
    }
    with (
        simulated(always("yes")) as provider,
        serving(environment, replay_url=provider.url, data_dir=tmp_path / "store", **addresses) as served,
    ):
        served.send(spans.step(BODY, spans.reply("yes")))
        metrics = served.until(lambda now: now.finished > 1 and now.sum("steps_scored_total"))
    assert metrics.sum("steps_scored_total") == 1 and metrics.sum("steps_skipped_total", reason="own_replay")
