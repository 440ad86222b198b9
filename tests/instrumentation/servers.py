"""A scripted provider and an OTLP endpoint on loopback. They need nothing of the collector, so that the same
tests run beside old SDKs."""

import gzip
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.instrumentation import replies


@dataclass
class Answer:
    body: bytes | list = b""  # A list is sent piece by piece: an Event waits, None cuts the connection.
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Received(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        answer = self.server.script.pop(0) if self.server.script else self.server.answer(request)
        with suppress(ConnectionError):
            self.send(answer)

    def send(self, answer):
        is_whole = isinstance(answer.body, bytes)
        self.send_response_only(answer.status)
        framing = {"content-length": len(answer.body)} if is_whole else {"transfer-encoding": "chunked"}
        kind = "application/json" if is_whole else "text/event-stream"
        for name, value in ({"content-type": kind} | framing | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [answer.body] if is_whole else [*answer.body, b""]:
            if isinstance(piece, threading.Event):
                piece.wait(30)
            elif piece is None:
                self.close_connection = True
                return
            else:
                self.wfile.write(piece if is_whole else b"%x\r\n%b\r\n" % (len(piece), piece))


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port=0, tls=None):
        super().__init__(("127.0.0.1", port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.requests = []
        self.script = []  # Answers to give before the usual ones.
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # Clients hang up on purpose.


class Provider(Server):
    def answer(self, request):
        if "embeddings" in request.path:
            return Answer(b'{"data": [{"embedding": [0.5], "index": 0}]}')
        body = json.loads(request.body)
        api = next((api for api in replies.APIS if api.path in request.path), None)
        if api is None:
            return Answer(b"{}", 404)
        document = self.reply(api, body)
        if not (body.get("stream", api is replies.Ollama) or "stream" in request.path.rpartition("/")[2]):
            return Answer(json.dumps(document).encode())
        kind = getattr(api, "stream_type", "text/event-stream")
        return Answer(api.stream(document), headers={"content-type": kind})

    def reply(self, api, body):
        return api.reply(body)


class Span(dict):
    """A span's attributes, with the rest of it as fields."""

    @property
    def request(self):
        return json.loads(self["agent_consistency.request"])

    @property
    def response(self):
        return json.loads(self["agent_consistency.response"])


class Endpoint(Server):
    most_bytes = 2**30

    def __init__(self, *args, **kwargs):
        self.spans = []
        super().__init__(*args, **kwargs)

    @property
    def steps(self):
        return [span for span in self.spans if span.get("agent_consistency.decision")]

    def answer(self, request):
        body = gzip.decompress(request.body) if "content-encoding" in request.headers else request.body
        if len(body) > self.most_bytes:
            return Answer(status=413)
        self.spans += decode(body)
        return Answer()


def decode(body):
    spans = []
    for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
        for scope in resource.scope_spans:
            for raw in scope.spans:
                span = Span(_attributes(raw))
                span.raw, span.scope, span.resource = raw, scope.scope.name, _attributes(resource.resource)
                spans.append(span)
    return spans


def _attributes(message):
    return {pair.key: _value(pair.value) for pair in message.attributes}


def _value(value):
    kind = value.WhichOneof("value")
    return tuple(map(_value, value.array_value.values)) if kind == "array_value" else getattr(value, kind)
