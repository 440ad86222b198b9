import pytest

from tests.compare.helpers import call, compare, together


@pytest.mark.parametrize(
    ("candidates", "expected"),
    [
        (
            [call("refund", amount=1000)] * 2 + [call("refund", amount=100.0)] * 3,
            ["refund.amount: 100 (3) / 1000 (2)"],
        ),
        (
            [call("f", a=1, b=1)] * 3 + [call("f", a=2, b=1), call("f", a=1, b=2)],
            ["f.b: 1 (4) / 2 (1)", "f.a: 1 (4) / 2 (1)"],
        ),
        ([call("keep"), call("keep"), call("drop")], ["tool: keep (2) / drop (1)"]),
        ([call("f")] * 2 + [call("f", force=True)], ["f.force: absent (2) / true (1)"]),
        ([call("f", xs=[{"n": 1}])] * 2 + [call("f", xs=[{"n": 2}])], ["f.xs[0].n: 1 (2) / 2 (1)"]),
        ([together(call("a"), call("b", n=1))] * 2 + [call("a")], ["calls: [b(n: 1)] (2) / absent (1)"]),
        ([call("f")] * 2 + ["Shall I?"], ["decision: calls f (2) / Shall I? (1)"]),
        (['{"ok": true}'] * 2 + ['{"ok": false}'], ["ok: true (2) / false (1)"]),
        (["It is $5."] * 2 + ["That makes $50."], ["amount: $5 (2) / $50 (1)"]),
        (["x = min(a)"] * 2 + ["y = max(a)"], ["code: x = min(a) (2) / y = max(a) (1)"]),
        (
            ["SELECT a FROM t WHERE b = 1"] * 2 + ["SELECT a FROM t WHERE b = 2"],
            ["sql: WHERE b = 1 (2) / WHERE b = 2 (1)"],
        ),
        (
            ["SELECT a FROM t WHERE b = 1 LIMIT 3"] * 2 + ["SELECT a FROM t WHERE b = 1"],
            ["sql: LIMIT 3 (2) / absent (1)"],
        ),
    ],
)
def test_a_split_says_what_differs(candidates, expected):
    assert list(compare(*candidates).differences) == expected


def test_a_long_value_is_shown_where_it_differs():
    (line,) = compare(call("f", id="x" * 500 + "AAA"), call("f", id="x" * 500 + "BBB")).differences
    assert "AAA" in line
    assert "BBB" in line
    assert len(line) < 200


def test_a_difference_is_one_printable_line():
    (line,) = compare(call("f", id="\x1b[2J\n\0\ud800"), call("f", id="b")).differences
    assert line.isprintable()
