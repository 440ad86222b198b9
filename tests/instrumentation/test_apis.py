"""Sites, and replies put together from their events."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency._apis import BY_PATH, chat, messages, read_reply, responses
from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Request
from tests.instrumentation.replies import APIS, event

# A turn is a user's message, a plain reply, or the tools that a reply calls, followed by their results.
turns = st.lists(
    st.sampled_from(["user", "assistant"]) | st.lists(st.sampled_from("abc"), min_size=1), max_size=6
)


def history(api, script):
    items = []
    for number, turn in enumerate(script):
        if isinstance(turn, str):
            items.append({"role": turn, "content": "text"})
            continue
        calls = {f"{number}-{index}": name for index, name in enumerate(turn)}
        if api is chat:
            made = [{"id": id, "type": "function", "function": {"name": name}} for id, name in calls.items()]
            items += [{"role": "assistant", "tool_calls": made}]
            items += [{"role": "tool", "tool_call_id": id, "content": "ok"} for id in calls]
        elif api is responses:
            items += [{"type": "function_call", "call_id": id, "name": name} for id, name in calls.items()]
            items += [{"type": "function_call_output", "call_id": id, "output": "ok"} for id in calls]
        else:
            made = [{"type": "tool_use", "id": id, "name": name, "input": {}} for id, name in calls.items()]
            results = [{"type": "tool_result", "tool_use_id": id, "content": "ok"} for id in calls]
            items += [{"role": "assistant", "content": made}, {"role": "user", "content": results}]
    return {"model": "model", api.HISTORY: items}


@given(st.sampled_from([chat, responses, messages]), turns)
def test_the_agent_and_the_processor_derive_the_same_site(api, script):
    body = history(api, script)
    assert api.site(body) == providers.site(providers.turns(Request(Api(api.NAME), body)))


@pytest.mark.parametrize("api", [chat, responses, messages])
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


@given(st.sampled_from(APIS), st.booleans(), st.floats(0, 1))
def test_a_stream_cut_anywhere_is_partial_or_holds_the_whole_decision(shape, has_tools, share):
    document = shape.reply({"tools": [{}] * has_tools})
    body, api = b"".join(shape.stream(document)), BY_PATH[shape.path]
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
