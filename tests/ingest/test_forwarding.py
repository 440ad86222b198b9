import asyncio
import re
import time
from contextlib import asynccontextmanager
from email.utils import formatdate

import grpc
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from google.rpc.error_details_pb2 import RetryInfo
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from otel_consistency_collector.ingest import decode_json
from otel_consistency_collector.ingest.forwarding import without_content
from otel_consistency_collector.ingest.otlp import sender as sender_module
from otel_consistency_collector.ingest.otlp.sender import OtlpSender
from otel_consistency_collector.ingest.otlp.signals import TRACES
from otel_consistency_collector.model import InputError, Skip
from tests.support.processes import eventually, free_port
from tests.support.spans import export, key_values, post, reply, span, step

from .support import BODY, Counts, capture, capture_names, receiving

# From the captures' system prompts, questions, tool definitions, arguments, results and answers.
CONTENT = re.compile(
    rb"support agent|A-1042|P-77|rich|rifie|Look up|In transit|mardi|iVBOR|order_id|END|ENCRYPTED|Need the"
    rb"|about weather|Get the|Sunny|Foggy|Bern|Basel|Chec|One moment|example\.com"
)


def stripped(request):
    return ExportTraceServiceRequest.FromString(
        without_content(request.SerializeToString()).SerializeToString()
    )


def spans_of(request):
    return [one for group in request.resource_spans for scoped in group.scope_spans for one in scoped.spans]


def keys(holder):
    return {attribute.key for attribute in holder.attributes}


@pytest.mark.parametrize("name", capture_names())
def test_no_content_survives_and_all_else_does(name):
    request = decode_json(capture(name)["traces"])
    passed = stripped(request)
    assert not CONTENT.findall(passed.SerializeToString())
    assert keys(passed.resource_spans[0].resource) == keys(request.resource_spans[0].resource)
    for before, after in zip(spans_of(request), spans_of(passed), strict=True):
        wanted = {key for key in keys(before) if re.search(r"usage|token_count|\.model$|^server", key)}
        assert wanted <= keys(after)
        for one in (before, after):
            del one.attributes[:], one.events[:]
            one.status.message = ""
            one.status.SetInParent()
        assert before == after


def test_error_text_goes_unless_it_is_from_a_call_to_something_else():
    call, parent, query = step(BODY, failed=True), span(failed=True), span({"db.system": "x"}, failed=True)
    for one in (call, parent, query):
        one.kind = one.SPAN_KIND_SERVER if one is parent else one.SPAN_KIND_CLIENT
        one.status.message = "quoted"
        one.events.add(
            name="exception", attributes=key_values({"exception.message": "quoted", "exception.type": "E"})
        )
    passed = spans_of(stripped(export([call, parent, query, span(trace_id=b"bad")])))
    assert [one.SerializeToString().count(b"quoted") for one in passed] == [0, 0, 2]
    assert all(one.status.code == 2 and "exception.type" in keys(one.events[0]) for one in passed)


def test_events_of_a_span_lose_their_content():
    made = span({"gen_ai.never.heard.of": "secret", "shop.basket": 3})
    made.events.add(name="gen_ai.user.message", attributes=key_values({"content": "secret"}))
    [passed] = spans_of(stripped(export([made])))
    assert (keys(passed), keys(passed.events[0])) == ({"shop.basket"}, set())


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
async def test_traces_reach_the_next_hop_without_content(protocol):
    async with receiving(ingest_token="next") as back_end:
        address = back_end.grpc_address if protocol == "grpc" else back_end.http_address
        forward = {"forward_protocol": protocol, "forward_headers": {"Authorization": "Bearer next"}}
        async with receiving(forward_endpoint=f"http://{address}", **forward) as receiver:
            await asyncio.to_thread(
                post, receiver.http_address, export([step(BODY, reply("Hi"), run_id="r")])
            )
        [seen] = back_end.batches[0].observations
    assert (seen.tags.run_id, seen.call.output_tokens, seen.call.read()) == ("r", 20, Skip.NO_CONTENT)
    assert receiver.counts["otlp_exports_total", "traces", "ok"] == 1


async def test_forwarding_to_oneself_is_refused():
    port = free_port()
    with pytest.raises(InputError, match="own listener"):
        async with receiving(otlp_http=f"127.0.0.1:{port}", forward_endpoint=f"http://localhost:{port}"):
            pass


