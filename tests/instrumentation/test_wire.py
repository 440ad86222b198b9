"""Calls that no SDK hook sees: the agent notices nothing, one call is one step, and other traffic is none."""

import asyncio
import gc
import gzip
import io
import json
import threading
import zlib
from contextlib import asynccontextmanager

import aiohttp
import httpx2
import openai
import pytest
import requests
import urllib3

from otel_consistency import run
from otel_consistency._hooks.wire import call, retries
from tests.instrumentation.replies import Chat, Converse, Gemini, MessagesOnBedrock, Ollama, frame
from tests.instrumentation.servers import Answer
from tests.support.processes import eventually, free_port

ASKED = [{"role": "user", "content": "Où est ma commande ?"}]
CHAT = {"model": "model", "messages": ASKED}
CONTENTS = {"contents": [{"parts": [{"text": "Hello"}]}], "generationConfig": {"temperature": 0.5}}
BLOCKS = {"messages": [{"role": "user", "content": [{"text": "Hello"}]}]}
CLAUDE = {"anthropic_version": "bedrock-2023-05-31", "messages": ASKED}
STREAMS = {
    "server-sent events": (Chat, "/v1/chat/completions", CHAT | {"stream": True}),
    "Gemini's": (Gemini, "/v1beta/models/model:streamGenerateContent", CONTENTS),
    "AWS's": (Converse, "/model/model/converse-stream", BLOCKS),
    "AWS's, wrapping Claude's": (MessagesOnBedrock, "/model/model/invoke-with-response-stream", CLAUDE),
    "JSON lines": (
        Ollama,
        "/api/chat",
        CHAT | {"messages": [{"role": "system", "content": "Be brief."}, *ASKED]},
    ),
}
PARTIAL, ROUTE = "agent_consistency.response.partial", "agent_consistency.route"


async def each(chunks):
    for chunk in chunks:
        yield chunk


# Each opens a POST, and gives its response and the chunks of its body.
@asynccontextmanager
async def with_httpx(url, content, headers):
    with (
        httpx2.Client(verify=False) as client,
        client.stream("POST", url, content=content, headers=headers) as r,
    ):
        yield r, each(r.iter_bytes())


@asynccontextmanager
async def with_async_httpx(url, content, headers):
    async with (
        httpx2.AsyncClient(verify=False) as c,
        c.stream("POST", url, content=content, headers=headers) as r,
    ):
        yield r, r.aiter_bytes()


@asynccontextmanager
async def with_aiohttp(url, content, headers):
    async with (
        aiohttp.ClientSession() as session,
        session.post(url, data=content, headers=headers) as response,
    ):
        yield response, response.content.iter_any()


@asynccontextmanager
async def with_urllib3(url, content, headers):
    pool = urllib3.PoolManager(retries=False)
    with pool, (response := pool.request("POST", url, content, headers=headers, preload_content=False)):
        yield response, each(iter(response.read1, b""))


@asynccontextmanager
async def with_requests(url, content, headers):
    with requests.post(url, content, headers=headers, stream=True) as response:
        yield response, each(response.iter_content(None))


every_library = pytest.mark.parametrize(
    "library", [with_httpx, with_async_httpx, with_aiohttp, with_urllib3, with_requests]
)


async def post(library, url, body, headers=None):
    """All that the agent can tell of a call."""
    content, read = body if isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode(), b""
    try:
        async with library(url, content, headers or {}) as (response, chunks):
            async for chunk in chunks:
                read += chunk
    except Exception as error:
        return type(error), type(error.__cause__)
    return type(response), dict(response.headers), read


