import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Decision, Request, ToolCall, Usage
from otel_consistency_collector.providers import Turn

CALLS = (ToolCall("track", '{"order":7}'), ToolCall("lookup", '{"name":"Zoë"}'))
REPLY = Decision("One moment.", CALLS)
QUESTION = {"role": "user", "content": "Where is it?"}
CONVERSING = [api for api in Api if not providers.SPECS[api].chat_api]


def conversation(api):
    """One history in each API's shape, with the reply copied in as an agent would."""
    response = providers.SPECS[api].simulate("m", [REPLY], Usage(3, 4))
    if api is Api.CHAT:
        message = response["choices"][0]["message"]
        results = [
            {"role": "tool", "tool_call_id": call["id"], "content": text}
            for call, text in zip(message["tool_calls"], ["Error: no parcel", "found"], strict=True)
        ]
        body = {"messages": [{"role": "developer", "content": "Be brief."}, QUESTION, message, *results]}
    elif api is Api.RESPONSES:
        results = [
            {"type": "function_call_output", "call_id": call["call_id"], "output": text}
            for call, text in zip(response["output"][1:], ["Error: no parcel", "found"], strict=True)
        ]
        thought = {"type": "reasoning", "summary": [], "encrypted_content": "x"}
        body = {"instructions": "Be brief.", "input": [QUESTION, thought, *response["output"], *results]}
    elif api is Api.GEMINI:
        said = response["candidates"][0]["content"]
        results = [
            {"functionResponse": {"name": "track", "response": {"result": "Error: no parcel"}}},
            {"function_response": {"name": "lookup", "response": {"output": "found"}}},
        ]
        # As the SDK's chats keep a streamed reply: a content for each chunk.
        chunks = [{"role": "model", "parts": [p]} for p in ({"text": "hm", "thought": True}, *said["parts"])]
        contents = [{"parts": [{"text": QUESTION["content"]}]}, *chunks, {"role": "user", "parts": results}]
        body = {"system_instruction": {"parts": {"text": "Be brief."}}, "contents": contents}
    elif api is Api.CONVERSE:
        said = response["output"]["message"]
        results = [
            {"toolResult": {"toolUseId": block["toolUse"]["toolUseId"], "content": [{"text": text}]}}
            for block, text in zip(said["content"][1:], ["Error: no parcel", "found"], strict=True)
        ]
        asked = {"role": "user", "content": [{"text": QUESTION["content"]}]}
        answered = {"role": "user", "content": [*results, {"cachePoint": {"type": "default"}}]}
        body = {"system": [{"text": "Be brief."}], "messages": [asked, said, answered]}
    elif api is Api.OLLAMA:
        results = [{"role": "tool", "content": text} for text in ("Error: no parcel", "found")]
        body = {
            "messages": [{"role": "system", "content": "Be brief."}, QUESTION, response["message"], *results]
        }
    elif api not in CONVERSING:
        return Request(api, {"model": "meta.llama", "prompt": QUESTION["content"]}), response
    else:
        results = [
            {"type": "tool_result", "tool_use_id": call["id"], "content": [{"type": "text", "text": text}]}
            for call, text in zip(response["content"][1:], ["Error: no parcel", "found"], strict=True)
        ]
        said = {
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": "hm"}, *response["content"]],
        }
        body = {"system": "Be brief.", "messages": [QUESTION, said, {"role": "user", "content": results}]}
    return Request(api, {"model": "m", **body}), response


@pytest.mark.parametrize("api", CONVERSING)
def test_one_conversation_reads_alike_in_every_api(api):
    request, response = conversation(api)
    assert providers.turns(request) == [
        Turn("system", "Be brief."),
        Turn("user", "Where is it?"),
        Turn("assistant", REPLY.text, CALLS),
        Turn("tool", "Error: no parcel", tool_name="track", is_error=True),
        Turn("tool", "found", tool_name="lookup"),
    ]
    assert providers.decision(api, response) == REPLY
    assert providers.usage(api, response) == Usage(3, 4)
    assert providers.check(request) is None


@pytest.mark.parametrize(
    ("api", "decision"),
    [
        *(
            (api, Decision("No.", refusal=True))
            for api in (Api.CHAT, Api.RESPONSES, Api.MESSAGES, Api.CONVERSE)
        ),
        *((api, each) for api in Api for each in (Decision("Then", cut_off=True), Decision())),
    ],
)
def test_refused_cut_and_empty_replies_are_decisions(api, decision):
    assert providers.decision(api, providers.SPECS[api].simulate("m", [decision], Usage())) == decision


