"""Calls that a library records in a misleading way, against the requests that it really sent."""

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.model import Fidelity, Skip

from .support import calls_of, capture
from .test_captures import canonical, lacking, said, verdict

# What becomes of each case's last call: its skip, or the fields of the wire request that it lacks.
CASES = {
    "official": {
        "chat-baretool": set(),
        "chat-functions": Skip.INCOMPLETE,
        "responses-conversation": Skip.SERVER_STATE,
        "messages-textdoc": {"title"},
    },
    "openllmetry": {
        "chat-refusal": Skip.INCOMPLETE,
        "chat-functions": Skip.INCOMPLETE,
        "responses-loop": {"id", "status", "type"},
    },
    # In an earlier call, this library wrote `type` into the agent's own message.
    "openllmetry-legacy": {"messages-loopthink": {"max_tokens", "thinking", "type"}},
    "openlit": {
        "chat-baretool": set(),
        "chat-imageonly": Skip.INCOMPLETE,
        "messages-turns": {"cache_control"},
        "messages-results": Skip.INCOMPLETE,
        "messages-bash": Skip.MISSING_TOOLS,
    },
    "openinference-langchain": {"responses-reasoning": {"type"}},
    "openinference-agents": {
        "chat-stream": Skip.MISSING_TOOLS,
        "chat-streamtext": set(),
        "chat-settings": {"top_k"},
    },
    "pydantic-ai": {
        "chat-looptalk": {"stop"},
        "messages-looptalk": {"is_error", "stop_sequences"},
        "responses-prompted": set(),
        "chat-textfile": Skip.INCOMPLETE,
        "messages-textfile": {"max_tokens"},
        "chat-toolimage": Skip.INCOMPLETE,
        "messages-toolimage": {"is_error", "max_tokens"},
    },
    "vercel": {
        "chat-errors": {"tool_choice"},
        "chat-content": {"tool_choice"},
        "messages-content": {"tool_choice"},
        "responses-toolimage": Skip.MISSING_MEDIA,
        "messages-image": {"title"},
        "messages-looptalk": {"tool_choice"},
    },
    "vercel-legacy": {"chat-content": set()},
}


def plain(value, key=""):
    """Content of one text is the same to a model, as a string or as a list."""
    match value:
        case [{"text": str(text)}] if key == "content":
            return text
        case list():
            return [plain(item) for item in value]
        case dict():
            return {name: plain(item, name) for name, item in value.items() if name != "stream_options"}
    return value


@pytest.mark.parametrize(("name", "case"), [(name, case) for name in CASES for case in CASES[name]])
def test_a_call_is_rebuilt_as_it_was_sent_or_skipped_for_its_hole(name, case):
    recorded, expected = capture(f"edges/{name}"), CASES[name][case]
    contents = [seen.call.read() for seen in calls_of(recorded) if seen.tags.task_id == case]
    if isinstance(expected, Skip):
        assert verdict(contents[-1]) is expected
        return
    exchanges = [exchange for exchange in recorded["wire"] if exchange["case"] == case]
    for content, exchange in zip(contents, exchanges, strict=True):
        assert verdict(content) is Fidelity.REBUILT
        assert said(content.decision) == said(providers.decision(content.request.api, exchange["response"]))
        missing = lacking(plain(canonical(content.request.body)), plain(canonical(exchange["request"])))
    assert missing == expected
