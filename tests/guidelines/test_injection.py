"""The agent's side, with the real SDKs and a real `serve`."""

import asyncio
import copy
import hashlib
import itertools
import json
import socket
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import openai
import pytest

import otel_consistency
from otel_consistency import ConsistencyInstrumentor, _faults
from otel_consistency._apis import chat as chat_api
from otel_consistency._apis import converse, gemini, messages, ollama, ollama_generate, responses
from otel_consistency._guidelines import thinking
from otel_consistency._guidelines.cache import _uninstrumented_cache
from otel_consistency_collector import guidelines, providers
from otel_consistency_collector.model import Api, Request
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store import open_store
from otel_consistency_collector.store.tables import guidelines as stored
from otel_consistency_collector.store.tables.guidelines import Guideline, Wording
from otel_consistency_collector.store.tables.runs import RUNS
from tests.instrumentation.replies import Messages
from tests.instrumentation.servers import Answer, Provider
from tests.instrumentation.test_wire import STREAMS, every_library, post, with_requests
from tests.support.provider import simulated
from tests.support.service import serving

TASK = "My kettle arrived broken"
SYSTEM, USER = {"role": "system", "content": "Be brief."}, {"role": "user", "content": TASK}
CACHED = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}


class Collector(BaseHTTPRequestHandler):
    """Gives a new text at every question, so that a second lookup would show."""

    def do_POST(self):
        body, answer = self.rfile.read(int(self.headers["content-length"])), b""
        if self.path == "/v1/guidelines":
            self.server.asked.append(json.loads(body))
            text = f"Advice {len(self.server.asked)}"
            self.server.may_answer.wait(30)
            answer = (
                self.server.answer or json.dumps({"text": text, "arm": "guided", "relation": "same"}).encode()
            )
        else:
            self.server.spans += body
        self.send_response(200)
        self.send_header("content-length", len(answer))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as server:
        server.asked, server.spans, server.answer, server.may_answer = [], b"", None, threading.Event()
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.fixture
def provider():
    with simulated() as provider:
        yield provider


@pytest.fixture
def instrument(monkeypatch, collector):
    def instrument(variables=None, **options):
        usual = {"ENDPOINT": f"127.0.0.1:{collector.server_port}", "GUIDELINES_WAIT": "10"}
        for name, value in (usual | (variables or {})).items():
            monkeypatch.setenv(f"OTEL_CONSISTENCY_{name}", value)
        ConsistencyInstrumentor().instrument(**options)

    _faults._reported.clear()
    yield instrument
    ConsistencyInstrumentor().uninstrument()


def client_of(kind, url):
    sdk = anthropic if "Anthropic" in kind.__name__ else openai
    http = sdk.DefaultAsyncHttpxClient if "Async" in kind.__name__ else sdk.DefaultHttpxClient
    return kind(base_url=url, api_key="k", max_retries=0, http_client=http(verify=False))


@pytest.fixture
def chat(provider):
    def chat(*later, opening=(SYSTEM, USER), **options):
        client.chat.completions.create(model="m", messages=[*opening, *later], **options)
        return provider.requests[-1].body["messages"][0]["content"]

    with client_of(openai.OpenAI, provider.url) as client:
        yield chat


def test_by_default_nothing_is_asked_or_changed(instrument, collector, chat):
    instrument()
    with otel_consistency.run("support"):
        assert chat() == "Be brief."
    assert collector.asked == []


def test_every_step_of_a_run_gets_the_same_text_in_every_api(instrument, collector, provider, chat):
    instrument({"INJECT_GUIDELINES": "true"}, redact=lambda text: text.replace("kettle", "thing"))
    given = {"model": "m", "max_tokens": 9, "system": [CACHED], "messages": [USER]}
    untouched = copy.deepcopy((given, SYSTEM))
    example = ({"role": "user", "content": "An example"}, {"role": "assistant", "content": "ok"})
    with (
        otel_consistency.run("support", task_id="t-1") as run,
        client_of(openai.OpenAI, provider.url) as gpt,
        client_of(anthropic.Anthropic, provider.origin) as claude,
    ):
        assert chat(opening=(SYSTEM, *example, USER)) == chat(*example) == "Be brief.\n\nAdvice 1"
        assert chat(opening=[], extra_body={"messages": [SYSTEM, USER]}) == "Be brief.\n\nAdvice 1"
        gpt.responses.create(model="m", input=TASK, instructions="Be brief.")
        assert provider.requests[-1].body["instructions"] == "Be brief.\n\nAdvice 1"
        claude.messages.create(**given)
        assert provider.requests[-1].body["system"] == [CACHED, {"type": "text", "text": "Advice 1"}]
        assert chat(extra_headers={"x-otel-consistency-replay": "1"}) == "Be brief."
    assert (given, SYSTEM) == untouched
    (asked,) = collector.asked
    assert asked.items() > {"agent": "support", "run_id": run.id, "task": "My thing arrived broken"}.items()
    with otel_consistency.run("support"):
        assert chat().endswith("Advice 2")


