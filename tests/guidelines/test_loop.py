"""Generation and verification by the real service, on a simulated provider with known truth."""

import asyncio
import json
from dataclasses import replace

import pytest

from benchmarks.guideline_world import DRAFT, EFFECTS, SERVICE, WRITER, variant
from otel_consistency_collector import guidelines
from otel_consistency_collector.guidelines import Status, Verdict, exchange
from otel_consistency_collector.guidelines.drafting import Result
from otel_consistency_collector.guidelines.retrieval import Retriever
from otel_consistency_collector.guidelines.tasks import Task
from otel_consistency_collector.model import InputError, Unavailable
from otel_consistency_collector.store.tables import counters
from otel_consistency_collector.store.tables import guidelines as stored
from tests.support.provider import edited, error, hang

pytestmark = pytest.mark.slow


async def generated(components, **options):
    return await components.generator.generate(await components.generator.plan(most=1, **options))


async def verified(components, id):
    return await components.verifier.verify(await components.verifier.plan(id))


def counted(components, name):
    components.meter.flush(components.store)
    with components.store.read() as tx:
        found = counters.read(tx).items()
    return {labels: value for (metric, labels), value in found if metric == f"agent_consistency_{name}"}


async def test_from_flagged_steps_to_an_agent(served, store_options, world, provider):
    async with served(**store_options) as processor:
        components, store = processor.components, processor.components.store
        (written,) = await generated(components)
        guideline = written.guideline
        assert (guideline.status, guideline.service, guideline.agent) == (
            Status.PENDING,
            SERVICE,
            world.agent,
        )
        assert guideline.support > 15  # Similar flagged steps share it,
        rest = (await components.generator.plan()).assignments
        assert not any(job.support > 5 for job in rest)  # and ask for no second one.
        (asked,) = [r.body for r in provider.requests if r.body["model"] == WRITER]
        shown = json.loads(asked["messages"][-1]["content"])["steps"]
        assert {step["this_run"]["outcome"] for step in shown} == {"success", "failure"}
        assert all(len(step["decisions_on_replay"]) == 2 for step in shown)

        with pytest.raises(InputError, match="has not been verified"):
            await store.writing(guidelines.approve, guideline.id)
        plan, before = await components.verifier.plan(guideline.id), provider.billed.total
        report = await components.verifier.verify(plan)
        assert report.verdict is Verdict.PASSED
        assert [row.steps for row in report.rows[:3]] == [3, 5, 8]
        assert {step.step for step in report.steps if step.role == "source"} == set(written.steps)
        assert report.tokens == provider.billed.total - before
        assert 0.8 * plan.cost.tokens < report.tokens < plan.most.tokens
        assert counted(components, "replay_tokens_total")["agent", "guidelines"] == report.tokens
        assert (await store.reading(guidelines.show, guideline.id)).report == report

        retriever, task = (
            Retriever(components.store, components.matcher, components.settings.guideline_cap),
            Task.of("", "The sofa arrived broken, so I want my money back."),
        )
        assert (await retriever.retrieve(SERVICE, world.agent, task)).guidelines == []
        assert not (await store.writing(guidelines.approve, guideline.id)).overridden
        assert (await retriever.retrieve(SERVICE, world.agent, task)).relation == "similar"

        (entity,) = await store.reading(exchange.entities)
        assert entity["metadata"]["generation_method"] == "consistency"
        assert entity["metadata"]["task_description"].endswith("for order [id].")
        sources = (await store.reading(guidelines.show, guideline.id)).sources
        await store.writing(stored.forget, [source.run for source in sources])
        (entity,) = await store.reading(exchange.entities)
        assert entity["metadata"]["task_description"] == entity["metadata"]["source_task_id"] == ""
        assert await store.writing(stored.delete_agent, world.agent, "another") == 0
        assert await store.writing(stored.delete_agent, world.agent) == 1


async def test_each_kind_of_guideline_gets_its_verdict(served, world):
    async with served() as processor:
        components, verdicts = processor.components, []
        (written,) = await generated(components)
        for kind in EFFECTS:
            world.any_text_helps = "placebo" in kind
            guideline = await components.store.writing(variant, written.guideline, kind)
            verdicts.append((await verified(components, guideline.id)).verdict)
        assert verdicts == [*["passed"] * 2, *["no_effect"] * 2, *["harmful"] * 3, *["steadily_wrong"] * 2]
        with pytest.raises(InputError, match="steadily_wrong"):
            await components.store.writing(guidelines.approve, guideline.id)
        assert (await components.store.writing(guidelines.approve, guideline.id, override=True)).overridden


