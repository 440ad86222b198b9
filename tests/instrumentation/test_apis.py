"""Sites, and replies put together from their events."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency._apis import chat, converse, gemini, invoke, messages, ollama, read_reply, responses
from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Request
from tests.instrumentation.replies import APIS, event, frame, invoke_chunk

BY_NAME = {api.NAME: api for api in (chat, responses, messages, gemini, converse, ollama)}

# A turn is a user's message, a plain reply, or the tools that a reply calls, followed by their results.
turns = st.lists(
    st.sampled_from(["user", "assistant"]) | st.lists(st.sampled_from("abc"), min_size=1), max_size=6
)


def history(api, script):
    items = []
    for number, turn in enumerate(script):
        if isinstance(turn, str):
            said = [{"text": "text"}] if api in (gemini, converse) else "text"
            items.append({"role": turn, "content": said})
            continue
        calls = {f"{number}-{index}": name for index, name in enumerate(turn)}
        if api is chat:
            made = [{"id": id, "type": "function", "function": {"name": name}} for id, name in calls.items()]
            items += [{"role": "assistant", "tool_calls": made}]
            items += [{"role": "tool", "tool_call_id": id, "content": "ok"} for id in calls]
        elif api is responses:
            items += [{"type": "function_call", "call_id": id, "name": name} for id, name in calls.items()]
            items += [{"type": "function_call_output", "call_id": id, "output": "ok"} for id in calls]
        elif api is ollama:
            items += [{"role": "assistant", "tool_calls": [{"function": {"name": name}} for name in turn]}]
            items += [
                {"role": "tool", "content": "ok"} | ({"tool_name": name} if number % 2 else {})
                for name in turn
            ]
        elif api is gemini:
            items += [{"role": "assistant", "content": [{"functionCall": {"name": name}} for name in turn]}]
            items += [{"role": "user", "content": [{"function_response": {"name": name}} for name in turn]}]
        elif api is converse:
            made = [{"toolUse": {"toolUseId": id, "name": name, "input": {}}} for id, name in calls.items()]
            results = [
                *({"toolResult": {"toolUseId": id}} for id in calls),
                {"cachePoint": {"type": "default"}},
            ]
            items += [{"role": "assistant", "content": made}, {"role": "user", "content": results}]
        else:
            made = [{"type": "tool_use", "id": id, "name": name, "input": {}} for id, name in calls.items()]
            results = [{"type": "tool_result", "tool_use_id": id, "content": "ok"} for id in calls]
            items += [{"role": "assistant", "content": made}, {"role": "user", "content": results}]
    if api is gemini:
        items = [
            {"role": item["role"].replace("assistant", "model"), "parts": item["content"]} for item in items
        ]
    return {"model": "model", api.HISTORY: items}


@pytest.mark.parametrize("api", BY_NAME.values())
@given(turns)
def test_the_agent_and_the_processor_derive_the_same_site(api, script):
    body = history(api, script)
    assert api.site(body) == providers.site(providers.turns(Request(Api(api.NAME), body)))


@pytest.mark.parametrize("api", BY_NAME.values())
@pytest.mark.parametrize(
    ("script", "site"),
    [
        (["user", "user"], "start"),
        (["user", ["a"], "user"], "after:user"),
        (["user", ["a"], ["c", "b"]], "after:b"),
    ],
)
def test_sites(api, script, site):
    assert api.site(history(api, script)) == site


def test_a_tool_is_named_even_where_the_provider_holds_the_history(client, instrument, steps):
    instrument(CAPTURE_RATE=0)
    first = client.responses.create(
        model="model", input="Hello", tools=[{"type": "function"}], conversation="conv_1"
    )
    result = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": "ok"}
    client.responses.create(model="model", input=[result], previous_response_id=first.id)
    client.responses.create(model="model", input="Thanks", previous_response_id=first.id)
    assert [step["agent_consistency.site"] for step in steps()] == ["start", "after:lookup", "after:user"]
    assert steps()[0]["gen_ai.conversation.id"] == "conv_1"


@pytest.mark.parametrize("shape", APIS)
@given(st.booleans(), st.floats(0, 1))
def test_a_stream_cut_anywhere_is_partial_or_holds_the_whole_decision(shape, has_tools, share):
    document = shape.reply({"tools": [{}] * has_tools})
    body, api = b"".join(shape.stream(document)), BY_NAME[shape.name]
    reply = read_reply(api, body[: round(len(body) * share)], True)
    assert reply.is_whole != ("agent_consistency.response.partial" in reply.attributes)
    assert not reply.is_whole or api.as_history(reply.document) == api.as_history(document)
    assert reply.is_whole or share < 1


def piece(arguments, name=None, **call):
    return {"function": {"name": name, "arguments": arguments}, **call}


@pytest.mark.parametrize(
    "pieces",
    [
        [
            piece("{", "a", index=0, id="1"),
            piece("[", "b", index=1, id="2"),
            piece("}", index=0),
            piece("]", index=1),
        ],
        [piece("{}", "a", index=0, id="1"), piece("[", "b", index=0, id="2"), piece("]", index=0)],
        [piece("{", "a", id="1"), piece("}"), piece("[]", "b", id="2")],
        [
            piece("{", "a", index=0, id="1"),
            piece("}", "a", index=0, id="1"),
            piece("[]", "b", index=1, id="2"),
        ],
    ],
    ids=["interleaved", "one index", "no index", "repeated names"],
)
def test_parallel_calls_stay_apart_however_a_server_numbers_them(pieces):
    chunks = [{"choices": [{"index": 0, "delta": {"tool_calls": [piece]}}]} for piece in pieces]
    body = b"".join(event(chunk, named=False) for chunk in chunks) + b"data: [DONE]\n\n"
    [choice] = json.loads(read_reply(chat, body, True).text())["choices"]
    calls = [(call["id"], *call["function"].values()) for call in choice["message"]["tool_calls"]]
    assert calls == [("1", "a", "{}"), ("2", "b", "[]")]


def assembled(api, *events):
    reply = read_reply(api, b"".join(events), True)
    assert reply.is_whole
    return reply.document


def test_no_word_is_lost_where_mistral_switches_between_parts_and_text():
    def thinking(text):
        return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}

    def text(words):
        return {"type": "text", "text": words}

    pieces = ["", [thinking("Only late returns")], [thinking(" cost extra."), text("No")], " fee", " is due."]
    chunks = [event({"choices": [{"delta": {"content": piece}}]}, named=False) for piece in pieces]
    [choice] = assembled(chat, *chunks, b"data: [DONE]\n\n")["choices"]
    assert choice["message"]["content"] == [thinking("Only late returns cost extra."), text("No fee is due.")]


def gemini_parts(*parts):
    chunks = [{"candidates": [{"content": {"parts": [part]}}]} for part in parts]
    chunks[-1]["candidates"][0]["finishReason"] = "STOP"
    document = assembled(gemini, *(event(chunk, named=False) for chunk in chunks))
    assert assembled(gemini, json.dumps(chunks).encode()) == document  # Without `alt=sse`.
    return document["candidates"][0]["content"]["parts"]


def test_geminis_thoughts_stay_apart_from_its_answer_and_its_signature_is_kept():
    thoughts = [{"text": text, "thought": True} for text in ("Hm", "m.")]
    assert gemini_parts(*thoughts, {"text": "Ye"}, {"text": "s"}, {"text": "", "thoughtSignature": "s"}) == [
        {"text": "Hmm.", "thought": True},
        {"text": "Yes", "thoughtSignature": "s"},
    ]


def test_arguments_that_vertex_streams_by_path_are_put_together():
    def more(path, **value):
        return {"functionCall": {"partialArgs": [{"jsonPath": path, **value}], "willContinue": True}}

    assert gemini_parts(
        {"functionCall": {"name": "ship", "willContinue": True}, "thoughtSignature": "s"},
        more("$.to.city", stringValue="Os", willContinue=True),
        more("$.to.city", stringValue="lo"),
        more("$.items[0]['unit price']", numberValue=0),
        more("$.items[1].gift", boolValue=False),
        more("$.note", nullValue=None),
        {"functionCall": {}},
        {"functionCall": {"name": "close"}},
    ) == [
        {
            "functionCall": {
                "name": "ship",
                "args": {"to": {"city": "Oslo"}, "items": [{"unit price": 0}, {"gift": False}], "note": None},
            },
            "thoughtSignature": "s",
        },
        {"functionCall": {"name": "close"}},
    ]


def test_converses_reasoning_keeps_its_signature_and_a_call_may_have_no_input():
    def delta(index, **piece):
        return frame("contentBlockDelta", {"contentBlockIndex": index, "delta": piece})

    call = {"toolUseId": "1", "name": "close"}
    document = assembled(
        converse,
        *(delta(0, reasoningContent=piece) for piece in ({"text": "Hm"}, {"text": "m."}, {"signature": "s"})),
        frame("contentBlockStart", {"contentBlockIndex": 1, "start": {"toolUse": call}}),
        frame("messageStop", {"stopReason": "tool_use"}),
    )
    assert document["output"]["message"]["content"] == [
        {"reasoningContent": {"reasoningText": {"text": "Hmm.", "signature": "s"}}},
        {"toolUse": call | {"input": {}}},
    ]


@pytest.mark.parametrize(
    "wrap", [lambda t, r: {"generation": t, **r}, lambda t, r: {"outputs": [{"text": t, **r}]}]
)
def test_the_text_of_a_bare_prompts_stream_is_joined(wrap):
    chunks = wrap("Ye", {"stop_reason": None}), wrap("s", {"stop_reason": "stop"})
    assert assembled(invoke, *map(invoke_chunk, chunks)) == wrap("Yes", {"stop_reason": "stop"})


@pytest.mark.parametrize("api", BY_NAME.values())
@given(st.sampled_from([b"", b"\0\0\0", b"[", b"{", b"data: ", frame("chunk", {})]), st.binary(max_size=40))
def test_no_bytes_make_reading_a_reply_raise(api, opening, rest):
    assert not read_reply(api, opening + rest, True).attributes.get("gen_ai.response.finish_reasons")
