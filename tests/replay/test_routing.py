"""No prompt goes to a company that has not seen it. Public hosts are only named: nothing is sent to one."""

import json

import pytest

from otel_consistency_collector.model import Api, InputError, Skip
from otel_consistency_collector.replay import Replayed, Replayer, routing
from otel_consistency_collector.settings import ReplaySettings
from tests.ingest.support import read
from tests.support import spans
from tests.support.replay import QUESTION, captured

OPENAI, LOCAL = "https://api.openai.com/v1", "http://127.0.0.1:1"
CLAUDE_ON_BEDROCK = "/model/us.anthropic.claude-haiku-4-5-20251001-v1:0/invoke"
CLAUDE_ON_VERTEX = "/v1/projects/p/locations/global/publishers/anthropic/models/claude-haiku-4-5:rawPredict"
GEMINI = "/v1beta/models/gemini-2.5-flash:generateContent"


def through_litellm(model, **parameters):
    attributes = {
        "openinference.span.kind": "LLM",
        "input.value": json.dumps({"messages": [QUESTION]}),
        "llm.invocation_parameters": json.dumps({"model": model, **parameters}),
    }
    return read(spans.span(attributes), scope="openinference.instrumentation.litellm").request


def described(provider, model, host=None):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": model,
        "gen_ai.input.messages": json.dumps([QUESTION]),
        "server.address": host,
    }
    return read(spans.span(attributes), scope="other").request


STEPS = {
    "openai": captured(Api.CHAT, f"{OPENAI}/chat/completions", "openai", model="gpt-4o"),
    "groq": captured(Api.CHAT, "https://api.groq.com/openai/v1/chat/completions", "openai", model="llama"),
    "azure": captured(
        Api.CHAT, f"{LOCAL}/openai/deployments/d/chat/completions?api-version=7", model="gpt-4o"
    ),
    "anthropic": captured(Api.MESSAGES, "https://api.anthropic.com/v1/messages", model="claude-haiku-4-5"),
    "claude on bedrock": captured(Api.MESSAGES, LOCAL + CLAUDE_ON_BEDROCK, anthropic_version="b"),
    "claude on vertex": captured(Api.MESSAGES, LOCAL + CLAUDE_ON_VERTEX, anthropic_version="v"),
    "converse": captured(Api.CONVERSE, f"{LOCAL}/model/amazon.nova-lite-v1%3A0/converse"),
    "gemini": captured(Api.GEMINI, LOCAL + GEMINI),
    "ollama": captured(Api.OLLAMA, f"{LOCAL}/api/chat", model="qwen3"),
    "litellm to anthropic": through_litellm("anthropic/claude-haiku-4-5"),
    "litellm to openai": through_litellm("openai/gpt-4o"),
    "named bedrock": described("aws.bedrock", "amazon.nova-lite-v1:0"),
    "named openai": described("openai", "gpt-4o"),
    "named watsonx": described("ibm.watsonx.ai", "granite"),
    "prefixed": described(None, "anthropic/claude-haiku-4-5"),
    "gateway": captured(Api.CHAT, "https://llm.internal/v1/chat/completions", "openai", model="gpt-4o"),
    "openai's sdk": described("openai", "llama"),
    "unnamed": described(None, "m"),
}
UNKNOWN = {"gateway", "openai's sdk", "unnamed"}
OPENAIS = {"openai", "litellm to openai", "named openai"}


def routed(**settings):
    """The steps that each endpoint takes."""
    replayer, taken = Replayer(ReplaySettings(**settings)), {}
    for name, request in STEPS.items():
        if endpoint := replayer.route("shop", request):
            taken.setdefault(endpoint.name, set()).add(name)
    return taken


def test_a_public_catch_all_takes_only_its_own_steps_and_those_that_name_no_provider():
    assert routed(replay_url=OPENAI) == {"default": OPENAIS | UNKNOWN}
    assert routed(endpoints=[{"name": "a", "url": OPENAI}]) == {"a": OPENAIS | UNKNOWN}
    assert routed(replay_url="https://API.groq.com./openai/v1") == {"default": {"groq", *UNKNOWN}}