@every_library
@pytest.mark.parametrize("framing", STREAMS)
@pytest.mark.parametrize("encoding", [None, "gzip"])
async def test_a_stream_is_unchanged_and_recorded_as_a_whole_reply(
    library, framing, encoding, provider, instrument, endpoint, steps
):
    shape, route, body = STREAMS[framing]
    document = shape.reply({"tools": [{}]})
    sent = b"".join(shape.stream(document))
    sent = gzip.compress(sent) if encoding else sent
    pieces = [sent[start : start + 97] for start in range(0, len(sent), 97)]
    provider.script = [Answer(pieces, headers={"content-encoding": encoding} if encoding else {})] * 2
    arguments = (
        library,
        f"{provider.url}/sk-secret{route}?key=sk-secret",
        body,
        {"authorization": "sk-secret"},
    )
    without = await post(*arguments)
    instrument()
    assert await post(*arguments) == without

    before, after = provider.requests
    [step] = steps()
    assert (after, step["agent_consistency.request"].encode()) == (before, before.body)
    assert step.response == document
    expected = {
        "agent_consistency.api": shape.name,
        ROUTE: route,
        "gen_ai.request.model": "model",
        "gen_ai.usage.input_tokens": 11,
        "gen_ai.usage.output_tokens": 7,
        "server.port": provider.server_port,
    }
    assert step.items() >= expected.items()
    assert not step.keys() & {"error.type", PARTIAL}
    assert b"sk-secret" not in endpoint.requests[0].body


@pytest.mark.parametrize("encoding", [None, "deflate"])
async def test_the_short_ways_to_post_are_recorded_too(encoding, provider, instrument, steps):
    url, reply = f"{provider.url}/chat/completions", json.dumps(Chat.reply({})).encode()
    answer = (
        Answer(zlib.compress(reply), headers={"content-encoding": encoding}) if encoding else Answer(reply)
    )
    provider.script = [answer] * 5
    instrument()
    httpx2.post(url, json=CHAT, verify=False)
    requests.post(url, json=CHAT)
    urllib3.request("POST", url, json=CHAT)
    async with aiohttp.ClientSession(provider.url) as session:
        await (await session.post("/chat/completions", json=CHAT)).read()
        await (await session.post("/chat/completions", json=CHAT, auto_decompress=False)).read()
    assert [step["agent_consistency.request"].encode() for step in steps()] == [
        request.body for request in provider.requests
    ]
    assert [step.response for step in steps()] == [Chat.reply({})] * 5


@every_library
async def test_with_capture_off_no_prompt_leaves(library, provider, instrument, endpoint, steps):
    instrument(CAPTURE_RATE=0)
    for _, route, body in STREAMS.values():
        await post(library, provider.url + route, body)
    assert [step["gen_ai.usage.output_tokens"] for step in steps()] == [7] * len(STREAMS)
    assert not any(
        word in sent.body for sent in endpoint.requests for word in (b"Hello", b"commande", b"caf")
    )


@every_library
@pytest.mark.parametrize("framing", STREAMS)
async def test_a_stream_that_breaks_raises_the_same_and_is_no_decision(
    library, framing, provider, instrument, steps
):
    shape, route, body = STREAMS[framing]
    provider.script = [Answer([shape.stream(shape.reply({}))[0], None])] * 2
    without = await post(library, provider.url + route, body)
    instrument()
    assert await post(library, provider.url + route, body) == without
    [step] = steps()
    assert (step[PARTIAL], "error.type" in step) == (True, True)


@pytest.mark.parametrize(
    ("framing", "error"),
    [
        ("AWS's", frame("throttlingException", {"message": "sk-secret"}, "exception")),
        (
            "AWS's, wrapping Claude's",
            frame("modelStreamErrorException", {"message": "sk-secret"}, "exception"),
        ),
        ("Gemini's", b'{\n "error": {\n  "message": "sk-secret"\n }\n}\n'),
        ("JSON lines", b'{"error": "sk-secret"}\n'),
    ],
)
async def test_an_error_within_a_stream_is_a_failed_step(
    framing, error, provider, instrument, endpoint, steps
):
    shape, route, body = STREAMS[framing]
    provider.script = [Answer([shape.stream(shape.reply({}))[0], error])]
    instrument()
    await post(with_requests, provider.url + route, body)
    assert [step["error.type"] for step in steps()] == ["provider_error"]
    assert b"sk-secret" not in endpoint.requests[0].body


@every_library
async def test_chunks_are_not_held_back_and_a_stream_left_early_ends(library, provider, instrument, steps):
    first, hold = Ollama.stream(Ollama.reply({}))[0], threading.Event()
    provider.script = [Answer([first, hold])]
    instrument()
    async with library(f"{provider.url}/api/chat", json.dumps(CHAT), {}) as (_, chunks):
        assert await anext(chunks) == first
        assert steps() == []
    [step] = steps()
    hold.set()
    assert (step[PARTIAL], "error.type" in step) == (True, False)


