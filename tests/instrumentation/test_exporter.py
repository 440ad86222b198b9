"""The exporter, against endpoints that are healthy, down, stalled or strict."""

import gc
import re
import ssl
import subprocess
import threading
import tracemalloc

import pytest
import urllib3
from hypothesis import given
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.trace import SpanKind

from otel_consistency import run
from otel_consistency._export import Content, Record, exporter
from otel_consistency._export.protobuf import encode_request
from tests.instrumentation.servers import Answer, Endpoint, decode
from tests.support import needs
from tests.support.processes import eventually, free_port

OMITTED = "agent_consistency.capture.omitted"


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(exporter, "BATCH_SECONDS", 0.02)
    monkeypatch.setattr(exporter, "_FIRST_RETRY_SECONDS", 0.01)


values = (
    st.text()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False)
    | st.tuples(st.text(), st.text())
)


@pytest.mark.slow
@given(
    st.dictionaries(st.text(), values),
    st.binary(min_size=1),
    st.sampled_from([1, 127, 2**14]),
    st.integers(0, 2**64 - 1),
)
def test_protobufs_own_parser_reads_back_what_we_encode(attributes, piece, repeats, number):
    content = Content(piece * repeats, piece)
    record = Record(
        name="chat é",
        kind=SpanKind.CLIENT,
        trace_id=number << 64,
        span_id=number,
        parent_id=number,
        started=number,
        attributes=attributes,
        ended=5,
        content=content,
    )
    span, _ = decode(encode_request({"service.name": "shop"}, [record, record]))
    assert span == attributes | content.as_attributes()
    assert all(type(span[name]) is type(value) for name, value in attributes.items())
    assert (span.resource, span.raw.name) == ({"service.name": "shop"}, "chat é")
    assert (span.raw.start_time_unix_nano, span.raw.end_time_unix_nano) == (number, 5)
    assert int.from_bytes(span.raw.parent_span_id) == int.from_bytes(span.raw.trace_id) >> 64 == number


@pytest.mark.parametrize(
    ("ending", "path"),
    [("", "/v1/traces"), ("/", "/v1/traces"), ("/v1/traces/", "/v1/traces"), ("/otlp", "/otlp/v1/traces")],
)
def test_spans_go_unprompted_to_either_form_of_address(ending, path, ask, endpoint, instrument):
    instrument(ENDPOINT=endpoint.url + ending)
    ask()
    eventually(lambda: endpoint.steps)
    assert endpoint.requests[0].path == path


def test_token_headers_and_gzip(ask, endpoint, instrument, steps):
    instrument(INGEST_TOKEN="token", ENDPOINT_HEADERS="X-Team=a%20b, x-key=c=d", ENDPOINT_COMPRESSION="gzip")
    ask()
    assert len(steps()) == 1
    expected = {"authorization": "Bearer token", "x-team": "a b", "x-key": "c=d", "content-encoding": "gzip"}
    assert endpoint.requests[0].headers.items() >= expected.items()


@pytest.mark.parametrize("is_trusted", [True, False])
def test_tls_is_verified(is_trusted, tmp_path, ask, instrument, caplog):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    options += " -addext subjectAltName=IP:127.0.0.1"
    command = [needs.program("openssl"), *options.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Endpoint(tls=tls) as endpoint:
        instrument(ENDPOINT=endpoint.url, ENDPOINT_CERTIFICATE=certificate if is_trusted else "")
        ask()
        eventually(lambda: endpoint.steps or "SSLCertVerificationError" in caplog.text)
        assert len(endpoint.steps) == is_trusted


def test_retryable_statuses_lose_nothing(ask, endpoint, instrument, steps):
    endpoint.script = [Answer(status=status) for status in (429, 502, 503, 504)]
    instrument()
    ask()
    assert len(steps()) == 1
    assert len(endpoint.requests) == 5


def test_an_outage_loses_nothing(ask, instrument, caplog):
    port = free_port()
    instrumentor = instrument(ENDPOINT=f"127.0.0.1:{port}")
    ask("first")
    eventually(lambda: "is not taking spans" in caplog.text)
    ask("second")
    with Endpoint(port) as endpoint:
        assert instrumentor.flush(30)
    assert [step.request["messages"][0]["content"] for step in endpoint.steps] == ["first", "second"]


PARTLY = ExportTraceServiceResponse(partial_success={"rejected_spans": 1, "error_message": "x" * 200})


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Answer(status=401), "INGEST_TOKEN"),
        (Answer(status=404), "is an OTLP/HTTP address"),
        (Answer(status=307, headers={"location": "/elsewhere"}), "is an OTLP/HTTP address"),
        (Answer(PARTLY.SerializeToString()), "its log says why"),
    ],
)
def test_a_refusal_is_reported_and_not_retried(answer, advice, ask, endpoint, instrument, steps, caplog):
    endpoint.script = [answer]
    instrument()
    ask()
    assert (steps(), len(endpoint.requests)) == ([], 1)
    assert "dropped 1 span" in caplog.text
    assert advice in caplog.text


