"""One `serve` with every kind of endpoint: scores, the judge, the inspector and guidelines."""

import itertools
import json
from collections import defaultdict

import pytest

from benchmarks.guideline_world import DRAFT
from otel_consistency_collector import providers
from otel_consistency_collector.guidelines.drafting import INSTRUCTIONS
from otel_consistency_collector.model import Api, Decision, Usage
from tests.support import spans
from tests.support.judge import capable, step_calls
from tests.support.provider import call, simulated
from tests.support.service import cli, get, serving

pytestmark = pytest.mark.slow

POLICY = "Passengers with a bicycle board first, at the lower ramp. " * 400  # About 5,000 tokens.
REWORDED = [Decision("Try restarting the router."), Decision("Power-cycle your modem for me.")]
VERTEX = "/v1/projects/p/locations/l/publishers"
# By model: the kind of its endpoint, its API and its route.
CALLS = {
    "gemini-2.5-flash": ("gemini", Api.GEMINI, "/v1beta/models/{}:generateContent"),
    "claude-haiku-4-5@1": ("gemini", Api.MESSAGES, VERTEX + "/anthropic/models/{}:rawPredict"),
    "amazon.nova-lite-v1": ("bedrock", Api.CONVERSE, "/model/{}/converse"),
    "anthropic.claude-haiku-4-5": ("bedrock", Api.MESSAGES, "/model/{}/invoke"),
    "qwen3": ("ollama", Api.OLLAMA, "/api/chat"),
    "gpt-4o": ("azure", Api.CHAT, "/openai/deployments/eu/chat/completions?api-version=2024-10-21"),
}


def step(model, question, answer):
    _, api, route = CALLS[model]
    body = providers.plain_request(api, model, question, system=POLICY, temperature=0, max_tokens=99).body
    body = {name: value for name, value in body.items() if name != "model" or "{}" not in route}
    reply = providers.SPECS[api].simulate(model, [answer], Usage(5000, 9))
    attributes = {"agent_consistency.route": route.format(model), "gen_ai.request.model": model}
    return spans.step(body, reply, api=api, attributes=attributes, agent=model, run_id=f"{model} {question}")


def test_each_providers_steps_are_scored_judged_shown_and_guided_at_its_own_endpoint(tmp_path):
    turns = defaultdict(itertools.count)

    def agent(body):
        text = json.dumps(body)
        if json.dumps(INSTRUCTIONS)[1:-1] in text:
            return Decision(json.dumps(DRAFT))
        turn = next(turns[body["model"], "Book it" in text]) % 2
        return call("book", pier=["north", "south"][turn]) if "Book it" in text else REWORDED[turn]

    with simulated(capable(agent=agent)) as provider:
        kinds = ("openai", "anthropic", "azure", "gemini", "bedrock", "ollama")
        endpoints = [{"name": kind, "kind": kind, "url": f"{provider.origin}/{kind}"} for kind in kinds]
        settings = {"data_dir": tmp_path, "endpoints": endpoints, "tokens_per_hour": 1e9, "k": 4}
        with serving(sample_rate=1, **settings) as served:
            served.send(*(step(model, "Book it.", call("book", pier="north")) for model in CALLS))
            served.send(*(step(model, "My Wi-Fi is down.", REWORDED[0]) for model in CALLS))
            metrics = served.finished(2 * len(CALLS))
            for model in CALLS:  # Two calls against two, and four answers that the judge finds the same.
                assert metrics.sum("steps_scored_total", model=model, fidelity="exact") == 2, served.log
                assert metrics.sum("step_stability_sum", model=model) == pytest.approx(1 / 3 + 1)
            for id in range(1, len(CALLS) + 1):
                page = get(f"{served.url}/steps/{id}")
                assert "Book it." in page and "south" in page and "lower ramp" in page
        assert len(step_calls(provider)) == len(CALLS)
        for model in ("gemini-2.5-flash", "anthropic.claude-haiku-4-5"):
            written = cli("guidelines", "generate", agent=model, guideline_model=model, **settings)
            assert written.returncode == 0 and DRAFT["content"] in written.stdout, written.stderr

    reached = {sent.path for sent in provider.requests}
    assert reached == {f"/{kind}{route.format(model)}" for model, (kind, _, route) in CALLS.items()}
