import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otel_consistency_collector.model import Decision
from tests.compare.helpers import call, compare, raw, same
from tests.support.needs import ROOT

HOSTILE = {
    "deep lists": "[" * 40_000 + "%s" + "]" * 40_000,
    "deep objects": '{"a":' * 500 + "%s" + "}" * 500,
    "huge document": '{"a": "' + "x" * 3_000_000 + '", "b": %s}',
    "huge text": "word " * 100_000 + "%s" + " word" * 100_000,
    "long text": "It is not so. " * 1000 + "Pay $%s.",
    "huge number": '{"a": ' + "9" * 50_000 + "%s}",
    "huge exponent": '{"a": %se999999999999999999999}',
    "deep code": "```python\n" + "(" * 5000 + "%s" + ")" * 5000 + "\n```",
    "long sum": "```python\nx = " + "1+" * 10_000 + "%s\n```",
    "deep sql": "SELECT " + "f(" * 2000 + "%s" + ")" * 2000,
    "open quotes": "{" + '"\\' * 20_000 + "%s",
    "controls": "\0\ud800\x1b %s",
}


@pytest.mark.slow
@pytest.mark.parametrize("template", HOSTILE.values(), ids=HOSTILE)
@pytest.mark.parametrize("wrap", [Decision, lambda text: raw("f", text)], ids=["reply", "arguments"])
def test_a_hostile_candidate_is_still_told_from_another(template, wrap):
    comparison = compare(wrap(template % 1), wrap(template % 1 + " "), wrap(template % 2))
    assert comparison.groups == (0, 0, 1)
    assert all(len(line) < 400 for line in comparison.differences)


def test_key_order_does_not_count_even_in_a_huge_call():
    assert same(call("f", a="x" * 200_000, b=1), call("f", b=1, a="x" * 200_000))


@pytest.mark.slow
def test_nested_unordered_lists_are_not_paired_in_every_way():
    def nested(start):
        return [[[start + 400 * x + 20 * y + z for z in range(20)] for y in range(20)] for x in range(20)]

    assert not same(call("f", tags=nested(0)), call("f", tags=nested(10_000)))


def test_nothing_is_executed(tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    compare(
        f"```python\n{touch}\n```",
        f"Action: f(a={touch})",
        raw("f", "{'a': " + touch + "}"),
        call("f", expression=touch),
        call("f", expression="9**9**9**9"),
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_parsers_do_not_echo_a_candidate():
    answers = ["x = 1if y else 2", "x = 2", "```sql\nSHOW secret\n```", "SELECT 1"]
    program = f"from tests.compare.helpers import compare; print(compare(*{answers!r}).groups)"
    result = subprocess.run([sys.executable, "-Wd", "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("(0, 1, 2, 3)\n", "")


PIECES = """``` ```python ```sql ```sh { } [ ] ( ) " ' : , . ? \\ Action: Thought: Final Answer:
<tool_call> <think> SELECT FROM x = def not please provide $ 1 000 May ſ İ ٣ ² 中 one hundred null - % pm
{"a": {"note":""".split()  # noqa: SIM905
texts = st.lists(st.sampled_from([*PIECES, " ", " ", "\n", "\0", "\ud800"]), max_size=14).map("".join)
decisions = st.builds(Decision, texts | st.text(), cut_off=st.booleans()) | st.builds(
    raw, st.just("f"), texts, st.booleans()
)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(decisions | texts.map(lambda text: call("f", note=text)), min_size=2, max_size=4))
def test_any_candidates_can_be_compared(candidates):
    comparison = compare(*candidates, candidates[0])
    assert comparison.groups[0] == comparison.groups[-1]
    assert all(line.isprintable() for line in comparison.differences)
    assert bool(comparison.differences) == any(comparison.groups)
