"""CPU that each instrumentor adds to one 19 KB Chat Completions call, background threads included.

    python benchmarks/agent_overhead.py PYTHON

PYTHON is an interpreter that has this project, `openai`, `opentelemetry-exporter-otlp-proto-http` and the
peer, `opentelemetry-instrumentation-genai-openai`. Every set-up runs in it, in a process of its own, and
exports over OTLP/HTTP to a sink on loopback. The provider is an in-process transport with a fixed reply.
The processes take short turns, each with and without its instrumentor, so that all see the same machine.
"""

import argparse
import itertools
import json
import os
import pkgutil
import random
import statistics
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from subprocess import PIPE, Popen
from typing import Any, NamedTuple


class SetUp(NamedTuple):
    instrumentor: str  # As module:class.
    has_provider: bool  # The app has a TracerProvider, with the stock batching OTLP exporter.
    variables: dict[str, str]
    target: float = 0.0  # As a share of what the peer adds.


OURS = "otel_consistency:ConsistencyInstrumentor"
OFFICIAL = "opentelemetry.instrumentation.genai.openai:OpenAIInstrumentor"
PEER_CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
ENDPOINT = {"OTEL_CONSISTENCY_ENDPOINT": "{sink}"}
RATE = "OTEL_CONSISTENCY_CAPTURE_RATE"
GZIP = {"OTEL_CONSISTENCY_ENDPOINT_COMPRESSION": "gzip"}
PEER = "official, content on"
SET_UPS = {
    PEER: SetUp(OFFICIAL, True, {PEER_CONTENT: "SPAN_ONLY"}),
    "official, content off": SetUp(OFFICIAL, True, {}),
    "one empty span": SetUp("__main__:EmptySpan", True, {}),
    "captured, endpoint": SetUp(OURS, False, ENDPOINT, 1 / 4),
    "captured, endpoint, gzip": SetUp(OURS, False, ENDPOINT | GZIP, 1 / 4),
    "captured, endpoint and app spans": SetUp(OURS, True, ENDPOINT, 1 / 4),
    "captured, on app spans": SetUp(OURS, True, {RATE: "1"}, 1 / 4),
    "tagged, endpoint": SetUp(OURS, False, ENDPOINT | {RATE: "0"}, 1 / 8),
    "tagged, app spans": SetUp(OURS, True, {}, 1 / 8),
}

CALLS_PER_TURN, CALLS_EXPORTED = 4, 400

