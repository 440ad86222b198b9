"""What a step is torn between must hold across steps."""

import json
import random

import pytest

from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.compare.forks import partings
from otel_consistency_collector.model import Decision
from otel_consistency_collector.patterns import SameDecisions
from otel_consistency_collector.patterns.splits import Split, answer_key, fork_key
from otel_consistency_collector.settings import Settings
from tests.support.provider import call

COMPARER = Comparer(Settings())
TOOLS = {"ship": {"properties": {"speed": {"enum": ["next_day", "2_day"]}}}, "crm.find": {}}


def together(*decisions):
    return Decision(tool_calls=tuple(each.tool_calls[0] for each in decisions))


def found(*candidates, live=None):
    answers = COMPARER.answers(
        [Decision(c) if isinstance(c, str) else c for c in candidates], tools=TOOLS, live=live
    )
    return partings(answers, answers.comparison(), TOOLS)


def titles(*candidates):
    return sorted({parting.fork.title for parting in found(*candidates)})


ORDER, USER = call("get_order", id="W-1"), call("get_user", id="u7")
CASES = {
    "`refund` or `replace`": (call("replace", id="W-1"), call("refund", id="W-1", amount=3)),
    "`refund.amount` differs": (call("refund", id="W-1", amount=3), call("refund", id="W-1", amount=30)),
    "`book.legs.to` differs": (call("book", legs=[{"to": "JFK"}]), call("book", legs=[{"to": "LAX"}])),
    "`set.stock.*` differs": (call("set", stock={"SKU-114": 1}), call("set", stock={"SKU-114": 2})),
    "`crm.find.city` differs": (call("crm.find", city="Paris"), call("crm.find", city="Lyon")),
    "`ship.speed`: `2_day` or `next_day`": (call("ship", speed="next_day"), call("ship", speed="2_day")),
    "`ship.insured`: `false` or `true`": (call("ship", insured=True), call("ship", insured=False)),
    "`search.limit`: given or left out": (call("search", limit=5), call("search")),
    "`send.body` differs": (call("send", body="You get $40 back."), call("send", body="You get $90 back.")),
    "`get_user`: also called or not called": (together(USER, ORDER), ORDER),
    "`get_user` or `search`": (together(USER, ORDER), together(ORDER, call("search"))),
    "`get_order` + `get_user` or `search`": (together(USER, ORDER), call("search")),
    "How many calls of `get_order`": (together(ORDER, call("get_order", id="W-2")), ORDER),
    "`get_user.id` differs": (together(USER, ORDER), together(ORDER, call("get_user", id="u8"))),
    "`get_order` or a reply": (ORDER, "What is your order number?"),
    "A refusal or a reply": (Decision("I can't help.", refusal=True), "Your refund of $40 is on its way."),
    "Replies that differ in the amount": ("I have refunded $40 to you.", "I have refunded $90 to you."),
    "A reply that says `no` or `yes`": ("Yes", "No."),
    "A reply that says `billing` or `technical`": ("Technical", "billing"),
    "Replies that state different answers": ("So the answer is 42.", "So the answer is 17."),
    "A question or a statement": ("Which flight do you mean?", "Your booking has been upgraded to business."),
    "`category`: `billing` or `sales`": ('{"category": "sales"}', '{"category": "billing"}'),
    "`action`: `ask` or `pay`": ('{"action": "pay", "to": "a1"}', '{"action": "ask", "what": "who"}'),
    "`Lookup` in text or `Search` in text": ("Action: Search[Oslo]", "Action: Lookup[Oslo]"),
    "Two versions of SQL": ("SELECT a FROM t WHERE b = 1", "SELECT a FROM t WHERE b = 2"),
    "The JSON answers differ in many places": tuple(
        json.dumps(dict.fromkeys("abcdefghijkl", n)) for n in (1, 2)
    ),
}


@pytest.mark.parametrize("title", CASES)
def test_a_fork_is_named_the_same_whichever_side_is_commoner(title):
    one, other = CASES[title]
    assert titles(one, one, other) == titles(other, other, one) == [title]


def test_a_further_call_does_not_hide_what_differs_in_the_shared_one():
    assert titles(together(USER, ORDER), call("get_order", id="W-2")) == [
        "`get_order.id` differs",
        "`get_user`: also called or not called",
    ]


def test_the_first_group_is_on_the_first_side():
    refund, replace = call("refund"), call("replace")
    for candidates in ([refund, replace, replace], [replace, refund, refund], [replace, replace, refund]):
        [(first, _, fork)] = found(*candidates)
        assert fork.options[0] == "`refund`" and first == (candidates[0] != refund)


def test_each_argument_that_differs_is_a_fork_and_a_rule_needs_them_all():
    candidates = [call("refund", amount=3, card="a1")] * 4 + [call("refund", amount=4, card="b2")]
    amount, card = (fork_key(each.fork) for each in found(*candidates))
    split = Split.of(candidates, None, COMPARER.compare(candidates), found(*candidates))
    assert split.shares(SameDecisions()) == {amount: 0.2, card: 0.2}
    assert split.shares(SameDecisions(frozenset({card}))) == {amount: 0.4, card: 0}
    assert split.corrected(SameDecisions(frozenset({card}))).stability == 0.6
    assert split.corrected(SameDecisions(frozenset({card, amount}))).stability == 1


def test_a_rule_does_not_bridge_two_decisions_that_it_is_not_about():
    candidates = [call("refund", amount=3), call("refund", amount=300), call("credit")]
    rule = SameDecisions(frozenset({fork_key(found(*candidates[1:])[0].fork)}))
    groups = rule.correct(COMPARER.compare(candidates), COMPARER, candidates).groups
    assert groups[0] != groups[1] and len(set(groups)) == 2


def test_a_rule_takes_in_a_live_decision_that_no_replay_repeated_and_settles_doubt():
    said, live = [Decision("Your parcel left the depot.")] * 3, Decision("It is on a lorry to you.")
    rule = SameDecisions.from_json({"answers": [[answer_key(said[0]), answer_key(live)]]})
    before = COMPARER.compare(said, live=live)
    after = rule.correct(before, COMPARER, said, live=live)
    assert (before.live_matches, bool(before.unsure_of_live)) == (0, True)
    assert (after.live_matches, after.unsure_of_live) == (3, ())
    doubted = COMPARER.compare([*said, live])
    assert doubted.unsure_pairs and rule.correct(doubted, COMPARER, [*said, live]).stability_range == (1, 1)


def test_shares_add_up_to_the_flip_rate_under_any_rules():
    chance, pool = random.Random(1), [each for pair in list(CASES.values())[:14] for each in pair]
    for _ in range(150):
        candidates = [
            Decision(c) if isinstance(c, str) else c for c in chance.choices(chance.sample(pool, 4), k=5)
        ]
        comparison = COMPARER.compare(candidates, tools=TOOLS)
        split = Split.from_json(Split.of(candidates, None, comparison, found(*candidates)).to_json())
        rules = SameDecisions(frozenset(key for *_, key in split.forks if chance.random() < 0.4))
        assert split.corrected(SameDecisions()).groups == comparison.groups
        assert sum(split.shares(SameDecisions()).values()) == pytest.approx(1 - comparison.stability)
        assert split.corrected(rules).stability >= comparison.stability
        assert sum(split.shares(rules).values()) <= 1 - split.corrected(rules).stability + 1e-9
