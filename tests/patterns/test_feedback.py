import asyncio
import json

import pytest

from otel_consistency_collector import patterns
from otel_consistency_collector.model import Decision
from otel_consistency_collector.patterns import feedback
from otel_consistency_collector.store.queries import browsing
from otel_consistency_collector.store.tables import scores
from tests.patterns.release import SITE, add, bad_release, filed, refund, replacement
from tests.support.service import cli

CHOICE = "d3fa3cc91741"  # `issue_refund` or `send_replacement`


def stored(site, steps):
    with site.store.read() as tx:
        found = browsing.scores_of(tx, [step.id for step in steps]).values()
        return {score.step: (score, scores.load_candidates(tx, score)) for score in found}


def right(site, step):
    with site.store.read() as tx:
        return patterns.right_answer(tx, step.id)


async def flagged(site):
    return (await site.api("/overview"))["totals"]["flagged"]


async def test_a_rule_on_a_pattern_corrects_its_site_and_undoing_it_restores_every_score(site_on_each_engine):
    site = site_on_each_engine
    torn = await bad_release(site, 10, 10)
    elsewhere = add(site.shop, [refund("W-1")] * 3 + [replacement("W-1")] * 2, site="another")
    three_ways = add(site.shop, [replacement("W-1"), Decision("No."), *[refund("W-1")] * 3])
    await filed(site)
    steps, was_flagged = [*torn, elsewhere, three_ways], await flagged(site)
    before = stored(site, steps)

    rule = (await site.post(f"/api/patterns/{CHOICE}/same", json={"note": "Either\nis fine"})).json
    assert (await site.post(f"/api/patterns/{CHOICE}/same")).json == rule
    after = stored(site, steps)
    assert {after[step.id][0].stability for step in torn} == {1}
    assert (after[three_ways.id][0].classes, after[three_ways.id][0].live_matches) == ("0 1 0 0 0", 4)
    assert after[elsewhere.id] == before[elsewhere.id]
    assert await flagged(site) == was_flagged - len(torn)
    listing = await site.api(f"/patterns?site={SITE}")
    assert [(each["id"], each["dismissed"], each["rule"]) for each in listing["dismissed"]] == [
        (CHOICE, 10, 1)
    ]
    assert listing["cause"]["suspects"] == []
    assert (await site.api(f"/steps/{torn[0].id}"))["feedback"]["by_mode"]["faithful"]["rules"] == [rule]

    assert (await site.post("/api/rules/1/undo")).json["undone"]
    assert stored(site, steps) == before
    assert [(each["note"], bool(each["undone"])) for each in (await site.api("/rules"))["rules"]] == [
        ("Either is fine", True)
    ]


async def test_a_rule_on_a_step_covers_those_answers_and_no_other_amounts(site):
    near = [refund("W-1")] * 3 + [refund("W-1", 149.01), replacement("W-1")]
    step, twin, far = (add(site.shop, each) for each in (near, near[::-1], [*near[:3], refund("W-1", 1490)]))
    await filed(site)
    seen = (await site.api(f"/steps/{step.id}"))["feedback"]["by_mode"]["faithful"]["seen"]
    rule = (await site.post(f"/api/steps/{step.id}/same", json={"decisions": [1, 2], "seen": seen})).json
    assert (rule["covers"], rule["title"]) == ("answers", "`issue_refund.amount` differs")
    later = add(site.shop, near[:4])
    await filed(site)
    assert [each[0].stability for _, each in sorted(stored(site, [step, twin, far, later]).items())] == [
        0.6,
        0.6,
        0.5,
        1,
    ]

    # The number 2 now stands for the replacement.
    stale = await site.post(f"/api/steps/{step.id}/right", json={"decision": 2, "seen": seen})
    assert stale.status == 400 and "regrouped" in stale.text and right(site, step) is None


async def test_the_server_finishes_a_rule_whose_maker_died(site):
    await bad_release(site, 0, 4)
    await site.store.writing(feedback.rule_pattern, CHOICE)
    await filed(site)
    assert await flagged(site) == 0


async def test_a_patterns_right_side_gives_each_step_its_own_answer(site_on_each_engine):
    site = site_on_each_engine
    first = add(site.shop, [replacement("W-1")] * 4 + [refund("W-1")])
    unclear = add(site.shop, [refund("W-2"), refund("W-2", 5), replacement("W-2")])
    await filed(site)
    assert (await site.post(f"/api/patterns/{CHOICE}/right", json={"option": 1})).json["right_option"] == 1
    later = add(site.shop, [refund("W-3")] * 4 + [replacement("W-3")])
    await filed(site)
    assert [right(site, step) for step in (first, unclear, later)] == [refund("W-1"), None, refund("W-3")]

    await site.post(f"/api/steps/{later.id}/right", json={"decision": 2})
    await site.post(f"/api/patterns/{CHOICE}/right", json={"clear": True})
    assert [right(site, step) for step in (first, later)] == [None, replacement("W-3")]


