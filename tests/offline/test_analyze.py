import asyncio
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from otel_consistency_collector import InputError, analyze, forecast
from otel_consistency_collector.model import Mode, Skip
from tests.support.provider import call, coin, error, simulated
from tests.support.recordings import conversation, invoke, splits_at, step_of, write_lines

STEADY = call("refund", amount=100)


@pytest.fixture
def provider():
    with simulated(splits_at(2)) as running:
        yield running


@pytest.fixture
def runs(tmp_path):
    return write_lines(tmp_path / "runs.jsonl", conversation(id="r1"))


def test_the_json_score_card(provider, runs):
    result = invoke("analyze", runs, "--replay-url", provider.url, "--json")
    report = json.loads(result.stdout)
    (run,) = report["runs"]
    assert (result.exit_code, run["id"], run["score"], run["weakest_step"]) == (0, "r1", 0.8, 2)
    assert [step["stability"] for step in run["steps"]] == [1, 0.4, 1]
    assert run["steps"][1]["differences"] == ["refund.amount: 100 (3) / 1000 (2)"]
    assert {(step["fidelity"], step["diverged"]) for step in run["steps"]} == {("rebuilt", None)}
    assert report["cost"]["spent"]["tokens"] == provider.billed.total
    assert result.stderr.index("Expected cost") < result.stderr.index("Replayed 3 of 3")


def test_the_readable_score_card(provider, runs):
    text = invoke("analyze", runs, "--replay-url", provider.url).stdout
    assert "Faithful: score 0.80; weakest is step 2, after:refund, at 0.40" in text
    assert "refund.amount: 100 (3) / 1000 (2)" in text


def test_a_dry_run_needs_no_endpoint_and_comes_near_the_bill(provider, tmp_path):
    run = conversation()
    run["messages"][0]["content"] *= 200
    prices = '{"m": {"input": 2, "output": 10}}'
    result = invoke("analyze", write_lines(tmp_path / "runs", run), "--dry-run", "--json", "--prices", prices)
    said = json.loads(result.stdout)
    analyze(run, replay_url=provider.url)
    assert (result.exit_code, said["replays"]) == (0, 3)
    assert said["tokens"] == pytest.approx(provider.billed.total, rel=0.05)
    assert said["money"] == (2 * said["input_tokens"] + 10 * said["output_tokens"]) / 1e6
    assert said["without_n"]["input_tokens"] == 5 * said["input_tokens"]


def test_a_dry_run_sends_nothing_and_passes_no_gate(provider, runs):
    assert (
        invoke("analyze", runs, "--replay-url", provider.url, "--dry-run", "--fail-under", 0).exit_code == 2
    )
    assert provider.requests == []


def test_money_is_absent_unless_every_model_has_a_price():
    cost = forecast([conversation(), conversation(model="n")], prices={"m": {"input": 1, "output": 1}}).cost
    assert (cost.money, cost.unpriced) == (None, ("n",))


@pytest.mark.parametrize(
    ("gate", "bad", "status"), [(0.8, [], 0), (0.81, [], 1), (0.8, ["{"], 3), (0.9, ["{"], 1)]
)
def test_junit_and_the_exit_status_agree(provider, tmp_path, gate, bad, status):
    path, report = write_lines(tmp_path / "runs", *bad, conversation(id="\0<\ud800")), tmp_path / "junit.xml"
    result = invoke("analyze", path, "--replay-url", provider.url, "--fail-under", gate, "--junit", report)
    suite = ElementTree.parse(report).find("testsuite")
    assert (result.exit_code, suite.get("failures"), suite.get("errors")) == (
        status,
        str(int(status == 1)),
        str(len(bad)),
    )


