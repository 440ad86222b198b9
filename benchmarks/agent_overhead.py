"""What recording costs an agent that makes 19 KB Chat Completions calls.

    python benchmarks/agent_overhead.py PYTHON [--only cpu|outage]

cpu     CPU that each instrumentor adds to a call, background threads included.
outage  The agent's latency and memory while the processor is up, down or stalled.

PYTHON is an interpreter that has this project, `openai`, `opentelemetry-exporter-otlp-proto-http` and the
peer, `opentelemetry-instrumentation-genai-openai`. Every set-up runs in it, in a process of its own, and
exports over OTLP/HTTP to a sink on loopback. The provider is an in-process transport with a fixed reply.
The processes take short turns, so that all see the same machine.
"""

import argparse
import itertools
import json
import logging
import os
import pkgutil
import random
import resource
import socket
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from subprocess import PIPE, Popen
from typing import Any, NamedTuple


class SetUp(NamedTuple):
    instrumentor: str  # As module:class.
    has_provider: bool  # The app has a TracerProvider, with the stock batching OTLP exporter.
    variables: dict[str, str]
    target: float = 0.0  # As a share of what the peer adds.
    url: str = ""  # Where httpx itself posts the request, in place of the `openai` SDK.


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
    "floor: one app span, tags": SetUp("__main__:BareSpan", True, {}),
    "floor: one app span, content": SetUp("__main__:BareSpan", True, {RATE: "1"}),
    "captured, endpoint": SetUp(OURS, False, ENDPOINT, 1 / 10),
    "captured at the wire, endpoint": SetUp(OURS, False, ENDPOINT, 1 / 10, "/v1/chat/completions"),
    "other HTTP traffic": SetUp(OURS, False, ENDPOINT, url="/v1/orders"),
    "captured, endpoint, gzip": SetUp(OURS, False, ENDPOINT | GZIP, 1 / 4),
    "captured, endpoint and app spans": SetUp(OURS, True, ENDPOINT, 1 / 4),
    "captured, on app spans": SetUp(OURS, True, {RATE: "1"}, 1 / 4),
    "tagged, endpoint": SetUp(OURS, False, ENDPOINT | {RATE: "0"}, 1 / 8),
    "tagged, app spans": SetUp(OURS, True, {}, 1 / 8),
}

CALLS_PER_TURN, CALLS_EXPORTED, EXPORT_ROUNDS = 4, 400, 3
SMALL_QUEUE = {"OTEL_CONSISTENCY_QUEUE_BYTES": str(32 * 2**20)}
# That queue is full after some 5,300 calls, so memory should be the same at both counts.
CALLS_PER_OUTAGE_TURN, CALLS_TO_FILL, CALLS_IN_OUTAGE = 50, 6_000, 9_000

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


class BareSpan:
    """The floor under any instrumentor: the app's pipeline is handed a span like ours, ready-made."""

    def instrument(self, tracer_provider: Any) -> None:
        from opentelemetry import trace

        tracer = tracer_provider.get_tracer("floor")
        opening: dict[str, Any] = {f"gen_ai.request.tag_{number}": "a short value" for number in range(8)}
        closing: dict[str, Any] = {f"gen_ai.response.tag_{number}": "a short value" for number in range(4)}
        closing["gen_ai.response.finish_reasons"] = ("stop",)
        bodies = {"request": request(0), "response": REPLY} if os.environ.get(RATE) else {}
        for name, body in bodies.items():
            text = json.dumps(body, separators=(",", ":"))
            closing |= {name: text, f"{name}.length": len(text), "api": "openai.chat"}
        self._owner = pkgutil.resolve_name("openai._base_client:SyncAPIClient")
        self._original = original = self._owner.request

        def traced(*args: Any, **kwargs: Any) -> Any:
            span = tracer.start_span("chat", kind=trace.SpanKind.CLIENT, attributes=opening)
            reply = original(*args, **kwargs)
            span.set_attributes(closing)
            span.end()
            return reply

        self._owner.request = traced

    def uninstrument(self) -> None:
        self._owner.request = self._original


def agent(url: str = "") -> Callable[[int, Callable[[], float]], list[float]]:
    """A function that makes some calls, and gives the seconds that each took by a clock."""
    import httpx2
    import openai

    reply, headers = json.dumps(REPLY).encode(), {"content-type": "application/json"}
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, headers=headers, content=reply))
    http = httpx2.Client(transport=transport)
    client = openai.OpenAI(api_key="none", base_url="http://127.0.0.1", http_client=http)
    requests = itertools.cycle([request(seed) for seed in range(50)])

    def call(count: int, clock: Callable[[], float]) -> list[float]:
        times = [clock()]
        for arguments in itertools.islice(requests, count):
            if url:
                http.post(f"http://127.0.0.1{url}", json=arguments).json()
            else:
                client.chat.completions.create(**arguments)
            times.append(clock())
        return [ended - started for started, ended in itertools.pairwise(times)]

    return call


def turns() -> Iterator[str]:
    """In a child, what the parent asks of it."""
    return iter(lambda: input("ready\n"), "finish")


