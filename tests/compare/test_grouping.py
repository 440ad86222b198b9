import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otel_consistency_collector.compare import Comparer, reading
from otel_consistency_collector.settings import CompareSettings
from tests.compare.helpers import call, compare, cut, decision, raw, together

# Vague answers agree with several others, which is what could make the order matter.
ANSWERS = [
    "I will refund you.",
    "I will refund you $100.",
    "I will refund you $1000.",
    "You will get a refund of $100 on May 3.",
    "You will get a refund on May 4.",
    "I can't refund you.",
    "Shall I refund you?",
    cut("I will refund y"),
    cut(""),
    raw("refund", '{"amount": 1', True),
    call("refund", amount=100),
    call("refund", amount=1000),
    call("refund", amount=100, note="Item was broken"),
    call("refund", amount=100, note="Broken item, late too"),
    together(call("a"), call("b")),
    together(call("b"), call("a")),
    '{"ok": true, "reason": "late"}',
    '{"ok": true, "reason": "broken"}',
    '{"ok": true}',
]
answers = st.sampled_from(ANSWERS).map(decision)
sets = st.lists(answers, min_size=1, max_size=25)


def classes(candidates, comparison):
    members = {}
    for candidate, group in zip(candidates, comparison.groups, strict=True):
        members.setdefault(group, Counter())[candidate] += 1
    frozen = {group: frozenset(counts.items()) for group, counts in members.items()}
    return set(frozen.values()), frozen.get(comparison.live_group)


@pytest.mark.slow
@given(sets, answers, st.randoms())
def test_the_order_of_candidates_does_not_matter(candidates, live, chance):
    shuffled = chance.sample(candidates, len(candidates))
    first, second = compare(*candidates, live=live), compare(*shuffled, live=live)
    assert classes(candidates, first) == classes(shuffled, second)
    assert (first.differences, first.kind) == (second.differences, second.kind)


@given(sets, answers)
def test_the_live_decision_changes_nothing_else(candidates, live):
    alone, placed = compare(*candidates), compare(*candidates, live=live)
    assert (alone.groups, alone.differences, alone.kind) == (placed.groups, placed.differences, placed.kind)
    if live in candidates:
        assert placed.live_group == placed.groups[candidates.index(live)]


@given(sets)
def test_groups_are_numbered_as_they_appear_and_every_split_is_explained(candidates):
    comparison = compare(*candidates)
    seen = list(dict.fromkeys(comparison.groups))
    assert seen == list(range(len(seen)))
    assert bool(comparison.differences) == (len(seen) > 1)


def test_a_vague_answer_does_not_join_two_amounts():
    groups = compare("I will refund you $100.", "I will refund you.", "I will refund you $1000.").groups
    assert groups[0] != groups[2]


def test_the_live_decision_is_placed_by_meaning_or_nowhere():
    candidates = "The fee is $5.", "The fee is $6."
    assert compare(*candidates, live="It costs six dollars.").live_group == 1
    assert compare(*candidates, live="The fee is $7.").live_group is None


def test_no_candidates_are_no_error():
    comparison = compare(live="Hello")
    assert (comparison.groups, comparison.stability, comparison.live_group) == ((), None, None)


def test_equal_candidates_are_read_once(monkeypatch):
    read, original = [], reading.Reader.read
    monkeypatch.setattr(reading.Reader, "read", lambda self, each: read.append(each) or original(self, each))
    assert Counter(compare(*["It is $5."] * 198, "It is $6.", "It is $6.").groups) == {0: 198, 1: 2}
    assert len(read) == 2


@pytest.mark.slow
def test_many_distinct_candidates_are_still_grouped():
    candidates = [raw("f", '{"n":' + " " * (at // 20) + f"{at % 20}}}") for at in range(200)]
    assert compare(*candidates).groups == tuple(at % 20 for at in range(200))


@pytest.mark.slow
def test_threads_share_a_comparer():
    shared = Comparer(CompareSettings())
    work = [[decision(f"x = {at % 3}"), decision("y = 0"), *map(decision, ANSWERS[:6])] for at in range(60)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(6) as pool:
            results = list(pool.map(shared.compare, work))
    finally:
        sys.setswitchinterval(interval)
    assert results == [shared.compare(candidates) for candidates in work]