@pytest.mark.parametrize(
    ("model", "takers"),
    [
        ("openai/gpt-oss-120b", {"api.groq.com", "openrouter.ai"}),
        ("openai/gpt-4o", {"openrouter.ai"}),
        ("azure/my-deployment", set()),
        ("ollama_chat/qwen3", set()),
    ],
)
def test_a_prefix_keeps_a_step_from_those_who_serve_open_models_unless_it_may_be_theirs(model, takers):
    hosts, step = ("api.groq.com", "openrouter.ai"), described(None, model)
    replayers = {host: Replayer(ReplaySettings(replay_url=f"https://{host}/v1")) for host in hosts}
    assert {host for host, each in replayers.items() if each.route("shop", step)} == takers


def test_a_probe_chosen_under_other_settings_stays_away_too():
    (endpoint,) = Replayer(ReplaySettings(replay_url=OPENAI)).endpoints
    assert endpoint.can_replay("shop", STEPS["groq"]) and not endpoint.serves("shop", STEPS["groq"])


def test_a_gateway_takes_every_step_in_its_apis():
    assert routed(replay_url=LOCAL) == {"default": STEPS.keys() - {"converse", "gemini", "ollama"}}
    assert "ollama" in routed(replay_url="http://gpus:11434/v1")["default"]


def test_an_entry_can_ask_for_another_providers_steps():
    entries = [
        {"name": "by-model", "url": OPENAI, "models": "llama"},
        {
            "name": "by-provider",
            "url": "https://api.anthropic.com",
            "kind": "anthropic",
            "providers": "bedrock",
        },
    ]
    assert routed(endpoints=entries) == {
        "by-model": {"groq", "openai's sdk"},
        "by-provider": {"claude on bedrock"},
    }


def test_a_steps_own_provider_comes_before_another_that_lists_its_model():
    entries = [
        {"name": "claude", "kind": "anthropic", "url": "https://api.anthropic.com", "models": "claude-*"},
        {"name": "vertex", "kind": "gemini", "url": LOCAL},
    ]
    assert "claude on vertex" in routed(endpoints=entries)["vertex"]


def test_a_steps_own_kind_of_endpoint_comes_before_a_gateway():
    kinds = ("openai", "anthropic", "azure", "gemini", "bedrock", "ollama")
    taken = routed(endpoints=[{"name": kind, "kind": kind, "url": LOCAL} for kind in kinds])
    assert taken == {
        "openai": {"groq", "named watsonx", "prefixed", *OPENAIS, *UNKNOWN},
        "anthropic": {"anthropic", "litellm to anthropic"},
        "azure": {"azure"},
        "gemini": {"gemini", "claude on vertex"},
        "bedrock": {"converse", "claude on bedrock", "named bedrock"},
        "ollama": {"ollama"},
    }


def test_provider_sets_up_official_endpoints_for_their_own_steps(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.setenv(name, name.lower())
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", LOCAL)
    named = ["anthropic", "gemini", "bedrock", "openai"]
    assert routed(provider=named) == {
        "anthropic": {"anthropic", "litellm to anthropic"},
        "gemini": {"gemini"},
        "bedrock": {"converse", "claude on bedrock", "named bedrock"},
        "openai": {"gateway", *OPENAIS},
    }
    replayer = Replayer(ReplaySettings(provider=named))
    assert [(each.host, each.conventions.key) for each in replayer.endpoints[:3]] == [
        ("api.anthropic.com", "anthropic_api_key"),
        ("generativelanguage.googleapis.com", "gemini_api_key"),
        ("bedrock-runtime.eu-west-1.amazonaws.com", "aws_bearer_token_bedrock"),
    ]
    assert replayer.route_model("shop", "gpt-5").name == "openai"
    assert replayer.route_model("shop", "my-own") is None


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"provider": ["antropic"]}, "openai, anthropic, gemini"),
        ({"provider": ["groq"]}, "set GROQ_API_KEY"),
        ({"provider": ["azure"]}, "set AZURE_OPENAI_ENDPOINT"),
        ({"endpoints": [{"name": "a", "url": LOCAL, "providers": "amazon"}]}, "'amazon' is none of"),
    ],
)
def test_a_provider_that_cannot_be_set_up_says_why(monkeypatch, settings, named):
    for name in ("GROQ_API_KEY", "AZURE_OPENAI_ENDPOINT"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match=named):
        Replayer(ReplaySettings(**settings))


