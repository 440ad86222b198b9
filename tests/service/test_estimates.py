"""One agent's figures never cost another its own."""

import time

from otel_consistency_collector.metrics import reliability
from otel_consistency_collector.service import estimates
from otel_consistency_collector.store.maintenance import LabelExpiry
from otel_consistency_collector.store.tables import runs
from tests.support.pipeline import Pipeline, chat


async def estimates_of(store, *agents):
    pipeline = Pipeline(store)
    for agent in agents:
        pipeline.send(*chat("a", 1, run_id=agent, agent=agent, outcome=True))
    expiry = LabelExpiry(store, pipeline.settings, labels=pipeline.intake.labels)
    await expiry.enforce()
    return estimates.Estimates(store, pipeline.settings, expiry)


def means(made):
    return {each.labels[1]: each.value for each in made.readings() if each.metric is reliability.MEAN}


async def test_a_fault_in_one_agents_figures_leaves_the_others(store, monkeypatch, caplog):
    made, real = await estimates_of(store, "a", "b", "c"), estimates.records.of_agent
    monkeypatch.setattr(
        estimates.records, "of_agent", lambda tx, *owner: 1 / 0 if "b" in owner else real(tx, *owner)
    )
    await made.renew()
    await made.renew()
    assert means(made) == {"a": 1, "c": 1} and caplog.text.count("has no figures") == 1


async def test_figures_follow_a_late_outcome_and_go_only_when_none_can_be_made(store, monkeypatch):
    made = await estimates_of(store, "a", "b")
    await made.renew()
    with store.write() as tx:
        runs.record_outcome(tx, "b", False)
    await made.renew()
    assert means(made) == {"a": 1, "b": 0}
    later = time.monotonic() + 121
    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: later)
        assert means(made) == {}
