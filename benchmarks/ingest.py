"""CPU time that ingest spends on a 22 KB span, before and after its content is read.

python benchmarks/ingest.py
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToDict

from otel_consistency_collector.ingest import Reader, decode_json
from otel_consistency_collector.ingest.forwarding import without_content
from otel_consistency_collector.model import Content, Json
from otel_consistency_collector.settings import IngestSettings

sys.path.insert(0, str(Path(__file__).parents[1]))
spans: Any = import_module("tests.support.spans")

SPANS = 200
ROUNDS = 9


def request_body() -> Json:
    """About 22 KB: a long system prompt, 30 messages and 14 tools."""
    messages: list[Json] = [{"role": "system", "content": "Follow the refund policy. " * 240}]
    for turn in range(10):
        function = {"name": "tool_1", "arguments": json.dumps({"order": turn})}
        call = {"id": f"call_{turn}", "type": "function", "function": function}
        messages += [
            {"role": "user", "content": f"Where is order {turn}? " * 10},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": json.dumps({"legs": ["JFK-SEA"] * 40})},
        ]
    fields = {f"field_{n}": {"type": "string", "description": "What the customer said."} for n in range(5)}
    schema = {
        "description": "Looks up an order. " * 5,
        "parameters": {"type": "object", "properties": fields},
    }
    tools = [{"type": "function", "function": {"name": f"tool_{n}", **schema}} for n in range(14)]
    return {"model": "gpt-4o", "messages": messages, "tools": tools}


def microseconds(work: Callable[[], object]) -> float:
    """For each span, in the best round."""
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) / SPANS * 1e6


def read_all(reader: Reader, payload: bytes) -> None:
    for observation in reader.traces(payload).observations:
        assert observation.call is not None
        assert isinstance(observation.call.read(), Content)


def main() -> None:
    reader, body = Reader(IngestSettings.model_validate({})), request_body()
    builders: dict[str, Any] = {"ours": spans.step, "OpenInference": spans.openinference_step}
    print("µs per span      KB attributes  unread   read  forward   JSON")
    for name, build in builders.items():
        made = [build(body, spans.reply("Done."), run_id=f"run-{n}", agent="shop") for n in range(SPANS)]
        request = spans.export(made)
        payload = request.SerializeToString()
        print(
            f"{name:14} {len(payload) / SPANS / 1000:4.0f} {len(made[0].attributes):10}",
            f"{microseconds(partial(reader.traces, payload)):7.0f}",
            f"{microseconds(partial(read_all, reader, payload)):6.0f}",
            f"{microseconds(partial(without_content, payload)):8.0f}",
            f"{microseconds(partial(decode_json, MessageToDict(request))):6.0f}",
        )


if __name__ == "__main__":
    main()