def test_a_response_that_is_forgotten_ends_its_step(provider, instrument, steps):
    instrument()
    requests.post(f"{provider.url}/chat/completions", json=CHAT, stream=True)
    gc.collect()
    assert [step[PARTIAL] for step in steps()] == [True]


@every_library
async def test_retries_by_any_loop_are_one_step(library, provider, instrument, steps):
    url = f"{provider.url}/chat/completions"
    instrument()
    provider.script = [Answer(b"{}", 429), Answer(b"{}", 503), Answer([b'{"choi', None])]
    for _ in range(4):
        await post(library, url, CHAT)
    provider.script = [Answer(b"{}", 500)] * 3
    for _ in range(3):
        await post(library, url, CHAT | {"model": "down"})
    assert [step.get("error.type") for step in steps()] == [None, "500"]


def test_urllib3s_own_retries_and_a_redirect_are_one_step(provider, instrument, steps):
    moved = Answer(b"", 307, {"location": "/v1/chat/completions"})
    instrument()
    provider.script = [Answer(b"{}", 503)]
    again = urllib3.Retry(1, allowed_methods=None, status_forcelist=[503])
    urllib3.request("POST", f"{provider.url}/chat/completions", json=CHAT, retries=again)
    for send in requests.post, httpx2.Client(follow_redirects=True, verify=False).post:
        provider.script = [moved]
        send(f"{provider.url}/chat/completions", json=CHAT)
    assert [step.get("error.type") for step in steps()] == [None] * 3


async def test_another_runs_like_request_is_no_retry(provider, instrument, steps):
    provider.script = [Answer(b"{}", 429)]
    instrument()
    for name in "first", "second":
        with run(name):
            await post(with_requests, f"{provider.url}/chat/completions", CHAT)
    assert {step["gen_ai.agent.name"]: step.get("error.type") for step in steps()} == {
        "first": "429",
        "second": None,
    }


@pytest.mark.slow
async def test_a_failure_that_nobody_retries_is_recorded_unasked(monkeypatch, instrument, endpoint):
    monkeypatch.setattr(retries, "WAIT_SECONDS", 0.01)
    instrument()
    await post(with_httpx, f"http://127.0.0.1:{free_port()}/chat/completions", CHAT)
    assert [step["error.type"] for step in eventually(lambda: endpoint.steps)] == ["ConnectError"]


async def test_a_layer_under_another_adds_no_step_but_a_task_that_outlives_the_call_does(
    provider, instrument, steps
):
    async def later():
        await has_ended.wait()
        await post(with_aiohttp, url, CHAT)

    async def over_aiohttp(request):
        tasks.append(asyncio.create_task(later()))
        return httpx2.Response(200, content=(await post(with_aiohttp, url, request.content))[2])

    url, tasks, has_ended = f"{provider.url}/chat/completions", [], asyncio.Event()
    instrument()
    await httpx2.AsyncClient(transport=httpx2.MockTransport(over_aiohttp)).post(url, json=CHAT)
    assert len(steps()) == 1
    has_ended.set()
    await tasks[0]
    assert len(steps()) == 2


@every_library
async def test_other_traffic_is_never_recorded(library, provider, instrument, endpoint, steps, caplog):
    others = [
        ("/orders", CHAT),
        ("/v1/messages", {"to": "+1555", "messages": ["Your code is 1234"]}),
        ("/v1/messages/count_tokens", CHAT),
        ("/surveys/7/responses", {"input": "Fine"}),
        ("/api/chat", {"room": 7, "messages": ASKED}),
        ("/api/chat", CHAT),  # The app's own: its reply is not Ollama's.
        ("/api/generate", {"model": "painter", "prompt": "A cat"}),
        ("/model/amazon.titan-embed-text-v2:0/invoke", {"inputText": "Hello"}),
        ("/model/stability.sd3-5-large-v1:0/invoke", {"prompt": "A cat"}),
        ("/v1/projects/p/locations/l/publishers/anthropic/models/count-tokens:rawPredict", CLAUDE),
        ("/v1beta/models/model:embedContent", CONTENTS),
        ("/chat/completions", b"\xff<xml>"),
        ("/chat/completions", b"[" * 100_000),
    ]
    provider.script = [Answer(b'{"reply": "ok"}')] * len(others) + [Answer(b"{}", 500)]
    others.append(("/api/chat", CHAT))
    call._ollama_servers.clear()  # An earlier test's may have had this port.
    instrument()
    for path, body in others:
        await post(library, provider.url + path, body)
    assert (steps(), endpoint.spans, len(provider.requests)) == ([], [], len(others))
    assert "otel-consistency" not in caplog.text