REPLY = {
    "id": "chatcmpl-1",
    "object": "chat.completion",
    "created": 1,
    "model": "gpt-4o-2024-08-06",
    "choices": [
        {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Done. " * 30}}
    ],
    "usage": {"prompt_tokens": 4800, "completion_tokens": 60, "total_tokens": 4860},
}


def request(seed: int) -> dict[str, Any]:
    """30 messages and 14 tools. The policy and tools repeat between requests, as a real agent's do."""
    shared, own = random.Random(0), random.Random(seed + 1)
    words = ["".join(shared.choices("etaoinshrdlucm", k=shared.randint(2, 8))) for _ in range(600)]

    def text(source: random.Random, count: int) -> str:
        return " ".join(source.choices(words, k=count))

    def tool(number: int) -> dict[str, Any]:
        fields = {f"field_{n}": {"type": "string", "description": text(shared, 7)} for n in range(3)}
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        function = {"name": f"tool_{number}", "description": text(shared, 14), "parameters": schema}
        return {"type": "function", "function": function}

    messages: list[dict[str, Any]] = [{"role": "system", "content": text(shared, 890)}]
    for turn in range(7):
        function = {"name": f"tool_{turn}", "arguments": json.dumps({"field_0": text(own, 3)})}
        call = {"id": f"call_{turn}", "type": "function", "function": function}
        messages += [
            {"role": "user", "content": text(own, 20)},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": json.dumps({"found": text(own, 50)})},
            {"role": "assistant", "content": text(own, 30)},
        ]
    messages.append({"role": "user", "content": text(own, 20)})
    return {
        "model": "gpt-4o",
        "temperature": 0.0,
        "messages": messages,
        "tools": [tool(n) for n in range(14)],
    }


class EmptySpan:
    """The floor for anything that goes through the app's pipeline."""

    def instrument(self, tracer_provider: Any) -> None:
        self._owner = pkgutil.resolve_name("openai.resources.chat:Completions")
        self._create = self._owner.create
        self._owner.create = tracer_provider.get_tracer("floor").start_as_current_span("chat")(self._create)

    def uninstrument(self) -> None:
        self._owner.create = self._create


def measure(set_up: SetUp, sink: str) -> dict[str, float]:
    import httpx2
    import openai
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider() if set_up.has_provider else None
    if provider:
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{sink}/v1/traces")))
    instrumentor = pkgutil.resolve_name(set_up.instrumentor)()

    reply, headers = json.dumps(REPLY).encode(), {"content-type": "application/json"}
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, headers=headers, content=reply))
    client = openai.OpenAI(api_key="none", base_url=sink, http_client=httpx2.Client(transport=transport))
    requests = itertools.cycle([request(seed) for seed in range(50)])

    def call(count: int) -> float:
        """This thread's seconds of CPU per call."""
        batch = list(itertools.islice(requests, count))
        started = time.thread_time()
        for arguments in batch:
            client.chat.completions.create(**arguments)
        return (time.thread_time() - started) / count

    def flush() -> None:
        assert provider is None or provider.force_flush()
        assert set_up.instrumentor != OURS or instrumentor.flush()

    bare, added = [], []
    while input("ready\n") == "turn":
        call(2)
        bare.append(call(CALLS_PER_TURN))
        instrumentor.instrument(tracer_provider=provider)
        call(2)
        added.append(call(CALLS_PER_TURN) - bare[-1])
        flush()
        instrumentor.uninstrument()

    # Exporting is measured over one long stretch, so that batches fill as they do in use.
    instrumentor.instrument(tracer_provider=provider)
    call(2)
    flush()
    started = time.process_time()
    in_calls = call(CALLS_EXPORTED)
    flush()
    exporting = (time.process_time() - started) / CALLS_EXPORTED - in_calls
    seconds = {"bare": statistics.median(bare), "in call": statistics.median(added), "exporting": exporting}
    return {name: value * 1e6 for name, value in seconds.items()}


class Sink(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def compare(python: str, rounds: int) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Sink)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sink = f"http://127.0.0.1:{server.server_port}"
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("OTEL_", "OPENAI_"))}
    print(f"Request: {len(json.dumps(request(0), separators=(',', ':'))):,} bytes. µs of CPU per call:")
    columns = ("bare", "in call", "exporting", "added", "share", "target")
    print(" " * 34 + "".join(f"{column:>10}" for column in columns))
    children = {}
    for name, set_up in SET_UPS.items():
        variables = clean | {key: value.format(sink=sink) for key, value in set_up.variables.items()}
        command = [python, __file__, python, "--child", name, sink]
        children[name] = Popen(command, env=variables, stdin=PIPE, stdout=PIPE, text=True, bufsize=1)

    def tell(name: str, word: str) -> str:
        child = children[name]
        assert child.stdin and child.stdout
        child.stdin.write(word)
        return child.stdout.readline() or sys.exit(f"The set-up {name!r} failed.")

    for word in ["", *["turn\n"] * rounds]:
        for name in SET_UPS:
            tell(name, word)
    added = {}
    for name, set_up in SET_UPS.items():
        result = json.loads(tell(name, "finish\n"))
        children[name].wait()
        added[name] = result["in call"] + result["exporting"]
        line = f"{name:34}" + "".join(f"{value:10,.0f}" for value in (*result.values(), added[name]))
        if set_up.target:
            line += f"{added[name] / added[PEER]:10.1%}{set_up.target:10.1%}"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        name, sink = options.child
        print(json.dumps(measure(SET_UPS[name], sink)))
    else:
        compare(options.python, options.rounds)


if __name__ == "__main__":
    main()
