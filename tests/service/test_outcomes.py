"""Outcomes from evaluations, attributes and root spans, and by trace or conversation id."""

import asyncio
import json
import os
import subprocess
import sys
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from pydantic import ValidationError

from otel_consistency_collector.model import InputError, PassMark
from otel_consistency_collector.offline.readers.runs import read_runs
from otel_consistency_collector.pipeline import outcomes as matching
from otel_consistency_collector.service import outcomes
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.maintenance.deletion import Selection, delete
from tests.service.test_serve import post_outcomes
from tests.support import spans
from tests.support.pipeline import Pipeline, chat
from tests.support.processes import clean_environment
from tests.support.recordings import invoke
from tests.support.service import cli, serving
from tests.support.spans import span

EVENT, PARENT = "gen_ai.evaluation.result", b"parent.."
ALL = {
    "outcome_evaluation": "solved",
    "outcome_evaluation_pass": "4",
    "outcome_attribute": "app.result",
    "outcome_attribute_pass": "done,refunded",
    "outcome_from_root_span": True,
}


def evaluation(score=None, name="solved", label=None, **more):
    own = {"name": name, "score.value": score, "score.label": label}
    return spans.key_values({f"gen_ai.evaluation.{key}": value for key, value in own.items()} | more)


def logged(attributes, of=None, at=1):
    request = ExportLogsServiceRequest()
    ids = {"trace_id": of.trace_id, "span_id": of.span_id} if of else {}
    record = {"event_name": EVENT, "attributes": attributes, "time_unix_nano": int(at * 1e9), **ids}
    request.resource_logs.add().scope_logs.add(log_records=[record])
    return request


def call(opening="a", **options):
    return chat(opening, 1, **{"parent_id": PARENT} | options)[0]


class Service(Pipeline):
    """As `serve`, with what its meter would count."""

    def __init__(self, store, **options):
        super().__init__(store, **options)
        self.counts, self.late = Counter(), outcomes.Outcomes(store, self)

    def count(self, _, source, fate, amount):
        self.counts[source, fate] += amount

    def take(self, batch):
        super().take(batch)
        self.late.count_unreadable(batch.outcomes)
        asyncio.run(self.late.retry_waiting())

    def log(self, *arguments, **options):
        self.take(self.reader.logs(logged(*arguments, **options)))

    def post(self, outcome, **ids):
        with self.store.write() as tx:
            return outcomes.record(tx, outcomes.parse({"outcome": outcome, **ids}))[0]

    def outcomes(self):
        asyncio.run(self.late.retry_waiting())
        return [None if run.outcome is None else bool(run.outcome) for run in self.runs() if run.steps]


@pytest.mark.parametrize(
    ("mark", "passing", "failing", "unreadable"),
    [
        (None, ["pass", " Correct", "true"], ["FAILED", "false"], ["1", "0", "0.9", "relevant", ""]),
        (
            "0.7",
            ["0.7", "0.699999988079071", "1", "7e1"],
            ["0.69", "-1"],
            ["pass", "nan", "1e999", "<=1", ""],
        ),
        ("<=0", ["0", "-2"], ["1", "0.001"], ["true"]),
        (">= -1", ["-1", "0"], ["-1.5"], []),
        ("Good, très bien,👍", ["good", "Très bien", "👍"], ["bad", "pass"], ["", "1"]),
    ],
)
def test_pass_marks(mark, passing, failing, unreadable):
    found = list(map(PassMark.parse(mark).passes, passing + failing + unreadable))
    assert found == [True] * len(passing) + [False] * len(failing) + [None] * len(unreadable)


@given(st.floats(allow_nan=False, allow_infinity=False), st.text())
def test_a_score_meets_itself_as_either_bound_and_no_text_raises(score, text):
    for mark in map(PassMark.parse, (f">={score}", f"<={score}")):
        assert mark.passes(str(score)) and mark.passes(text) in (True, False, None)


@pytest.mark.parametrize("mark", ["0", "0,8", "80%", ">0.5", "≥4", "", "good,", 0])
def test_a_mark_that_could_be_misread_is_refused(mark):
    with pytest.raises(ValidationError, match="write"):
        Settings(outcome_attribute="a", outcome_attribute_pass=mark)


