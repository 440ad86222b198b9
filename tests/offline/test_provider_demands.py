"""`analyze` gives a provider all that it demands."""

import json

from google.protobuf.json_format import MessageToDict

from otel_consistency_collector import forecast
from tests.support import spans
from tests.support.provider import error, simulated
from tests.support.recordings import conversation, invoke, write_lines

SIGNED = {"google": {"thought_signature": "c2lnbmF0dXJlLTE="}}


def stabilities(path, provider):
    (run,) = json.loads(invoke("analyze", path, "--replay-url", provider.url, "--json").stdout)["runs"]
    return [step["stability"] for step in run["steps"]]


def test_a_saved_call_goes_back_with_its_thought_signature(tmp_path):
    def calls(messages):
        return [call for message in messages for call in message.get("tool_calls", ())]

    def is_unsigned(received):
        return any(call.get("extra_content") != SIGNED for call in calls(received.body["messages"]))

    run = conversation(model="gemini-3-flash-preview")
    for call in calls(run["messages"]):
        call["extra_content"] = SIGNED
    with simulated() as provider:
        provider.fail(error(400, "Function call is missing a thought_signature."), when=is_unsigned)
        assert stabilities(write_lines(tmp_path / "run.json", run), provider) == [1, 1, 1]
    assert any(calls(received.body["messages"]) for received in provider.requests)


def test_a_model_that_only_streams_is_scored(tmp_path):
    body = {"model": "qwq-plus", "stream": True, "messages": [{"role": "user", "content": "Is 91 a prime?"}]}
    traces = MessageToDict(spans.export([spans.step(body, spans.reply("No."))]))
    with simulated("No.") as provider:
        provider.fail(
            error(400, "This model only support stream mode"), when=lambda r: "stream" not in r.body
        )
        assert stabilities(write_lines(tmp_path / "traces.json", traces), provider) == [1]


def test_a_forecast_for_claude_counts_on_its_cache_with_or_without_n():
    run = conversation(model="claude-sonnet-4-5", temperature=0)
    run["messages"][0]["content"] *= 1000
    expected = forecast(run, mode="faithful")
    assert expected.cost == expected.cost_without_n
    assert 0.33 < expected.cost.money / (expected.cost.input_tokens * 3e-6) < 0.35
