"""Canaries and confirmations, from the first pass to the page."""

import pytest

from benchmarks.watch import CODING, SMALL, SUPPORT
from benchmarks.watch_world import HOUR, Model, watched
from otel_consistency_collector import patterns, providers
from otel_consistency_collector.drift.canaries import Canaries
from otel_consistency_collector.drift.canary_requests import PROMPTS
from otel_consistency_collector.model import Api, Decision
from otel_consistency_collector.patterns import feedback
from otel_consistency_collector.store.tables import changes, probes
from otel_consistency_collector.store.tables.canaries import CanaryHistory, Reply
from tests.support import spans
from tests.support.provider import call, simulated
from tests.support.watch import rigged

pytestmark = pytest.mark.slow

STEPS = range(24)


def steady(size=SMALL, **options):
    return Model([0] * 40, size, **options)


def state(watch):
    return watch.rig.read(probes.states)[0]


def sent(model, *, steps):
    return [request for request in model.requests if request["is_step"] == steps]


async def after_first_pass(watch, steps=STEPS, **fields):
    watch.score(steps, **fields)
    await watch.passes()
    watch.model.requests.clear()


@pytest.mark.parametrize("canaries", ["logprobs", "text"])
async def test_new_weights_right_after_the_first_pass_page_and_show_the_decisions(tmp_path, canaries):
    model = steady(SUPPORT, canaries=canaries)
    async with watched(model, tmp_path) as watch:
        watch.score(STEPS)
        watch.rig.tend()
        assert (watch.rig.gauge("watch_armed"), watch.rig.gauge("watch_blind", "learning")) == (0, 1)
        await watch.passes()
        assert (watch.rig.gauge("watch_armed"), watch.rig.gauge("probes")) == (1, 0)
        model.change_weights(0.25)
        assert await watch.passes_to_page(2) == 1
        moved = [each for each in watch.rig.read(changes.probes_of, 1) if each.moved]
        assert moved and {each.step - 1 for each in moved} <= model.swapped
        old, new = changes.answers_of(moved[0])
        assert (old.example, old.before, old.after) == (call("refund"), 5, 0)
        assert (new.example, new.before, new.after) == (call("escalate"), 0, 10)


@pytest.mark.parametrize(
    ("distances", "moves"),
    [
        # From the baseline, of SmolLM2-360M's log probabilities on llama.cpp.
        pytest.param([0.079, 0.104, 0.095, 0.105] * 3, False, id="the same weights, with a cold cache"),
        pytest.param(
            [0.75, 0.39, 0.21, 0.89, 0.52, 0.58, 0.27, 0.14, 0.65, 0.33, 0.54, 0.55], True, id="Q5_1"
        ),
    ],
)
def test_a_baseline_without_noise_tells_a_restart_from_new_weights(distances, moves):
    history, moved = CanaryHistory(count=len(distances)), []
    for at, shifts in enumerate([[0] * len(distances)] + [distances] * 3):
        canaries = Canaries(history, at)
        while wanted := canaries.wanted():
            for n in wanted:
                text = "Red" if at and n % 3 == 0 else "Blue"  # A restart changed 4 of the 12.
                canaries.add(n, Reply(text, {"|Blue": -1 + shifts[n], "|Red": -2 - shifts[n]}))
        moved.append(canaries.conclude() is not None)
    assert moved == [False, moves, False, False]


async def test_canaries_alone_give_a_notice_and_a_later_change_still_pages(tmp_path):
    model = steady()
    async with watched(model, tmp_path, probes=1) as watch:
        await after_first_pass(watch)
        await watch.passes(3)
        assert watch.rig.gauge("canaries_moved") == 0
        model.change_weights(0)
        assert await watch.passes_to_page(3) > 3
        assert (watch.rig.gauge("canaries_moved"), watch.rig.gauge("watch_armed")) == (1, 1)
        assert "0 of 20 had switched" in state(watch).notes[0]
        await watch.passes(23)
        assert watch.rig.gauge("canaries_moved") == 0
        model.change_weights(0.25)
        assert await watch.passes_to_page(2) == 1


