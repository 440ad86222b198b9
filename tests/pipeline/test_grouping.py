import os
import random

import pytest

from tests.support import spans
from tests.support.pipeline import Pipeline, chat, conversation


@pytest.fixture
def pipeline(store):
    return Pipeline(store)


def lengths(pipeline):
    return sorted(run.steps for run in pipeline.runs())


def test_run_id_outranks_conversation_id_which_outranks_the_trace(pipeline):
    trace = os.urandom(16)
    pipeline.send(*chat("a", 2, run_id="r1", conversation_id="c", trace_id=trace))
    pipeline.send(*chat("b", 3, run_id="r2", conversation_id="c", trace_id=trace))
    pipeline.send(*chat("c", 2, conversation_id="d"), *chat("d", 2, conversation_id="d"))
    pipeline.send(*chat("e", 2, trace_id=(other := os.urandom(16))), *chat("f", 3, trace_id=other))
    assert lengths(pipeline) == [2, 3, 4, 5]


def test_two_services_may_use_the_same_conversation_id(pipeline):
    pipeline.send(*chat("a", 2, conversation_id="1"), service="one")
    pipeline.send(*chat("a", 3, conversation_id="1"), service="two")
    assert lengths(pipeline) == [2, 3]


def test_each_step_keeps_the_version_that_made_it_when_a_run_spans_two(pipeline):
    first, second = chat("a", 2, run_id="r")
    pipeline.send(first, version="1.4")
    pipeline.send(second, version="1.5")
    assert lengths(pipeline) == [2]
    assert [step.version for step in pipeline.steps()] == ["1.4", "1.5"]


def test_tags_on_a_root_that_arrives_later_name_the_run_and_its_counts(pipeline):
    traces, root = [os.urandom(16), os.urandom(16)], os.urandom(8)
    for number, trace in enumerate(traces):
        pipeline.send(*chat(f"part {number}", 2, trace_id=trace, parent_id=root))
    assert pipeline.counted("steps_seen_total", 1) == {}
    for trace in traces:
        pipeline.send(spans.span(trace_id=trace, span_id=root, run_id="r", agent="support", outcome=True))
    pipeline.close_runs()
    [run] = pipeline.runs()
    assert (run.name, run.agent, run.steps, bool(run.outcome)) == ("r", "support", 4, True)
    assert pipeline.counted("steps_seen_total", 1) == {"support": 4}
    assert {(step.run, step.agent, step.state) for step in pipeline.steps()} == {
        (run.id, "support", "queued")
    }


def test_a_step_takes_the_name_of_the_agent_span_around_it(pipeline):
    trace, root = os.urandom(16), os.urandom(8)
    for started, agent in ((100, "triage"), (200, "refunds")):
        pipeline.send(*chat(agent, 1, trace_id=trace, parent_id=os.urandom(8), started=started + 1))
        pipeline.send(spans.span(trace_id=trace, parent_id=root, started=started, seconds=5, agent=agent))
    pipeline.close_runs()
    assert [step.agent for step in pipeline.steps()] == ["triage", "refunds"]


@pytest.mark.slow
@pytest.mark.parametrize("order", ["in order", "reversed", "shuffled"])
@pytest.mark.parametrize("batch", [1, 7, 100])
def test_traces_join_by_their_messages_and_alike_trials_stay_apart(pipeline, order, batch):
    made = [
        *chat("alike", 5),
        *chat("alike", 5),
        *chat("alike", 3),
        *chat("alike", 4, "other"),
        *chat("b", 6),
    ]
    if order == "reversed":
        made.reverse()
    if order == "shuffled":
        random.Random(batch).shuffle(made)
    for start in range(0, len(made), batch):
        pipeline.send(*made[start : start + batch])
    assert lengths(pipeline) == [3, 4, 5, 5, 6]
    assert len({(step.run, step.conversation_hash) for step in pipeline.steps()}) == len(made)


def test_turns_with_run_ids_of_their_own_stay_apart_though_their_messages_extend(pipeline):
    for number, step in enumerate(conversation("a", 3)):
        trace, root = os.urandom(16), os.urandom(8)
        pipeline.send(spans.step(*step, trace_id=trace, parent_id=root))
        pipeline.send(spans.span(trace_id=trace, span_id=root, run_id=f"turn-{number}"))
    assert lengths(pipeline) == [1, 1, 1]


def test_a_late_turn_reopens_its_run(pipeline):
    first, second = chat("a", 2)
    pipeline.send(first)
    pipeline.close_runs()
    assert pipeline.runs()[0].opened is None
    pipeline.send(second)
    [run] = pipeline.runs()
    assert run.opened and run.steps == 2


def test_traces_without_an_agent_leave_nothing(pipeline):
    pipeline.send(spans.span(), spans.span(failed=True))
    assert pipeline.runs() == []


@pytest.mark.parametrize(("next_order", "repeated"), [(7, True), (8, False)])
def test_the_answer_to_a_tool_error_is_noted(pipeline, next_order, repeated):
    def call(arguments):
        function = {"name": "find", "arguments": arguments}
        return {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}

    failure = {"role": "tool", "tool_call_id": "1", "content": "Error: no such order"}
    tools = [{"type": "function", "function": {"name": "find", "parameters": {}}}]
    body = {
        "model": "m",
        "tools": tools,
        "messages": [{"role": "user", "content": "Hi"}, call('{"id":7}'), failure],
    }
    pipeline.send(spans.step(body, spans.reply(call(f'{{"id": {next_order}}}'))))
    [run] = pipeline.runs()
    assert run.tool_error and run.repeated_call == repeated
    assert pipeline.steps()[0].site == "after:find"


def test_label_values_are_bounded(store):
    pipeline = Pipeline(store, max_label_values=3)
    for number in range(10):
        pipeline.send(*chat(str(number), 1, site=f"site-{number}"))
    assert pipeline.counted("steps_seen_total", 3) == {"site-0": 1, "site-1": 1, "site-2": 1, "other": 7}


def test_a_run_whose_start_was_lost_does_not_take_that_of_a_later_one(pipeline):
    pipeline.send(*chat("alike", 4, started=1000)[1:])
    for made in chat("alike", 2, started=2000):
        pipeline.send(made)
    assert lengths(pipeline) == [2, 3]
