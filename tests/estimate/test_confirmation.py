from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.drift.canaries import Canaries, count_steady
from otel_consistency_collector.estimate import change, change_confirmation, change_rise
from otel_consistency_collector.estimate.change_confirmation import TOLERANCE, Tally
from otel_consistency_collector.estimate.watch_outlook import Funding, outlook
from otel_consistency_collector.model import Api
from otel_consistency_collector.store.tables.canaries import CanaryHistory, Reply

SUPPORT = Funding(
    prompt_tokens=5350,
    output_tokens=150,
    k=5,
    honours_n=False,
    tokens_per_hour=30_000,
    capacity=720_000,
    probe_interval=3600,
)


@pytest.mark.parametrize(("then", "odds"), [*product([0.02, 0.2, 0.4, 0.5], [1 / TOLERANCE, 1, TOLERANCE])])
def test_a_steps_evidence_has_a_mean_of_at_most_one_though_drawing_stops_early(then, odds):
    now = odds * then / (odds * then + 1 - then)

    def mean(before, after):
        tally = Tally.of(before, after)
        if after and (tally.switched or not tally.may_have_switched):
            return np.exp(change_confirmation.log_evidence([tally]))
        return now * mean(before, [*after, 1]) + (1 - now) * mean(before, [*after, 0])

    befores = [list(each) for each in product((0, 1), repeat=5)]
    assert sum(then ** sum(b) * (1 - then) ** (5 - sum(b)) * mean(b, []) for b in befores) <= 1


def test_confirmations_that_come_often_need_more_evidence():
    for gap in (1, 24, 1000):
        assert 8760 / gap * np.exp(-change_confirmation.threshold(gap)) == pytest.approx(0.219)


def rise_in(chance, dissent, together=False):
    """Of ten probes with five choices a pass. `dissent` is by pass."""
    shape = (10, len(dissent))
    unusual = 5 * chance.binomial(1, dissent, shape) if together else chance.binomial(5, dissent, shape)
    ages = np.tile(np.arange(len(dissent))[::-1], (10, 1))
    return change_rise.assess(*(change.aligned(each, fill=0) for each in (np.full(shape, 5), unusual, ages)))


def test_a_slow_rise_is_not_absorbed_by_the_baseline():
    chance = np.random.default_rng(0)
    assert rise_in(chance, np.r_[np.full(24, 0.1), np.linspace(0.1, 0.3, 190)]).changed
    assert not rise_in(chance, np.full(214, 0.1)).suspicious


def test_choices_that_flip_together_count_as_one():
    chance = np.random.default_rng(0)
    assert not any(rise_in(chance, np.full(48, 0.02), together=True).changed for _ in range(150))


def moves(replies_by_pass):
    history, found = CanaryHistory(count=12), []
    for at, reply_of in enumerate(replies_by_pass):
        canaries = Canaries(history, at)
        while wanted := canaries.wanted():
            for canary in wanted:
                canaries.add(canary, reply_of(canary))
        found.append(canaries.conclude())
    return [at for at, move in enumerate(found) if move], history


@pytest.mark.parametrize(("noise", "shift"), [(0.002, 0.3), (0.2, 1)])
def test_log_probabilities_are_held_to_their_own_noise(noise, shift):
    chance = np.random.default_rng(0)

    def around(mean):
        return lambda canary: Reply("Blue", dict(zip("abcde", chance.normal(mean, noise, 5), strict=True)))

    assert moves([around(-2)] * 30 + [around(-2 - shift)] * 5)[0] == [30]


def test_a_provider_that_goes_back_and_forth_is_soon_no_news():
    one, other = (lambda canary, text=text: Reply(text, {}) for text in "AB")
    assert moves([one, other] * 10)[0] == [1, 2]


def test_a_stray_reply_is_no_move_and_answers_that_never_repeat_show_nothing():
    stray = iter(["B"] * 12)
    assert not moves([lambda canary: Reply("A", {}), lambda canary: Reply(next(stray, "A"), {})])[0]
    numbers = iter(range(1000))
    found, history = moves([lambda canary: Reply(str(next(numbers)), {})] * 5)
    assert (found, count_steady(history)) == ([], 0)


ENTRY = {
    "token": "Blue",
    "logprob": -0.5,
    "top_logprobs": [{"token": "Red", "logprob": -1}, {"logprob": None}],
}


@pytest.mark.parametrize(
    ("api", "reply"),
    [
        (Api.CHAT, {"choices": [{"logprobs": {"content": [ENTRY]}}]}),
        (Api.RESPONSES, {"output": [{"type": "reasoning"}, {"content": [{"logprobs": [ENTRY]}]}]}),
        (Api.OLLAMA, {"logprobs": [ENTRY]}),
    ],
)
def test_log_probabilities_are_read(api, reply):
    read = providers.SPECS[api].logprobs.read
    assert read(reply) == [("Blue", {"Blue": -0.5, "Red": -1})]
    assert read(dict.fromkeys(reply, "nonsense")) == []


def test_the_budget_that_the_outlook_asks_for_mends_the_gap():
    found = outlook(SUPPORT)
    assert (found.changed_share, found.doubling_passes) == (0.25, None)
    needed = found.tokens_per_hour_needed
    mended = outlook(replace(SUPPORT, tokens_per_hour=needed, capacity=24 * needed))
    assert mended.doubling_passes <= 48 and mended.tokens_per_hour_needed is None
    assert not outlook(replace(SUPPORT, probe_interval=0)).can_be_armed