def test_steps_outside_a_run_are_joined_by_their_opening(instrument, chat):
    instrument(inject_guidelines=True)
    assert chat() == chat({"role": "assistant", "content": "ok"}, {"role": "user", "content": "More"})
    assert chat(opening=(SYSTEM, {"role": "user", "content": "Another"})).endswith("Advice 2")


@pytest.mark.parametrize(
    ("api", "body"),
    [
        (chat_api, {"messages": [USER]}),
        (
            chat_api,
            {"messages": [SYSTEM, {"role": "developer", "content": [CACHED]}, USER, SYSTEM]},
        ),
        (responses, {"input": TASK}),
        (responses, {"input": [{"role": "developer", "content": []}, USER], "instructions": "a"}),
        (messages, {"messages": [USER]}),
        (messages, {"messages": [USER], "system": "Be brief."}),
        (gemini, {"contents": []}),
        (gemini, {"contents": [], "system_instruction": {"role": "user", "parts": {"text": "Be brief."}}}),
        (converse, {"messages": [USER], "system": [{"text": "Be brief."}, {"cachePoint": {}}]}),
        (ollama, {"messages": [SYSTEM, USER]}),
        (ollama_generate, {"prompt": TASK, "system": "Be brief."}),
    ],
)
def test_the_text_goes_where_verification_put_it(api, body):
    once = body | api.with_system_text(body, "Advice")
    assert once == providers.with_system_text(Request(Api(api.NAME), body), "Advice").body
    assert once | api.with_system_text(once, "Advice") == once


def test_text_that_the_agent_asked_for_is_not_added_again(instrument, collector, chat):
    instrument(inject_guidelines=True)
    with otel_consistency.run("support"):
        assert otel_consistency.guidelines(TASK) == otel_consistency.guidelines("Other") == "Advice 1"
        assert chat() == "Be brief."
    ConsistencyInstrumentor().flush(30)
    assert collector.spans.count(b"guidelines.arm") == 2  # One span of its own, and the step.


def test_the_call_works_without_the_instrumentor(monkeypatch, collector):
    monkeypatch.setenv("OTEL_CONSISTENCY_GUIDELINES_ENDPOINT", f"127.0.0.1:{collector.server_port}")
    monkeypatch.setenv("OTEL_CONSISTENCY_GUIDELINES_WAIT", "10")
    _uninstrumented_cache.cache_clear()
    assert otel_consistency.guidelines(TASK) == "Advice 1"
    _uninstrumented_cache.cache_clear()


def test_a_late_answer_is_never_used_and_puts_the_run_in_no_arm(instrument, collector, chat):
    instrument({"GUIDELINES_WAIT": "0.05"}, inject_guidelines=True)
    collector.may_answer.clear()
    with otel_consistency.run("support"):
        assert chat() == "Be brief."
        collector.may_answer.set()
        for thread in threading.enumerate():
            if thread.name == "otel-consistency-guidelines":
                thread.join()
        assert chat() == "Be brief."
    assert ConsistencyInstrumentor().flush(30)
    assert b"agent_consistency.decision" in collector.spans
    assert b"guidelines.arm" not in collector.spans


@pytest.mark.parametrize("answer", [b"<html>", b"[]", b'{"text": 1}'])
def test_a_bad_answer_is_no_advice(instrument, collector, chat, answer):
    instrument(inject_guidelines=True)
    collector.answer = answer
    assert chat() == "Be brief."


def test_the_agent_goes_on_with_no_collector_or_a_broken_redactor(instrument, collector, chat):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        instrument({"GUIDELINES_ENDPOINT": f"127.0.0.1:{unused.getsockname()[1]}"}, inject_guidelines=True)
        assert chat() == "Be brief."
    ConsistencyInstrumentor().uninstrument()
    instrument({"GUIDELINES_ENDPOINT": ""}, inject_guidelines=True, redact=lambda text: 1 / 0)
    assert chat() == "Be brief."
    assert collector.asked == []


async def test_waiting_leaves_the_event_loop_free(instrument, collector, provider):
    instrument(inject_guidelines=True)
    collector.may_answer.clear()

    async def answer_from_the_loop():
        while not collector.asked:
            await asyncio.sleep(0.01)
        collector.may_answer.set()

    async with client_of(openai.AsyncOpenAI, provider.url) as client, otel_consistency.run("support"):
        steps = [client.chat.completions.create(model="m", messages=[SYSTEM, USER]) for _ in range(3)]
        await asyncio.gather(*steps, answer_from_the_loop())
        assert await otel_consistency.guidelines_async(TASK) == "Advice 1"
    assert {r.body["messages"][0]["content"] for r in provider.requests} == {"Be brief.\n\nAdvice 1"}


