import pytest
from pydantic import ValidationError

from otel_consistency_collector.model import InputError
from otel_consistency_collector.settings import CompareSettings
from tests.compare.helpers import call, compare, same


def test_an_ignored_argument_may_differ_or_be_missing():
    answers = call("f", a=1, nonce=1), call("f", a=1, nonce=2), call("f", a=1)
    for pattern in ("nonce", "f.nonce", "*.non*"):
        assert same(*answers, ignore_arguments=[pattern])
    for pattern in ("g.nonce", "once"):
        assert not same(*answers, ignore_arguments=[pattern])


def test_a_pattern_reaches_into_lists_answers_and_actions():
    assert same(call("f", xs=[{"at": 1}]), call("f", xs=[{"at": 2}]), ignore_arguments=["f.xs.at"])
    assert same('{"a": 1, "at": 1}', '{"a": 1, "at": 2}', ignore_arguments=["at"])
    assert same("Action: f(at=1)", "Action: f(at=2)", ignore_arguments=["f.at"])


@pytest.mark.parametrize(
    ("rule", "value", "near", "far"),
    [
        ("within:0.01", 10, 10.01, 9.98),
        ("within:5%", 100, 96, 90),
        ("caseless", "New York", "new  york", "Newark"),
        ("unordered", [1, 2], [2, 1], [1, 3]),
        ("prose", "broken screen", "screen damaged", "lost parcel"),
        ("code", "a+b", "a + b", "a - b"),
        ("sql", "a = 1", "A=1", "a = 2"),
    ],
)
def test_a_rule_loosens_only_as_far_as_it_says(rule, value, near, far):
    answers = call("f", x=value), call("f", x=near), call("f", x=far)
    assert compare(*answers).groups == (0, 1, 2)
    assert compare(*answers, loosen_arguments={"f.x": rule}).groups == (0, 0, 1)


def test_exact_overrules_a_guess():
    answers = '{"a": 1, "reason": "Too old."}', '{"a": 1, "reason": "too old"}'
    assert same(*answers)
    assert not same(*answers, loosen_arguments={"reason": "exact"})


@pytest.mark.parametrize("rule", ["fuzzy", "within:", "within:-1", "within:nan"])
def test_a_bad_rule_is_refused_at_the_start(rule):
    with pytest.raises(InputError, match="within:"):
        compare(loosen_arguments={"x": rule})


def test_half_a_judge_is_refused():
    with pytest.raises(ValidationError, match="judge_model"):
        CompareSettings(judge_url="http://127.0.0.1:1/v1")


PLUGIN = """
class Digits:
    def same(self, left, right):
        ours, theirs = ("".join(filter(str.isdigit, value)) for value in (left, right))
        return ours == theirs if ours and theirs else None
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "digit_comparator.py").write_text(PLUGIN)
    metadata = tmp_path / "digit_comparator-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: digit-comparator\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[otel_consistency.comparators]\ndigits = digit_comparator:Digits\nabsent = digit_comparator:Absent\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_an_installed_comparator_acts_only_where_it_is_named(installed):
    answers = call("dial", phone="555-0142"), call("dial", phone="(555) 0142"), call("dial", phone="555-0143")
    assert compare(*answers).groups == (0, 1, 2)
    assert compare(*answers, loosen_arguments={"phone": "digits"}).groups == (0, 0, 1)


def test_a_comparator_of_replies_may_leave_a_pair_to_the_default(installed):
    assert same("Approve 12.", "Deny 12.", reply_comparator="digits")
    assert compare("Approved.", "approved", "Denied.", reply_comparator="digits").groups == (0, 0, 1)


def test_a_failing_comparator_falls_back_and_is_reported_once(installed, caplog):
    answers = call("f", x=1), call("f", x=2), call("f", x=3)
    assert compare(*answers, loosen_arguments={"x": "digits"}).groups == (0, 1, 2)
    assert [record.getMessage() for record in caplog.records] == [
        "Comparator digits raised TypeError; the default is used."
    ]


def test_a_comparator_that_cannot_be_loaded_is_named(installed):
    with pytest.raises(InputError, match="'absent' can't be loaded"):
        compare(reply_comparator="absent")