async def test_bad_answers_are_counted_and_skipped_and_a_repeat_is_merged(served, world, provider):
    async with served() as processor:
        components = processor.components
        for answer, result in [
            ("No.", Result.MALFORMED),
            ("", Result.EMPTY),
            (json.dumps(DRAFT | {"content": "Refund. " * 99}), Result.OVERLONG),
            (
                json.dumps(DRAFT | {"rationale": " ".join(map("order {},".format, world.tasks))}),
                Result.PERSONAL,
            ),
        ]:
            world.draft = answer
            assert [found.result for found in await generated(components)] == [result]
        provider.fail(error(400), times=2)
        with pytest.raises(Unavailable, match=r"could not be written.*status 400"):
            await generated(components)
        assert await components.store.reading(guidelines.listed) == []

        world.draft = json.dumps(DRAFT)
        provider.fail(error(400), when=lambda received: "response_format" in received.body)
        (first,) = await generated(components)
        await components.store.writing(guidelines.reject, first.guideline.id)
        (second,) = await generated(components)
        assert (second.guideline.id, second.guideline.status) == (first.guideline.id, Status.REJECTED)
        assert second.guideline.support > first.guideline.support
        assert counted(components, "guideline_generations_total") == {(result,): 1 for result in Result}
        assert (await generated(components, step=first.steps[0]))[0].steps[0] == first.steps[0]
        with pytest.raises(InputError, match="not a flagged step"):
            await generated(components, step=10**6)


async def test_what_cannot_be_shown_is_not_a_pass(served, world, provider):
    async with served(outcomes=False) as processor:
        components = processor.components
        (written,) = await generated(components)
        id = written.guideline.id
        report = await verified(components, id)
        assert report.verdict is Verdict.INCONCLUSIVE
        assert "outcome" in report.reasons[0]

        def steady_with_text(received):
            return received.body["messages"][0]["content"].startswith("Support step: close.\n")

        provider.fail(edited(lambda reply: reply.update(choices=[])), when=steady_with_text)
        assert "too few candidates with text added" in (await verified(components, id)).reasons[0]

        provider.heal()
        spent = provider.billed.total
        stranger = await components.store.writing(stored.add, replace(written.guideline, agent="nobody"))
        assert (await verified(components, stranger.id)).verdict is Verdict.INCONCLUSIVE
        poor = replace(components, settings=components.settings.model_copy(update={"tokens_per_hour": 10}))
        with pytest.raises(Unavailable, match="Nothing was spent"):
            await verified(poor, id)
        assert provider.billed.total == spent

        last = (await components.store.reading(guidelines.show, id)).report
        provider.fail(error(401))
        with pytest.raises(Unavailable, match="key"):
            await verified(components, id)
        assert (await components.store.reading(guidelines.show, id)).report == last


async def test_an_imported_guideline_is_verified_within_a_budget_too_small_for_all_at_once(served, tmp_path):
    file = tmp_path / "in.json"
    file.write_text(json.dumps([{"type": "guideline", "content": DRAFT["content"], "metadata": DRAFT}]))
    async with served() as processor:
        components = processor.components
        components = replace(
            components, settings=components.settings.model_copy(update={"tokens_per_hour": 3000})
        )
        (imported,) = await components.store.writing(exchange.add_new, exchange.read_entities(file))
        report = await verified(components, imported.id)
        assert report.verdict is Verdict.PASSED
        assert {step.role for step in report.steps} == {"similar", "steady"}


async def test_a_verification_that_fails_says_why_and_leaves_the_verdict(served, provider):
    async with served() as processor:
        components, store = processor.components, processor.components.store
        id = (await generated(components))[0].guideline.id
        seen = []
        passed = await components.verifier.verify(await components.verifier.plan(id), seen.append)
        assert passed.verdict is Verdict.PASSED
        assert (seen[0].done, seen[-1].done, seen[-1].tokens) == (0, seen[-1].total, passed.tokens)
        assert seen[-1].total > seen[0].total  # There was a second round.

        async def fails(cause, on_progress=None):
            with pytest.raises(Unavailable, match=cause):
                await components.verifier.verify(await components.verifier.plan(id), on_progress)
            assert (await store.reading(guidelines.show, id)).report == passed
            provider.heal()

        for status in (404, 400):
            provider.fail(error(status))
            await fails(f"status {status}")
        provider.fail(error(400), when=lambda received: DRAFT["content"] in str(received.body))
        await fails("status 400")
        provider.fail(edited(lambda reply: reply.update(choices=[])))
        await fails("Too few steps were answered")
        await fails("status 404", lambda now: now.total > seen[0].total and provider.fail(error(404)))

        await store.writing(lambda tx: tx.execute("UPDATE steps SET parts = NULL"))
        await fails("have expired")
        await store.writing(lambda tx: tx.execute("DELETE FROM scores"))
        await fails("No scored step")


async def test_a_cancelled_verification_stops_spending_and_stores_nothing(served, provider):
    async with served() as processor:
        components = processor.components
        id = (await generated(components))[0].guideline.id
        plan, before = await components.verifier.plan(id), len(provider.requests)
        provider.fail(hang)
        job = asyncio.create_task(components.verifier.verify(plan))
        while len(provider.requests) == before:
            await asyncio.sleep(0.01)
        job.cancel()
        with pytest.raises(asyncio.CancelledError):
            await job
        # What was in flight is charged by now, and the rest was never sent.
        assert counted(components, "replay_tokens_total")["agent", "guidelines"] > 0
        assert len(provider.requests) - before <= 8
        assert (await components.store.reading(guidelines.show, id)).report is None
