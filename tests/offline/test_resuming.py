import asyncio
import json
import os
import signal
import subprocess
import threading
from collections import Counter

import pytest

from otel_consistency_collector import Unavailable, analyze
from otel_consistency_collector.model import Mode, Skip
from otel_consistency_collector.offline import journal
from otel_consistency_collector.offline.journal import Journal
from otel_consistency_collector.replay import Wait, WaitCause, retry
from tests.support.processes import eventually, free_port, running
from tests.support.provider import error, hang, raw, simulated
from tests.support.recordings import COMMAND, conversation, invoke, splits_at, step_of, write_lines


@pytest.fixture
def provider():
    with simulated(splits_at(2)) as running:
        yield running


@pytest.fixture
def arguments(provider, tmp_path):
    path = write_lines(tmp_path / "runs", conversation(8))
    return ["analyze", path, "--replay-url", provider.url, "--replay-concurrency", 2, "--json"]


def asked(provider):
    return Counter(step_of(received.body) for received in provider.requests)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_after_ctrl_c_nothing_is_paid_twice_not_even_what_was_in_flight(provider, arguments, journals, stop):
    released = threading.Event()

    async def held(provider, received):
        await asyncio.to_thread(released.wait, 60)
        return raw(json.dumps(provider.complete(received)))(provider, received)

    provider.fail(held, when=lambda received: step_of(received.body) > 2)
    # A test run that a shell put in the background would pass on its indifference to SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with running(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        signal.signal(signal.SIGINT, before)
        eventually(lambda: len(provider.requests) == 4)
        process.send_signal(stop)
        assert any("Stopping" in line for line in process.stderr)
        released.set()
        output, errors = process.communicate()
    assert (process.returncode, output, len(provider.requests)) == (130, "", 4)
    assert errors == "Interrupted. Run the same command again to resume.\n"
    assert {path.stat().st_mode & 0o077 for path in (journals, *journals.iterdir())} == {0}

    report = json.loads(invoke(*arguments).stdout)
    assert asked(provider) == Counter(range(1, 9))
    assert [step["stability"] for step in report["runs"][0]["steps"]] == [1, 0.4, 1, 1, 1, 1, 1, 1]
    assert (report["cost"]["resumed_replays"], report["cost"]["expected"]["replays"]) == (4, 4)


@pytest.mark.slow
def test_what_was_answered_survives_kill_9(provider, arguments):
    provider.fail(hang, when=lambda received: step_of(received.body) > 2)
    with running([*COMMAND, *arguments], stderr=subprocess.DEVNULL) as process:
        eventually(lambda: len(provider.requests) == 4)
        process.kill()
    provider.heal()
    assert json.loads(invoke(*arguments).stdout)["cost"]["resumed_replays"] == 2


def test_a_completed_analysis_asks_again_and_sees_a_change(provider, journals):
    before = analyze(conversation(), replay_url=provider.url)
    provider.decide = splits_at(3)
    after = analyze(conversation(), replay_url=provider.url)
    assert (before.runs[0].weakest.number, after.runs[0].weakest.number) == (2, 3)
    assert list(journals.iterdir()) == []


def test_the_token_limit_holds_and_the_next_command_goes_on(provider, tmp_path):
    run = conversation(40, max_tokens=16)
    arguments = ["analyze", write_lines(tmp_path / "runs", run), "--replay-url", provider.url, "--json"]
    result = invoke(*arguments, "--token-limit", 20_000)
    assert result.exit_code == 4
    assert 0 < provider.billed.total <= 20_000
    assert "--token-limit" in json.loads(result.stdout)["runs"][0]["steps"][-1]["skip"]["advice"]
    assert invoke(*arguments).exit_code == 0
    assert asked(provider) == Counter(range(1, 41))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changed", "resumed"),
    [
        ({}, 2),
        ({"flag_below": 0.1}, 2),
        ({"fresh": True}, 0),
        ({"k": 4}, 0),
        ({"runs": conversation(seed=1)}, 0),
    ],
)
def test_only_the_same_work_is_resumed(provider, changed, resumed):
    call = {"runs": conversation(), "replay_url": provider.url, "replay_concurrency": 1}
    provider.fail(error(401), when=lambda received: step_of(received.body) == 3)
    with pytest.raises(Unavailable, match=r"does not accept the key.*again to resume"):
        analyze(**call)
    provider.heal()
    assert analyze(**call | changed).resumed == resumed


