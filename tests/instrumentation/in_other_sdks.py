"""Faults, guidelines and teams in the SDKs that we record at the wire. `test_environments.py` runs this."""

import gc
import json
import time

import boto3
import dspy
import litellm
import pytest
import strands
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from google import genai
from google.adk.agents import Agent
from google.adk.models import Gemini
from google.adk.runners import InMemoryRunner
from strands.models import BedrockModel
from strands.multiagent import GraphBuilder

from tests.instrumentation.replies import Chat, Converse, Messages, frame
from tests.instrumentation.servers import Answer

ASKED = [{"role": "user", "content": "Hello"}]
BLOCKS = [{"role": "user", "content": [{"text": "Hello"}]}]
SITE, AGENT = "agent_consistency.site", "gen_ai.agent.name"


@pytest.fixture
def bedrock(provider):
    return boto3.client("bedrock-runtime", endpoint_url=provider.url)


def lm(provider, **options):
    return dspy.LM("openai/model", "chat", api_base=provider.url, api_key="key", cache=False, **options)


@pytest.mark.parametrize("sdk", ["boto3", "google-genai", "litellm", "dspy"])
def test_an_sdks_retries_are_one_step(sdk, monkeypatch, provider, bedrock, instrument, steps):
    monkeypatch.setattr(time, "sleep", lambda seconds, sleep=time.sleep: sleep(min(seconds, 0.01)))
    provider.script = [Answer(b'{"error": {"message": "Busy"}}', 503)] * 2
    instrument()
    if sdk == "boto3":
        bedrock.converse(modelId="model", messages=BLOCKS)
    elif sdk == "google-genai":
        options = {"base_url": provider.url, "retry_options": {"attempts": 3}}
        with genai.Client(api_key="key", http_options=options) as client:
            client.models.generate_content(model="model", contents="Hello")
    elif sdk == "litellm":
        litellm.completion("anthropic/model", ASKED, api_base=provider.url, num_retries=3)
    else:
        lm(provider)("Hello")
    assert (len(provider.requests), [step.get("error.type") for step in steps()]) == (3, [None])


def test_boto3_raises_the_same_for_an_error_in_its_stream(provider, bedrock, instrument, steps):
    def observe():
        with pytest.raises(Exception, match="Too fast") as caught:
            list(bedrock.converse_stream(modelId="model", messages=BLOCKS)["stream"])
        return caught.type, str(caught.value)

    error = frame("throttlingException", {"message": "Too fast"}, "exception")
    provider.script = [Answer([*Converse.stream(Converse.reply({}))[:2], error])] * 2
    without = observe()
    instrument()
    assert observe() == without
    gc.collect()  # botocore leaves such a response open.
    assert [step["error.type"] for step in steps()] == ["provider_error"]


def test_guidelines_go_into_a_bedrock_request_before_it_is_signed(provider, endpoint, bedrock, instrument):
    endpoint.script = [Answer(b'{"text": "Advice", "arm": "guided", "relation": "same"}')]
    instrument(inject_guidelines=True, GUIDELINES_WAIT=10)
    bedrock.converse(modelId="model", messages=BLOCKS)
    [sent] = provider.requests
    assert json.loads(sent.body)["system"] == [{"text": "Advice"}]
    names = sent.headers["authorization"].split("SignedHeaders=")[1].split(",")[0].split(";")
    again = AWSRequest(
        "POST", provider.url + sent.path, {name: sent.headers[name] for name in names}, sent.body
    )
    again.context["timestamp"] = sent.headers["x-amz-date"]
    signer = SigV4Auth(Credentials("key", "key"), "bedrock", "eu-west-1")
    signed = signer.string_to_sign(again, signer.canonical_request(again))
    assert sent.headers["authorization"].endswith(signer.signature(signed, again))


@pytest.mark.parametrize("route", ["rust", "dspy"])
@pytest.mark.parametrize("fault", [None, "refused", "cut"])
async def test_a_client_with_its_own_sockets_notices_nothing(route, fault, provider, instrument, steps):
    async def observe():
        try:
            if route == "dspy":
                return await lm(provider, num_retries=0).acall("Hello")
            events = await litellm.anthropic.messages.acreate(
                9, ASKED, "anthropic/model", stream=True, api_base=provider.url
            )
            return type(events), b"".join([chunk async for chunk in events])
        except Exception as error:
            return type(error)

    opening = (
        Messages.stream(Messages.reply({}))[0] if route == "rust" else json.dumps(Chat.reply({}))[:9].encode()
    )
    answers = {"refused": Answer(b'{"error": {"message": "No"}}', 401), "cut": Answer([opening, None])}
    provider.script = [answers[fault]] * 2 if fault else []
    without = await observe()
    instrument()
    assert await observe() == without
    before, after = provider.requests
    [step] = steps()
    assert (after, step.request) == (before, json.loads(before.body))
    assert ("gen_ai.response.finish_reasons" in step) == (fault is None)


def test_the_predictors_of_a_dspy_program_name_its_sites(provider, instrument, steps):
    class Triage(dspy.Module):
        def __init__(self):
            self.classify, self.draft = dspy.Predict("text -> answer"), dspy.ChainOfThought("text -> answer")

        def forward(self, text):
            return self.draft(text=self.classify(text=text).answer)

    reply = Chat.reply({}, text='{"plan": "So.", "answer": "Yes"}')
    provider.script = [Answer(json.dumps(reply).encode())] * 2
    instrument()
    with dspy.context(lm=lm(provider), adapter=dspy.JSONAdapter()):
        Triage()(text="Hello")
    assert [(step[AGENT], step[SITE]) for step in steps()] == [("Triage", "classify"), ("Triage", "draft")]
    assert len({step.raw.trace_id for step in steps()}) == 1


def test_a_strands_graph_is_one_run(provider, instrument, steps):
    instrument()
    builder = GraphBuilder()
    for name in "finder", "writer":
        model = BedrockModel(model_id="model", endpoint_url=provider.url)
        builder.add_node(strands.Agent(model, name=name, callback_handler=None), name)
    builder.add_edge("finder", "writer")
    builder.build()("Hello")
    assert [step[AGENT] for step in steps()] == ["finder", "writer"]
    assert len({step.raw.trace_id for step in steps()}) == 1


async def test_adk_sessions_that_share_an_id_are_separate_conversations(provider, instrument, steps):
    agent = Agent(name="support", model=Gemini(model="model", base_url=provider.url))
    first, second = InMemoryRunner(agent), InMemoryRunner(agent)
    instrument()
    for runner, user in (first, "ann"), (first, "bob"), (second, "ann"), (first, "bob"), (first, "ann"):
        await runner.run_debug("Hello", user_id=user, session_id="chat", quiet=True)
    ids = [step["gen_ai.conversation.id"] for step in steps()]
    assert (ids[0], [ids.index(each) for each in ids]) == ("chat", [0, 1, 2, 1, 0])
