"""Real libraries' telemetry against the requests that they really sent."""

import json

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.model import Fidelity, Request, Skip

from .support import calls_of, capture

EXACT, REBUILT = Fidelity.EXACT, Fidelity.REBUILT
CONVENTIONS_LOSE = {"strict", "parallel_tool_calls", "response_format", "tool_choice"}

# Each run's three verdicts, and the fields of the wire request that the dialect does not carry.
RUNS = {
    "official-openai-span": ([REBUILT] * 3, CONVENTIONS_LOSE),
    "official-openai-events": ([REBUILT] * 3, CONVENTIONS_LOSE),
    "official-openai-nocontent": ([Skip.NO_CONTENT] * 3, set()),
    "official-openai-edge": (
        [REBUILT] * 3,
        CONVENTIONS_LOSE | {"detail", "logit_bias", "reasoning_effort", "top_k"},
    ),
    "official-openai-responses-previd": (
        [REBUILT, Skip.SERVER_STATE, Skip.SERVER_STATE],
        {"strict", "parallel_tool_calls", "tool_choice"},
    ),
    "official-anthropic": (
        [REBUILT, Skip.INCOMPLETE, Skip.INCOMPLETE],
        {"strict", "output_config", "thinking", "tool_choice", "cache_control"},
    ),
    "anthropic-sdk-native": ([Skip.MISSING_TOOLS] * 3, set()),
    "openai-v2-latest-span": ([Skip.MISSING_TOOLS] * 3, set()),
    "openai-v2-legacy-events": ([Skip.MISSING_TOOLS] * 3, set()),
    "openai-agents-official": (
        [REBUILT] * 3,
        {"strict", "parallel_tool_calls", "text", "tool_choice", "reasoning items", "id", "status"},
    ),
    "openai-agents-openinference": ([REBUILT] * 3, {"tool_choice"}),
    "openinference-openai": ([EXACT] * 3, set()),
    "openinference-openai-edge": ([EXACT] * 3, {"top_k"}),  # It went in `extra_body`.
    "openinference-langgraph": ([REBUILT] * 3, set()),
    "openlit": ([REBUILT, Skip.INCOMPLETE, Skip.INCOMPLETE], CONVENTIONS_LOSE),
    "openllmetry": ([REBUILT] * 3, {"strict", "parallel_tool_calls", "seed", "tool_choice"}),
    "openllmetry-legacy": ([REBUILT] * 3, {"strict", "parallel_tool_calls", "seed", "tool_choice"}),
    "pydantic-ai": ([REBUILT] * 3, {"parallel_tool_calls"}),
    "vercel-ai": ([REBUILT] * 3, {"parallel_tool_calls", "response_format", "tool_choice"}),
    "vercel-ai-legacy": ([REBUILT] * 3, {"parallel_tool_calls", "response_format"}),
}

HOSTED = {"responses-hosted": Skip.HOSTED_TOOL, "messages-hosted": Skip.HOSTED_TOOL}
STATE = {"responses-state": Skip.SERVER_STATE}


def each(skip, api, cases):
    return {f"{api}-{case}": skip for case in cases.split()}


# The calls that are skipped. None marks a loss that leaves no trace, which docs/telemetry.md admits to.
CALLS = {
    "official": HOSTED | {"responses-state": None},
    "openinference": HOSTED | STATE,
    "openinference-langchain": HOSTED | STATE,
    "openinference-agents": HOSTED | STATE | each(Skip.MISSING_TOOLS, "chat", "tools stream"),
    "pydantic-ai": HOSTED,
    "vercel": HOSTED,
    "vercel-legacy": HOSTED,
    "openai-v2": each(Skip.MISSING_TOOLS, "chat", "tools stream"),
    "anthropic-sdk": each(Skip.MISSING_TOOLS, "messages", "tools stream hosted")
    | {"messages-image": Skip.MISSING_MEDIA},
    "openllmetry": HOSTED | {"chat-image": Skip.INCOMPLETE} | each(None, "responses", "hosted state"),
    "openllmetry-legacy": HOSTED
    | {"chat-image": Skip.INCOMPLETE, "messages-stream": None}
    | each(Skip.INCOMPLETE, "responses", "tools hosted state"),
    "openllmetry-events": {"chat-tools": Skip.MISSING_TOOLS}
    | each(Skip.INCOMPLETE, "chat", "stream left")
    | each(None, "responses", "hosted state")
    | each(Skip.NO_CONTENT, "messages", "plain tools stream image hosted"),
    "openlit": HOSTED
    | each(Skip.INCOMPLETE, "responses", "plain tools stream image hosted state")
    | {"chat-tools": Skip.INCOMPLETE, "chat-image": None, "messages-image": None}
    | {"chat-stream": Skip.MISSING_TOOLS, "messages-stream": Skip.MISSING_TOOLS},
}