def test_a_mark_needs_its_source_and_may_be_any_type_in_a_config_file():
    with pytest.raises(ValidationError, match="without outcome_evaluation"):
        Settings(outcome_evaluation_pass="4")
    for given_mark, text in ((0.8, "0.8"), (["good", "fair"], "good,fair"), (True, "True")):
        assert (
            Settings(outcome_attribute="a", outcome_attribute_pass=given_mark).outcome_attribute_pass == text
        )


def test_nothing_is_read_unless_a_setting_asks(store):
    service, step = Service(store), call()
    root = span({"app.result": "done"}, trace_id=step.trace_id)
    root.events.add(name=EVENT, attributes=evaluation(5))
    service.send(step, root)
    service.log(evaluation(5), step)
    assert service.outcomes() == [None] and not service.counts and not service.rows("waiting_outcomes")


@pytest.mark.parametrize("sample_rate", [0, 1])
def test_each_source_gives_an_outcome_to_runs_sampled_or_not(store, sample_rate):
    service, steps = (
        Service(store, sample_rate=sample_rate, **ALL),
        [call(str(n), started=n) for n in range(1, 9)],
    )
    steps[0].events.add(name=EVENT, attributes=evaluation(4))
    steps[0].events.add(name=EVENT, attributes=evaluation(1, name="tone"))
    service.send(*steps)
    service.close_runs()
    service.log(evaluation(3.5), steps[1])

    def beside(number, attributes=None, **options):
        return span(attributes, trace_id=steps[number].trace_id, **options)

    as_span = beside(2, parent_id=PARENT)
    as_span.attributes.extend(evaluation("5"))
    attributes = [beside(n, {"app.result": said}, parent_id=PARENT) for n, said in ((3, "Done"), (4, "left"))]
    service.send(as_span, *attributes, beside(5), beside(6, failed=True))
    assert service.outcomes() == [True, False, True, True, False, True, False, None]


@pytest.mark.parametrize("best", range(5))
def test_precedence_holds_in_any_order_of_arrival(timed_store, clock, best):
    """The best source that speaks says success, and all the lesser ones, later, say failure."""
    service = Service(timed_store, **ALL)
    orders = list(permutations(range(best + 1)))[::5]
    for order in orders:
        step = call(name := os.urandom(4).hex(), run_id=name)
        service.send(step)
        for rank in order:
            won, root = rank == best, {"trace_id": step.trace_id, "started": 10 - rank}
            inner = root | {"parent_id": PARENT}
            if rank == 3:
                service.log(evaluation(5 if won else 1), step, at=10 - rank)
                continue
            made = {
                0: span(failed=not won, **root),
                1: span({"gen_ai.operation.name": "invoke_agent"}, run_id=name, failed=not won, **inner),
                2: span({"app.result": "done" if won else "left"}, **inner),
                4: span(outcome=won, **inner),
            }
            service.send(made[rank])
    clock.now += 30
    assert service.outcomes() == [True] * len(orders)


def test_the_latest_evaluation_of_a_conversation_stands_however_they_arrive(store):
    service, (first, second) = (
        Service(store, sample_rate=1, **ALL),
        chat("a", 2, conversation_id="c", parent_id=PARENT),
    )
    service.send(first, second)
    for _ in range(2):
        service.log(evaluation(5), second, at=2)
        service.log(evaluation(1), first, at=1)
    assert service.outcomes() == [True]
    assert service.post("failure", conversation_id="c") == "matched"
    service.log(evaluation(5), second, at=4e9)
    assert service.outcomes() == [False]


def test_turns_that_ended_differently_still_join_into_one_run(timed_store):
    service, (first, second) = Service(timed_store, sample_rate=1, **ALL), chat("a", 2, parent_id=PARENT)
    service.send(second, span(trace_id=second.trace_id, started=2e9))
    service.send(first, span(trace_id=first.trace_id, started=1e9, failed=True))
    assert service.outcomes() == [True]


