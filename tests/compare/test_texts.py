import pytest

from otel_consistency_collector.compare import kind_of
from otel_consistency_collector.model import Decision, Kind
from tests.compare.helpers import call, compare, same


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("", Kind.PROSE),
        ("Select a plan from the list.", Kind.PROSE),
        ("Update your card and set a limit", Kind.PROSE),
        ("[1] says so.", Kind.PROSE),
        ("Details:\n- **Action:** Cancel the order\n- Fee: $5", Kind.PROSE),
        ('{"a": 1}', Kind.JSON),
        ('Here it is:\n```\n{"a": 1}\n```', Kind.JSON),
        ('<think>hm</think>{"a": 1}', Kind.JSON),
        ("select name from users", Kind.SQL),
        ("```sql\nSELECT 1\n```", Kind.SQL),
        ("import os\nprint(os.name)", Kind.CODE),
        ("Thought: run it\n```python\nprint(1)\n```", Kind.CODE),
        ("Thought: run it\n<code>\nprint(1)\n</code>", Kind.CODE),
        ("Run <code>make</code> first.", Kind.PROSE),
        ("Thought: hm\nAction: Search[x]", Kind.ACTION),
        ("Thought: hm\nFinal Answer: 3", Kind.ACTION),
        ('<tool_call>{"name": "f", "arguments": {}}</tool_call>', Kind.ACTION),
    ],
)
def test_the_kind_is_detected(text, kind):
    assert kind_of(Decision(text)) is kind


def test_a_call_and_a_question_are_mixed_and_differ():
    comparison = compare(call("cancel"), call("cancel"), "Shall I cancel?")
    assert (comparison.kind, comparison.groups) == (Kind.MIXED, (0, 0, 1))


def test_refusals_are_one_decision_however_they_are_marked():
    marked = Decision("I won't.", refusal=True)
    assert same(marked, Decision("Nope", refusal=True), "Sorry, I can't help with that.")
    assert not same(marked, "Here is the recipe.")


SAME = [
    ('{"ok": true, "reason": "It is new."}', '{"ok": true, "reason": "Bought on May 3 for $5."}'),
    ('{"ok": true, "reasoning": ["a b", "c d"]}', '{"ok": true}'),
    ("<think>Say 3.</think>It is 4.", "<think>Or 5?</think>It is 4."),
    ("def f(a):\n    return [x for x in a]", "def f(b):\n    '''Doc.'''\n    return [b for b in b]"),
    ("import numpy as np\nnp.ones(1)", "import numpy\nnumpy.ones(1)"),
    ("n = 0\nn += 1", "m = 0\nm = m + 1"),
    ("```go\nx := 1 // one\nuse(x)\n```", "```go\ny := 1\nuse(y)\n```"),
    ("SELECT a FROM t WHERE x IN (1, 2) AND (y = 1)", "SELECT t.a FROM t WHERE 1 = y AND x IN (2, 1)"),
    ('<invoke name="f"><parameter name="a">1</parameter></invoke>', '<function=f>{"a": 1}</function>'),
    ('Action:\n```json\n{"action": "f", "action_input": {"a": 1}}\n```', 'Action: f\nAction Input: {"a": 1}'),
    ("Thought: hm\nFinal Answer: 12", "12"),
    ("Der Preis beträgt 1.234,50 €.", "Der Preis beträgt 1234,5 Euro."),
    ("Call on 5/19/2026 at noon.", "Call on 19 May at 12:00 PM."),
    ("It is one hundred and five dollars.", "It is $105."),
    ("The invoice is paid.", "The invoice is paid. Let me know if you need anything else!"),
]
DIFFERENT = [
    ('{"id": 1, "analysis": {"risk": "high"}}', '{"id": 1, "analysis": {"risk": "low"}}'),
    ('{"reason": "The card expired."}', '{"reason": "Suspected fraud at login."}'),
    ('{"a": 1}\n{"b": 1}', '{"a": 1}\n{"b": 2}'),
    ("total = total + 1", "count = count + 1"),
    ("print(orders)", "print(users)"),
    ("import json as j\nj.loads(x)", "import pickle as j\nj.loads(x)"),
    ("import json", "import pickle"),
    ("f(a=1)", "f(b=1)"),
    ("x = a + b", "x = b + a"),
    ("```js\nlet a = 1; o.a\n```", "```js\nlet b = 1; o.b\n```"),
    ("```yaml\na:\n  b: 1\n```", "```yaml\na:\nb: 1\n```"),
    ("```sh\necho '$HOME'\n```", '```sh\necho "$HOME"\n```'),
    ("```sh\nrm *.log\n```", "```sh\nrm '*.log'\n```"),
    ("SELECT a.n FROM t a JOIN t b ON a.up = b.id", "SELECT b.n FROM t a JOIN t b ON a.up = b.id"),
    ("SELECT 1 FROM t WHERE (a OR b) AND c", "SELECT 1 FROM t WHERE a OR b AND c"),
    ("SELECT a FROM t LIMIT 10", "SELECT a FROM t LIMIT 100"),
    ("SELECT a FROM t UNION SELECT a FROM u", "SELECT a FROM t UNION ALL SELECT a FROM u"),
    ("UPDATE t SET a = b", "UPDATE t SET b = a"),
    ("SELECT a FROM t WHERE b IS NULL", "SELECT a FROM t WHERE b IS NOT NULL"),
    ('Action: f\nAction Input: {"a": 1}', call("f", a=1)),
    ("I refunded $100.", "I refunded $1000."),
    ("It costs $50.", "It costs €50."),
    ("The balance is -$20.", "The balance is $20."),
    ("You are eligible for a full refund.", "You are not eligible for a full refund."),
    ("The price with tax is $9.", "It is $9 without tax."),
    ("It is 2*3.", "It is 23."),
    ("Yes", "No"),
    ("A", "B"),
    ("yes", ""),
    ("👍", "👎"),
    ("да", "нет"),
    ("환불이 가능합니다.", "환불이 가능하지 않습니다."),
    ("سيتم رد ١٠٠ دولار", "سيتم رد ٢٠٠ دولار"),
]


