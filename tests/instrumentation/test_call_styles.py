"""With and without us, the agent sends the same bytes and gets the same objects and exceptions."""

import asyncio
import gc
import gzip
import inspect
import json
import threading
from contextlib import AsyncExitStack
from operator import attrgetter

import anthropic
import openai
import pydantic
import pytest

from tests.instrumentation.replies import TEXT, Chat, Messages, Responses, event
from tests.instrumentation.servers import Answer

pytestmark = pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")

SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}}
ASKED = [{"role": "user", "content": "Où est ma commande ?"}]
ARGUMENTS = {
    Chat: {
        "messages": ASKED,
        "tools": [{"type": "function", "function": {"name": "lookup", "parameters": SCHEMA}}],
    },
    Responses: {"input": ASKED, "tools": [{"type": "function", "name": "lookup", "parameters": SCHEMA}]},
    Messages: {"messages": ASKED, "max_tokens": 9, "tools": [{"name": "lookup", "input_schema": SCHEMA}]},
}
RESOURCES = {
    "chat": (openai, "OpenAI", "chat.completions", Chat, "openai"),
    "azure": (openai, "AzureOpenAI", "chat.completions", Chat, "azure.ai.openai"),
    "responses": (openai, "OpenAI", "responses", Responses, "openai"),
    "azure responses": (openai, "AzureOpenAI", "responses", Responses, "azure.ai.openai"),
    "messages": (anthropic, "Anthropic", "messages", Messages, "anthropic"),
    "beta messages": (anthropic, "Anthropic", "beta.messages", Messages, "anthropic"),
}


class Parsed(pydantic.BaseModel):
    answer: str


class Caller:
    """Drives a sync or an async client alike, and notes the type of all that it is given."""

    def __init__(self, name, is_async, url, max_retries=0):
        self.sdk, kind, path, self.api, self.provider_name = RESOURCES[name]
        address = (
            {"azure_endpoint": url, "api_version": "2025-01-01"} if "Azure" in kind else {"base_url": url}
        )
        prefix = "Async" if is_async else ""
        http = getattr(self.sdk, f"Default{prefix}HttpxClient")(verify=False)
        client = getattr(self.sdk, prefix + kind)(
            api_key="sk-secret", max_retries=max_retries, http_client=http, **address
        )
        self.resource, self.arguments = attrgetter(path)(client), {"model": "model", **ARGUMENTS[self.api]}
        self.is_async, self.types, self.stack = is_async, [], AsyncExitStack()
        self.stack.push_async_callback(lambda: self.get(client.close()))

    async def get(self, value):
        value = await value if inspect.isawaitable(value) else value
        self.types.append(type(value))
        return value

    async def enter(self, manager):
        enter = self.stack.enter_async_context if self.is_async else self.stack.enter_context
        return await self.get(enter(manager))

    async def drain(self, items):
        return [item async for item in items] if self.is_async else list(items)

    async def first(self, items):
        return await anext(items) if self.is_async else next(items)


async def create(c):
    return await c.get(c.resource.create(**c.arguments, extra_body={"top_k": 3}))


async def stream(c):
    return await c.drain(await c.get(c.resource.create(**c.arguments, stream=True)))


async def parse(c):
    field = {Chat: "response_format", Responses: "text_format", Messages: "output_format"}[c.api]
    arguments = {name: value for name, value in c.arguments.items() if name != "tools"}
    return await c.get(c.resource.parse(**arguments, **{field: Parsed}))


async def helper(c):
    arguments = {name: value for name, value in c.arguments.items() if name != "tools"}
    events = await c.enter(c.resource.stream(**arguments))
    texts = await c.drain(events.text_stream) if c.api is Messages else None
    final = {Chat: "completion", Responses: "response", Messages: "message"}[c.api]
    return texts, await c.get(getattr(events, f"get_final_{final}")())


async def raw(c):
    response = await c.get(c.resource.with_raw_response.create(**c.arguments))
    return dict(response.headers), await c.get(response.parse())


async def raw_stream(c):
    response = await c.get(c.resource.with_raw_response.create(**c.arguments, stream=True))
    return dict(response.headers), await c.drain(await c.get(response.parse()))


