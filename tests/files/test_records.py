import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otel_consistency_collector.files import (
    MAX_NESTING,
    Problem,
    Record,
    UserFile,
    json_records,
    records,
    records_of,
)

LAYOUTS = {
    "lines": lambda values: "\n".join(map(json.dumps, values)),
    "blank lines": lambda values: "\n" + "\n \n".join(map(json.dumps, values)) + "\n\n",
    "joined files": lambda values: "".join(f"\ufeff{json.dumps(value)}\r\n" for value in values),
    "no line ends": lambda values: "".join(map(json.dumps, values)),
    "pretty documents": lambda values: "\n".join(json.dumps(value, indent=2) for value in values),
    "array": json.dumps,
    "pasted": lambda values: f"```json\n// Exported today\n{json.dumps(values, indent=1)}\n```",
    "pretty array": lambda values: json.dumps(values, indent=2),
    "array with tabs": lambda values: json.dumps(values, indent="\t"),
    "array with an item on each line": lambda values: "[\n" + ",\n".join(map(json.dumps, values)) + "\n]",
}
anything = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
objects = st.lists(st.fixed_dictionaries({"v": anything}), min_size=1, max_size=4)


def found_in(data, encoding=None):
    with UserFile(data, encoding) as file:
        file.name = "f"
        return list(records_of(file))


def read(text, encoding=None):
    found = found_in(text if isinstance(text, bytes) else text.encode(), encoding)
    return [r.value for r in found if isinstance(r, Record)], [p for p in found if isinstance(p, Problem)]


@pytest.mark.slow
@given(objects, st.sampled_from(sorted(LAYOUTS)))
def test_every_layout_gives_the_same_records(values, layout):
    assert read(LAYOUTS[layout](values)) == (values, [])


@pytest.mark.slow
@pytest.mark.parametrize("layout", sorted(LAYOUTS))
@settings(max_examples=15)
@given(before=objects, after=objects)
def test_a_bad_record_costs_only_itself(layout, before, after):
    text = LAYOUTS[layout]([*before, {"a": [{"b": "BAD"}], "c": {"d": 1}}, *after]).replace('"BAD"', "oops")
    values, problems = read(text)
    assert values == before + after
    assert len(problems) == 1


@given(objects, st.sampled_from(sorted(LAYOUTS)), st.integers(1, 20))
def test_records_before_a_cut_off_end_survive(values, layout, lost):
    text = LAYOUTS[layout]([*values, {"last": [{"a": 1}, {"b": "x" * 10}]}]).rstrip("\r\n\t ]`")
    found, problems = read(text[:-lost])
    assert found == values
    assert len(problems) == 1


@given(st.binary() | st.text('[]{}",:\\ \n1a').map(str.encode))
def test_no_input_raises_or_hangs(data):
    _, problems = read(data)
    assert all(problem.line >= 1 for problem in problems)


def test_each_bad_line_is_named_with_its_number_and_cause():
    values, problems = read('{"a": 1}\n\n{"a":\n{"a": 2}\n2026-01-01 started\n{\'a\': 3}\n{"a": 4}\n')
    assert values == [{"a": 1}, {"a": 2}, {"a": 4}]
    assert [problem.line for problem in problems] == [3, 5, 6]
    assert str(problems[0]).startswith("f, line 3: the JSON ends too early")
    assert "double quotes at column 2" in problems[2].cause


def test_an_array_that_is_never_closed_is_reported():
    values, (problem,) = read('[{"a": 1}, {"a": 2}')
    assert len(values) == 2
    assert "never closed" in problem.cause


def test_a_title_above_an_array_costs_only_itself():
    values, (problem,) = read('Results\n[{"a": 1}, {"a": 2}]')
    assert (len(values), problem.line) == (2, 1)


def test_items_know_their_array():
    found = found_in(b'[{"a": 1}, {"a": 2}\n[{"a": 3}]\n')
    assert [(r.line, r.array, r.item) for r in found if isinstance(r, Record)] == [
        (1, 1, 1),
        (1, 1, 2),
        (2, 2, 1),
    ]


@pytest.mark.parametrize(("depth", "kept"), [(MAX_NESTING, 2), (MAX_NESTING + 1, 1), (200_000, 1)])
@pytest.mark.slow
def test_the_nesting_limit(depth, kept):
    values, problems = read('{"a":' * depth + "1" + "}" * depth + '\n{"b": 1}')
    assert len(values) == kept
    assert ["nested over" in problem.cause for problem in problems] == [True] * (2 - kept)


def test_a_huge_number_is_a_problem_and_a_lone_surrogate_is_not():
    values, (problem,) = read('{"a": ' + "9" * 10_000 + '}\n{"a": "\\ud800\\u0000\u2028"}')
    assert values == [{"a": "\ud800\0\u2028"}]
    assert "too many digits" in problem.cause


def test_a_file_that_is_not_json_at_all_is_given_up_on():
    _, problems = read("words\n" * 100_000)
    assert len(problems) == 1001
    assert "the rest was not read" in problems[-1].cause


def test_a_missing_file_is_a_problem_of_the_whole_file(tmp_path):
    (problem,) = json_records(tmp_path / "absent")
    assert str(problem).startswith(f"{tmp_path / 'absent'}: it can't be read")


@pytest.mark.slow
@pytest.mark.parametrize("layout", sorted(LAYOUTS))
@pytest.mark.parametrize("block", [90, 131, 1000])
def test_where_a_block_ends_changes_nothing(monkeypatch, layout, block):
    values = [{"n": n, "text": "é😀" * n, "bad": "BAD" if n % 7 == 3 else 1.5e9} for n in range(60)]
    data = LAYOUTS[layout](values).replace('"BAD"', "oops").encode()

    def places():
        return [(each.line, getattr(each, "value", None)) for each in found_in(data)]

    whole = places()
    monkeypatch.setattr(records, "_BLOCK", block)
    assert places() == whole
    assert [value for _, value in whole] == [None if each["bad"] == "BAD" else each for each in values]


@pytest.mark.parametrize(("end", "encoding"), [(b"", None), (b'"}\n{"a": "b"}', "utf-8")])
def test_a_character_that_is_cut_costs_only_its_record(end, encoding):
    values, (problem,) = read('{"a": "é"}\n{"a": "€'.encode()[:-1] + end, encoding)
    assert values == [{"a": "é"}, *[{"a": "b"}] * bool(end)]
    assert problem.line == 2 and "not UTF-8" in problem.cause and "--encoding" in problem.cause
