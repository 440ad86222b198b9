"""What is particular to the three APIs: what may be sent again, usage, cache points and redaction."""

import pytest

from otel_consistency_collector import providers
from otel_consistency_collector.ingest.redaction import Redactor
from otel_consistency_collector.model import Api, Content, Decision, Fidelity, Request, Skip, Usage
from otel_consistency_collector.providers.logprobs import Token
from tests.support.replay import BODIES

GEMINI, CONVERSE, OLLAMA = Api.GEMINI, Api.CONVERSE, Api.OLLAMA
HOSTED, STATE, UNSAFE = Skip.HOSTED_TOOL, Skip.SERVER_STATE, Skip.UNSAFE_FIELD
POINT = {"cachePoint": {"type": "default"}}


def request(api, **fields):
    return Request(api, {"model": "m", **BODIES[api], **fields})


def parts(*items):
    return {"contents": [{"role": "user", "parts": list(items)}]}


def blocks(*items):
    return {"messages": [{"role": "user", "content": list(items)}]}


@pytest.mark.parametrize(
    ("api", "fields", "verdict"),
    [
        (GEMINI, {"tools": [{"function_declarations": [{"name": "f"}], "google_search": None}]}, None),
        (GEMINI, {"tools": {"computerUse": {}}, "safety_settings": [], "labels": {"a": "b"}}, None),
        (GEMINI, {"tools": [{"functionDeclarations": [], "googleSearch": {}}]}, HOSTED),
        (GEMINI, {"tools": [{"mcp_servers": [{}]}]}, HOSTED),
        (GEMINI, {"tools": [{"someNewTool": {}}]}, HOSTED),
        (GEMINI, parts({"executable_code": {}}), HOSTED),
        (GEMINI, {"cached_content": "cachedContents/1"}, STATE),
        (
            GEMINI,
            parts({"fileData": {"fileUri": "https://generativelanguage.googleapis.com/v1/files/a"}}),
            STATE,
        ),
        (GEMINI, parts({"fileData": {"fileUri": "gs://bucket/a.pdf"}}), None),
        (GEMINI, {"outputConfig": {"gcsUri": "gs://bucket"}}, UNSAFE),
        (GEMINI, parts("text"), Skip.MALFORMED),
        (CONVERSE, {"guardrailConfig": {"guardrailIdentifier": "g"}, "system": [{"text": "a"}, POINT]}, None),
        (CONVERSE, {"additionalModelRequestFields": {"thinking": {}, "anthropic_beta": ["b"]}}, None),
        (CONVERSE, {"additionalModelRequestFields": {"tools": [{"type": "bash_20250124"}]}}, None),
        (CONVERSE, {"additionalModelRequestFields": {"tools": [{"type": "web_search_20250305"}]}}, HOSTED),
        (CONVERSE, {"additionalModelRequestFields": {"mcp_servers": [{}]}}, HOSTED),
        (CONVERSE, {"additionalModelRequestFields": {"new": 1}}, UNSAFE),
        (CONVERSE, {"toolConfig": {"tools": [{"systemTool": {"name": "nova_grounding"}}]}}, HOSTED),
        (CONVERSE, blocks({"toolAddition": {"tool": {"serverName": "s"}}}), HOSTED),
        (CONVERSE, blocks({"toolResult": {"content": [{"new": 1}]}}), UNSAFE),
        (CONVERSE, {"model": "arn:aws:bedrock:us-east-1:1:prompt/P:1"}, STATE),
        (Api.INVOKE, {"model": "stability.sd3-large-v1:0"}, Skip.UNSUPPORTED_API),
        (OLLAMA, {"think": "high", "format": "json", "options": {"num_ctx": 8192}}, None),
        (OLLAMA, {"tools": [{"type": "web_search"}]}, HOSTED),
        (Api.OLLAMA_GENERATE, {"width": 512}, UNSAFE),
    ],
)
def test_only_what_has_no_side_effect_is_replayed(api, fields, verdict):
    assert providers.check(request(api, **fields)) is verdict