@pytest.mark.slow
def test_a_dead_endpoint_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(retry, "_NEVER_REACHED", retry.RetryPolicy(deadline=0))
    path = write_lines(tmp_path / "runs", conversation(100))
    result = invoke("analyze", path, "--replay-url", f"http://127.0.0.1:{free_port()}/v1", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "unreachable. No reply came. Check the URL" in result.stderr


@pytest.mark.parametrize(
    ("cause", "answered", "attempt_seconds", "gives_up_at"),
    [
        (WaitCause.AUTH, 5, 1, 1),
        (WaitCause.UNREACHABLE, 0, 1, 5),
        (WaitCause.UNREACHABLE, 5, 1, 21),
        (WaitCause.UNREACHABLE, 5, 540, 540),
        (WaitCause.SERVER_ERROR, 0, 1, 21),
        (WaitCause.RATE_LIMIT, 5, 1, 301),
    ],
)
def test_patience_is_bounded(monkeypatch, cause, answered, attempt_seconds, gives_up_at):
    now = 0
    monkeypatch.setattr(retry, "monotonic", lambda: now)
    waiting = retry.OutageTracker("default", pending=100, answered=answered)
    with pytest.raises(Unavailable):
        for _ in range(1000):
            now += attempt_seconds
            assert waiting.failed((0, 0, Mode.FAITHFUL), Wait(1, cause), now - attempt_seconds) is None
            now += 1
    assert now == gives_up_at


@pytest.mark.slow
def test_one_step_that_always_fails_costs_only_itself(provider, monkeypatch):
    monkeypatch.setattr(retry, "FAULTY_STEP", retry.NO_RETRY)
    provider.fail(error(500), when=lambda received: step_of(received.body) == 3)
    call = {"runs": conversation(), "replay_url": provider.url, "replay_concurrency": 1}
    attempts = [analyze(**call) for _ in range(3)]
    assert [step.skip for step in attempts[0].steps] == [None, None, Skip.REPLAY_FAILED]
    assert [(attempt.complete, attempt.resumed) for attempt in attempts] == [
        (False, 0),
        (False, 2),
        (False, 0),
    ]


def unfinished_journal():
    kept = Journal("digest", pytest.fail)
    kept.put("key", {"a": "\ud800"})
    kept.close(finished=False)


def reopened():
    notices = []
    again = Journal("digest", notices.append)
    again.close(finished=False)
    return again.get("key"), " ".join(notices)


def test_an_old_journal_is_not_resumed(journals):
    unfinished_journal()
    assert reopened() == ({"a": "\ud800"}, "")
    for path in journals.iterdir():
        os.utime(path, (0, 0))
    assert reopened() == (None, "")


def test_a_journal_of_another_format_is_not_resumed(monkeypatch):
    unfinished_journal()
    monkeypatch.setattr(journal, "FORMAT", journal.FORMAT + 1)
    assert reopened() == (None, "")


def test_a_damaged_journal_is_replaced(journals):
    unfinished_journal()
    for path in journals.iterdir():
        path.write_bytes(b"damage" * 1000)
    assert "damaged" in reopened()[1]
    unfinished_journal()
    assert reopened()[0]


def test_two_at_once_do_not_share_candidates():
    first = Journal("digest", pytest.fail)
    first.put("key", {"a": 1})
    found, notice = reopened()
    first.close(finished=False)
    assert (found, "already running" in notice) == (None, True)
    assert reopened()[0] == {"a": 1}


def test_with_nowhere_to_write_the_analysis_still_runs(arguments, tmp_path):
    (tmp_path / "state").write_text("A file in place of the folder.")
    result = invoke(*arguments)
    assert (result.exit_code, "No journal is kept" in result.stderr) == (0, True)
