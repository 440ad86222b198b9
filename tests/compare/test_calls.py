import pytest

from otel_consistency_collector.model import Decision
from tests.compare.helpers import call, compare, raw, same, together


@pytest.mark.slow
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ('{"a": 1, "b": [2]}', '{"b":[2.0],\n"a":1e0}'),
        ("", "{ }"),
        ('{"a": 1, "b": null}', '{"a": 1}'),
        ('{"count": "150"}', '{"count": 150}'),
        ('{"unit_price": "10.50"}', '{"unit_price": 10.5}'),
        ('{"city": "S\\u00e3o"}', '{"city": "São"}'),
        ('{"tags": ["a", "b"]}', '{"tags": ["b", "a"]}'),
        ('{"a": NaN}', '{"a":NaN}'),
        ("{'a': True}", '{"a": true,}'),
        ('{"query": "rotate API key"}', '{"query": "how to rotate API keys"}'),
        ('{"q": "SELECT a FROM t"}', '{"q": "select a\\nfrom t;"}'),
        ('{"expression": "1+2"}', '{"expression": "2 + 1"}'),
        ('{"a": broken', '{"a":  broken'),
    ],
)
def test_spelling_of_arguments_does_not_count(left, right):
    assert same(raw("f", left), raw("f", right))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ('{"a": 100}', '{"a": 1000}'),
        ('{"a": true}', '{"a": 1}'),
        ('{"a": false}', "{}"),
        ('{"a": 0}', "{}"),
        ('{"a": 9007199254740993}', '{"a": 9007199254740992}'),
        ('{"a": 0.10000000000000000001}', '{"a": 0.1}'),
        ('{"zip": "007"}', '{"zip": "7"}'),
        ('{"version": "1.10"}', '{"version": "1.1"}'),
        ('{"key": "Ab"}', '{"key": "ab"}'),
        ('{"code": "SAVE10"}', '{"code": "SAVE20"}'),
        ('{"stops": ["a", "b"]}', '{"stops": ["b", "a"]}'),
        ('{"tags": ["a", "a"]}', '{"tags": ["a"]}'),
        ('{"query": "C++"}', '{"query": "C#"}'),
        ('{"query": "status:open -label:bug"}', '{"query": "status:open label:bug"}'),
        ('{"query": "price > 5"}', '{"query": "price < 5"}'),
        ('{"path": "my old tax files 2024/a b.txt"}', '{"path": "my old tax file 2024/a b.txt"}'),
        ('{"a": 1}', '{"a": 1} trailing'),
        ('{"a": broken', '{"a": other'),
    ],
)
def test_values_count(left, right):
    assert not same(raw("f", left), raw("f", right))


def test_parallel_calls_are_a_multiset():
    a, b = call("get", id=1), call("get", id=2)
    assert same(together(a, b), together(b, a))
    assert not same(together(a, b), together(a, a))
    assert not same(together(a, a), a)


def test_parallel_calls_pair_up_by_likeness():
    first = together(call("search", query="cheap hotels Rome"), call("search", query="train times Pisa"))
    second = together(call("search", query="Pisa train times"), call("search", query="hotels in Rome, cheap"))
    assert same(first, second)


def test_narration_beside_a_call_does_not_count():
    assert same(call("f"), Decision("One moment.", call("f").tool_calls))


def test_defaults_count_as_given_at_any_depth():
    schema = {
        "properties": {
            "limit": {"type": "integer", "default": 10},
            "page": {"anyOf": [{"$ref": "#/$defs/Page"}, {"type": "null"}]},
        },
        "$defs": {"Page": {"properties": {"size": {"default": 0.5}}}},
    }
    tools = {"f": schema}
    assert same(call("f", page={}), call("f", limit=10, page={"size": 0.5}), tools=tools)
    assert compare(call("f"), call("f"), call("f", limit=5), tools=tools).differences == (
        "f.limit: 10 (2) / 5 (1)",
    )
    assert not same(call("f"), call("f", limit=None), tools=tools)


def test_the_schema_marks_sets_and_enums():
    tools = {"f": {"properties": {"xs": {"uniqueItems": True}, "reason": {"enum": []}}}}
    assert same(call("f", xs=[1, 2]), call("f", xs=[2, 1]), tools=tools)
    answers = call("f", reason="item broken"), call("f", reason="item damaged")
    assert same(*answers)
    assert not same(*answers, tools=tools)


@pytest.mark.parametrize(
    "schema",
    [{"properties": 3}, {"$ref": "#"}, {"properties": {"a": {"anyOf": 1, "items": [1]}}}, {"$ref": 5}],
)
def test_a_broken_schema_is_no_schema(schema):
    assert compare(call("f", a=[1]), call("f", a=[2]), tools={"f": schema}).groups == (0, 1)


def test_a_tool_is_counted_for_every_candidate_that_calls_it():
    refunds = [call("refund", amount=amount) for amount in (1, 1, 1, 2)]
    assert set(compare(*refunds, call("escalate")).differences) == {
        "tool: refund (4) / escalate (1)",
        "refund.amount: 1 (3) / 2 (1)",
    }