async def test_bad_feedback_is_refused_and_changes_nothing(site):
    torn, steady = (
        add(site.shop, [refund("W-1")] * 4 + [refund("W-1", 1)]),
        add(site.shop, [refund("W-1")] * 5),
    )
    await filed(site)
    amount = (await site.api("/patterns"))["patterns"][0]["pattern"]["id"]
    for path, body, status, cause in [
        (f"steps/{torn.id}/same", {"decisions": [1, 3]}, 400, "has 2 decisions"),
        (f"steps/{torn.id}/same", {"decisions": [1, 1]}, 400, "two decisions or more"),
        (f"steps/{torn.id}/same", {"decision": [1, 2]}, 400, "decision"),
        (f"steps/{torn.id}/same", {"mode": "stress"}, 400, "no stress candidates"),
        (f"steps/{torn.id}/same", {"note": "x" * 501}, 400, "500 characters"),
        (f"steps/{steady.id}/same", {}, 400, "only one decision"),
        (f"steps/{torn.id}/right", {"decision": 0}, 400, "none is number 0"),
        (f"steps/{torn.id}/right", {"decision": 1, "clear": True}, 400, "Give one of"),
        (f"steps/{torn.id}/right", {"message": {"text": "Yes"}}, 400, "empty"),
        (f"patterns/{amount}/right", {"option": 1}, 400, "on each step"),
        ("steps/99/same", {}, 404, "no step 99"),
        (f"patterns/{'0' * 12}/same", {}, 404, "no pattern"),
        ("rules/7/undo", {}, 404, "no rule 7"),
    ]:
        reply = await site.post(f"/api/{path}", json=body)
        assert reply.status == status and cause in reply.text, (path, body, reply.text)
    assert (await site.api("/rules"))["rules"] == [] and right(site, torn) is None


async def test_a_viewer_gives_no_feedback(start):
    site = await start(read_token="sesame", view_token="peephole")
    [step] = await bad_release(site, 0, 2)
    viewer = {"headers": {"Authorization": "Bearer peephole"}}
    assert (await site.ask(f"/api/patterns/{CHOICE}", **viewer)).status == 200
    for path in (f"patterns/{CHOICE}", f"steps/{step.id}"):
        for action in ("same", "right"):
            assert (await site.post(f"/api/{path}/{action}", **viewer)).status == 403
    assert (await site.post("/api/rules/1/undo", **viewer)).status == 403


@pytest.mark.slow
async def test_the_commands(site, tmp_path):
    torn = await bad_release(site)

    async def run(*arguments, status=0):
        done = await asyncio.to_thread(cli, *arguments, data_dir=tmp_path / "store")
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    row = (await run("patterns", "list", "--order", "cost")).splitlines()[1]
    assert row.split()[:5] == [CHOICE, "49", "at", "most", "44.5"]
    shown = await run("patterns", "show", CHOICE)
    assert "Version 1.5 flips more: 58.8% (55.2 to 62.3%), in 49 of 50 steps. On 1.4 it is 0.0%" in shown
    assert "+ Damaged goods are refunded or replaced" in shown and "Side 2: `send_replacement`" in shown
    [cause] = json.loads(await run("patterns", "cause", "--agent", "support", "--json"))["sites"]
    assert (cause["site"], cause["suspects"][0]["row"]["value"]) == (SITE, "1.5")
    assert f"shop / support / {SITE}" in await run("patterns", "list", "--site", "strat", status=2)

    assert "2  2x  send_replacement" in await run("feedback", "show", torn[0].id)
    assert "`issue_refund`" in await run("feedback", "right", "--pattern", CHOICE, 1)
    (tmp_path / "right.json").write_text('{"role": "assistant",\r\n"content": "Sí."}', encoding="utf-16")
    await run("feedback", "right", "--step", torn[0].id, "--message", tmp_path / "right.json")
    assert right(site, torn[0]) == Decision("Sí.")
    assert "either --step or --pattern" in await run("feedback", "same", status=2)
    await run("feedback", "same", "--pattern", CHOICE, "--note", "Either is fine")
    assert await flagged(site) == 5
    listed = await run("feedback", "list")
    assert "in force" in listed and f"steps: {torn[0].id}" in listed and f"patterns: {CHOICE}" in listed
    await run("feedback", "undo", 1)
    assert await flagged(site) == 54