async def streaming_response(c):
    response = await c.enter(c.resource.with_streaming_response.create(**c.arguments))
    return await c.get(response.parse())


async def streaming_lines(c):
    response = await c.enter(c.resource.with_streaming_response.create(**c.arguments, stream=True))
    return await c.drain(response.iter_lines())


STYLES = (create, stream, parse, helper, raw, raw_stream, streaming_response, streaming_lines)
every_style = pytest.mark.parametrize("style", STYLES)
every_client = pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
every_api = pytest.mark.parametrize("name", ["chat", "responses", "messages"])


async def collect_until(check):
    for _ in range(10):  # The event loop closes nested async generators one at a time.
        if not check():
            gc.collect()
            await asyncio.sleep(0.01)


async def observe(style, *caller):
    c = Caller(*caller)
    try:
        async with c.stack:
            result = await style(c)
    except Exception as error:
        result = type(error), str(error), type(error.__cause__)
    return repr(result), [kind.__qualname__ for kind in c.types]


@pytest.mark.slow
@every_style
@every_client
@pytest.mark.parametrize("name", RESOURCES)
async def test_a_call_is_unchanged_and_recorded_exactly(style, is_async, name, provider, instrument, steps):
    without = await observe(style, name, is_async, provider.url)
    instrument()
    assert await observe(style, name, is_async, provider.url) == without

    before, after = provider.requests
    assert after == before
    *_, api, provider_name = RESOURCES[name]
    [step] = steps()
    assert step["agent_consistency.request"].encode() == after.body
    assert step["agent_consistency.request.length"] == len(after.body.decode())
    assert step.response == api.reply(json.loads(after.body))
    assert step["agent_consistency.response.length"] == len(step["agent_consistency.response"])
    expected = {
        "agent_consistency.api": api.name,
        "agent_consistency.site": "start",
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider_name,
        "gen_ai.request.model": "model",
        "gen_ai.response.model": "model-2026",
        "gen_ai.response.id": "reply-1",
        "gen_ai.usage.input_tokens": 11,
        "gen_ai.usage.output_tokens": 7,
        "server.port": provider.server_port,
    }
    assert step.items() >= expected.items()
    assert not step.keys() & {"error.type", "agent_consistency.response.partial", "agent_consistency.run.id"}
    assert (step.scope, step.raw.name, step.raw.kind) == ("otel_consistency", "chat model", 3)


@pytest.mark.slow
@every_client
@every_api
@pytest.mark.parametrize("style", [create, helper, streaming_response])
async def test_an_error_is_unchanged_and_its_text_stays_behind(
    style, is_async, name, provider, instrument, endpoint, steps
):
    provider.script = [Answer(b'{"error": {"message": "Incorrect key sk-secret"}}', 401)] * 2
    without = await observe(style, name, is_async, provider.url)
    instrument()
    assert await observe(style, name, is_async, provider.url) == without
    [step] = steps()
    assert (step["error.type"], step.raw.status.code) == ("AuthenticationError", 2)
    assert b"sk-secret" not in endpoint.requests[0].body


@every_client
@every_api
async def test_retries_are_one_step(is_async, name, provider, instrument, steps):
    provider.script = [Answer(b"{}", status, {"retry-after-ms": "1"}) for status in (429, 503)]
    instrument()
    await observe(create, name, is_async, provider.url, 2)
    [step] = steps()
    assert len(provider.requests) == 3
    assert "error.type" not in step
    assert step.response["id"] == "reply-1"


@pytest.mark.slow
@every_client
@every_api
@pytest.mark.parametrize("fault", ["cut", "error event"])
async def test_a_stream_that_breaks_raises_the_same_and_is_no_decision(
    is_async, name, fault, provider, instrument, steps
):
    api = RESOURCES[name][3]
    ending = None if fault == "cut" else event({"type": "error", "error": {"message": "Overloaded"}})
    provider.script = [Answer([*api.stream(api.reply({}))[:2], ending])] * 2
    without = await observe(stream, name, is_async, provider.url)
    instrument()
    assert await observe(stream, name, is_async, provider.url) == without
    assert "Error" in without[0]
    await collect_until(steps)  # openai 1.x leaves such a response open.
    [step] = steps()
    assert step["error.type"]


