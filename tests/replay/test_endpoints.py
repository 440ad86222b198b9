"""Which endpoint gets a step, and with which key."""

import re
import ssl
import subprocess
import sys

import pytest
from aiohttp import web

from otel_consistency_collector.model import Api, Decision, InputError, Skip, Usage
from otel_consistency_collector.providers.chat.simulation import reply
from otel_consistency_collector.replay import Replayed, Replayer, WaitCause
from otel_consistency_collector.settings import ReplaySettings
from otel_consistency_collector.settings.loading import load
from tests.support import needs
from tests.support.provider import edited, raw, simulated
from tests.support.replay import step


def test_the_first_match_on_api_model_and_service_wins():
    url = "http://127.0.0.1:1"
    listed = [
        {"name": "billing", "url": url, "services": "billing-*", "models": ["gpt-*"]},
        {"name": "claude", "url": url, "kind": "anthropic"},
    ]
    replayer = Replayer(ReplaySettings(endpoints=listed, replay_url=url))
    assert replayer.route("billing-eu", step(model="gpt-4o")).name == "billing"
    assert replayer.route("shop", step(model="gpt-4o")).name == "default"
    assert replayer.route("billing-eu", step(Api.MESSAGES, model="gpt-4o")).name == "claude"
    assert Replayer(ReplaySettings(endpoints=listed)).route("shop", step()) is None


@pytest.mark.parametrize(
    ("endpoint", "api", "path", "header"),
    [
        ({"url": "/v1/"}, Api.RESPONSES, "/v1/responses", "Authorization"),
        ({"url": "/v1/chat/completions?a=b"}, Api.CHAT, "/v1/chat/completions?a=b", "Authorization"),
        ({"url": "", "kind": "anthropic"}, Api.MESSAGES, "/v1/messages", "x-api-key"),
        ({"url": "/v1", "kind": "anthropic"}, Api.MESSAGES, "/v1/messages", "x-api-key"),
        ({"url": "", "kind": "azure"}, Api.CHAT, "/openai/v1/chat/completions", "api-key"),
        (
            {"url": "", "kind": "azure", "api_version": "7"},
            Api.CHAT,
            "/openai/deployments/a%2F..%2Fb/chat/completions?api-version=7",
            "api-key",
        ),
        (
            {"url": "/openai?api-version=7", "kind": "azure"},
            Api.RESPONSES,
            "/openai/responses?api-version=7",
            "api-key",
        ),
    ],
)
async def test_an_endpoint_gets_its_own_key_and_nothing_of_another(
    rig, provider, monkeypatch, endpoint, api, path, header
):
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "OPENAI_ORG_ID",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
    ):
        monkeypatch.setenv(name, "foreign")
    for maker in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(
            f"{maker}_CUSTOM_HEADERS", "X-Token: foreign\nX-Team: foreign\nAuthorization: foreign"
        )
        monkeypatch.setenv(f"{maker}_BASE_URL", provider.origin + "/foreign")
    monkeypatch.setenv("OWN_KEY", "own\n")
    listed = {"name": "own", "key_variable": "OWN_KEY", "headers": {"X-Team": "a"}, **endpoint}
    listed["url"] = provider.origin + listed["url"]
    await rig(endpoints=[listed], replay_headers={"x-gateway": "foreign"}).replay(
        step(api, model="a/../b"), k=1
    )
    (received,) = provider.requests
    assert received.path == path
    assert received.headers[header].removeprefix("Bearer ") == "own"
    assert received.headers["x-team"] == "a"
    assert not re.search("foreign|unused", str(received.headers))


async def test_replay_url_takes_every_api_with_or_without_a_key(rig, provider, monkeypatch):
    await rig().replay()
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    await rig().replay(step(Api.MESSAGES), k=1)
    keyless, messages = provider.requests
    assert "authorization" not in keyless.headers
    assert (messages.path, messages.headers["x-api-key"]) == ("/v1/messages", "key")
    assert "anthropic-version" in messages.headers


def test_the_sdks_default_address_is_no_endpoint(monkeypatch, provider):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    assert Replayer(ReplaySettings()).endpoints == ()


async def test_a_replay_is_marked_and_carries_no_cookie(rig, provider):
    provider.fail(edited(headers={"set-cookie": "host=1"}))
    await rig(replay_headers={"Baggage": "team=a"}).replay(step(temperature=0), k=2)
    headers = provider.requests[1].headers
    assert headers["x-otel-consistency-replay"] == "1"
    assert headers["baggage"] == "team=a,agent_consistency.replay=1"
    assert re.fullmatch(r"00-0c0e5157e9c1[0-9a-f]{20}-[0-9a-f]{16}-01", headers["traceparent"])
    assert headers["cache-control"] == "no-cache, no-store"
    assert "cookie" not in headers


async def test_a_redirect_is_not_followed(rig, provider):
    with simulated() as elsewhere:
        provider.fail(raw(b"", 307, {"location": f"{elsewhere.url}/chat/completions"}))
        assert await rig().replay() is Skip.REFUSED
        assert not elsewhere.requests


async def test_a_private_authority_is_trusted_only_with_its_bundle(rig, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([needs.program("openssl"), *make.split(), "-out", cert, "-keyout", key], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cert, key)

    async def answer(request):
        return web.json_response(reply("m", [Decision("ok")] * 5, Usage(1, 5)))

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    url = f"https://127.0.0.1:{runner.addresses[0][1]}/v1"
    try:
        assert (await rig(replay_url=url).replay()).cause is WaitCause.UNREACHABLE
        assert isinstance(await rig(replay_url=url, replay_ca_bundle=cert).replay(), Replayed)
    finally:
        await runner.cleanup()


ENDPOINT = {"name": "a", "url": "http://127.0.0.1:1"}


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ({"replay_url": "localhost:8080"}, "--replay-url"),
        ({"replay_url": "http://me:secret@127.0.0.1"}, "Authorization header"),
        ({"replay_headers": '{"a": "secret\\nb: c"}'}, "--replay-headers"),
        ({"k": "1"}, "--k"),
        ({"endpoints": [ENDPOINT, ENDPOINT]}, "two are named a"),
        ({"endpoints": [{**ENDPOINT, "key_variable": "UNSET_KEY"}]}, "UNSET_KEY is not set"),
        ({"endpoints": [{**ENDPOINT, "key_variable": "gsk_secret"}]}, "key_variable"),
        ({"endpoints": [ENDPOINT], "replay_ca_bundle": __file__}, "replay_ca_bundle"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_shown(flags, named):
    with pytest.raises(InputError, match=named) as raised:
        Replayer(load(flags))
    assert "secret" not in str(raised.value)


def test_request_counters_start_at_zero(rig):
    counts = rig().counts
    assert {("default", "ok"), ("default", "quota")} <= counts.keys()
    assert not any(counts.values())


@pytest.mark.slow
def test_no_sdk_is_loaded_before_the_first_replay():
    script = (
        "import sys; from otel_consistency_collector import replay, settings;"
        "replay.Replayer(settings.ReplaySettings(replay_url='http://127.0.0.1:1'));"
        "print({'openai', 'anthropic', 'httpx2'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