@asynccontextmanager
async def answering(*statuses):
    paths, remaining = [], list(statuses)

    async def answer(request):
        paths.append(request.path)
        reply = remaining.pop(0)
        return (
            web.Response(status=reply, headers={"Location": "/elsewhere"})
            if isinstance(reply, int)
            else reply
        )

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    async with TestServer(app) as server:
        yield str(server.make_url("/otlp/v1/traces")), paths


@pytest.mark.parametrize(
    ("statuses", "result"), [((503, 429, 200), "ok"), ((400,), "dropped"), ((302,), "dropped")]
)
async def test_only_what_may_pass_is_retried(statuses, result, monkeypatch):
    monkeypatch.setattr(sender_module, "FIRST_PAUSE_SECONDS", 0.01)
    counts = Counts()
    async with answering(*statuses) as (url, paths):
        sender = OtlpSender(url, {}, "results", counts)
        sender.send(export([span()]))
        await asyncio.to_thread(eventually, counts.total)
        sender.close()
    assert +counts == {("otlp_exports_total", "results", result): 1}
    assert paths == ["/otlp/v1/logs"] * len(statuses)


async def delivered(url, protocol="http/protobuf"):
    counts = Counts()
    sender = OtlpSender(url, {}, "traces", counts, protocol)
    sender.send(export([span()]))
    await asyncio.to_thread(eventually, counts.total)
    sender.close()
    [(_, _, result)] = +counts
    return result


PARTLY_REJECTED = TRACES.response(1, "quoted").SerializeToString()
WARNED = TRACES.response_type(partial_success={"error_message": "An old version."}).SerializeToString()


@pytest.mark.parametrize(
    ("body", "result"), [(PARTLY_REJECTED, "dropped"), (WARNED, "ok"), (b"{}", "ok"), (b"OK", "ok")]
)
async def test_a_batch_taken_in_part_is_not_ok_and_is_not_sent_again(body, result, caplog):
    async with answering(web.Response(body=body)) as (url, paths):
        assert (await delivered(url), len(paths)) == (result, 1)
    assert ("rejected part" in caplog.text) == (result == "dropped")
    assert "quoted" not in caplog.text


async def test_a_retry_after_that_is_a_date_holds():
    tomorrow = {"Retry-After": formatdate(time.time() + 86400, usegmt=True)}
    async with answering(web.Response(status=503, headers=tomorrow), 200) as (url, paths):
        assert (await delivered(url), len(paths)) == ("dropped", 1)


@pytest.mark.parametrize(
    ("delay", "then", "expected"),
    [
        (0, b"", ("ok", 2)),
        (0, PARTLY_REJECTED, ("dropped", 2)),
        (None, b"", ("dropped", 1)),
        (86400, b"", ("dropped", 1)),
    ],
)
async def test_grpc_exhaustion_is_retried_when_the_receiver_says_to(delay, then, expected):
    calls, status = [], Status(code=grpc.StatusCode.RESOURCE_EXHAUSTED.value[0])
    if delay is not None:
        status.details.add().Pack(RetryInfo(retry_delay={"seconds": delay}))

    async def answer(request, context):
        calls.append(request)
        if len(calls) == 1:
            details = (("grpc-status-details-bin", status.SerializeToString()),)
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "Slow down.", details)
        return then

    methods = {"Export": grpc.unary_unary_rpc_method_handler(answer)}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler(TRACES.service, methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    try:
        assert (await delivered(f"http://127.0.0.1:{port}", "grpc"), len(calls)) == expected
    finally:
        await server.stop(None)


def test_with_the_next_hop_down_the_queue_is_bounded_and_every_batch_is_counted(monkeypatch):
    monkeypatch.setattr(sender_module, "QUEUE_BYTES", 3500)
    counts = Counts()
    sender = OtlpSender(f"http://127.0.0.1:{free_port()}", {}, "traces", counts)
    for _ in range(10):
        sender.send(export([span({"padding": "x" * 1000})]))
    assert counts["otlp_exports_total", "traces", "dropped"] == 7
    sender.close()
    assert +counts == {("otlp_exports_total", "traces", "dropped"): 10}
