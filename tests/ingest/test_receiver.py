"""The duties of an OTLP receiver, over real sockets."""

import asyncio
import gzip
import json
import socket
import ssl
import subprocess
import threading
import tracemalloc
import zlib
from types import SimpleNamespace

import aiohttp
import grpc
import pytest
from aiohttp import web
from google.protobuf.json_format import MessageToDict
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter as GrpcExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter as HttpExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from otel_consistency_collector.ingest import decode_json
from otel_consistency_collector.ingest.otlp import request_handler
from otel_consistency_collector.ingest.otlp.signals import LOGS, METRICS, TRACES
from otel_consistency_collector.model import InputError, Unavailable
from tests.support import needs
from tests.support.spans import export, span, step

from .support import BODY, capture, receiving

ONE = export([step(BODY)]).SerializeToString()
JSON = {"Content-Type": "application/json"}
GZIP = {"Content-Encoding": "gzip"}


async def send(receiver, body, headers=(), *, path="/v1/traces", tls=None):
    headers = {"Content-Type": "application/x-protobuf", **dict(headers)}
    url = f"{'https' if tls else 'http'}://{receiver.http_address}{path}"
    body = aiohttp.BytesPayload(body) if len(body) < 2**20 else chunks(body)
    async with (
        aiohttp.ClientSession() as session,
        session.post(url, data=body, headers=headers, ssl=tls or True) as response,
    ):
        return SimpleNamespace(
            status=response.status,
            headers=response.headers,
            content_type=response.content_type,
            payload=await response.read(),
        )


async def chunks(body):
    for start in range(0, len(body), 2**16):
        yield body[start : start + 2**16]


async def call(receiver, body, signal=TRACES, credentials=None, **options):
    """The response's bytes, or the status code."""
    address = str(receiver.grpc_address)
    opened = (
        grpc.aio.secure_channel(address, credentials) if credentials else grpc.aio.insecure_channel(address)
    )
    async with opened as channel:
        try:
            return await channel.unary_unary(f"/{signal.service}/Export")(body, **options)
        except grpc.aio.AioRpcError as error:
            return error.code()


def json_request(*spans):
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}], "unknown": 1}).encode()


async def test_every_encoding_is_taken():
    members = gzip.compress(ONE[:50]) + gzip.compress(ONE[50:])
    as_json = json.dumps(MessageToDict(export([step(BODY)]))).encode()
    async with receiving() as receiver:
        for body, headers in [
            (ONE, {}),
            (members, GZIP),
            (zlib.compress(ONE), {"Content-Encoding": "deflate"}),
        ]:
            response = await send(receiver, body, headers)
            assert (response.status, response.content_type, response.payload) == (
                200,
                "application/x-protobuf",
                b"",
            )
        response = await send(
            receiver, gzip.compress(as_json), {"Content-Type": "application/json; charset=utf-8"} | GZIP
        )
        assert (response.status, response.content_type, response.payload) == (200, "application/json", b"{}")
        for compression in grpc.Compression:
            assert (
                await call(
                    receiver,
                    export([step(BODY, name="x" * 999)]).SerializeToString(),
                    compression=compression,
                )
                == b""
            )
    assert [batch.observations[0].call.read().request.body for batch in receiver.batches] == [BODY] * 7
    assert +receiver.counts == {("spans_received_total",): 7}
    assert ("batches_rejected_total", "too_large") in receiver.counts


