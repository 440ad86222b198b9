import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector.compare import Comparer, answers_to_judge, merge_judgement
from otel_consistency_collector.model import Comparison, Kind
from otel_consistency_collector.settings import CompareSettings
from tests.compare.helpers import call, compare, decision
from tests.compare.test_grouping import sets

RESTART, CYCLE = "Restart the router.", "Power-cycle your modem."
SMALL, VAGUE, LARGE = "I will refund you $100.", "I will refund you.", "I will refund you $1000."


def read(*candidates, live=None):
    comparer = Comparer(CompareSettings())
    return comparer.answers([decision(each) for each in candidates], live=live and decision(live))


def judged(candidates, *groups, live=None):
    answers = read(*candidates, live=live)
    label_of = {decision(each): label for label, group in enumerate(groups) for each in group}
    return merge_judgement(answers, [label_of.get(each) for each in answers_to_judge(answers)], judge="m")


def test_the_range_counts_unsure_pairs_each_way():
    comparison = Comparison((0, 0, 0, 1, 1), Kind.PROSE, unsure_pairs=((0, 2), (1, 2), (2, 3)))
    assert (comparison.stability, comparison.stability_range) == (0.4, (0.2, 0.5))
    assert (comparison.sure_flip_rate, comparison.unsure_share) == (0.5, 0.3)
    assert comparison.decided_by == "estimate"


def test_one_candidate_has_no_figures():
    comparison = compare("Hello")
    assert (comparison.stability_range, comparison.sure_flip_rate, comparison.unsure_share) == (None,) * 3


def test_a_comparison_survives_json():
    comparison = judged([SMALL, VAGUE, LARGE], [SMALL], [VAGUE], live=RESTART)
    assert Comparison.from_json(json.loads(json.dumps(comparison.to_json()))) == comparison


def test_sure_pairs_need_no_judge():
    answers = read(call("f", n=1), call("f", n=1.0), call("f", n=2))
    assert answers_to_judge(answers) == []
    assert (answers.comparison().stability_range, answers.comparison().decided_by) == (
        (1 / 3, 1 / 3),
        "rules",
    )


def test_a_judge_sees_one_of_each_sure_class():
    shown = answers_to_judge(read(RESTART, RESTART, RESTART.lower(), CYCLE, call("f")))
    assert shown == [decision(RESTART), decision(CYCLE)]


def test_a_judge_settles_unsure_pairs_either_way():
    candidates = [RESTART, RESTART.lower(), CYCLE]
    joined, split = (
        judged(candidates, [RESTART, RESTART.lower(), CYCLE]),
        judged([SMALL, VAGUE], [SMALL], [VAGUE]),
    )
    assert (joined.groups, joined.stability_range, joined.decided_by) == ((0, 0, 0), (1, 1), "judge")
    assert (split.groups, split.sure_flip_rate, split.judge) == ((0, 1), 1, "m")
    assert split.differences[0].startswith("judged: ")


def test_a_judge_cannot_join_two_amounts_through_a_vague_answer():
    comparison = judged([SMALL, VAGUE, LARGE], [SMALL, VAGUE, LARGE])
    assert comparison.groups[0] != comparison.groups[2]
    assert (comparison.unsure_pairs, comparison.judge) == (((0, 1), (1, 2)), None)


def test_an_answer_that_the_judge_did_not_see_stays_unsure():
    assert judged([RESTART, CYCLE, VAGUE], [RESTART, CYCLE]).unsure_pairs == ((0, 2), (1, 2))


def test_the_live_decision_is_judged_too():
    assert compare(RESTART, RESTART, live=CYCLE).unsure_of_live == (0, 1)
    comparison = judged([RESTART, RESTART], [RESTART, CYCLE], live=CYCLE)
    assert (comparison.live_group, comparison.unsure_of_live) == (0, ())


def test_a_label_is_needed_for_each_answer_shown():
    with pytest.raises(ValueError, match="zip"):
        merge_judgement(read(RESTART, CYCLE), [0], judge="m")


@given(sets, st.randoms())
def test_no_judgement_overrules_a_sure_verdict(candidates, chance):
    answers = read(*candidates)
    before = answers.comparison()
    labels = [chance.choice([0, 0, 1, 2, None]) for _ in answers_to_judge(answers)]
    after = merge_judgement(answers, labels, judge="m")
    for one, other in set(combinations(range(len(candidates)), 2)) - set(before.unsure_pairs):
        assert (before.groups[one] == before.groups[other]) == (after.groups[one] == after.groups[other])
    if len(candidates) > 1:
        low, high = after.stability_range
        assert low <= after.stability <= high