def test_advice_names_the_steps_own_provider():
    assert routing.advice(STEPS["claude on bedrock"]) == "Add --provider bedrock."
    assert (
        routing.advice(STEPS["litellm to anthropic"])
        == "Add --provider anthropic, and set ANTHROPIC_API_KEY."
    )


@pytest.mark.parametrize(
    ("api", "base", "route", "kind"),
    [
        (Api.CHAT, "https://api.anthropic.com/v1", "/chat/completions", "openai"),
        (Api.MESSAGES, "https://api.deepseek.com/anthropic", "/v1/messages", "anthropic"),
    ],
)
def test_advice_works_for_a_step_in_an_api_that_its_provider_borrows(api, base, route, kind):
    step = captured(api, base + route, model="m")
    assert f"`endpoints` of the kind {kind}," in routing.advice(step)
    replayer = Replayer(ReplaySettings(endpoints=[{"name": "a", "kind": kind, "url": base}]))
    assert replayer.route("shop", step).address(step) == base + route


def test_a_step_whose_model_was_lost_with_its_url_is_not_read():
    assert captured(Api.MESSAGES, LOCAL, "aws.bedrock", anthropic_version="b") is Skip.INCOMPLETE


@pytest.fixture
def proxy(provider, monkeypatch):
    """The simulated provider answers for every host, as the proxy that plain HTTP goes through."""
    monkeypatch.setenv("http_proxy", provider.origin)
    monkeypatch.setenv("no_proxy", "")
    return provider


async def test_a_librarys_call_goes_to_a_gateway_as_recorded_and_to_its_provider_translated(rig, proxy):
    step = through_litellm("anthropic/claude-haiku-4-5", max_tokens=9, stop="END")
    await rig(replay_url="http://gateway.test/v1").replay(step, k=1)
    entry = {"name": "a", "kind": "anthropic", "url": "http://api.anthropic.com"}
    assert isinstance(await rig(endpoints=[entry]).replay(step, k=1), Replayed)
    gateway, own = proxy.requests
    assert (gateway.headers["host"], gateway.api, gateway.model) == ("gateway.test", Api.CHAT, step.model)
    assert (own.headers["host"], own.api, own.model) == (
        "api.anthropic.com",
        Api.MESSAGES,
        "claude-haiku-4-5",
    )
    assert own.body["stop_sequences"] == ["END"]


async def test_a_clouds_step_that_an_entry_sends_to_anthropic_has_anthropics_names(rig, proxy):
    entry = {"name": "a", "kind": "anthropic", "url": "http://api.anthropic.com", "models": "*claude*"}
    await rig(endpoints=[entry]).replay(STEPS["claude on bedrock"], k=1)
    (sent,) = proxy.requests
    assert sent.body["model"] == "claude-haiku-4-5-20251001" and "anthropic_version" not in sent.body


async def test_a_span_does_not_choose_the_project_or_location_at_google(rig, proxy):
    url = "http://europe-west4-aiplatform.googleapis.com"
    entry = {"name": "a", "kind": "gemini", "url": url, "project": "ours", "credentials": "none"}
    await rig(endpoints=[entry]).replay(STEPS["claude on vertex"], k=1)
    assert proxy.requests[0].path.endswith(
        CLAUDE_ON_VERTEX.replace("p/locations/global", "ours/locations/europe-west4")
    )