def test_an_evaluation_without_a_span_finds_its_run_by_another_id(store):
    service, response = Service(store, sample_rate=1, **ALL), {"gen_ai.response.id": "chatcmpl-1"}
    made = [{"attributes": response}, {"conversation_id": "c"}, {"run_id": "r"}, {}]
    for number, options in enumerate(made):
        service.send(call(str(number), **options))
    for ids in (response, {"gen_ai.conversation.id": "c"}, {"agent_consistency.run.id": "r"}):
        service.log(evaluation(5, **ids))
    assert service.outcomes() == [True, True, True, None]


def test_an_outcome_waits_for_its_run_and_is_counted_if_none_comes(timed_store, clock):
    service, step, stray = Service(timed_store, **ALL), call(), call()
    service.log(evaluation(5), step)
    service.log(evaluation(5), stray)
    service.send(span(conversation_id="status-page"))  # A request with no agent in it.
    assert service.post("failure", conversation_id="c") == "waiting"
    service.send(step)
    clock.now += 2
    assert service.outcomes() == [True]
    clock.now += 4000
    assert service.outcomes() == [True] and service.rows("waiting_outcomes") == 1
    service.send(call("b", conversation_id="c"))
    clock.now += 600
    assert service.outcomes() == [True, False] and not service.rows("waiting_outcomes")
    assert [run.outcome for run in service.runs() if not run.steps] == [None]
    assert service.counts == {
        ("evaluation", "matched"): 1,
        ("evaluation", "unmatched"): 1,
        ("root_span", "unmatched"): 1,
        ("reported", "matched"): 1,
    }


def test_an_early_evaluation_does_not_go_to_the_turn_before(timed_store, clock):
    service, later = Service(timed_store, **ALL), call("b", run_id="2", conversation_id="c")
    service.send(call("a", run_id="1", conversation_id="c"))
    service.log(evaluation(5, **{"gen_ai.conversation.id": "c"}), later)
    service.send(later)
    clock.now += 2
    assert service.outcomes() == [None, True]


def test_what_cannot_be_read_or_placed_is_no_outcome(store, caplog):
    service, trace = Service(store, sample_rate=1, **ALL), os.urandom(16)
    steps = [
        call(name, run_id=name, trace_id=trace, conversation_id="c", started=n)
        for n, name in enumerate("ab", 1)
    ]
    service.send(*steps, span(trace_id=trace))
    for unreadable in (evaluation(label="pass"), evaluation(0, **{"error.type": "timeout"})):
        service.log(unreadable, steps[0])
    assert service.post("success", trace_id=trace.hex()) == "ambiguous"
    assert service.post("success", conversation_id="c") == "ambiguous"
    assert service.outcomes() == [None, None]
    assert service.counts == {("root_span", "ambiguous"): 1, ("evaluation", "unreadable"): 2}
    assert caplog.text.count("gave no outcome") == 1 and "--outcome-evaluation-pass" in caplog.text
    service.log(evaluation(5), steps[1])  # Its span tells the two apart.
    assert service.outcomes() == [None, True]


@pytest.mark.parametrize("sample_rate", [0, 1])
@pytest.mark.parametrize("agents", ["aaa", "abc"])
@pytest.mark.parametrize("on", ["its call", "its own span", "a child"])
def test_each_run_of_a_trace_gets_its_own_outcome(timed_store, clock, sample_rate, agents, on):
    """As in a test harness. Logs leave an SDK sooner than spans, so each outcome comes before its run."""
    service, trace = Service(timed_store, sample_rate=sample_rate, **ALL), os.urandom(16)
    for number, (agent, won) in enumerate(zip(agents, (True, False, True), strict=True), 1):
        own = span(trace_id=trace)
        ids = {"run_id": str(number), "agent": agent, "trace_id": trace, "parent_id": own.span_id}
        step = call(str(number), started=number, **ids)
        if on == "a child":
            said = {"app.result": "done" if won else "left"}
            service.send(span(said, trace_id=trace, parent_id=own.span_id, started=number))
        else:
            service.log(evaluation(5 if won else 1), step if on == "its call" else own, at=number)
        clock.now += 5
        service.outcomes()
        service.send(step)
    clock.now += 60
    assert service.outcomes() == [True, False, True]