@pytest.mark.parametrize(
    ("target", "body", "expected"),
    [
        (
            "/k/openai/deployments/my%20gpt/chat/completions?api-key=k&api-version=2025-01-01-preview",
            {"messages": ASKED},
            ("/openai/deployments/my%20gpt/chat/completions?api-version=2025-01-01-preview", "my gpt"),
        ),
        ("/v1/account/k/groq/chat/completions", CHAT, ("/chat/completions", "model")),
        ("/v1beta/tunedModels/mine:generateContent", CONTENTS, (None, "tunedModels/mine")),
        ("/v1/projects/p/locations/l/endpoints/7:generateContent", CONTENTS, (None, "endpoints/7")),
        ("/model/meta.llama3-v1%3A0/invoke", {"prompt": "Hello"}, (None, "meta.llama3-v1:0")),
    ],
)
def test_the_route_names_the_model_and_holds_nothing_else(
    target, body, expected, provider, instrument, steps
):
    provider.script = [Answer(b"{}")]
    instrument()
    httpx2.post(provider.url + target, json=body, verify=False)
    [step] = steps()
    assert (step[ROUTE], step["gen_ai.request.model"]) == (expected[0] or target, expected[1])


def test_a_compressed_request_is_recorded_as_its_json(provider, instrument, steps):
    provider.script = [Answer(b"{}")]
    instrument()
    packed = gzip.compress(json.dumps(CHAT).encode())
    requests.post(f"{provider.url}/chat/completions", packed, headers={"Content-Encoding": "gzip"})
    assert (provider.requests[0].body, steps()[0].request) == (packed, CHAT)


def test_the_keys_of_geminis_hosted_tools_stay_behind(provider, instrument, endpoint, steps):
    transport = {"url": "https://mcp.example/sk-secret", "headers": {"X-Key": "sk-secret"}}
    tools = [
        {
            "functionDeclarations": [
                {"name": "f", "parameters": {"properties": {"password": {"type": "STRING"}}}}
            ]
        },
        {"mcpServers": [{"name": "m", "streamableHttpTransport": transport}]},
        {"googleMaps": {"authConfig": {"apiKeyConfig": {"apiKeyString": "sk-secret"}}}},
        {"exaAiSearch": {"apiKey": "sk-secret"}},
    ]
    instrument()
    requests.post(f"{provider.url}/v1/models/model:generateContent", json=CONTENTS | {"tools": tools})
    assert steps()[0].request["tools"][0] == tools[0]
    assert b"sk-secret" not in endpoint.requests[0].body


def test_a_redaction_hook_gets_the_arguments_and_results_of_geminis_calls(provider, instrument, steps):
    parts = [{"functionCall": {"args": {"id": "Ann"}}}, {"functionResponse": {"response": {"status": "Ann"}}}]
    instrument(redact=lambda text: text.replace("Ann", "[name]"))
    requests.post(f"{provider.url}/v1/models/model:generateContent", json={"contents": [{"parts": parts}]})
    assert steps()[0]["agent_consistency.request"].count("[name]") == 2


@pytest.mark.filterwarnings("ignore:deprecated")
def test_a_model_call_that_we_cant_record_is_logged_once(provider, client, instrument, steps, caplog):
    provider.script = [Answer(b"{}")] * 3
    instrument()
    for _ in range(2):
        client.completions.create(model="model", prompt="Hello")
    file = io.BufferedReader(io.BytesIO(sent := json.dumps(CHAT).encode()))
    urllib3.request(
        "POST", f"{provider.url}/chat/completions", body=file, headers={"content-length": len(sent)}
    )
    assert (steps(), provider.requests[2].body) == ([], sent)
    assert [message.split()[4] for message in caplog.messages] == ["/completions", "/chat/completions"]