def measure_cpu(set_up: SetUp, sink: str) -> dict[str, float]:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider() if set_up.has_provider else None
    if provider:
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{sink}/v1/traces")))
    call, instrumentor = agent(set_up.url), pkgutil.resolve_name(set_up.instrumentor)()

    def per_call(count: int) -> float:
        return statistics.fmean(call(count, time.thread_time))

    def flush() -> None:
        assert provider is None or provider.force_flush()
        assert set_up.instrumentor != OURS or instrumentor.flush()

    bare, added, exporting = [], [], []
    for turn in turns():
        per_call(2)
        bare.append(per_call(CALLS_PER_TURN))
        instrumentor.instrument(tracer_provider=provider)
        per_call(2)
        if turn == "call":
            added.append(per_call(CALLS_PER_TURN) - bare[-1])
        else:  # One long stretch, so that batches fill as they do in use.
            flush()
            started = time.process_time()
            in_calls = per_call(CALLS_EXPORTED)
            flush()
            exporting.append((time.process_time() - started) / CALLS_EXPORTED - in_calls)
        flush()
        instrumentor.uninstrument()
    seconds = {"bare": bare, "in call": added, "exporting": exporting}
    return {name: statistics.median(values) * 1e6 for name, values in seconds.items()}


def measure_outage(is_recorded: bool) -> dict[str, float]:
    def peak_mib() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (
            20 if sys.platform == "darwin" else 10
        )

    call, instrumentor = agent(), pkgutil.resolve_name(OURS)()
    call(10, time.perf_counter)
    before = peak_mib()
    logging.basicConfig(filename=os.devnull)  # Losses are still logged, but not over the table.
    if is_recorded:
        instrumentor.instrument()
    waits: list[float] = []
    grown = {}
    for _ in turns():
        waits += call(CALLS_PER_OUTAGE_TURN, time.perf_counter)
        if len(waits) in (CALLS_TO_FILL, CALLS_IN_OUTAGE):
            grown[f"+MiB {len(waits)}"] = peak_mib() - before
    started = time.perf_counter()
    if is_recorded:
        instrumentor.uninstrument()
    closing = time.perf_counter() - started
    centiles = statistics.quantiles(waits, n=100)
    seconds = {"median ms": centiles[49], "p99 ms": centiles[98], "most ms": max(waits), "exit ms": closing}
    return {name: value * 1e3 for name, value in seconds.items()} | grown


class Sink(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def take_turns(
    python: str, part: str, sink: str, variables: dict[str, dict[str, str]], words: list[str]
) -> dict[str, dict[str, float]]:
    """Starts a child with each set of variables, says each word to each in turn, and gives their results."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("OTEL_", "OPENAI_"))}
    children = {}
    for name, own in variables.items():
        command = [python, __file__, python, "--only", part, "--child", name, sink]
        env = clean | {key: value.format(sink=sink) for key, value in own.items()}
        children[name] = Popen(command, env=env, stdin=PIPE, stdout=PIPE, text=True, bufsize=1)

    def tell(name: str, word: str) -> str:
        child = children[name]
        assert child.stdin and child.stdout
        child.stdin.write(word and f"{word}\n")
        return child.stdout.readline() or sys.exit(f"The set-up {name!r} failed.")

    for word, name in itertools.product(["", *words], children):
        tell(name, word)
    results = {name: json.loads(tell(name, "finish")) for name in children}
    for child in children.values():
        child.wait()
    return results


def compare_cpu(python: str, sink: str, rounds: int) -> None:
    variables = {name: set_up.variables for name, set_up in SET_UPS.items()}
    results = take_turns(python, "cpu", sink, variables, ["call"] * rounds + ["export"] * EXPORT_ROUNDS)
    added = {name: result["in call"] + result["exporting"] for name, result in results.items()}
    print(f"Request: {len(json.dumps(request(0), separators=(',', ':'))):,} bytes. µs of CPU per call:")
    print(" " * 34 + "".join(f"{column:>10}" for column in (*results[PEER], "added", "share", "target")))
    for name, set_up in SET_UPS.items():
        line = f"{name:34}" + "".join(f"{value:10,.0f}" for value in (*results[name].values(), added[name]))
        line += f"{added[name] / added[PEER]:10.1%}"
        print(f"{line}{set_up.target:10.1%}" if set_up.target else line, flush=True)


def compare_outage(python: str, sink: str) -> None:
    # One refuses connections. The other lets them open, and then neither reads nor answers.
    with socket.socket() as down, socket.create_server(("127.0.0.1", 0)) as stalled:
        down.bind(("127.0.0.1", 0))
        variables = {"not recorded": {}, "processor up": ENDPOINT}
        for name, held in ("processor down", down), ("processor stalled", stalled):
            variables[name] = SMALL_QUEUE | dict.fromkeys(
                ENDPOINT, f"http://127.0.0.1:{held.getsockname()[1]}"
            )
        words = ["call"] * (CALLS_IN_OUTAGE // CALLS_PER_OUTAGE_TURN)
        results = take_turns(python, "outage", sink, variables, words)
    print(f"Wall time of {CALLS_IN_OUTAGE:,} captured calls, and the rise in peak memory after so many:")
    print(" " * 22 + "".join(f"{column:>12}" for column in results["not recorded"]))
    for name, result in results.items():
        print(f"{name:22}" + "".join(f"{value:12,.2f}" for value in result.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("--only", choices=["cpu", "outage"])
    parser.add_argument("--rounds", type=int, default=100, help="turns of the CPU measure")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        name, sink = options.child
        is_cpu = options.only == "cpu"
        print(
            json.dumps(measure_cpu(SET_UPS[name], sink) if is_cpu else measure_outage(name != "not recorded"))
        )
        return
    server = ThreadingHTTPServer(("127.0.0.1", 0), Sink)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sink = f"http://127.0.0.1:{server.server_port}"
    if options.only != "outage":
        compare_cpu(options.python, sink, options.rounds)
    if options.only != "cpu":
        compare_outage(options.python, sink)


if __name__ == "__main__":
    main()
