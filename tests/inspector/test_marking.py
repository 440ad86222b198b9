import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector.inspector.marking import LONGEST, _shared, marked
from otel_consistency_collector.inspector.views.content import answers
from otel_consistency_collector.model import Decision, ToolCall


def marks(shown):
    return [piece.text for piece in shown.pieces if piece.differs]


def longest_common(one, other):
    row = [0] * (len(other) + 1)
    for token in one:
        above, row = row, [0]
        for at, own in enumerate(other):
            row.append(above[at] + 1 if own == token else max(above[at + 1], row[at]))
    return row[-1]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Refund 149.00 today.", "Refund 161.50 today."], [["149.00"], ["161.50"]]),
        (["You can cancel.", "You can not cancel."], [[], ["not "]]),
        (["Take the red car", "Take a blue car", "Take the red bus"], [["the red"], ["a blue"], ["bus"]]),
        (["请退款给客户", "请换货给客户"], [["退款"], ["换货"]]),
        (["alone"], [[]]),
        (["", "yes"], [[], ["yes"]]),
    ],
)
def test_only_what_differs_is_marked(texts, expected):
    assert list(map(marks, marked(texts))) == expected


@given(st.text("abc", max_size=30), st.text("abc", max_size=30))
def test_the_shared_tokens_are_a_longest_common_subsequence(one, other):
    left, right = _shared(one, other)
    assert [one[at] for at in sorted(left)] == [other[at] for at in sorted(right)]
    assert len(left) == longest_common(one, other)


@given(st.lists(st.text(st.characters() | st.sampled_from("a \n1.\ud83d")), min_size=1, max_size=4))
def test_no_character_is_lost_or_added(texts):
    assert ["".join(piece.text for piece in shown.pieces) for shown in marked(texts)] == texts


def test_a_difference_deep_in_a_huge_text_is_found():
    texts = ["a b " * 500_000 + word + " c" * 500_000 for word in ("yes", "no")]
    first, second = marked(texts)
    assert (marks(first)[0], marks(second)[0]) == ("yes", "no")
    assert first.cut_before + LONGEST + first.cut_after == len(texts[0])


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ('{"a":1,"b":2}', '{ "b": 3, "a": 1 }', ["3"]),
        ('{"a": 0.10000000000000000001}', '{"a": 0.10000000000000000002}', ["0.10000000000000000002"]),
        ('{"a": 1, "a": 5}', '{"a": 2, "a": 5}', ["2"]),
        ('{"a": 1', '{"a": 2', ["2"]),
        ("[" * 4000 + "1", "[" * 4000 + "2", ["2"]),
    ],
    ids=["order", "digits", "repeated key", "broken", "deep"],
)
def test_tidying_arguments_neither_makes_nor_hides_a_difference(one, other, expected):
    _, second = answers([Decision(tool_calls=(ToolCall("f", text),)) for text in (one, other)])
    assert marks(second.shown) == expected