@pytest.mark.parametrize(
    ("api", "response"),
    [
        (Api.CHAT, {"error": {"message": "busy"}}),
        (Api.CHAT, {"choices": [{"message": None}]}),
        (Api.CHAT, {"choices": [{"message": {"content": "par"}, "finish_reason": "content_filter"}]}),
        (Api.CHAT, {"choices": [{"message": {"content": "par"}, "error": {"code": 502}}]}),
        (Api.CHAT, {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}),
        (Api.RESPONSES, {"status": "queued", "output": []}),
        (Api.RESPONSES, {"status": "incomplete", "output": [{"type": "reasoning"}]}),
        (Api.MESSAGES, {"content": [{"type": "thinking", "thinking": "hm"}], "stop_reason": "max_tokens"}),
    ],
)
def test_what_is_no_decision(api, response):
    assert providers.decision(api, response) is None


def test_anthropic_usage_includes_cached_input():
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    assert providers.usage(Api.MESSAGES, {"usage": usage}) == Usage(
        321, 0, cache_read_tokens=20, cache_write_tokens=300
    )


@pytest.mark.parametrize(
    "message",
    [
        {"tool_calls": [{"function": {"name": "track", "arguments": '{"order":7}'}}]},
        {"tool_calls": [{"function": {"name": "track", "arguments": {"order": 7}}}]},
        {"function_call": {"name": "track", "arguments": '{"order":7}'}},
        {"content": [{"type": "tool_use", "name": "track", "input": {"order": 7}}]},
    ],
)
def test_message_styles(message):
    assert providers.message_decision(message) == Decision(tool_calls=CALLS[:1])


def test_sites():
    turns = providers.turns(conversation(Api.CHAT)[0])
    assert providers.site(turns[:2]) == "start"
    assert providers.site(turns[:4]) == "after:track"
    assert providers.site(turns) == providers.site([*turns, Turn("system", "Hurry.")]) == "after:lookup"
    assert providers.site([*turns, Turn("assistant", "Done."), Turn("user", "Thanks")]) == "after:user"


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        ("Error: no such user", True),
        ("ValueError: bad date", True),
        ("Error executing tool search", True),
        ("An error occurred while running the tool.", True),
        ('{"error": {"code": 4}}', True),
        ('{"status": "error"}', True),
        ('{"success": false}', True),
        ('{"error": null, "rows": 3}', False),
        ('{"rows": [{"error": "one row"}]}', False),
        ("Error rates fell last week", False),
        ("No error: all good", False),
    ],
)
def test_failed_tool_results(text, failed):
    (turn,) = providers.turns(Request(Api.CHAT, {"messages": [{"role": "tool", "content": text}]}))
    assert turn.is_error is failed


def test_media_is_a_short_placeholder_that_tells_images_apart():
    def shown(data, **marks):
        image = {"type": "image", "source": {"type": "base64", "data": data * 9000}, **marks}
        return providers.turns(Request(Api.MESSAGES, {"messages": [{"role": "user", "content": [image]}]}))[
            0
        ].text

    assert len(shown("a")) < 20
    assert shown("a") == shown("a", cache_control={"type": "ephemeral"}) != shown("b")


@pytest.mark.parametrize(
    ("api", "tool"),
    [
        (Api.CHAT, {"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}),
        (Api.RESPONSES, {"type": "namespace", "tools": [{"name": "f", "parameters": {"type": "object"}}]}),
        (Api.MESSAGES, {"name": "f", "input_schema": {"type": "object"}}),
    ],
)
def test_tool_schemas(api, tool):
    assert providers.tools(Request(api, {"tools": [tool]})) == {"f": {"type": "object"}}


@pytest.mark.parametrize("api", CONVERSING)
def test_system_text_goes_at_the_end_of_the_prompt_in_a_copy(api):
    request, _ = conversation(api)
    before = json.dumps(request.body)
    guided = providers.turns(providers.with_system_text(request, "Check twice."))
    gap = "\n" if api in (Api.GEMINI, Api.CONVERSE) else "\n\n"  # Their prompts are lists of parts.
    assert guided == [Turn("system", f"Be brief.{gap}Check twice."), *providers.turns(request)[1:]]
    assert json.dumps(request.body) == before
    bare = Request(api, {providers.history_field(api): [QUESTION]})
    assert providers.turns(providers.with_system_text(bare, "Check twice."))[0] == Turn(
        "system", "Check twice."
    )


WORDS = st.sampled_from(
    """role content type text name id tools tool_calls function arguments input output message messages
    system assistant tool user tool_use tool_result function_call function_call_output usage model status
    temperature max_tokens instructions choices source \ud800""".split()  # noqa: SIM905
)
JUNK = st.recursive(
    WORDS | st.none() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.slow
@given(st.sampled_from(Api), JUNK)
def test_junk_in_any_place_never_raises(api, junk):
    request, response = conversation(api)
    for holder, key in [*places(request.body), *places(response)]:
        kept, holder[key] = holder[key], junk
        turns = providers.turns(request)
        assert all(isinstance(turn.text, str) for turn in turns)
        assert providers.site(turns).startswith(("start", "after:"))
        assert providers.tools(providers.with_system_text(request, "x")) == providers.tools(request)
        providers.check(request), providers.decision(api, response), providers.usage(api, response)
        holder[key] = kept
