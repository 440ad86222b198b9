"""The official clients accept what the simulated provider says."""

import anthropic
import openai

from otel_consistency_collector.model import Decision, ToolCall
from tests.support.provider import simulated

ARGUMENTS = '{"order": 7, "reason": "it arrived in pieces"}'
DECISION = Decision("I will refund that order now.", (ToolCall("refund", ARGUMENTS),))
HISTORY = [{"role": "user", "content": "Hi"}]


def test_openai_client():
    with simulated(DECISION) as provider, openai.OpenAI(base_url=provider.url, api_key="none") as client:
        whole = client.chat.completions.create(model="m", messages=HISTORY)
        with client.chat.completions.stream(model="m", messages=HISTORY) as stream:
            streamed = stream.get_final_completion()
        response = client.responses.create(model="m", input="Hi")
    for message in (whole.choices[0].message, streamed.choices[0].message):
        assert (message.content, message.tool_calls[0].function.arguments) == (DECISION.text, ARGUMENTS)
    assert (response.output_text, response.output[1].arguments) == (DECISION.text, ARGUMENTS)
    assert "simulated" in whole.system_fingerprint


def test_anthropic_client():
    with (
        simulated(DECISION) as provider,
        anthropic.Anthropic(base_url=provider.origin, api_key="none") as client,
    ):
        text, call = client.messages.create(model="m", max_tokens=99, messages=HISTORY).content
    assert (text.text, call.input["order"]) == (DECISION.text, 7)