def test_a_variable_turns_the_hooks_off(provider, ask, instrument, steps):
    sends = httpx2.Client.send, aiohttp.ClientSession._request, urllib3.HTTPConnectionPool.urlopen
    instrument(HTTP_HOOKS="false")
    assert sends == (httpx2.Client.send, aiohttp.ClientSession._request, urllib3.HTTPConnectionPool.urlopen)
    requests.post(f"{provider.url}/api/chat", json=CHAT)
    ask()
    assert [step["agent_consistency.api"] for step in steps()] == ["openai.chat"]


def test_a_call_that_failed_for_a_malformed_tool_call_has_that_code(provider, instrument, steps):
    instrument()
    rejected = b'{"error": {"code": "tool_use_failed", "failed_generation": "<function=ref"}}'
    provider.script = [Answer(rejected, 400)] * 2
    httpx2.post(f"{provider.url}/chat/completions", json=CHAT)
    with (
        pytest.raises(openai.BadRequestError),
        openai.OpenAI(base_url=provider.url, api_key="none") as client,
    ):
        client.chat.completions.create(**CHAT)
    assert [(step["error.type"], step.request) for step in steps()] == [("tool_use_failed", CHAT)] * 2


@every_library
async def test_any_providers_word_for_a_malformed_tool_call_gives_that_code(
    library, provider, instrument, endpoint, steps
):
    nova = {"message": "Model produced invalid sequence as part of ToolUse. sk-secret"}
    unparsed = b'{"error": "error parsing tool call: raw=\'sk-secret\'"}\n'
    groq = b'{"error": {"code": "tool_use_failed", "failed_generation": "sk-secret"}}'
    cases = [
        ("server-sent events", Answer([groq[:30], groq[30:]], 400)),
        ("AWS's", Answer(json.dumps(nova).encode(), 424)),
        ("AWS's", Answer([frame("modelStreamErrorException", nova, "exception")])),
        ("JSON lines", Answer([Ollama.stream(Ollama.reply({}))[0], unparsed])),
        ("JSON lines", Answer(unparsed, 500)),
    ]
    instrument()
    for framing, answer in cases:
        provider.script = [answer] * 2
        _, route, body = STREAMS[framing]
        with run("support"):
            *_, read = await post(library, provider.url + route, body)
        assert b"sk-secret" in read
    assert [step["error.type"] for step in steps()] == ["tool_use_failed"] * len(cases)
    assert not any(b"sk-secret" in sent.body for sent in endpoint.requests)


def test_a_retry_that_leaves_the_error_unread_is_the_same_step(provider, instrument, steps):
    provider.script = [Answer(b"{}", 503)]
    instrument()
    with requests.post(f"{provider.url}/chat/completions", json=CHAT, stream=True):
        requests.post(f"{provider.url}/chat/completions", json=CHAT)
    assert [step.get("error.type") for step in steps()] == [None]


def test_a_step_has_the_parent_of_its_request_wherever_its_reply_is_read(provider, app, instrument, steps):
    instrument(tracer_provider=app.provider)
    with app.tracer.start_as_current_span("asking") as parent:
        response = requests.post(f"{provider.url}/api/chat", json=CHAT, stream=True)
    with app.tracer.start_as_current_span("reading"):
        assert response.content
    assert int.from_bytes(steps()[0].raw.parent_span_id) == parent.context.span_id


def test_ollamas_tokens_of_the_prompt_do_not_get_past_a_redaction_hook(provider, instrument, steps):
    provider.script = [Answer(b'{"response": "Yes", "done": true, "context": [1, 2]}')]
    instrument(redact=lambda text: text.replace("Ann", "[name]"))
    requests.post(f"{provider.url}/api/generate", json={"model": "model", "prompt": "I am Ann"})
    [step] = steps()
    assert (step.request["prompt"], step.response["context"]) == ("I am [name]", None)