def test_a_conversation_id_tells_the_runs_of_a_trace_apart(timed_store, clock):
    service, root = Service(timed_store, **ALL), span()
    for number, name in enumerate("ab", 1):
        service.send(call(name, conversation_id=name, trace_id=root.trace_id, started=number))
    service.log(evaluation(1, **{"gen_ai.conversation.id": "a"}), root)
    clock.now += 60
    assert service.outcomes() == [False, None]


@pytest.mark.parametrize("key", ["gen_ai.response.id", "gen_ai.conversation.id"])
def test_a_grader_s_own_model_call_does_not_take_the_outcome(timed_store, clock, key):
    service, grading = Service(timed_store, sample_rate=1, **ALL), span()
    service.send(call("Grade this", trace_id=grading.trace_id, parent_id=grading.span_id), service="grader")
    service.log(evaluation(1, **{key: "graded"}), grading)
    service.send(call(attributes={key: "graded"}))
    clock.now += 60
    assert service.outcomes() == [None, False]


def test_a_run_that_fails_before_its_first_model_call_is_a_failure(store):
    service = Service(store, **ALL)
    own = {"gen_ai.operation.name": "invoke_agent"}
    service.send(span(own, run_id="crashed", agent="support", task_id="t", failed=True))
    service.send(span(run_id="only asked after", agent="support", started=5))
    service.outcomes()
    assert {run.name: run.outcome for run in service.runs()} == {"crashed": False, "only asked after": None}


def test_a_conversation_across_services_has_one_outcome_and_the_last_of_a_list_stands(store):
    service = Service(store)
    for name in ("front", "back"):
        service.send(call(name, conversation_id="c"), service=name)
    with store.write() as tx:
        outcomes.record(
            tx, outcomes.parse([{"conversation_id": "c", "outcome": o} for o in ("failure", "success")])
        )
    assert service.outcomes() == [True, True]


def test_any_of_a_run_s_conversation_ids_leads_to_it(store):
    service = Service(store)
    for conversation in ("first", "second"):
        service.send(call(conversation, run_id="r", conversation_id=conversation))
    assert service.post("success", conversation_id="second") == "matched" and service.outcomes() == [True]


@pytest.mark.slow
def test_an_exception_in_run_is_a_failure_even_under_the_app_s_own_span(tmp_path):
    agent = """
import contextlib, otel_consistency
from opentelemetry.sdk.trace import TracerProvider
otel_consistency.ConsistencyInstrumentor().instrument()
for name in ("fine", "raises"):
    with TracerProvider().get_tracer("app").start_as_current_span("request"), contextlib.suppress(KeyError):
        with otel_consistency.run("support", run_id=name):
            {"fine": 1}[name]
"""
    with serving(outcome_from_root_span=True, data_dir=tmp_path) as served:
        served.send(*(call(name, run_id=name, started=at) for at, name in enumerate(("fine", "raises"), 1)))
        environment = clean_environment(OTEL_CONSISTENCY_ENDPOINT=served.otlp)
        subprocess.run([sys.executable, "-c", agent], env=environment, check=True)
        served.until(lambda now: now.sum("outcomes_total", source="run_span", result="matched") == 2)
    rows = map(json.loads, cli("export", "runs", format="jsonl", data_dir=tmp_path).stdout.splitlines())
    assert {row["run_id"]: row["outcome"] for row in rows} == {"fine": "success", "raises": "failure"}


def test_deletion_reaches_an_outcome_that_waits(store):
    service, trace = Service(store), os.urandom(16)
    for ids in ({"conversation_id": "c"}, {"conversation_id": "other"}, {"trace_id": trace.hex()}):
        service.post("success", **ids)
    delete(store, Selection(conversations=("c",), traces=(trace,)), labels=service.intake.labels)
    assert service.rows("waiting_outcomes") == 1


