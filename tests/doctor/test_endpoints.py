import json
from contextlib import closing

import pytest
from aiohttp import web

from otel_consistency_collector.doctor import endpoints
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from tests.support import spans
from tests.support.pipeline import Pipeline
from tests.support.processes import free_port
from tests.support.provider import cycle, edited, error, hang, raw, simulated


def asking(model):
    return {"model": model, "messages": [{"role": "user", "content": "PRIVATE"}]}


def response_cache():
    kept = {}

    def fault(provider, received):
        return web.json_response(kept.setdefault(json.dumps(received.body), provider.complete(received)))

    return fault


def test_a_sound_endpoint_takes_four_tiny_marked_requests(doctor):
    with simulated(cycle("a", "b")) as provider:
        found = doctor(replay_url=provider.url, models=["m"])
    assert [f.status for check in ("endpoint", "n", "cache") for f in found.of(check)] == ["ok"] * 3
    assert [received.body.get("n") for received in provider.replays] == [5, None, None, None]
    assert len(provider.requests) == 4 and provider.billed.total < 200


@pytest.mark.parametrize("n", ["refuse", "ignore"])
def test_n_is_not_honoured(doctor, n):
    with simulated(n=n) as provider:
        found = doctor(replay_url=provider.url)
    assert found.figure("honours_n") is False and found.of("n", "warn")
    assert found.figure("caches") is False


@pytest.mark.parametrize("n", ["honour", "ignore"])
@pytest.mark.parametrize("fault", [response_cache, lambda: edited(headers={"cf-aig-cache-status": "HIT"})])
def test_a_response_cache_is_found(doctor, fault, n):
    with simulated(cycle("a", "b"), n=n) as provider:
        provider.fail(fault())
        found = doctor(replay_url=provider.url)
    assert found.of("cache", "fail") and found.figure("honours_n") is (n == "honour")


@pytest.mark.parametrize("n", ["honour", "ignore"])
@pytest.mark.parametrize("id", [None, "", "chatcmpl-1", "chatcmpl-9f8e7d6c5b4a39281706abcdef"])
def test_a_deterministic_model_is_no_cache_even_with_a_fixed_id(doctor, n, id):
    with simulated("always this", n=n) as provider:
        provider.fail(edited(lambda reply: id is None or reply.update(id=id)))
        assert doctor(replay_url=provider.url).figure("caches") is False


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "status", "fix"),
    [
        (error(401, "bad key sk-secret"), "fail", "OPENAI_API_KEY"),
        (error(429, type="insufficient_quota"), "fail", "credit"),
        (error(429, headers={"retry-after": "60"}), "warn", "replay_per_minute"),
        (error(404), "fail", "serves this model"),
        (error(500), "fail", "status page"),
        (raw(b"<html>"), "fail", "base URL"),
    ],
)
def test_each_fault_names_its_fix(doctor, fault, status, fix):
    with simulated() as provider:
        provider.fail(fault)
        found = doctor(replay_url=provider.url, models=["m"])
    [finding] = found.of("endpoint")
    assert finding.status == status and fix in finding.fix
    assert "sk-secret" not in repr(found) and not found.of("n") + found.of("cache")


@pytest.mark.slow
def test_an_endpoint_that_is_down_or_hangs(doctor, monkeypatch):
    assert doctor(replay_url=f"http://127.0.0.1:{free_port()}/v1").of("endpoint", "fail")
    monkeypatch.setattr(endpoints, "PATIENCE_SECONDS", 0.3)
    with simulated() as provider:
        provider.fail(hang)
        assert "No reply came" in doctor(replay_url=provider.url).of("endpoint", "fail")[0].fix


def test_refusing_a_guessed_model_is_no_failure(doctor):
    with simulated() as provider:
        provider.fail(error(404, code="model_not_found"))
        [finding] = doctor(replay_url=provider.url).of("endpoint")
    assert finding.status == "warn" and "--model" in finding.fix


def test_no_endpoint_and_a_missing_key(doctor):
    assert "--replay-url" in doctor().of("endpoint", "fail")[0].fix
    keyless = {"name": "e", "url": f"http://127.0.0.1:{free_port()}", "key_variable": "NO_SUCH_KEY"}
    assert "NO_SUCH_KEY" in doctor(endpoints=[keyless]).of("endpoint", "fail")[0].fix


def test_each_endpoint_is_asked_in_its_api_for_the_models_that_it_gets(doctor, options):
    with closing(open_store(Settings(**options))) as store, simulated() as openai, simulated() as anthropic:
        Pipeline(store).send(*(spans.step(asking(model)) for model in ("gpt-x", "llama")))
        found = doctor(
            endpoints=[
                {"name": "a", "url": anthropic.origin, "kind": "anthropic", "models": ["claude-1"]},
                {"name": "o", "url": openai.url, "models": ["gpt-*"]},
            ]
        )
    assert {(r.path, r.body["model"]) for r in anthropic.requests} == {("/v1/messages", "claude-1")}
    assert {r.body["model"] for r in openai.requests} == {"gpt-x"}
    assert "PRIVATE" not in repr(openai.requests)
    assert [f.data["model"] for f in found.of("endpoint", "fail")] == ["llama"]


def test_the_advice_for_a_providers_steps_is_that_provider_and_no_catch_all(doctor, options):
    routed = {"agent_consistency.route": "/model/anthropic.claude-haiku-4-5/invoke"}
    body = {"anthropic_version": "bedrock-2023-05-31", "messages": asking("")["messages"]}
    with closing(open_store(Settings(**options))) as store:
        Pipeline(store).send(spans.step(body, api="anthropic.messages", attributes=routed))
    assert [found.fix for found in doctor().of("endpoint", "fail")] == ["Add --provider bedrock."]


@pytest.mark.slow
def test_requests_are_paid_from_the_stores_budget(doctor, store, store_options):
    with simulated() as provider:
        doctor(replay_url=provider.url, **store_options)
        assert Pipeline(store).counted("replay_tokens_total", 1) == {"doctor": provider.billed.total}
        provider.requests.clear()
        with store.write() as tx:
            tx.execute("UPDATE buckets SET level = -1e6")
        [finding] = doctor(replay_url=provider.url, **store_options).of("endpoint")
    assert "budget" in finding.fix and not provider.requests
