"""`run()`, `decision()` and `outcome()`, in functions, tasks, generators and threads."""

import asyncio
import inspect
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import anthropic
import pytest

from otel_consistency import decision, outcome, run

RUN, SITE, OUTCOME = "agent_consistency.run.id", "agent_consistency.site", "agent_consistency.outcome"


def test_every_step_carries_the_runs_tags_and_the_outcome_follows(ask, instrument, steps, endpoint):
    instrument()
    with run("support", task_id=0, tier="gold", scenario="refund") as attempt:
        with decision("choose"):
            ask()
        ask()
        attempt.outcome(success=False)
    ask()

    first, second, outside = steps()
    [whole] = [span for span in endpoint.spans if span.raw.name == "invoke_agent support"]
    tags = {
        RUN: attempt.id,
        "gen_ai.agent.name": "support",
        "agent_consistency.task.id": "0",
        "agent_consistency.run.tier": "gold",
        "agent_consistency.run.scenario": "refund",
    }
    assert all(span.items() >= tags.items() for span in (first, second, whole))
    assert (first[SITE], second[SITE], whole[OUTCOME]) == ("choose", "start", "failure")
    assert first.raw.parent_span_id == second.raw.parent_span_id == whole.raw.span_id
    assert first.raw.trace_id == whole.raw.trace_id != outside.raw.trace_id
    assert not outside.keys() & tags.keys()


def test_an_outcome_may_come_late_or_from_elsewhere(instrument, steps, endpoint):
    instrument()
    with run("support") as attempt:
        pass
    attempt.outcome(success=True)
    run(run_id="elsewhere").outcome(success=False)
    steps()
    outcomes = {span[RUN]: span[OUTCOME] for span in endpoint.spans if OUTCOME in span}
    assert outcomes == {attempt.id: "success", "elsewhere": "failure"}


def test_an_outcome_outside_a_run_belongs_to_the_trace_or_is_refused_aloud(
    app, instrument, steps, endpoint, caplog
):
    instrument(tracer_provider=app.provider)
    outcome(success=True)
    assert "outside any run or trace" in caplog.text
    with app.tracer.start_as_current_span("request") as request:
        for neither in (None, "failure", 0.5):
            outcome(success=neither)
        outcome(success=True)
    steps()
    [span] = endpoint.spans
    assert (span[OUTCOME], int.from_bytes(span.raw.trace_id)) == ("success", request.context.trace_id)


def test_an_exception_passes_through_and_is_no_outcome(instrument, steps, endpoint):
    @dataclass(frozen=True)
    class Frozen(Exception):
        pass

    instrument()
    with pytest.raises(Frozen), run("support"), decision("choose"):
        raise Frozen
    steps()
    [span] = endpoint.spans
    assert span["error.type"].endswith("Frozen")
    assert OUTCOME not in span


async def test_a_run_that_times_out_ends_in_an_error_and_a_clean_exit_does_not(instrument, steps, endpoint):
    instrument()
    with pytest.raises(asyncio.TimeoutError):
        await asyncio.wait_for(run("support")(asyncio.Event.wait)(asyncio.Event()), 0.01)
    for ending in (SystemExit(1), SystemExit(0), GeneratorExit()):
        with pytest.raises(type(ending)), run("support"):
            raise ending
    steps()
    assert [span.get("error.type") for span in endpoint.spans] == ["CancelledError", "SystemExit", None, None]


