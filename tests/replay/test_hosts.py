"""Each kind of endpoint gets a step at the route, and in the shape, that the agent's own client used."""

from urllib.parse import unquote

import pytest
from aiohttp import web

from otel_consistency_collector import providers
from otel_consistency_collector.demo.provider import SimulatedProvider
from otel_consistency_collector.model import Api, Decision, Mode, Skip
from otel_consistency_collector.replay import WaitCause
from tests.support.provider import call, cycle, raw
from tests.support.replay import BODIES, captured

AGENTS = "http://agent-side.test/gateway/secret"
VERTEX = "/projects/p/locations/us-east5"
ARN = "arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Ainference-profile%2Fus.meta.llama3"
BEDROCKS = {"anthropic_version": "bedrock-2023-05-31", "anthropic_beta": ["b"]}
GEMINI = "/v1/models/gemini-2.5-flash:generateContent"
CONVERSE = "/model/m/converse"


@pytest.fixture
def at(rig, provider, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_PROFILE", "GOOGLE_APPLICATION_CREDENTIALS", "AZURE_CLIENT_ID"):
        monkeypatch.delenv(name, raising=False)

    def build(kind, path="", **entry):
        return rig(
            replay_url=None, endpoints=[{"name": "a", "kind": kind, "url": provider.origin + path, **entry}]
        )

    return build


@pytest.mark.parametrize(
    ("kind", "api", "route", "fields"),
    [
        ("gemini", Api.GEMINI, GEMINI, {}),
        ("gemini", Api.GEMINI, "/v1beta/tunedModels/mine:streamGenerateContent", {}),
        ("gemini", Api.GEMINI, f"/v1beta1{VERTEX}/publishers/google/models/g:streamGenerateContent", {}),
        ("gemini", Api.GEMINI, f"/v1{VERTEX}/endpoints/42:generateContent", {}),
        ("gemini", Api.GEMINI, "/v1beta1/publishers/google/models/g:generateContent", {}),
        (
            "gemini",
            Api.MESSAGES,
            f"/v1{VERTEX}/publishers/anthropic/models/c@2025:rawPredict",
            {"anthropic_version": "vertex-2023-10-16"},
        ),
        ("bedrock", Api.CONVERSE, f"/model/{ARN}/converse-stream", {}),
        ("bedrock", Api.CONVERSE, "/model/n/invoke", {"schemaVersion": "messages-v1"}),
        ("bedrock", Api.MESSAGES, "/model/c-v1%3A0/invoke-with-response-stream", BEDROCKS),
        ("bedrock", Api.CHAT, "/model/openai.gpt-oss/invoke", {}),
        ("bedrock", Api.INVOKE, "/model/meta.llama3/invoke", {}),
        ("ollama", Api.OLLAMA, "/api/chat", {"model": "q", "stream": False, "keep_alive": -1}),
        ("ollama", Api.OLLAMA_GENERATE, "/api/generate", {"model": "q", "stream": False}),
        ("azure", Api.CHAT, "/openai/deployments/eu/chat/completions?api-version=2024-10-21", {"model": "g"}),
        (
            "azure",
            Api.RESPONSES,
            "/openai/responses?api-version=2025-04-01-preview",
            {"model": "g", "store": False},
        ),
    ],
)
async def test_a_step_goes_as_it_went_but_unstreamed(at, provider, kind, api, route, fields):
    spec = providers.SPECS[api]
    sampling = {"temperature": 0, spec.cap_fields[0]: 9}
    fields = fields | spec.with_sampling({}, sampling)
    provider.decide = cycle("a", "b")
    request = captured(api, AGENTS + route, **fields)
    assert "secret" not in request.upstream.to_text()
    result = await at(kind).replay(request, k=2)
    assert result.candidates == (Decision("a"), Decision("b"))
    whole = route.replace("streamG", "g").replace("-with-response-stream", "").replace("-stream", "")
    assert [(sent.path, sent.body) for sent in provider.requests] == [(whole, BODIES[api] | fields)] * 2
    assert "authorization" not in provider.requests[0].headers


LONG = [
    ("gemini", Api.GEMINI, "/v1/models/g:streamGenerateContent?alt=sse"),
    ("gemini", Api.MESSAGES, f"/v1{VERTEX}/publishers/anthropic/models/c:streamRawPredict"),
    ("bedrock", Api.CONVERSE, "/model/m/converse-stream"),
    ("bedrock", Api.CONVERSE, "/model/m/invoke-with-response-stream"),
    ("bedrock", Api.MESSAGES, "/model/m/invoke-with-response-stream"),
    ("ollama", Api.OLLAMA, "/api/chat"),
]


@pytest.mark.parametrize(("kind", "api", "route"), LONG)
async def test_half_of_a_stream_is_no_answer_in_any_framing(at, provider, kind, api, route):
    provider.decide = cycle("One moment, while I look that up. " * 9)
    step = captured(api, AGENTS + route, model="m")

    async def halved(provider, received):
        body = (await SimulatedProvider.answer(provider, received)).body
        return web.Response(body=body[: len(body) // 2])

    provider.fail(halved)
    assert (await at(kind).replay(step, k=1, output_tokens=30_000)).cause is WaitCause.UNREACHABLE
    assert {sent.path for sent in provider.requests} == {route}


@pytest.mark.parametrize(
    ("entry", "path", "model"),
    [
        ({"api_version": "9"}, "/openai/deployments/eu/chat/completions?api-version=9", "gpt-4o"),
        ({"path": "/openai/v1"}, "/openai/v1/chat/completions", "eu"),
        (
            {"path": "/openai/deployments/own"},
            "/openai/deployments/own/chat/completions?api-version=7",
            "gpt-4o",
        ),
    ],
)
async def test_azures_settings_overrule_the_steps_url(at, provider, entry, path, model):
    step = captured(
        Api.CHAT, f"{AGENTS}/openai/deployments/eu/chat/completions?api-version=7", model="gpt-4o"
    )
    await at("azure", **entry).replay(step, k=1)
    assert (provider.requests[0].path, provider.requests[0].model) == (path, model)


@pytest.mark.parametrize("name", ["..", "a%2F..%2F..%2Fadmin", "a%3Fb", "%2F%2Fevil.test", "a%0Ab", "a%252F"])
async def test_a_name_in_a_span_cannot_steer_the_url(at, provider, name):
    for kind, api, route in (
        ("gemini", Api.GEMINI, f"/v1/models/{name}:generateContent"),
        ("bedrock", Api.CONVERSE, f"/model/{name}/converse"),
        ("bedrock", Api.MESSAGES, f"/model/{name}/invoke"),
        ("azure", Api.CHAT, f"/openai/deployments/{name}/chat/completions?api-version=7"),
        ("gemini", Api.GEMINI, f"/v1/projects/{name}/locations/l/endpoints/1:generateContent"),
    ):
        step = captured(api, AGENTS + route, model="m")
        assert step is Skip.MALFORMED
        if kind != "azure":
            step = captured(api, AGENTS, "aws.bedrock", model=unquote(name))
            assert await at(kind).replay(step) is Skip.MALFORMED
    assert not provider.requests


async def test_gemini_gets_a_key_candidates_and_a_cap_that_leaves_room_to_think(at, provider, monkeypatch):
    monkeypatch.setenv("KEY", "key")
    provider.decide = cycle(call("find", order=7))
    config = {"temperature": 0.2, "seed": 1, "thinking_config": {"thinking_budget": 8000}}
    step = captured(Api.GEMINI, AGENTS + GEMINI, generation_config=config, labels={"team": "a"})
    result = await at("gemini", key_variable="KEY").replay(step, k=3, mode=Mode.STRESS)
    (sent,) = provider.requests
    assert [each.tool_calls[0].arguments for each in result.candidates] == ['{"order":7}'] * 3
    assert sent.headers["x-goog-api-key"] == "key" and "key" not in sent.path
    config = sent.body["generationConfig"]
    assert (config["temperature"], config["candidateCount"], config.get("seed")) == (0.5, 3, None)


@pytest.mark.parametrize(
    ("kind", "status", "body", "outcome"),
    [
        ("gemini", 400, '{"error": {"code": 400, "message": "API key not valid."}}', WaitCause.AUTH),
        ("gemini", 429, '{"error": {"message": "You exceeded your current quota"}}', WaitCause.RATE_LIMIT),
        ("gemini", 404, '{"error": {"code": 404, "message": "models/x is not found"}}', Skip.REFUSED),
        ("gemini", 200, '{"promptFeedback": {"blockReason": "SAFETY"}}', Skip.TOO_FEW_CANDIDATES),
        ("bedrock", 403, '{"message": "The request signature we calculated ... /model/m"}', WaitCause.AUTH),
        ("bedrock", 403, '{"message": "You don\'t have access to the model"}', Skip.REFUSED),
        ("bedrock", 429, '{"message": "Too many tokens, please wait"}', WaitCause.RATE_LIMIT),
        ("bedrock", 424, '{"message": "Model produced invalid sequence as part of ToolUse"}', None),
        ("ollama", 500, '{"error": "error parsing tool call: raw=..."}', None),
        ("ollama", 404, '{"error": "model \'q\' not found"}', Skip.REFUSED),
    ],
)
async def test_each_providers_errors_are_understood(at, provider, kind, status, body, outcome):
    api, route = {"gemini": (Api.GEMINI, GEMINI), "bedrock": (Api.CONVERSE, CONVERSE)}.get(
        kind, (Api.OLLAMA, "")
    )
    provider.fail(raw(body.encode(), status, {"retry-after": "600"}))
    result = await at(kind).replay(captured(api, AGENTS + route, model="q"), k=2)
    if outcome is None:
        assert {each.essence() for each in result.candidates} == {Decision.malformed()}
    else:
        assert getattr(result, "cause", result) is outcome


async def test_a_role_that_may_not_stream_on_bedrock_still_gets_its_reply(at, provider):
    denied = b'{"message": "User is not authorized to perform: bedrock:InvokeModelWithResponseStream"}'
    provider.fail(raw(denied, 403), when=lambda received: received.streams)
    result = await at("bedrock").replay(captured(Api.CONVERSE, AGENTS + CONVERSE), k=2, output_tokens=30_000)
    assert len(result.candidates) == 2
    assert [sent.streams for sent in provider.requests] == [True, False, False]


async def test_geminis_retry_delay_pauses_the_endpoint(at, provider):
    provider.fail(raw(b'{"error": {"code": 429, "details": [{"retryDelay": "41.5s"}]}}', 429))
    wait = await at("gemini").replay(captured(Api.GEMINI, AGENTS + GEMINI))
    assert wait.cause is WaitCause.RATE_LIMIT and 41 < wait.seconds < 60