async def test_a_same_decision_rule_does_not_pass_for_a_change(tmp_path):
    """The rule makes the stored scores steady, while the replays of a confirmation flip as they did."""
    model = Model([0.45] * 40, SMALL)
    async with watched(model, tmp_path, probes=1) as watch:
        await after_first_pass(watch)
        await watch.rig.components.filer.catch_up()
        [pattern] = [each for each in watch.rig.read(patterns.listed) if each.steps]
        watch.rig.write(feedback.rule_pattern, pattern.id)
        await patterns.apply_rules(watch.rig.store)
        assert not any(each.steps for each in watch.rig.read(patterns.listed))
        await watch.passes(3)
        model.change_weights(0)
        assert await watch.passes_to_page(3) > 3
        assert "had switched" in state(watch).notes[0]


async def test_steps_scored_on_the_new_weights_do_not_hide_the_change(tmp_path):
    model = Model([0] * 200, SMALL)
    async with watched(model, tmp_path, probes=1) as watch:
        await after_first_pass(watch, range(12))
        model.change_weights(0.5)
        watch.score(range(12, 200))
        assert await watch.passes_to_page(1) == 1


async def test_an_accepted_change_does_not_page_again_and_the_next_one_does(tmp_path):
    model = steady()
    async with watched(model, tmp_path) as watch:
        await after_first_pass(watch)
        model.change_weights(0.5)
        assert await watch.passes_to_page(1) == 1
        watch.rig.write(changes.accept, 1)
        assert (watch.rig.gauge("watch_armed"), watch.rig.gauge("canaries_moved")) == (0, 0)
        await watch.passes(4)
        assert watch.rig.gauge("watch_armed") == 1  # With no new traffic: the probes are the baseline.
        model.change_weights(0)
        assert await watch.passes_to_page(2) > 2
        model.change_weights(0.5)
        assert await watch.passes_to_page(1) == 1


@pytest.mark.parametrize(
    ("refused", "thinks", "kept"),
    [("logprobs", 0, {"temperature"}), ("temperature", 0, set()), ("", 600, {"temperature"})],
)
async def test_canaries_take_the_form_that_the_model_answers(tmp_path, caplog, refused, thinks, kept):
    model = steady(CODING)
    model.refuses, model.thinks = (lambda body: refused in body), thinks
    async with watched(model, tmp_path) as watch:
        await after_first_pass(watch, range(8))
        assert watch.rig.gauge("watch_armed") == 1
        model.change_weights(1)
        assert await watch.passes_to_page(1) == 1
    assert all(body.keys() & {"logprobs", "temperature"} == kept for body in sent(model, steps=False))
    assert "refused" not in caplog.text


async def test_costly_canaries_are_fewer(tmp_path):
    model = steady(CODING)
    model.thinks = 1500
    async with watched(model, tmp_path) as watch:
        await after_first_pass(watch, range(4))
        assert watch.rig.gauge("canaries") == 6


async def test_random_canaries_arm_nothing_unless_probes_stand_in(tmp_path):
    async with watched(steady(CODING, canaries="random"), tmp_path / "large") as watch:
        await after_first_pass(watch, range(8))
        assert (watch.rig.gauge("watch_armed"), watch.rig.gauge("watch_blind", "no_canaries")) == (0, 1)
    async with watched(steady(canaries="random"), tmp_path / "small") as watch:
        await after_first_pass(watch)
        assert (watch.rig.gauge("watch_armed"), watch.rig.gauge("canaries")) == (1, 0)
        watch.model.change_weights(0.5)
        assert await watch.passes_to_page(3) <= 3


async def test_the_watch_says_why_it_is_blind(tmp_path):
    async with watched(steady(), tmp_path / "one") as watch:
        await after_first_pass(watch, [0])
        assert state(watch).blindness == "few_steps"
    async with watched(steady(CODING), tmp_path / "poor", tokens_per_hour=20_000) as watch:
        await after_first_pass(watch, range(4))
        assert state(watch).blindness == "budget"
        assert watch.rig.gauge("watch_funded_ratio") < 0.1
    async with watched(steady(), tmp_path / "withdrawn") as watch:
        await after_first_pass(watch)
        watch.model.refuses = lambda body: True
        await watch.passes()
        assert state(watch).blindness == "no_answer"


