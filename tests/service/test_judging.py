"""The judge in a running service: who is asked, what is counted, and what the pages say."""

import itertools
import json

import pytest
from pytest import approx

from otel_consistency_collector.model import Decision
from tests.support import judge, spans
from tests.support.provider import simulated
from tests.support.service import cli, get, serving

pytestmark = pytest.mark.slow

REFUND, REFUNDED = "I have sent the money back to your card.", "Your payment is on its way back to you."
REPLACE = "A new one is on its way to your door."
BODY = {"model": "m", "temperature": 1, "messages": [{"role": "user", "content": "My lamp came broken."}]}


def split_three_two():
    replies = itertools.cycle([REFUND, REFUNDED, REFUND, REPLACE, REPLACE])
    return lambda body: Decision(next(replies))


def capable():
    return judge.capable(lambda answer: answer == REPLACE, agent=split_three_two())


def score_a_step(served, number=1):
    served.send(spans.step(BODY, spans.reply(REFUND)))
    return served.finished(number)


def test_the_steps_own_model_settles_the_doubt_and_is_examined_once(tmp_path):
    with simulated(capable()) as provider:
        options = {"replay_url": provider.url, "data_dir": tmp_path, "probe_interval": 0}
        with serving(**options) as served:
            assert "will judge if it passes" in " ".join(judges(served))
            metrics = score_a_step(served)
            assert (metrics.sum("sure_flips_total"), metrics.sum("unsure_share_total")) == approx((0.6, 0))
            assert metrics.sum("steps_compared_total") == metrics.sum("steps_surely_flagged_total") == 1
            assert metrics.sum("replay_tokens_total", purpose="judge") > 0
            assert "by the judge m" in get(f"{served.url}/steps/1")
            assert "It passed the exam" in get(served.url)
        with serving(**options) as served:
            assert score_a_step(served, 2).sum("sure_flips_total") == approx(1.2)
        assert len(judge.exam_calls(provider)) == 6
        assert "My lamp came broken." in judge.prompt_in(judge.step_calls(provider)[0].body)


def judges(served):
    return [each["message"] for each in json.loads(get(f"{served.url}/api/overview"))["judges"]]


def test_a_model_that_fails_the_exam_leaves_the_pairs_unsure_and_doctor_says_so(tmp_path):
    agent = split_three_two()

    def always_same(body):
        prompt = judge.prompt_in(body)
        return Decision(judge.grouped(prompt, lambda id, answer: 0)) if prompt else agent(body)

    with simulated(always_same) as provider:
        options = {"replay_url": provider.url, "data_dir": tmp_path, "probe_interval": 0}
        with serving(**options) as served:
            metrics = score_a_step(served)
            assert (metrics.sum("sure_flips_total"), metrics.sum("unsure_share_total")) == approx((0, 0.8))
            assert metrics.sum("steps_surely_flagged_total") == 0
            assert "from 0.20 to 1.00" in get(f"{served.url}/steps/1")
            assert "it failed the exam" in judges(served)[0]
            options["http"] = served.url.removeprefix("http://")
        assert not judge.step_calls(provider)
        assert "it failed the exam" in cli("doctor", **options).stdout
    with simulated(capable()) as provider:
        assert (
            "It passed the exam" in cli("doctor", "--exam", **options | {"replay_url": provider.url}).stdout
        )


def test_with_judging_off_no_judge_is_asked(tmp_path):
    with (
        simulated(capable()) as provider,
        serving(replay_url=provider.url, data_dir=tmp_path, probe_interval=0, judge=False) as served,
    ):
        assert score_a_step(served).sum("unsure_share_total") == approx(0.8)
        assert "`judge` is off" in judges(served)[0]
    assert not any(judge.prompt_in(received.body) for received in provider.requests)
