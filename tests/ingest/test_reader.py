"""Which spans are observed, what they say about their runs, and our own spans' content."""

import json

import pytest

from otel_consistency_collector.ingest import Reader
from otel_consistency_collector.ingest.dialects import genai, own
from otel_consistency_collector.model import Api, Content, Decision, Fidelity, Request, Skip, Tags, ids
from otel_consistency_collector.providers import parsing
from otel_consistency_collector.settings import IngestSettings
from tests.support.spans import export, openinference_step, reply, span, step

from .support import BODY, READER, observe, read

TRACE = b"t" * 16


def child(parent, make=span, *arguments, **options):
    return make(*arguments, trace_id=parent.trace_id, parent_id=parent.span_id, **options)


def test_our_span_is_read_exactly():
    [seen] = observe(step(BODY, reply("Soon."), site="greet", started=5, seconds=2), version="1.2")
    assert (seen.service, seen.version, seen.started, seen.ended) == ("shop", "1.2", 5, 7)
    assert (seen.call.model, seen.call.site, seen.call.output_tokens) == ("gpt-4o", "greet", 20)
    assert seen.call.read() == Content(Request(Api.CHAT, BODY), Decision("Soon."), Fidelity.EXACT)


@pytest.mark.parametrize(
    ("options", "skip"),
    [
        ({"captured": False}, Skip.NO_CONTENT),
        ({"failed": True}, Skip.CALL_FAILED),
        ({"api": "cohere.chat"}, Skip.UNSUPPORTED_API),
        (
            {"captured": False, "attributes": {"agent_consistency.capture.omitted": "too_large"}},
            Skip.TOO_LARGE,
        ),
        ({"attributes": {"agent_consistency.request": None}}, Skip.DROPPED_ATTRIBUTES),
        ({"attributes": {"agent_consistency.request.length": 9999}}, Skip.TRUNCATED),
        ({"attributes": {"agent_consistency.request": "?" * 99}}, Skip.MALFORMED),
    ],
)
def test_our_span_with_no_usable_request_says_why(options, skip):
    assert read(step(BODY, reply("Soon."), **options)) is skip


@pytest.mark.parametrize(
    "damage",
    [{"agent_consistency.response": value} for value in (None, '{"choi')]
    + [{"agent_consistency.response.partial": True}],
)
def test_a_whole_request_is_kept_without_its_answer(damage):
    content = read(step(BODY, reply("Soon."), attributes=damage))
    assert (content.request.body, content.decision) == (BODY, None)


def test_text_removed_in_the_agent_is_marked():
    assert read(step(BODY, attributes={"agent_consistency.redacted": True})).fidelity is Fidelity.REDACTED


@pytest.mark.parametrize("text", ["\ud83e", "a\x00b", "data:image/png;base64," + "A" * 8_000_000], ids=len)
def test_awkward_text_survives(text):
    body = {**BODY, "messages": [{"role": "user", "content": text}]}
    assert read(step(body)).request.body == body


@pytest.mark.parametrize("text", ["plain", "\ud83e"])
def test_nesting_is_limited(text):
    def nested(depth):
        inner = "[" * (depth - 1) + json.dumps(text) + "]" * (depth - 1)
        request = json.dumps(BODY)[:-1] + f', "user": {inner}}}'
        return read(step(BODY, attributes={"agent_consistency.request": request}))

    assert isinstance(nested(parsing.MAX_NESTING), Content)
    assert nested(parsing.MAX_NESTING + 1) is nested(50_000) is Skip.TOO_LARGE


def test_content_is_not_parsed_until_it_is_read(monkeypatch):
    monkeypatch.setattr(parsing, "orjson", None)
    seen = observe(step(BODY, reply("a")), openinference_step(BODY, reply("b")))
    assert [one.call.model for one in seen] == ["gpt-4o"] * 2


def test_client_arguments_and_credentials_are_no_part_of_the_body():
    mcp = {"type": "mcp", "server_url": "https://u:secret@mcp.example", "headers": {"key": "secret"}}
    login = {"type": "function", "function": {"name": "login", "parameters": {"properties": {"api_key": {}}}}}
    arguments = BODY | {
        "tools": [mcp, login],
        "mcp_servers": [{"name": "crm", "authorization_token": "secret", "url": "https://secret"}],
        "api_key": "secret",
        "timeout": 5,
        "extra_headers": {"Authorization": "secret"},
        "extra_body": {"top_k": 5},
    }
    expected = BODY | {"tools": [{"type": "mcp"}, login], "mcp_servers": [{"name": "crm"}], "top_k": 5}
    assert read(openinference_step(arguments, flattened=False)).request.body == expected


def test_only_spans_that_say_something_are_observed():
    root = span()
    telling = [
        child(root, outcome=True),
        child(root, failed=True),
        child(root, span, {"gen_ai.operation.name": "execute_tool"}),
        child(root, span, {"openinference.span.kind": "TOOL"}),
    ]
    silent = [
        child(root),
        child(root, span, {"gen_ai.operation.name": "embeddings", "gen_ai.request.model": "small"}),
        child(root, span, {"openinference.span.kind": "CHAIN", "llm.input_messages.0.message.role": "user"}),
        child(root, span, {"llm.request.type": "embedding", "gen_ai.prompt.0.content": "text"}),
    ]
    seen = observe(root, *telling, *silent)
    assert [one.span_id for one in seen] == [one.span_id for one in (root, *telling)]
    assert [(one.failed, one.is_tool) for one in seen[2:]] == [(True, False), (False, True), (False, True)]
    assert not any(one.call for one in seen)


