import pytest

from otel_consistency_collector.model import Decision, Kind, ToolCall
from tests.compare.helpers import call, compare, cut, raw, same, together

WHOLE = [
    "I will refund $100 to your Visa ending in 4421 by May 3. I can't refund the fee. Shall I go ahead?",
    '{"verdict": "deny", "reason": "It is late.", "amount": 1250, "items": [{"id": "A1"}, {"id": "B2"}]}',
    'Thought: I need the order.\nAction: get_order\nAction Input: {"id": "A1", "lines": [1, 20]}',
    "Run this:\n```python\nfor x in xs:\n    if x > 10:\n        print(x)\n```\nIt prints them.",
    "SELECT name, total FROM orders WHERE total > 100 ORDER BY total",
    '<think>Hm.</think><tool_call>{"name": "f", "arguments": {"a": 10}}</tool_call>',
]


@pytest.mark.parametrize("text", WHOLE)
def test_no_beginning_of_a_reply_is_a_flip_of_it(text):
    assert [text[:end] for end in range(len(text)) if not same(text, cut(text[:end]))] == []


def test_no_beginning_of_a_call_is_a_flip_of_it():
    text = '{"id": "A1", "amount": 100.5, "lines": [{"n": 1}, {"n": 22}], "rush": true}'
    respaced = text.replace(": ", ":")
    whole = raw("f", respaced)
    assert [text[:end] for end in range(len(text)) if not same(whole, raw("f", text[:end], True))] == []


@pytest.mark.parametrize(
    ("whole", "begun"),
    [
        ("I will refund $100 to your card.", cut("I will refund $1000 to your ca")),
        ("Your order can be returned for a refund.", cut("Your order cannot be returned because i")),
        (call("f", a=1, b=2), raw("f", '{"a": 5, "b', True)),
        (call("f", a=1), raw("g", '{"a', True)),
        (call("f", a={"x": 1, "y": 2}, b=3), raw("f", '{"a": {"x": 1}, "b": ', True)),
        ("```python\nx = load()\nsave(x)\n```", cut("```python\nx = drop()\nsa")),
        (call("f"), cut("Could you tell me your order number and th")),
    ],
)
def test_what_was_written_before_the_cut_still_counts(whole, begun):
    assert not same(whole, begun)


def test_a_reworded_beginning_is_no_flip():
    assert same("Your $40 refund goes to the Visa. Shall I send it?", cut("I'll refund $40 to your Vi"))


def test_later_calls_may_have_been_cut():
    begun = Decision(tool_calls=(ToolCall("f", "{}"),), cut_off=True)
    assert same(together(call("f"), call("g")), begun)


def test_a_cut_reply_does_not_bridge_two_decisions():
    comparison = compare(raw("f", '{"a": 1', True), call("f", a=10), call("f", a=10), call("f", a=11))
    assert comparison.groups == (0, 0, 0, 1)


def test_the_kind_is_that_of_the_whole_replies():
    assert compare(call("f"), cut("")).kind is Kind.TOOL_CALL