@pytest.mark.parametrize(("name", "message"), [("absent", "No such file"), ("runs.jsonl", "--replay-url")])
def test_what_stops_the_command_is_explained(runs, name, message):
    result = invoke("analyze", runs.with_name(name), "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_stress_has_a_card_of_its_own():
    torn = splits_at(1)
    with simulated(lambda body: torn(body) if body["temperature"] == 0.5 else STEADY) as provider:
        cold, warm = analyze([conversation(1, temperature=0), conversation(1)], replay_url=provider.url).runs
    assert (cold.mode, cold.score, cold.stress.mode, cold.stress.score) == (
        Mode.FAITHFUL,
        1,
        Mode.STRESS,
        0.4,
    )
    assert warm.stress is None


@pytest.mark.parametrize(("mode", "temperature"), [("faithful", 0), ("stress", 0.5)])
def test_one_mode_can_be_picked(provider, tmp_path, mode, temperature):
    path = write_lines(tmp_path / "runs", conversation(temperature=0))
    report = json.loads(
        invoke("analyze", path, "--replay-url", provider.url, "--mode", mode, "--json").stdout
    )
    assert {received.body["temperature"] for received in provider.requests} == {temperature}
    assert (report["runs"][0]["mode"], report["runs"][0]["stress"]) == (mode, None)
    assert ("flip_rate" in report["reliability"]) == (mode == "faithful")


def test_a_skipped_step_does_not_make_a_run_look_steadier(provider):
    provider.fail(error(400, "too long"), when=lambda received: step_of(received.body) == 2)
    analysis = analyze(conversation(), replay_url=provider.url)
    (card,) = analysis.runs
    assert (card.steps[1].skip, card.score, card.score_at_most) == (Skip.REFUSED, pytest.approx(2 / 3), 1)
    assert not analysis.passes(0.8)
    assert analysis.to_json()["runs"][0]["steps"][1]["skip"] == {
        "reason": "refused",
        "advice": Skip.REFUSED.advice,
    }


@pytest.mark.parametrize("fields", [{"tools": [{"type": "web_search"}]}, {"web_search_options": {}}])
def test_a_hosted_tool_is_never_replayed(provider, fields):
    analysis = analyze(conversation(**fields), replay_url=provider.url)
    assert ({step.skip for step in analysis.steps}, provider.requests) == ({Skip.HOSTED_TOOL}, [])
    assert (analysis.runs[0].score, analysis.passes(0)) == (None, False)


@pytest.mark.slow
def test_a_long_run_is_replayed_whole_and_concurrently(provider):
    async def until_eight_are_in_flight(provider, received):
        while provider.most_in_flight < 8:
            await asyncio.sleep(0.01)
        return error(429)(provider, received)

    provider.fail(until_eight_are_in_flight, times=8)
    assert analyze(conversation(120), replay_url=provider.url, replay_concurrency=8).scored_steps == 120
    assert provider.most_in_flight == 8


def test_reliability_comes_from_the_outcomes(provider):
    outcomes = {"a": (1, 1), "b": (1, 0)}
    runs = [conversation(1, task_id=task, reward=reward) for task in outcomes for reward in outcomes[task]]
    analysis = analyze(runs, replay_url=provider.url)
    assert analysis.reliability.at(2).headline.pass_hat_k.value == 0.5
    assert analysis.to_json()["reliability"]["mean_at_k"]["value"] == 0.75
    assert "Pass^" in str(analysis)


def test_equal_requests_get_candidates_of_their_own():
    with simulated(coin(*map(str, range(10**4)))) as provider:
        first, second = analyze([conversation(1)] * 2, replay_url=provider.url).steps
    assert first.request == second.request
    assert first.candidates != second.candidates


async def test_the_api_works_inside_a_running_loop(provider, capsys):
    step = analyze(conversation()["messages"], replay_url=provider.url, k=10).steps[1]
    assert (len(step.candidates), step.live, step.comparison.live_matches) == (10, STEADY, 6)
    assert capsys.readouterr() == ("", "")
    with pytest.raises(InputError, match="item 1: it is not a run"):
        analyze({"colour": "red"}, replay_url=provider.url)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("", {"pydantic", "asyncio"}), (".offline.scoring", {"openai", "aiohttp", "numpy", "sqlglot", "grpc"})],
)
def test_imports_stay_cheap(module, unwanted):
    script = f"import sys, otel_consistency_collector{module}; print(*sys.modules)"
    assert not unwanted & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_a_steady_endpoint_that_never_answers_as_recorded_is_told(provider, runs):
    with simulated(lambda body: call("refund", amount=5)) as other:
        text = str(analyze(runs, replay_url=other.url))
    assert "score 1.00" in text and "No candidate made the recorded decision at 3 steps" in text
    assert "No candidate made" not in str(analyze(runs, replay_url=provider.url))


@pytest.mark.parametrize(
    ("second", "options", "notice"),
    [
        ({"id": "r2"}, {"model": "m"}, None),
        ({"id": "r2"}, {"model": "other"}, "`--model` does not apply to 2 steps"),
        ({"id": "r2"}, {"temperature": 0}, "`--temperature` does not apply to 2 steps"),
        ({"id": "r2", "model": "other"}, {}, "several models for 1 task"),
        ({}, {}, "1 run with the id and content of another"),
    ],
)
def test_what_may_mislead_is_told_before_any_replay(second, options, notice):
    first = conversation(1, id="r1", task_id="t", reward=1, tools=[])
    notices = forecast([first, first | second], **options).notices
    assert [notice in each for each in notices] == ([True] if notice else [])


@pytest.mark.parametrize("options", [{"temperature": 7}, {"temperature": "0"}, {"token_limit": 0}])
def test_the_api_checks_what_the_flags_check(provider, runs, options):
    with pytest.raises(InputError, match=next(iter(options))):
        analyze(runs, replay_url=provider.url, **options)


@pytest.mark.parametrize("fields", [{}, {"run_id": "r"}, {"task_id": "t"}])
def test_a_gate_sees_the_last_request_of_what_may_be_a_saved_request(provider, tmp_path, fields):
    path = write_lines(tmp_path / "requests", conversation(1, **fields))
    result = invoke("analyze", path, "--replay-url", provider.url, "--fail-under", 0.5, "--json")
    (run,) = json.loads(result.stdout)["runs"]
    assert (result.exit_code, run["score"], run["last_request"]["stability"]) == (1, 1, 0.4)
    gated, ungated = (analyze(path, replay_url=provider.url, gated=each) for each in (True, False))
    assert not gated.passes(1) and "last request at 0.40" in str(gated)
    assert ungated.spent.replays == 1 and "only for a gate" in ungated.recording.notices[0]
