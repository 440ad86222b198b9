"""OTLP requests for tests and benchmarks: our spans, and OpenInference's, from a request body and a reply.

post("127.0.0.1:4318", export([step(body, reply("Hello"), run_id="r1"), span(run_id="r1", outcome=True)]))
"""

import gzip
import json
import os
import time
import urllib.error
import urllib.request

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

TAGS = {
    "agent": "gen_ai.agent.name",
    "conversation_id": "gen_ai.conversation.id",
    "run_id": "agent_consistency.run.id",
    "task_id": "agent_consistency.task.id",
    "tier": "agent_consistency.run.tier",
    "scenario": "agent_consistency.run.scenario",
    "outcome": "agent_consistency.outcome",
    "arm": "agent_consistency.guidelines.arm",
    "relation": "agent_consistency.guidelines.relation",
    "site": "agent_consistency.site",
}


def any_value(value):
    if isinstance(value, dict):
        return AnyValue(kvlist_value={"values": key_values(value)})
    if isinstance(value, list | tuple):
        return AnyValue(array_value={"values": [any_value(item) for item in value]})
    field = {str: "string", bool: "bool", int: "int", float: "double", bytes: "bytes"}[type(value)]
    return AnyValue(**{f"{field}_value": value})


def key_values(attributes):
    return [
        KeyValue(key=key, value=any_value(value)) for key, value in attributes.items() if value is not None
    ]


def span(
    attributes=None,
    *,
    name="work",
    trace_id=None,
    span_id=None,
    parent_id=b"",
    started=None,
    seconds=0.001,
    failed=False,
    **tags,
):
    """Any span. `tags` are the keys of TAGS; an outcome is True or False. Ids are random unless given."""
    if isinstance(tags.get("outcome"), bool):
        tags["outcome"] = "success" if tags["outcome"] else "failure"
    start = time.time_ns() if started is None else int(started * 1e9)
    return Span(
        trace_id=trace_id or os.urandom(16),
        span_id=span_id or os.urandom(8),
        parent_span_id=parent_id,
        name=name,
        start_time_unix_nano=start,
        end_time_unix_nano=start + int(seconds * 1e9),
        attributes=key_values({**(attributes or {}), **{TAGS[tag]: value for tag, value in tags.items()}}),
        status=Status(code=Status.STATUS_CODE_ERROR) if failed else None,
    )


def reply(answer):
    """A Chat Completions response, from an assistant message or its text."""
    message = {"role": "assistant", "content": answer} if isinstance(answer, str) else answer
    finish = "tool_calls" if message.get("tool_calls") else "stop"
    return {
        "id": f"chatcmpl-{os.urandom(8).hex()}",
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    }


def _output_tokens(response):
    usage = response.get("usage") or {}
    return usage.get("completion_tokens", usage.get("output_tokens"))


def step(body, response=None, *, api="openai.chat", captured=True, attributes=None, **options):
    """One of our own spans. `options` are those of `span`."""
    own = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": body.get("model"),
        "gen_ai.response.id": (response or {}).get("id"),
        "gen_ai.usage.output_tokens": _output_tokens(response or {}),
        "agent_consistency.decision": True,
        "agent_consistency.api": str(api),
    }
    for part, value in (("request", body), ("response", response)):
        if captured and value is not None:
            text = json.dumps(value, separators=(",", ":"))
            own |= {f"agent_consistency.{part}": text, f"agent_consistency.{part}.length": len(text)}
    return span(own | (attributes or {}), **{"name": f"chat {body.get('model')}", **options})


def openinference_step(body, response=None, *, flattened=True, attributes=None, **options):
    """A span of OpenInference's OpenAI instrumentor, for Chat Completions, with no limit on attributes."""
    parameters = {name: value for name, value in body.items() if name not in ("messages", "tools")}
    own = {
        "openinference.span.kind": "LLM",
        "llm.system": "openai",
        "llm.model_name": body.get("model"),
        "llm.invocation_parameters": json.dumps(parameters),
        "llm.token_count.completion": _output_tokens(response or {}),
        "input.value": json.dumps(body),
        "input.mime_type": "application/json",
        "output.value": response and json.dumps(response),
    }
    if flattened:
        answers = [choice["message"] for choice in (response or {}).get("choices", ())]
        own |= _flattened("llm.input_messages", body["messages"]) | _flattened("llm.output_messages", answers)
        for index, tool in enumerate(body.get("tools", ())):
            own[f"llm.tools.{index}.tool.json_schema"] = json.dumps(tool)
    return span(own | (attributes or {}), **{"name": "ChatCompletion", **options})


def _flattened(prefix, messages):
    attributes = {}
    for index, message in enumerate(messages):
        at = f"{prefix}.{index}.message"
        for name in ("role", "content", "name", "tool_call_id"):
            if isinstance(message.get(name), str):
                attributes[f"{at}.{name}"] = message[name]
        for number, call in enumerate(message.get("tool_calls") or ()):
            attributes[f"{at}.tool_calls.{number}.tool_call.id"] = call.get("id")
            for name, value in call["function"].items():
                attributes[f"{at}.tool_calls.{number}.tool_call.function.{name}"] = value
    return attributes


def export(spans, *, service="shop", version=None, scope="otel_consistency", resource=None):
    """An OTLP request."""
    request = ExportTraceServiceRequest()
    group = request.resource_spans.add()
    described = {"service.name": service, "service.version": version, **(resource or {})}
    group.resource.attributes.extend(key_values(described))
    group.scope_spans.add(scope={"name": scope}, spans=spans)
    return request


def post(address, request, *, path="/v1/traces", token=None, compress=False):
    """Send a message as protobuf, or a dict as JSON, to HOST:PORT or a URL, and return the status. Blocks."""
    is_json = isinstance(request, dict)
    body = json.dumps(request).encode() if is_json else request.SerializeToString()
    headers = {"Content-Type": "application/json" if is_json else "application/x-protobuf"}
    if compress:
        body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
    if token:
        headers["Authorization"] = f"Bearer {token}"
    base = str(address) if "://" in str(address) else f"http://{address}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(base + path, body, headers), timeout=120) as response:
            return response.status
    except urllib.error.HTTPError as error:
        error.close()
        return error.code
