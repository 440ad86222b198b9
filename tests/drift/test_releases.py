import itertools
import random

import pytest

from otel_consistency_collector.drift import release_detection
from otel_consistency_collector.drift.traits import Traits
from otel_consistency_collector.store.tables import releases
from otel_consistency_collector.store.tables.labels import Labels
from otel_consistency_collector.store.tables.releases import What
from tests.support import spans
from tests.support.pipeline import Pipeline


def turnovers(what, runs, seconds_apart=60):
    traits, rule = Traits(), release_detection.RULES[what]
    found = (traits.observe({t: t for t in run}, n * seconds_apart, rule) for n, run in enumerate(runs))
    return [(each.came, each.went) for each in found if each]


def test_a_rolling_deploy_is_one_release_and_a_roll_back_another():
    chance = random.Random(0)
    mixed = [[chance.choice("12")] for _ in range(500)]
    runs = [["1"]] * 50 + mixed + [["2"]] * 100 + [["1"]] * 50
    assert [came for came, _ in turnovers(What.VERSION, runs)] == [["2"], ["1"]]


def test_replicas_that_report_in_batches_are_one_release():
    assert len(turnovers(What.VERSION, ([["1"]] * 300 + [["2"]] * 300) * 5, seconds_apart=0.1)) == 1


def test_a_version_that_differs_on_every_run_ends_its_own_stream():
    assert len(turnovers(What.VERSION, [[str(number)] for number in range(1000)])) <= 11


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_names_and_several_prompts_are_no_release(seed):
    chance = random.Random(seed)
    prompts = [["plan", "be brief"], ["answer", "be kind"], ["check"]]
    runs = [[*chance.choices(prompts, [6, 3, 1])[0], f"name {chance.randrange(200)}"] for _ in range(3000)]
    assert turnovers(What.SYSTEM_PROMPT, runs) == []


def test_customers_who_come_one_after_another_end_their_own_stream():
    runs = [["be kind", f"name {number // 12}"] for number in range(3000)]
    assert len(turnovers(What.SYSTEM_PROMPT, runs)) <= 2


def test_an_edit_shows_beside_a_name_and_another_prompt():
    runs = [["other"] if n % 2 else ["old" if n < 200 else "new", f"name {n}"] for n in range(600)]
    assert [came for came, _ in turnovers(What.SYSTEM_PROMPT, runs)] == [["new"]]


def test_a_tool_that_only_goes_is_a_release():
    assert turnovers(What.TOOLS, [["a", "b"]] * 30 + [["a"]] * 30) == [([], ["b"])]


def test_releases_are_found_in_stored_runs(store):
    pipeline, days = Pipeline(store), ["Monday", "Friday"]

    def send(version, rule, tools, day):
        declared = [
            {"type": "function", "function": {"name": name, "parameters": schema}}
            for name, schema in tools.items()
        ]
        for number in range(15):
            prompt = f"Today is {days[day]}, 2026-01-0{day}. You serve client-{number}@example.org. {rule}"
            messages = [{"role": "system", "content": prompt}, {"role": "user", "content": f"Hi {number}"}]
            body = {"model": "m", "messages": messages, "tools": declared}
            pipeline.send(spans.step(body, spans.reply("ok"), agent="support"), version=version)
        pipeline.close_runs()
        with store.write() as tx:
            seen = release_detection.look(tx)
            release_detection.record(tx, seen, Labels(50))
            release_detection.record(tx, seen, Labels(50))
            assert release_detection.look(tx) is None
            return {(each.what, each.detail) for each in releases.of_agent(tx, "shop", "support")}

    assert send("1.0", "Never refund.", {"search": {}}, day=0) == set()
    assert send("1.0", "Never refund.", {"search": {}}, day=1) == set()
    assert send("1.1", "Always refund.", {"search": {"type": "object"}, "refund": {}}, day=1) == {
        ("version", "1.0 to 1.1"),
        ("system_prompt", "sentences: 1 new, 1 gone"),
        ("tools", "new: refund; changed: search"),
    }


def test_a_new_number_is_a_release_unless_it_keeps_changing(store):
    pipeline, clients = Pipeline(store), itertools.count()

    def send(rule):
        for number in range(15):
            prompt = f"Be kind. Your client is number {next(clients)}. {rule}"
            messages = [{"role": "system", "content": prompt}, {"role": "user", "content": f"Hi {number}"}]
            pipeline.send(
                spans.step({"model": "m", "messages": messages}, spans.reply("ok"), agent="support")
            )
        pipeline.close_runs()
        with store.write() as tx:
            release_detection.record(tx, release_detection.look(tx), Labels(50))
            return [(each.what, each.detail) for each in releases.of_agent(tx, "shop", "support")]

    assert send("Today is May 1. Refund within 30 days.") == []
    assert send("Today is May 2. Refund within 30 days.") == []
    edit = ("system_prompt", "sentences: 1 with a new number")
    assert send("Today is May 2. Refund within 14 days.") == [edit]
    with store.write() as tx:  # The first number has been gone for long enough to be forgotten.
        state = releases.traits(tx, "shop", "support", "prompt_numbers")
        state["seen"] = {key: trait for key, trait in state["seen"].items() if trait["last_run"] != 29}
        releases.save_traits(tx, "shop", "support", "prompt_numbers", state)
    assert send("Today is May 2. Refund within 13 days.") == [edit]
