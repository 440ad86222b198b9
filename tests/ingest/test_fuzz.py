"""Damaged telemetry is read, skipped or refused. It never raises anything else."""

import json
import random
from contextlib import suppress

import pytest

from otel_consistency_collector.ingest import Reader, decode_json
from otel_consistency_collector.ingest.forwarding import without_content
from otel_consistency_collector.model import Content, InputError, Skip
from otel_consistency_collector.settings import IngestSettings

from .support import READER, calls_of, capture, capture_names

ODD = [
    None,
    True,
    -1,
    1e300,
    float("nan"),
    2**70,
    "",
    "x",
    "\ud83e\x00",
    "{",
    "[[]]",
    [],
    [None],
    {},
    {"a": {}},
]
ODD_VALUES = [{"doubleValue": "NaN"}, {"boolValue": True}, {"arrayValue": {}}, {"bytesValue": "/w=="}]
REDACTING = Reader(IngestSettings(redact_patterns=("rich",)))


def damaged(value, rng, rate):
    """Also inside the JSON that strings hold."""
    if rng.random() < rate:
        return rng.choice(ODD)
    if isinstance(value, dict):
        if "stringValue" in value and rng.random() < rate * 5:
            return rng.choice(ODD_VALUES)
        return {key: damaged(item, rng, rate) for key, item in value.items() if rng.random() > rate}
    if isinstance(value, list):
        return [damaged(item, rng, rate) for item in value]
    if isinstance(value, str) and value.startswith(('{"', "[{")):
        with suppress(ValueError):
            return json.dumps(damaged(json.loads(value), rng, rate * 5))
    return value


def check(seen):
    texts = (seen.service, seen.call.model, seen.call.response_id, seen.call.source, seen.tags.agent)
    assert b"\x00" not in "".join(texts).encode()
    content = seen.call.read()
    assert isinstance(content, Content | Skip)
    if isinstance(content, Content):
        json.dumps(content.request.body, allow_nan=False)
        if content.decision:
            calls = content.decision.tool_calls
            "".join([content.decision.text, *(call.name + call.arguments for call in calls)])


@pytest.mark.slow
@pytest.mark.parametrize("name", capture_names())
def test_damaged_json(name):
    recorded, rng = capture(name), random.Random(name)
    for attempt in range(6):
        signals = {key: damaged(recorded[key], rng, 0.003) for key in ("traces", "logs") if key in recorded}
        with suppress(InputError):
            for seen in calls_of(signals, REDACTING if attempt % 2 else READER):
                check(seen)


@pytest.mark.slow
@pytest.mark.parametrize("name", capture_names())
def test_damaged_protobuf(name):
    recorded, rng = capture(name), random.Random(name)
    payload = decode_json(recorded["traces"]).SerializeToString()
    for _ in range(10):
        broken = bytearray(payload)
        for _ in range(len(payload) // 1000):
            broken[rng.randrange(len(broken))] = rng.randrange(256)
        with suppress(InputError):
            READER.logs(bytes(broken))
            for seen in READER.traces(bytes(broken)).observations:
                if seen.call:
                    check(seen)
                    if seen.call.awaiting_events:
                        check(READER.reassemble(seen.call.awaiting_events, []))
            without_content(bytes(broken))