def test_a_batch_that_is_too_large_is_split_and_only_the_culprit_loses_content(
    monkeypatch, ask, endpoint, instrument, steps
):
    monkeypatch.setattr(exporter, "BATCH_SECONDS", 60)
    endpoint.most_bytes = 10_000
    instrument()
    for size in (6000, 20_000, 6000, 6000):
        ask("x" * size)
    assert [step.get(OMITTED) for step in steps()] == [None, "too_large", None, None]


def test_batches_are_bounded_in_bytes(ask, endpoint, instrument, steps):
    instrument()
    for _ in range(8):
        ask("x" * 700_000)
    assert len(steps()) == 8
    assert max(len(request.body) for request in endpoint.requests) < exporter.BATCH_BYTES


@pytest.mark.slow
def test_a_stalled_endpoint_neither_holds_the_agent_nor_fills_its_memory(
    monkeypatch, ask, provider, endpoint, instrument, steps, caplog
):
    monkeypatch.setattr(exporter, "CONTENT_SHARE", 0.9)
    hold = threading.Event()
    endpoint.script = [Answer([hold])]
    instrumentor = instrument(QUEUE_BYTES=2**20 + 100_000)
    ask()
    eventually(lambda: endpoint.requests)
    tracemalloc.start()
    for _ in range(40):
        ask("x" * 500_000)
        provider.requests.clear()
    for _ in range(500):
        with run("support"):
            pass
    ask()  # It is dropped whole, which is one loss and not two.
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(endpoint.requests) == 1  # All of that happened during the stall.
    assert held < 4 * 2**20
    hold.set()
    assert [step.get(OMITTED) for step in steps()] == [None] * 2 + ["queue_full"] * 38
    instrumentor.uninstrument()
    assert f"dropped {541 - len(endpoint.spans)} span(s): the endpoint is down" in caplog.text
    assert sum(map(int, re.findall(r"the content of (\d+)", caplog.text))) == 38


def test_closing_gives_up_on_a_stalled_endpoint_and_says_so(monkeypatch, ask, endpoint, instrument, caplog):
    monkeypatch.setattr(exporter, "CLOSE_SECONDS", 0.05)
    hold = threading.Event()
    endpoint.script = [Answer([hold])]
    instrumentor = instrument()
    ask()
    assert not instrumentor.flush(0.05)
    instrumentor.uninstrument()
    hold.set()
    assert "dropped 1 span(s)" in caplog.text


@pytest.mark.slow
def test_a_burst_of_large_calls_loses_nothing(provider, endpoint, instrument, steps, caplog):
    hold = threading.Event()
    endpoint.script = [Answer([hold], 503)]  # So that all of the burst is queued at once.
    instrument()
    body = {"model": "model", "messages": [{"role": "user", "content": "word " * 42_000}]}
    with urllib3.PoolManager() as pool:
        for _ in range(300):
            pool.request("POST", f"{provider.url}/chat/completions", json=body)
    hold.set()
    assert sum("agent_consistency.request" in step for step in steps()) == 300
    assert "dropped" not in caplog.text
