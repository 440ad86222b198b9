import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otel_consistency_collector.ingest.splicing import Splicer
from otel_consistency_collector.model import IncompleteRequestError
from otel_consistency_collector.providers.parsing import MAX_NESTING, parse

SYSTEM = {"role": "system", "content": 'Say "messages": [ and ], "tools": or },{" as you like. ' * 50}
TOOLS = [
    {"type": "function", "function": {"name": "find", "parameters": {"messages": [], "tools": [[1], 2]}}}
]
MESSAGES = st.sampled_from(
    [
        {"role": "user", "content": "a"},
        {"role": "user", "content": [{"text": "}, {"}, {"text": "é \ud83e"}], "x": [], "tools": 1},
        *(1, 12, None, "]", []),
    ]
)
PIECES = st.sampled_from(
    ["", "]", "[", "}", ",", '"', "\\", " ", "1", ', "x"', '], "messages": [', '],"":[', "],["]
)


def outcome(read, text):
    try:
        return json.dumps(read(text))
    except IncompleteRequestError as error:
        return error.skip


@settings(max_examples=300)
@given(st.data(), st.permutations(["model", "messages", "tools", 'a"messages']), st.sampled_from([None, 1]))
def test_a_request_reads_the_same_whatever_came_before_it(data, order, indent):
    splicer, history = Splicer(), []
    for _ in range(6):
        history = [*history[: data.draw(st.integers(0, 9))], *data.draw(st.lists(MESSAGES, max_size=2))]
        fields = {"model": "m", "messages": [SYSTEM, *history], "tools": TOOLS, 'a"messages': []}
        text = json.dumps({name: fields[name] for name in order}, indent=indent)
        if data.draw(st.booleans()):  # Damage it near a place where pieces meet.
            at = data.draw(st.sampled_from([at for at, char in enumerate(text) if char == "]"][-12:]))
            at += data.draw(st.integers(-1, 2))
            text = text[:at] + data.draw(PIECES) + text[at + data.draw(st.integers(0, 1)) :]
        assert outcome(splicer.parse, text) == outcome(parse, text)


def request(*messages):
    return json.dumps({"model": "m", "messages": [SYSTEM, *messages], "tools": TOOLS})


def test_what_requests_share_is_parsed_once():
    splicer, asked = Splicer(), {"role": "user", "content": "a"}
    *_, first, second, other = map(splicer.parse, [*[request(asked)] * 3, request(asked, "b"), request("c")])
    assert second["messages"][1] is first["messages"][1] and len(first["messages"]) == 2
    assert other["tools"] is first["tools"] and other["messages"][0] is first["messages"][0]


@pytest.mark.parametrize("depth", range(MAX_NESTING - 3, MAX_NESTING + 1))
def test_the_limit_on_nesting_is_the_same(depth):
    splicer, text = Splicer(), request(json.loads("[" * depth + "]" * depth))
    for _ in range(3):
        splicer.parse(request("a"))
    assert outcome(splicer.parse, text) == outcome(parse, text)
