import json

import pytest
from pydantic import ValidationError

from otel_consistency_collector.ingest import Reader, decode_json
from otel_consistency_collector.model import Content, Fidelity, InputError
from otel_consistency_collector.settings import IngestSettings
from otel_consistency_collector.settings.loading import load
from tests.support.spans import reply, step

from .support import BODY, calls_of, capture, capture_names, read


def redacting(*patterns):
    return Reader(IngestSettings(redact_patterns=patterns))


def test_a_step_with_no_match_stays_exact():
    assert read(step(BODY), reader=redacting("secret")).fidelity is Fidelity.EXACT


def test_matches_go_and_the_request_stays_valid():
    function = {"name": "pay", "arguments": '{"card": 4111111111, "id": "Zo\\u00eb"}'}
    paying = {"role": "assistant", "tool_calls": [{"id": "call_4111111111", "function": function}]}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,A4111111111A"}}
    asking = {"role": "user", "content": [{"type": "text", "text": "I am Zoë."}, image]}
    made = step({**BODY, "seed": 4111111111, "messages": [asking, paying]}, reply(paying))
    content = read(made, reader=redacting(r"\d{10}", "Zoë"))
    body = content.request.body
    [call] = body["messages"][1]["tool_calls"]
    assert content.fidelity is Fidelity.REDACTED
    assert body["messages"][0]["content"] == [{"type": "text", "text": "I am [REDACTED]."}, image]
    assert (body["seed"], call["id"]) == (4111111111, "call_4111111111")
    assert json.loads(call["function"]["arguments"]) == {"card": "[REDACTED]", "id": "[REDACTED]"}
    assert content.decision.tool_calls[0].arguments == call["function"]["arguments"]


@pytest.mark.parametrize("name", [name for name in capture_names() if name.startswith("runs/")])
def test_nothing_that_may_be_stored_holds_a_match(name):
    recorded, reader = capture(name), redacting(r"A-\d+", "Lumière")
    stored = [
        seen.call.awaiting_events
        for seen in reader.traces(decode_json(recorded["traces"])).observations
        if seen.call
    ]
    stored += [fragment.data for fragment in reader.logs(decode_json(recorded.get("logs", {}))).fragments]
    for plain, seen in zip(calls_of(recorded), calls_of(recorded, reader), strict=True):
        content = seen.call.read()
        if isinstance(plain.call.read(), Content):
            assert content.fidelity is Fidelity.REDACTED
        stored.append(repr(content).encode())
    assert not [data for data in stored if b"A-1042" in data or b"Lumi" in data]


@pytest.mark.parametrize("pattern", ["(", "a*"])
def test_a_pattern_that_cannot_work_is_refused(pattern):
    with pytest.raises(ValidationError, match="pattern 1"):
        redacting(pattern)


def test_a_pattern_that_was_split_at_its_comma_is_refused():
    with pytest.raises(InputError, match=r"--redact-patterns.*JSON list"):
        load({"redact_patterns": r"\d{13,16}"})
