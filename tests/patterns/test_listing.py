import random
from dataclasses import replace

import pytest

from otel_consistency_collector import patterns
from otel_consistency_collector.model import Decision, Skip
from otel_consistency_collector.patterns.costs import by_cost, costs
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.maintenance import Selection, delete
from otel_consistency_collector.store.maintenance.removal import remove_content
from otel_consistency_collector.store.step_counters import StepCounters
from otel_consistency_collector.store.tables.labels import Labels
from tests.patterns.release import SITE, add, bad_release, filed, refund, replacement
from tests.support.provider import call


async def test_steps_with_different_orders_are_one_pattern(site_on_each_engine):
    site = site_on_each_engine
    torn = await bad_release(site)
    found = (await site.api(f"/patterns?site={SITE}"))["patterns"]
    assert [(row["pattern"]["title"], row["pattern"]["steps"]) for row in found] == [
        ("`issue_refund` or `send_replacement`", 49),
        ("`issue_refund.amount` differs", 4),
        ("`issue_refund` or a reply", 1),
    ]
    first = found[0]["pattern"]
    assert first["id"] == "d3fa3cc91741"  # Links and saved suites hold it.
    assert first["since"] == pytest.approx(torn[0].started + 35)
    assert found[0]["example"] == ["tool: issue_refund (3) / send_replacement (2)"]
    assert found[0]["cost"] == {"k": 5, "runs_at_risk": pytest.approx(49 / 110), "gain": None}
    with site.store.read() as tx:
        assert patterns.step_ids(tx, first["id"]) == [step.id for step in reversed(torn)]

    today = (await site.api("/patterns?window=24h"))["patterns"][0]["pattern"]
    assert today["steps"] == sum(step.started + 35 >= site.shop.now - 86_400 for step in torn) < 49
    assert today["since"] == first["since"]
    assert (await site.api("/patterns?model=another"))["patterns"] == []
    assert "strat" in (await site.api("/patterns?site=strat"))["absence"]


async def test_sites_and_modes_stay_apart(site):
    torn = [refund("W-1")] * 4 + [replacement("W-1")]
    site.shop.step(site.shop.run(), torn, site="one")
    site.shop.step(site.shop.run(agent=""), [refund("W-1")] * 5, stress=torn, site="two")
    await filed(site)
    for asked, place in {"": "one", "mode=stress&agent=unknown": "two"}.items():
        [row] = (await site.api(f"/patterns?{asked}"))["patterns"]
        assert row["pattern"]["site"] == place


@pytest.mark.slow
async def test_a_rare_pattern_that_fails_runs_costs_more_than_a_common_harmless_one(site):
    chance = random.Random(1)
    for task in range(240):
        kind = "harmful" if task % 4 == 0 else "harmless" if task % 4 < 3 else "steady"
        other = {"harmful": replacement("W-1"), "harmless": refund("W-1", 149.5)}.get(kind, refund("W-1"))
        for attempt in range(2):
            live = chance.choice([refund("W-1"), other])
            candidates = [live, *(chance.choice([refund("W-1"), other]) for _ in range(5))]
            run = site.shop.run(1000 - attempt, task=str(task), outcome=live != replacement("W-1"))
            site.shop.step(run, candidates[1:], live=live)
    await filed(site)
    with site.store.read() as tx:
        found, priced = patterns.listed(tx), costs(tx, Settings(pass_ks=(2,))).by_pattern
    harmless, harmful = found
    assert "amount" in harmless.title and by_cost(found, priced) == [harmful, harmless]
    # A quarter of the tasks pass once in two, and would then always pass again.
    assert priced[harmful.id].gain.low < 1 / 4 * 1 / 2 * 1 / 2 < priced[harmful.id].gain.high
    assert not priced[harmless.id].gain or priced[harmless.id].gain.value < 0.01
    assert (await site.api("/patterns?order=cost"))["patterns"][0]["pattern"]["id"] == harmful.id


async def test_what_the_model_wrote_goes_with_the_content_and_the_rest_with_the_run(site_on_each_engine):
    site = site_on_each_engine
    torn = [call("route", queue="billing")] * 3 + [call("route", queue="Okafor")] * 2
    old, new = (add(site.shop, torn, name=name) for name in ("old", "new"))
    await filed(site)
    await site.post(f"/api/steps/{old.id}/right", json={"message": {"content": "Ask Okafor."}})

    def expire(step):
        with site.store.write() as tx:
            before = patterns.right_answer(tx, step.id)
            remove_content(tx, StepCounters(tx, Labels(10), ""), [step], Skip.EXPIRED)
            return before, patterns.right_answer(tx, step.id), *patterns.listed(tx)

    before, after, kept = expire(old)
    assert (before, after, kept.title) == (
        Decision("Ask Okafor."),
        None,
        "`route.queue`: `Okafor` or `billing`",
    )
    outline = replace(kept, title="The arguments of `route` differ in a field", options=[])
    assert expire(new)[2] == outline
    assert "Okafor" not in await site.page(f"/patterns/{kept.id}") + await site.page("/patterns")

    delete(site.store, Selection(run_ids=("old", "new")), labels=Labels(10))
    assert left(site) == []
    assert (await site.ask(f"/patterns/{kept.id}")).status == 404


async def test_a_rule_outlives_its_steps_but_not_its_agent(site):
    add(site.shop, [refund("W-1")] * 4 + [replacement("W-1")], name="only")
    await filed(site)
    [row] = (await site.api("/patterns"))["patterns"]
    await site.post(f"/api/patterns/{row['pattern']['id']}/same")
    delete(site.store, Selection(run_ids=("only",)), labels=Labels(10))
    assert "send_replacement" in await site.page("/rules")
    assert "Undo" in await site.page(f"/patterns/{row['pattern']['id']}")
    delete(site.store, Selection(agents=("support",)), labels=Labels(10))
    assert left(site) == []


def left(site):
    with site.store.read() as tx:
        tables = "patterns", "pattern_steps", "splits", "setups", "same_rules", "right_answers"
        return [table for table in tables if list(tx.dump(table))]


async def test_a_step_that_cannot_be_described_holds_up_no_other(site, monkeypatch):
    describe = patterns.filing.setup_of
    monkeypatch.setattr(patterns.filing, "setup_of", lambda asked: describe(asked.body["tools"] and asked))
    torn = [refund("W-1")] * 4 + [replacement("W-1")]
    add(site.shop, torn)
    add(site.shop, torn, asked={"model": "simulated", "messages": [{"role": "user", "content": "Hi"}]})
    await filed(site)
    found = await site.api("/patterns")
    assert (found["unfiled"], found["patterns"][0]["pattern"]["steps"]) == (0, 1)