@pytest.mark.slow
@every_client
@every_api
@pytest.mark.parametrize("leaving", ["with", "close", "del", "del unread"])
async def test_a_stream_left_early_still_ends_its_span(is_async, name, leaving, provider, instrument, steps):
    c, hold = Caller(name, is_async, provider.url), threading.Event()
    provider.script = [Answer([*c.api.stream(c.api.reply({}))[:2], hold])]
    instrument()
    events = await c.get(c.resource.create(**c.arguments, stream=True))
    if leaving != "del unread":
        await c.first(events)
    assert steps() == []
    if leaving == "with":
        await c.enter(events)
        await c.stack.aclose()
    elif leaving == "close":
        await c.get(events.close())
    else:
        del events
        await collect_until(steps)
    [step] = steps()
    hold.set()
    await c.stack.aclose()
    assert step["agent_consistency.response.partial"] is True
    assert "error.type" not in step


async def test_a_cancelled_call_ends_its_span(provider, instrument, steps):
    c, hold = Caller("chat", True, provider.url), threading.Event()
    provider.script = [Answer([hold])]
    instrument()
    async with c.stack:
        task = asyncio.create_task(create(c))
        while not provider.requests:
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
    hold.set()
    assert [step["error.type"] for step in steps()] == ["CancelledError"]


@pytest.mark.parametrize("rate", [0, 1])
def test_a_long_compressed_stream_is_read_whatever_its_framing(rate, provider, ask, instrument, steps):
    events = Chat.stream(Chat.reply({}))
    body = b"".join([b": waiting\n\n", events[0], *events[1:3] * 50, *events[3:]]).replace(b"\n", b"\r\n")
    packed = gzip.compress(body)
    provider.script = [
        Answer([packed[i : i + 7] for i in range(0, len(packed), 7)], 200, {"content-encoding": "gzip"})
    ]
    instrument(CAPTURE_RATE=rate)
    list(ask(stream=True))
    [step] = steps()
    assert (step["gen_ai.usage.output_tokens"], step["gen_ai.response.finish_reasons"]) == (7, ("stop",))
    assert not rate or step.response["choices"][0]["message"]["content"] == TEXT * 50


@pytest.mark.parametrize(
    "body", [b"<html>", b"[]", b'{"choices": 3, "usage": 4}', b'{"choices": [null]}', b'{"id": "\xff"}', b""]
)
async def test_a_reply_that_makes_no_sense_reaches_the_agent_as_before(body, provider, instrument, steps):
    provider.script = [Answer(body)] * 2
    without = await observe(create, "chat", False, provider.url)
    instrument()
    assert await observe(create, "chat", False, provider.url) == without
    assert len(steps()) == 1


def test_an_error_inside_a_200_is_a_failed_step(provider, ask, instrument, steps):
    provider.script = [Answer(b'{"error": {"message": "bad key sk-secret"}}')]
    instrument()
    ask()
    [step] = steps()
    assert step["error.type"] == "provider_error"
    assert "agent_consistency.response" not in step


def test_markers_for_not_given_and_generators_are_left_to_the_sdk(provider, ask, instrument, steps):
    instrument()
    ask(
        tools=openai.NOT_GIVEN,
        seed=getattr(openai, "omit", openai.NOT_GIVEN),
        messages=iter(ASKED),
        temperature=0,
    )
    [step] = steps()
    assert step.request == json.loads(provider.requests[0].body)
    assert step.request == {"model": "model", "messages": ASKED, "temperature": 0}
    assert step["gen_ai.request.temperature"] == 0.0


def test_other_calls_are_not_steps(client, instrument, steps):
    instrument()
    client.embeddings.create(model="model", input="text")
    assert steps() == []


def test_azures_deployment_and_version_are_taken_from_the_address(provider, instrument, steps):
    instrument()
    address = {"azure_endpoint": provider.url, "azure_deployment": "blue", "api_version": "2025-01-01"}
    with openai.AzureOpenAI(api_key="sk-secret", **address) as client:
        client.chat.completions.create(model="model", messages=ASKED)
    [step] = steps()
    assert (
        step["agent_consistency.route"] == "/openai/deployments/blue/chat/completions?api-version=2025-01-01"
    )