def test_more_than_one_round_of_waiting_outcomes_is_settled(timed_store, clock):
    service = Service(timed_store, **ALL)
    service.send(*(span() for _ in range(matching.RETRIED_AT_A_TIME + 1)))
    clock.now += 61
    assert service.outcomes() == [] and not service.rows("waiting_outcomes")


@pytest.mark.parametrize(
    "ids", [{"trace_id": "abc"}, {"trace_id": "0" * 32}, {"conversation_id": ""}, {"trace_id": 5}, {}]
)
def test_a_bad_id_is_refused(ids):
    with pytest.raises(InputError, match=r"Outcome 2 .* None were recorded"):
        outcomes.parse([{"run_id": "r", "outcome": "success"}, ids | {"outcome": "success"}])


def test_analyze_reads_them_from_files_in_any_order_and_says_what_it_left_out(tmp_path):
    steps = [call(str(number), task_id="t", started=number) for number in (1, 2, 3)]
    requests = [
        logged(evaluation(5), steps[0]),
        logged(evaluation(5), call()),
        logged(evaluation(), steps[2]),
    ]
    requests.append(spans.export([*steps, span(trace_id=steps[1].trace_id, failed=True)]))
    path = tmp_path / "traces.pb"
    path.write_bytes(
        b"".join(len(data).to_bytes(4) + data for data in (r.SerializeToString() for r in requests))
    )
    recording = read_runs([path], [], Settings(**ALL))
    assert [run.facts.outcome for run in recording.runs] == [True, False, None]
    assert [notice.split(":")[0].split(".")[0] for notice in recording.notices] == [
        "Left out 1 value of 'solved'",
        "Left out 1 value of 'solved'",
        "No attribute is named 'app",
    ]
    said = invoke("analyze", path, "--dry-run", "--outcome-evaluation", "solved")
    assert "Left out 3 values of 'solved'" in said.stderr and "a score needs it" in said.stderr


@pytest.mark.slow
def test_serve_takes_them_from_a_real_sdk_the_route_and_the_command(store_options):
    from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
    from opentelemetry.sdk.logs import LoggerProvider
    from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
    from opentelemetry.trace import NonRecordingSpan, SpanContext, set_span_in_context

    steps = [call(str(n), agent="support", task_id=f"t{n // 2}", conversation_id=f"c{n}") for n in range(4)]
    with serving(sample_rate=0, outcome_evaluation="solved", **store_options) as served:
        provider = LoggerProvider(shutdown_on_exit=False)
        provider.add_log_record_processor(SimpleLogRecordProcessor(OTLPLogExporter(f"{served.otlp}/v1/logs")))
        ids = SpanContext(int.from_bytes(steps[0].trace_id), int.from_bytes(steps[0].span_id), is_remote=True)
        provider.get_logger("grader").emit(
            event_name=EVENT,
            context=set_span_in_context(NonRecordingSpan(ids)),
            attributes={"gen_ai.evaluation.name": "solved", "gen_ai.evaluation.score.label": "pass"},
        )
        provider.shutdown()
        served.send(*steps, *(call(name, run_id=name, conversation_id="both") for name in "xy"))
        late = [
            {"trace_id": steps[1].trace_id.hex().upper()},
            {"conversation_id": "both"},
            {"conversation_id": "new"},
        ]
        answer = post_outcomes(served, json.dumps([ids | {"outcome": "success"} for ids in late]))
        assert answer == (200, {"recorded": 2, "unseen_runs": ["new"], "ambiguous": ["both"]})
        for by, id, outcome in (
            ("conversation", "c2", "success"),
            ("trace", steps[3].trace_id.hex(), "failure"),
        ):
            assert cli("outcome", id, outcome, by=by, **store_options).stdout == "Recorded.\n"
        refused = cli("outcome", "both", "success", by="conversation", **store_options)
        assert refused.returncode == 2 and "several runs" in refused.stderr
        metrics = served.until(
            lambda now: (
                now.sum("mean_at_k_ratio", agent="support") == 0.75
                and now.sum("outcomes_total", source="evaluation", result="matched")
            )
        )
    assert metrics.sum("pass_hat_k_ratio", k="2", method="measured") == 0.5