def test_usage_counts_thoughts_and_cached_tokens_once():
    counts = {"promptTokenCount": 100, "cachedContentTokenCount": 80, "candidatesTokenCount": 5}
    gemini = providers.usage(GEMINI, {"usageMetadata": counts | {"thoughtsTokenCount": 40}})
    assert gemini == Usage(100, 45, cache_read_tokens=80)
    counts = {"inputTokens": 5, "cacheReadInputTokens": 80, "cacheWriteInputTokens": 15, "outputTokens": 9}
    assert providers.usage(CONVERSE, {"usage": counts}) == Usage(
        100, 9, cache_read_tokens=80, cache_write_tokens=15
    )


@pytest.mark.parametrize(
    ("api", "response", "decision"),
    [
        (GEMINI, {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, Decision.malformed()),
        (GEMINI, {"candidates": [{"finishReason": "SAFETY", "content": {"parts": [{"text": "a"}]}}]}, None),
        (GEMINI, {"candidates": [{"finishReason": "MAX_TOKENS", "content": {}}]}, None),  # It only thought.
        (CONVERSE, {"output": {}, "stopReason": "malformed_tool_use"}, Decision.malformed()),
        (CONVERSE, {"output": {}, "stopReason": "content_filtered"}, None),
        (Api.INVOKE, {"outputs": [{"text": "a", "stop_reason": "length"}]}, Decision("a", cut_off=True)),
        (OLLAMA, {"message": {"content": "a"}, "done": False}, None),
    ],
)
def test_a_rejected_call_is_a_decision_and_a_filtered_reply_is_none(api, response, decision):
    assert providers.decisions(api, response) == [decision]


def test_only_models_that_take_cache_points_get_them():
    def marked(model):
        spec = providers.SPECS[CONVERSE]
        return len(
            spec.cache_marks(
                spec.with_cache_marks(request(CONVERSE, model=model, system=[{"text": "a"}]).body)
            )
        )

    models = (
        "eu.anthropic.claude-haiku-4-5-v1:0",
        "amazon.nova-pro-v1:0",
        "anthropic.claude-3-haiku",
        "meta.llama3",
    )
    assert list(map(marked, models)) == [2, 2, 0, 0]


def test_log_probabilities_are_read():
    red, blue = {"token": "Red", "logProbability": -0.5}, {"token": "Blue", "logProbability": -1.0}
    result = {"chosenCandidates": [red], "topCandidates": [{"candidates": [red, blue]}]}
    expected = [Token("Red", {"Red": -0.5, "Blue": -1.0})]
    assert providers.SPECS[GEMINI].logprobs.read({"candidates": [{"logprobsResult": result}]}) == expected
    entry = {"token": "Red", "logprob": -0.5, "top_logprobs": [{"token": "Blue", "logprob": -1.0}]}
    assert providers.SPECS[OLLAMA].logprobs.read({"logprobs": [entry]}) == expected


def test_redaction_reaches_arguments_and_spares_what_is_encoded():
    def redacted(api, fields):
        content = Content(request(api, **fields), None, Fidelity.EXACT)
        return Redactor([r"\d{4}"]).content(content).request.body

    image = {"inlineData": {"mimeType": "image/png", "data": "AA1234AA"}}
    call = {"functionCall": {"name": "f", "args": {"id": 1234}}, "thoughtSignature": "s1234"}
    hidden = {**call, "functionCall": {"name": "f", "args": {"id": "[REDACTED]"}}}
    assert redacted(GEMINI, parts(image, call))["contents"] == parts(image, hidden)["contents"]

    thought = {"reasoningContent": {"reasoningText": {"text": "It is 1234.", "signature": "s"}}}
    use = {"toolUse": {"toolUseId": "t1234", "name": "f", "input": {"id": "1234"}}}
    (message,) = redacted(CONVERSE, {"messages": [{"role": "assistant", "content": [thought, use]}]})[
        "messages"
    ]
    assert message["content"] == [{"toolUse": {**use["toolUse"], "input": {"id": "[REDACTED]"}}}]
