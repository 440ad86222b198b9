"""What the tests of ingest share."""

import json
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

from otel_consistency_collector.ingest import Reader, decode_json
from otel_consistency_collector.ingest.receiver import Receiver
from otel_consistency_collector.settings import IngestSettings, Settings
from tests.support import spans

CAPTURES = Path(__file__).parent / "captures"
BODY = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Where is my order?"}]}
READER = Reader(IngestSettings())


def capture(name):
    return json.loads((CAPTURES / f"{name}.json").read_text("utf-8"))


def capture_names():
    return sorted(f"{path.parent.name}/{path.stem}" for path in CAPTURES.glob("*/*.json"))


def calls_of(recorded, reader=READER):
    """A capture's model calls in order, each joined to its log events."""
    fragments = reader.logs(decode_json(recorded["logs"])).fragments if "logs" in recorded else ()
    calls = []
    for seen in reader.traces(decode_json(recorded["traces"])).observations:
        if seen.call and seen.call.awaiting_events:
            own = [fragment.data for fragment in fragments if fragment.span_id == seen.span_id]
            calls.append(reader.reassemble(seen.call.awaiting_events, own))
        elif seen.call:
            calls.append(seen)
    # Anthropic's SDK traces a call again, with no content, below another library's span of it.
    outer = [seen for seen in calls if "com.anthropic.sdk" not in seen.call.source]
    return sorted(outer or calls, key=lambda seen: seen.started)


def observe(*made, reader=READER, **origin):
    return reader.traces(spans.export(made, **origin)).observations


def read(span, scope="otel_consistency", reader=READER):
    [seen] = observe(span, reader=reader, scope=scope)
    return seen.call.read()


class Counts(Counter):
    def count(self, metric, *labels, amount=1):
        self[metric.short_name, *labels] += amount


@asynccontextmanager
async def receiving(accept=None, prepare=lambda receiver: None, **options):
    """A receiver on free ports, with the `batches` that it accepted and its `counts`."""
    batches, counts = [], Counts()
    settings = Settings(**{"otlp_http": "127.0.0.1:0", "otlp_grpc": "127.0.0.1:0", **options})
    receiver = Receiver(settings, accept or batches.append, counts)
    receiver.batches, receiver.counts = batches, counts
    prepare(receiver)
    await receiver.start()
    try:
        yield receiver
    finally:
        await receiver.stop()