@pytest.mark.parametrize(("left", "right"), SAME)
def test_the_same_decision(left, right):
    assert compare(left, right).differences == ()
    assert same(left, right)


@pytest.mark.parametrize(("left", "right"), DIFFERENT)
def test_different_decisions(left, right):
    comparison = compare(left, right)
    assert comparison.groups == (0, 1)
    assert comparison.differences


LEGS = (
    "Here are the fares for your family's summer weekend on the coast, with sleeper cabins, breakfast, "
    "towels, bicycles, pets and luggage all included on both night trains:\n"
    "- Outward: $152\n- Back: $103\nWhich seats would you like?"
)


def priced(total):
    return LEGS.replace("Outward: $152\n- Back: $103", f"Total: ${total}")


@pytest.mark.parametrize(
    "answers",
    [
        (LEGS, priced(255)),
        ("It takes 2 hours 30 minutes.", "It takes 150 minutes."),
        ("It leaves at 2:30 in the afternoon.", "It leaves at 14:30."),
        ("It is 12 days old.\nAnswer: yes", "Returns are open for 30 days.\n\nAnswer: Yes"),
        ("Could you restart the app?", "Please restart the app."),
        ("It takes two and a half hours.", "It takes 2 hours and 30 minutes."),
        ("Your parcel arrives on March 3.", "Your parcel won't arrive until March 3."),
        ("Your photos will be kept.", "Your photos won't be deleted."),
        (
            "Order A12 was not found. Please verify the id.",
            "I can't find order A12. Could you double-check it?",
        ),
        ("What is the serial number?", "Could you read me the serial number?"),
        ("Please confirm the $48 payment.", "Shall I take the $48 payment?"),
        (
            "I can't change the order without the order number.",
            "I need the order number to change the order.",
        ),
        ("I need the order id. If you can give your user id, I can look it up.", "Please give your user id."),
        ("<execute>\nn = f(1)\nprint(n)\n</execute>", "```python\nm = f(1)\nprint(m)\n```"),
        ("What form of payment should I use?", "Which payment method would you like?"),
    ],
)
def test_these_are_one_decision(answers):
    assert same(*answers)


@pytest.mark.parametrize(
    "answers",
    [
        (LEGS, priced(265)),
        ("Take 10 mg 5 mg.", "Take 15 mg."),
        ("It takes two and a half hours.", "It takes two hours."),
        ("Your rent will go up by $12.", "Expect the rent to drop by $12."),
        ("Your photos won't be kept.", "Your photos won't be deleted."),
        ("I won't refund it until it is back.", "I will refund it."),
        ("It is only free within 24 hours.", "It is only free after 24 hours."),
        ("It is 12 days old.\nAnswer: yes", "It is 12 days old.\nAnswer: no"),
        ("I will refund $100.\nDecision: approve", "I will refund $1000.\nDecision: approve"),
        ("What is your order number?", "What is your order date?"),
        ("Please provide your billing address.", "Please provide your shipping address."),
        ("I have upgraded your room.", "I have upgraded your room and cancelled your taxi."),
        ("Gold members get free parking.", "Parking is free on your silver membership."),
    ],
)
def test_these_are_two_decisions(answers):
    assert not same(*answers)


def test_a_third_wording_joins_two_proposals_that_share_no_word():
    ours = "I can offer you a $100 voucher for the delay. Would you like it?"
    theirs = "You're eligible for a $100 voucher because of the delay. Shall I issue it?"
    assert same(ours, theirs, "To make up for the delay, may I send you a $100 voucher?")