async def test_a_decorated_function_of_any_kind_gets_a_new_run_at_each_call(ask, instrument, steps, endpoint):
    def work():
        ask()
        outcome(success=True)
        return 1

    async def coroutine():
        await asyncio.sleep(0)
        return work()

    def generator():
        yield
        yield work()

    async def async_generator():
        yield
        yield work()

    instrument()
    kinds = [run("support")(decision("choose")(f)) for f in (work, coroutine, generator, async_generator)]
    assert inspect.iscoroutinefunction(kinds[1]) and inspect.isasyncgenfunction(kinds[3])
    for _ in range(2):
        assert kinds[0]() == await kinds[1]() == list(kinds[2]())[1] == [n async for n in kinds[3]()][1] == 1
    assert {step[SITE] for step in steps()} == {"choose"}
    runs = {step[RUN] for step in steps()}
    assert len(runs) == 8
    assert {span[RUN] for span in endpoint.spans if OUTCOME in span} == runs


def test_a_generators_run_does_not_leak_to_its_consumer(ask, instrument, steps):
    @run("support")
    def agent():
        with decision("inner"):
            yield
            ask()

    instrument()
    for _ in agent():
        ask()
    consumer, inner = steps()
    assert (RUN in consumer, consumer[SITE], RUN in inner, inner[SITE]) == (False, "start", True, "inner")


async def test_tasks_keep_their_own_runs_and_may_share_a_block(ask, app, instrument, steps):
    shared = decision("shared")

    async def agent(name):
        async with run("support", run_id=name), shared:
            await asyncio.sleep(0)
            await asyncio.to_thread(ask, name)

    instrument(tracer_provider=app.provider)
    await asyncio.gather(*map(agent, "abc"))
    seen = {(step[RUN], step.request["messages"][0]["content"], step[SITE]) for step in steps()}
    assert seen == {(name, name, "shared") for name in "abc"}


def test_a_pools_work_stays_in_the_run_or_trace_that_submitted_it(ask, app, instrument, steps):
    instrument(tracer_provider=app.provider)
    with ThreadPoolExecutor(1) as pool:
        with run(run_id="first"):
            pool.submit(ask).result()
            with run(run_id="second"):
                list(pool.map(ask, ["text"]))
        with app.tracer.start_as_current_span("request") as request:
            pool.submit(ask).result()
        pool.submit(ask).result()
    assert [step.get(RUN) for step in steps()] == ["first", "second", None, None]
    parents = [int.from_bytes(step.raw.parent_span_id) for step in steps()[2:]]
    assert parents == [request.context.span_id, 0]


def test_a_thread_belongs_to_its_run_only_while_the_run_lasts(ask, instrument, steps):
    turn = threading.Barrier(2, timeout=30)

    def worker():
        ask()
        turn.wait()
        turn.wait()
        ask()

    instrument()
    with run(run_id="first"):
        thread = threading.Thread(target=worker)
        thread.start()
        turn.wait()
    turn.wait()
    thread.join()
    assert [step.get(RUN) for step in steps()] == ["first", None]


def test_a_run_adds_no_header_to_an_sdk_that_propagates_traces(provider, instrument):
    def call():
        with anthropic.Anthropic(base_url=provider.url, api_key="key") as client:
            client.messages.create(model="model", max_tokens=1, messages=[])

    call()
    instrument()
    with run("support"):
        call()
    assert provider.requests[0] == provider.requests[1]


def test_the_agents_seeded_random_numbers_are_neither_used_nor_disturbed(ask, instrument, steps):
    def attempt():
        random.seed(1)
        with run("support"):
            ask()
        return random.random()

    expected = attempt()
    instrument()
    assert attempt() == attempt() == expected
    assert len({step.raw.trace_id for step in steps()}) == 2


def test_names_that_cannot_be_encoded_cost_no_span(ask, instrument, steps):
    instrument()
    with run("a\ud83e", task_id="x" * 10**6), decision("b\x00"):
        ask()
    [step] = steps()
    assert (step["gen_ai.agent.name"], step[SITE], len(step["agent_consistency.task.id"])) == (
        "a\\ud83e",
        "b\x00",
        1024,
    )


@pytest.mark.parametrize("marker", [run, decision])
def test_a_bare_decorator_is_refused_with_the_fix(marker):
    with pytest.raises(TypeError, match="write @"):
        marker(print)