def canonical(value, key=""):
    """Without the differences that no model can see, or that lie only in JSON's white space."""
    if isinstance(value, dict):
        renamed = {"max_completion_tokens": "max_tokens"}
        kept = {renamed.get(k, k): canonical(v, k) for k, v in value.items() if v not in (None, [])}
        kept.pop("stream", None)
        if key == "json_schema":
            kept.pop("name")
        return kept
    if isinstance(value, list):
        return [canonical(item) for item in value]
    if isinstance(value, str) and key == "input":
        return [{"role": "user", "content": value}]
    if isinstance(value, str) and key == "system":
        return [{"type": "text", "text": value}]
    if isinstance(value, str) and key == "model":
        return value.removesuffix("-2024-07-18")
    return json.loads(value) if isinstance(value, str) and key == "arguments" else value


def lacking(ours, wire):
    """The fields that only `wire` has. Anything else that differs fails."""
    if isinstance(ours, dict):
        assert ours.keys() <= wire.keys()
        return (wire.keys() - ours.keys()).union(*(lacking(ours[key], wire[key]) for key in ours))
    if isinstance(ours, list):
        if (
            len(ours) < len(wire)
            and (rest := [item for item in wire if item.get("type") != "reasoning"]) != wire
        ):
            return {"reasoning items"} | lacking(ours, rest)
        return set().union(*(lacking(*pair) for pair in zip(ours, wire, strict=True)))
    assert ours == wire
    return set()


def said(reply):
    return reply and (reply.text, [(call.name, json.loads(call.arguments)) for call in reply.tool_calls])


def history(request):
    # A picture's text is a digest of its block, which the order of its fields and `detail` would change.
    text = json.dumps(request.body, sort_keys=True).replace('"detail": "auto", ', "")
    return [(turn.role, said(turn)) for turn in providers.turns(Request(request.api, json.loads(text)))]


def verdict(content):
    if isinstance(content, Skip):
        return content
    # The captures don't hold the reply that such a request continues.
    held = Skip.SERVER_STATE if providers.unvouched_reply(content.request, ()) else None
    return providers.check(content.request) or held or content.fidelity


@pytest.mark.parametrize("name", RUNS)
def test_a_run_is_rebuilt_as_it_was_sent_or_skipped_for_its_hole(name):
    recorded, (verdicts, lost) = capture(f"runs/{name}"), RUNS[name]
    contents = [seen.call.read() for seen in calls_of(recorded)]
    assert [verdict(content) for content in contents] == verdicts
    missing = set()
    for content, exchange in zip(contents, recorded["wire"], strict=True):
        if not isinstance(content, Skip):
            assert exchange["path"].endswith(providers.path(content.request.api))
            missing |= lacking(canonical(content.request.body), canonical(exchange["request"]))
            assert said(content.decision) == said(
                providers.decision(content.request.api, exchange["response"])
            )
    assert missing == lost


@pytest.mark.parametrize("name", RUNS)
def test_a_runs_calls_have_their_response_ids_and_lengths(name):
    recorded = capture(f"runs/{name}")
    calls = [seen.call for seen in calls_of(recorded)]
    assert [call.response_id for call in calls] == [sent["response"]["id"] for sent in recorded["wire"]]
    assert {call.output_tokens for call in calls} == {20}
    assert all(call.model.startswith(recorded["wire"][0]["request"]["model"]) for call in calls)


@pytest.mark.parametrize(
    ("name", "conversation"),
    [
        ("openinference-langgraph", "conv-1"),
        ("openai-agents-official", "conv-1"),
        ("openai-agents-openinference", ""),
        ("vercel-ai", ""),
        ("vercel-ai-legacy", ""),
    ],
)
def test_a_framework_names_its_agent_and_conversation(name, conversation):
    found = {(seen.tags.agent, seen.tags.conversation_id) for seen in calls_of(capture(f"runs/{name}"))}
    assert found == {("order_agent", conversation)}


@pytest.mark.parametrize("name", CALLS)
def test_each_style_of_call_keeps_its_history_tools_and_answer(name):
    recorded = capture(f"calls/{name}")
    exchanges = {exchange["case"]: exchange for exchange in recorded["wire"]}
    calls = calls_of(recorded)
    assert len(calls) >= 5
    for seen in calls:
        case, content = seen.tags.task_id, seen.call.read()
        if case in CALLS[name]:
            assert CALLS[name][case] in (None, verdict(content)), case
            continue
        assert isinstance(verdict(content), Fidelity), case
        ours, exchange = content.request, exchanges[case]
        wire = Request(ours.api, exchange["request"])
        assert exchange["path"].endswith(providers.path(ours.api)), case
        assert providers.tools(ours) == providers.tools(wire), case
        assert history(ours) == history(wire), case
        live = None if case.endswith("left") else providers.decision(ours.api, exchange["response"])
        assert said(content.decision) == said(live), case