async def test_the_sdks_own_exporters_are_taken_with_a_token(monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20sesame")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
    async with receiving(ingest_token="sesame") as receiver:
        provider = TracerProvider(shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(GrpcExporter(f"http://{receiver.grpc_address}")))
        provider.add_span_processor(
            SimpleSpanProcessor(HttpExporter(f"http://{receiver.http_address}/v1/traces"))
        )
        made = provider.get_tracer("app").start_span("work", attributes={"agent_consistency.run.id": "r"})
        await asyncio.to_thread(made.end)
        provider.shutdown()
    assert [batch.observations[0].tags.run_id for batch in receiver.batches] == ["r", "r"]


async def test_logs_are_taken_and_metrics_and_empty_requests_succeed():
    logs = capture("runs/official-openai-events")["logs"]
    async with receiving() as receiver:
        assert (await send(receiver, json.dumps(logs).encode(), JSON, path="/v1/logs")).status == 200
        assert await call(receiver, decode_json(logs).SerializeToString(), LOGS) == b""
        assert (await send(receiver, b"\n\x00", path="/v1/metrics")).status == 200
        assert await call(receiver, b"\n\x00", METRICS) == await call(receiver, b"") == b""
        assert (await send(receiver, b"")).status == (await send(receiver, b"{}", JSON)).status == 200
    assert [len(batch.fragments) for batch in receiver.batches] == [3, 3]


async def test_json_has_hex_ids_and_one_bad_span_costs_only_itself():
    ids = {"traceId": "0123456789abcdef0123456789ABCDEF", "spanId": "00000000000000aa"}
    good = ids | {
        "name": "half an emoji \ud83e",
        "startTimeUnixNano": 2_000_000_000,
        "endTimeUnixNano": "3000000000",
        "links": [ids],
        "fromTheFuture": {},
        "attributes": [
            {"key": "agent_consistency.run.id", "value": {"stringValue": "a\ud83e"}},
            {"key": "agent_consistency.task.id", "value": {"intValue": 7}},
        ],
    }
    bad = [ids | {"traceId": "not hex"}, ids | {"attributes": 5}, ids | {"kind": []}, "span", None]
    async with receiving() as receiver:
        response = await send(receiver, json_request(*bad, good), JSON)
    assert (response.status, json.loads(response.payload)["partialSuccess"]["rejectedSpans"]) == (200, "5")
    [seen] = receiver.batches[0].observations
    assert (seen.trace_id.hex(), seen.started, seen.ended) == (ids["traceId"].lower(), 2, 3)
    assert (seen.tags.run_id, seen.tags.task_id) == ("a\ufffd", "7")
    assert receiver.counts["spans_rejected_total", "invalid"] == 5


async def test_partial_success_over_grpc():
    async with receiving() as receiver:
        response = await call(receiver, export([span(trace_id=b"1"), span()]).SerializeToString())
    assert ExportTraceServiceResponse.FromString(response).partial_success.rejected_spans == 1


@pytest.mark.parametrize(
    ("body", "headers", "status", "reason"),
    [
        (b"\xff\xff\xff", {}, 400, "undecodable"),
        (b'{"resourceSpans": [', JSON, 400, "undecodable"),
        (b'{"resourceSpans": 5}', JSON, 400, "undecodable"),
        (b'{"resourceLogs": [{}]}', JSON, 400, "undecodable"),
        (b"[" * 4000, JSON, 400, "undecodable"),
        (ONE, GZIP, 400, "undecodable"),
        (gzip.compress(ONE)[:-9], GZIP, 400, "undecodable"),
        (bytes(5000), {}, 413, "too_large"),
        (gzip.compress(bytes(5000)), GZIP, 413, "too_large"),
        (ONE, {"Content-Type": "text/plain"}, 415, "unsupported_media"),
        (ONE, {"Content-Encoding": "br"}, 415, "unsupported_media"),
        (ONE, {"Origin": "https://elsewhere.example"}, 403, "browser"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_request_gets_its_status_and_a_status_message(body, headers, status, reason):
    async with receiving(max_batch_bytes=4096) as receiver:
        response = await send(receiver, body, headers)
    message = (
        json.loads(response.payload)["message"]
        if headers == JSON
        else Status.FromString(response.payload).message
    )
    assert (response.status, bool(message), receiver.batches) == (status, True, [])
    assert +receiver.counts == {("batches_rejected_total", reason): 1}


async def test_a_bad_request_over_grpc():
    async with receiving(max_batch_bytes=4096) as receiver:
        assert await call(receiver, b"\xff\xff\xff") is grpc.StatusCode.INVALID_ARGUMENT
        for compression in (grpc.Compression.NoCompression, grpc.Compression.Gzip):
            assert (
                await call(receiver, bytes(99_000), compression=compression)
                is grpc.StatusCode.RESOURCE_EXHAUSTED
            )


async def test_a_gzip_bomb_is_not_inflated_past_the_limit():
    bomb = gzip.compress(bytes(2**24)) * 50
    async with receiving(max_batch_bytes=2**20) as receiver:
        tracemalloc.start()
        response = await send(receiver, bomb, GZIP)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert response.status == 413
    assert peak < 10 * 2**20


async def test_many_senders_of_large_batches_all_succeed():
    large = export([step(BODY, attributes={"pad": "x" * 10_240}) for _ in range(512)]).SerializeToString()
    packed, sizes = gzip.compress(large, 1), []
    async with receiving(lambda batch: sizes.append(len(batch.observations))) as receiver:
        posts = [send(receiver, *how) for how in [(large,), (packed, GZIP), (ONE,)] * 3]
        *responses, first, second = await asyncio.gather(*posts, call(receiver, large), call(receiver, large))
    assert ({response.status for response in responses}, first, second) == ({200}, b"", b"")
    assert sorted(sizes) == [1] * 3 + [512] * 8


@pytest.mark.parametrize("error", [Unavailable("The disk is full."), RuntimeError("a bug")])
async def test_a_batch_that_was_not_stored_is_to_be_retried(error):
    def fail(batch):
        raise error

    async with receiving(fail) as receiver:
        response = await send(receiver, ONE)
        assert (response.status, response.headers["Retry-After"]) == (503, "1")
        assert await call(receiver, ONE) is grpc.StatusCode.UNAVAILABLE
    assert +receiver.counts == {("batches_rejected_total", "unavailable"): 2}


async def test_overload_is_to_be_retried_and_nothing_is_acknowledged_early(monkeypatch):
    monkeypatch.setattr(request_handler, "SMALL_AT_ONCE", 1)
    monkeypatch.setattr(request_handler, "PATIENCE_SECONDS", 0.05)
    entered, stored = threading.Event(), threading.Event()
    async with receiving(lambda batch: (entered.set(), stored.wait())) as receiver:
        first = asyncio.create_task(send(receiver, ONE))
        await asyncio.to_thread(entered.wait)
        refused, answered_early = await send(receiver, ONE), first.done()
        stored.set()
        assert (refused.status, answered_early, (await first).status) == (503, False, 200)
        assert (await send(receiver, ONE)).status == 200


async def test_the_token_guards_both_transports_and_added_routes():
    async def outcome(request):
        return web.Response(status=204)

    def add_route(receiver):
        receiver.app.router.add_post("/outcomes", outcome)

    async with receiving(prepare=add_route, ingest_token="sesame\n") as receiver:
        for offered, accepted in [
            ("", False),
            ("Bearer sesam", False),
            ("sesame", False),
            ("bearer sesame", True),
        ]:
            header = {"Authorization": offered}
            statuses = [
                (await send(receiver, ONE, header, path=path)).status
                for path in ("/v1/traces", "/outcomes", "/")
            ]
            assert statuses == ([200, 204, 404] if accepted else [401] * 3)
            answer = await call(receiver, ONE, metadata=[("authorization", offered)])
            assert answer == (b"" if accepted else grpc.StatusCode.UNAUTHENTICATED)
    assert len(receiver.batches) == 2


async def test_tls_on_both_transports(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = [needs.program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    async with receiving(tls_cert=cert, tls_key=key) as receiver:
        assert (await send(receiver, ONE, tls=ssl.create_default_context(cafile=cert))).status == 200
        assert await call(receiver, ONE, credentials=grpc.ssl_channel_credentials(cert.read_bytes())) == b""
        assert await call(receiver, ONE) is grpc.StatusCode.UNAVAILABLE


@pytest.mark.parametrize("option", ["otlp_http", "otlp_grpc"])
async def test_a_busy_port_is_named(option):
    taken = socket.create_server(("127.0.0.1", 0), reuse_port=True)
    with taken, pytest.raises(InputError, match=option.replace("_", "-")):
        async with receiving(**{option: f"127.0.0.1:{taken.getsockname()[1]}"}):
            pass