async def test_large_steps_have_no_probes_and_the_watch_says_what_it_misses(tmp_path, caplog):
    async with watched(steady(CODING), tmp_path) as watch:
        await after_first_pass(watch, range(12))
        await watch.passes(2)
        assert not sent(watch.model, steps=True)
        assert (watch.rig.gauge("watch_armed"), watch.rig.gauge("watch_least_change_ratio")) == (1, 0.5)
        assert watch.rig.gauge("watch_doubling_passes") is None
    assert caplog.text.count("can't see a doubling of flips") == 1


async def test_probes_leave_the_reserve_when_passes_outrun_the_refill(tmp_path):
    model = steady(SUPPORT)
    async with watched(model, tmp_path, probe_interval=1) as watch:
        watch.score(STEPS)
        for _ in range(10):
            model.requests.clear()
            await watch.passes()
            watch.now -= HOUR
        assert not sent(model, steps=True) and len(sent(model, steps=False)) >= len(PROMPTS)
        assert watch.rig.gauge("watch_armed") == 1
        model.change_weights(0.25)
        assert await watch.passes_to_page(1) == 1


async def test_one_step_whose_choices_share_a_batch_does_not_page(tmp_path):
    for swapped, pages in (({0}, False), ({0, 1}, True)):
        async with watched(steady(CODING), tmp_path / str(pages)) as watch:
            await after_first_pass(watch, range(4), temperature=0.1)
            watch.model.weights, watch.model.swapped = 1, swapped
            assert (await watch.passes_to_page(1) == 1) == pages


async def test_a_confirmation_waits_out_an_outage(tmp_path):
    model = steady(CODING)
    async with watched(model, tmp_path) as watch:
        await after_first_pass(watch, range(4))
        model.change_weights(1)
        model.refuses = lambda body: "question" in body["messages"][-1]["content"]
        assert await watch.passes_to_page(2) > 2
        assert state(watch).status == "suspicious"
        model.refuses = lambda body: False
        assert await watch.passes_to_page(1) == 1


@pytest.mark.parametrize(
    ("api", "kind"),
    [
        (Api.CHAT, "openai"),
        (Api.RESPONSES, "openai"),
        (Api.MESSAGES, "anthropic"),
        (Api.GEMINI, "gemini"),
        (Api.CONVERSE, "bedrock"),
        (Api.OLLAMA, "ollama"),
    ],
)
async def test_canaries_and_a_confirmation_in_every_api(store_options, monkeypatch, api, kind):
    monkeypatch.setenv("KEY", "key")
    with simulated("Old.") as provider:
        url = provider.url if kind == "openai" else provider.origin
        endpoints = [{"name": "default", "kind": kind, "url": url, "key_variable": "KEY"}]
        async with rigged(
            provider, replay_url=None, endpoints=endpoints, canaries=True, **store_options
        ) as rig:
            bodies = (
                providers.plain_request(api, "m", f"question {n}", max_tokens=99).body for n in range(3)
            )
            rig.pipeline.send(*(spans.step(body, api=api) for body in bodies))
            rig.score_waiting([Decision("Your refund is $10.")] * 5)
            provider.decide = lambda body: Decision("Your refund is $10.")
            rig.tend()
            await rig.passes()
            assert (rig.gauge("watch_armed"), rig.gauge("canaries")) == (1, len(PROMPTS))
            provider.decide = lambda body: Decision("Your refund is $99.")
            assert await rig.passes_to_alarm(1)
        assert {request.api for request in provider.requests} == {api}
        assert all(request.is_replay for request in provider.requests)
        assert ("logprobs" in str(provider.requests[0].body).lower()) == (
            kind not in ("anthropic", "bedrock")
        )