@pytest.mark.slow
def test_both_arms_reach_the_metrics_of_a_real_service(instrument, provider, chat, tmp_path):
    with closing(open_store(Settings(data_dir=tmp_path))) as store:
        with store.write() as tx:
            stored.add(tx, Guideline(Wording("Refund it.", trigger="It arrived broken"), agent="support"))
            guidelines.approve(tx, 1, override=True)
        options = {"guideline_holdback": 0.5, "ingest_token": "a-long-secret-token", "run_idle": 1}
        with serving(data_dir=tmp_path, replay_url=provider.url, sample_rate=0, **options) as served:
            instrument(
                {"ENDPOINT": served.otlp, "INGEST_TOKEN": options["ingest_token"]}, inject_guidelines=True
            )
            guided = {}
            for n in range(40):
                with otel_consistency.run("support", task_id=n, run_id=f"r{n}") as run:
                    guided[run.id] = "Refund it." in chat()
                    run.outcome(not guided[run.id])
            assert ConsistencyInstrumentor().flush(30)
            metrics = served.until(lambda now: now.sum("guideline_runs") == 40)
            ConsistencyInstrumentor().uninstrument()
        with store.read() as tx:
            assert {run.name: run.arm == "guided" for run in RUNS.where(tx, "relation = 'similar'")} == guided
    assert metrics.sum("guideline_retrievals_total", result="injected") == sum(guided.values())
    assert metrics.sum("guideline_mean_at_k_change_ratio", relation="related") == -1
    assert metrics.sum("guideline_mean_at_k_change_interval_ratio", relation="related", bound="upper") < 0


@every_library
async def test_calls_at_the_wire_get_the_text_once(library, instrument, collector):
    instrument(inject_guidelines=True)
    with Provider() as provider, otel_consistency.run("support"):
        for _, route, body in STREAMS.values():
            await post(
                library,
                provider.url + route,
                body,
                {"Content-Length": str(len(json.dumps(body, ensure_ascii=False).encode()))},
            )
    assert [request.body.count(b"Advice 1") for request in provider.requests] == [1] * len(STREAMS)
    assert ConsistencyInstrumentor().flush(30)
    assert collector.spans.count(b"Advice 1") == collector.spans.count(b"guidelines.arm") == len(STREAMS)


@pytest.mark.parametrize(
    ("framing", "added", "headers"),
    [
        ("AWS's", {}, {"X-Amz-Date": "20260101T000000Z"}),
        ("JSON lines", {"messages": [USER]}, {}),
        ("Gemini's", {"cachedContent": "cachedContents/1"}, {}),
    ],
)
async def test_a_request_that_must_not_change_gets_none_and_is_in_no_arm(
    framing, added, headers, instrument, collector
):
    _, route, body = STREAMS[framing]
    instrument(inject_guidelines=True)
    with Provider() as provider:
        await post(with_requests, provider.url + route, body | added, headers)
    assert (json.loads(provider.requests[0].body), collector.asked) == (body | added, [])


class Claude(Provider):
    """Signs its thinking, and refuses any that comes back under another system prompt."""

    numbers = itertools.count()

    def answer(self, request):
        body = json.loads(request.body)
        seal = hashlib.sha256(json.dumps(body.get("system")).encode()).hexdigest()
        replies = (message["content"] for message in body["messages"] if message["role"] == "assistant")
        if any(not block.get("signature", seal).startswith(seal) for reply in replies for block in reply):
            return Answer(b'{"error": {"message": "The block is bound to a different conversation."}}', 400)
        reply = Messages.reply({})
        thought = {"type": "thinking", "thinking": "Hm.", "signature": f"{seal}{next(self.numbers)}"}
        return Answer(json.dumps(reply | {"content": [thought, *reply["content"]]}).encode())


@pytest.fixture(params=["sdk", "async sdk", "wire"])
def talk(request):
    async def talk():
        """One more turn, in a run of its own. Gives the system prompts that were sent."""
        history.append({"role": "user", "content": TASK})
        body = {"model": "m", "max_tokens": 9, "system": "Be brief.", "messages": history}
        claude.requests.clear()
        with otel_consistency.run("support"):
            if request.param == "wire":
                reply = json.loads((await post(with_requests, f"{claude.url}/v1/messages", body))[2])
            elif request.param == "sdk":
                reply = client_of(anthropic.Anthropic, claude.url).messages.create(**body).to_dict()
            else:
                async with client_of(anthropic.AsyncAnthropic, claude.url) as client:
                    reply = (await client.messages.create(**body)).to_dict()
        history.append({"role": "assistant", "content": reply["content"]})
        return [json.loads(sent.body)["system"] for sent in claude.requests]

    history = []
    with Claude() as claude:
        yield talk


async def test_a_conversation_with_signed_thinking_keeps_its_text_from_run_to_run(
    instrument, collector, talk
):
    instrument(inject_guidelines=True)
    assert [await talk() for _ in range(3)] == [["Be brief.\n\nAdvice 1"]] * 3
    assert ConsistencyInstrumentor().flush(30)
    assert collector.spans.count(b"guidelines.arm") == 1  # The later runs were not assigned that text.


async def test_one_that_began_without_guidelines_gets_none(instrument, talk):
    await talk()
    instrument(inject_guidelines=True)
    assert [await talk() for _ in range(2)] == [["Be brief."]] * 2


async def test_one_that_began_with_them_in_another_process_is_refused_once_and_goes_on(instrument, talk):
    instrument(inject_guidelines=True)
    await talk()
    thinking._origins.clear()
    assert [await talk() for _ in range(2)] == [["Be brief."] * 2, ["Be brief."]]