def test_tags_come_from_the_nearest_ancestor_then_the_resource():
    root = span(run_id="outer", agent="planner", outcome=False)
    between = child(root, agent="buyer")
    resource = {"agent_consistency.task.id": 42, "gen_ai.agent.name": "any", "session.id": "whole process"}
    call, *_ = observe(child(between, step, BODY), between, root, resource=resource)
    assert call.tags == Tags(run_id="outer", agent="buyer", task_id="42")


@pytest.mark.slow
def test_parents_in_a_circle_or_a_long_chain_are_followed():
    ids = [number.to_bytes(8) for number in range(1, 3001)]
    chain = [span(trace_id=TRACE, span_id=own, parent_id=ids[at - 1]) for at, own in enumerate(ids[:-1])]
    chain.append(span(trace_id=TRACE, span_id=ids[-1], parent_id=ids[-2], run_id="r"))
    call, *_ = observe(step(BODY, trace_id=TRACE, parent_id=ids[-1]), *chain)
    assert call.tags.run_id == "r"


@pytest.mark.parametrize(
    ("attributes", "tags"),
    [
        ({"agent_consistency.run.id": 7.0, "agent_consistency.task.id": True}, Tags("7", task_id="true")),
        ({"agent_consistency.outcome": "SUCCESS"}, Tags(outcome=True)),
        ({"agent_consistency.outcome": False}, Tags(outcome=False)),
        ({"agent_consistency.outcome": "maybe"}, Tags()),
        ({"gen_ai.agent.name": "a\x00b"}, Tags(agent="a\ufffdb")),
        ({"metadata": '{"thread_id": 9}'}, Tags(conversation_id="9")),
        ({"metadata": "{", "session.id": "s", "gen_ai.conversation.id": ""}, Tags(conversation_id="s")),
        ({"traceloop.span.kind": "agent", "traceloop.entity.name": "buyer"}, Tags(agent="buyer")),
    ],
)
def test_tags_are_read_as_safe_text(attributes, tags):
    assert observe(span(attributes))[0].tags == tags


def test_long_ids_are_bounded_and_stay_apart():
    run_ids = {seen.tags.run_id for seen in observe(*(span(run_id="x" * 5000 + end) for end in "ab"))}
    assert [len(run_id) for run_id in run_ids] == [ids.MAX_ID_CHARACTERS] * 2


@pytest.mark.parametrize(
    "mark",
    [
        {"trace_id": bytes.fromhex("0c0e5157e9c1") + b"x" * 10},
        {"attributes": {"agent_consistency.replay": "1"}},
        {"attributes": {"http.request.header.x_otel_consistency_replay": ["1"]}},
        {"attributes": {"http.request.header.baggage": ["a=b", "agent_consistency.replay=1"]}},
        {"attributes": {"llm.headers": "{'X-Otel-Consistency-Replay': '1'}"}},
    ],
)
def test_a_replay_is_recognised_on_a_call_or_on_the_gateways_span_above_it(mark):
    gateway = span(**mark)
    seen = observe(step(BODY, **mark), child(gateway, step, BODY), step(BODY), gateway)
    assert [one.call.is_replay for one in seen[:3]] == [True, True, False]


def test_bad_spans_are_counted_and_cost_nothing_else():
    bad = [step(BODY, trace_id=b"short"), step(BODY, span_id=bytes(8)), span({"BROKEN": 1})]
    payload = export([*bad, step(BODY, run_id="BADTEXT")]).SerializeToString()
    batch = READER.traces(payload.replace(b"BROKEN", b"\xff" * 6).replace(b"BADTEXT", b"bad\xfftxt"))
    assert batch.rejected == {"invalid": 2, "undecodable": 1}
    assert [seen.tags.run_id for seen in batch.observations] == ["bad\ufffdtxt"]


@pytest.mark.parametrize("fault", [KeyError, TypeError, ZeroDivisionError])
def test_a_fault_of_ours_is_counted_and_logged_as_ours(monkeypatch, caplog, fault):
    def broken(*_):
        raise fault(BODY["messages"][0]["content"])

    monkeypatch.setattr(own, "sent_request", broken)
    reader = Reader(IngestSettings())
    assert [read(step(BODY), reader=reader) for _ in range(3)] == [Skip.INTERNAL_ERROR] * 3
    [logged] = caplog.records
    assert logged.levelname == "ERROR"
    assert "in broken" in caplog.text
    assert "my order" not in caplog.text


@pytest.mark.parametrize("history", ['[{"parts": []}]', "[7]", '[{"role": 1, "parts": ["Hi"]}]', "true"])
def test_misshapen_content_is_not_a_fault_of_ours(caplog, history):
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m", genai.MESSAGES: history}
    assert read(span(attributes=attributes), scope="other") is Skip.MALFORMED
    assert not caplog.records
