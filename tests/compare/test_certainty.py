"""What the rules are sure of, and what they only estimate."""

import pytest

from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.model import Decision
from otel_consistency_collector.settings import CompareSettings
from tests.compare.helpers import call, compare

SURELY_SAME = [
    (
        "6 × 8 = 48, and 48 − 6 = 42. The answer is (B) 42.",
        "7 rows remain, and 7 × 6 = 42. The answer is (B) 42.",
    ),
    ("91 = 7 × 13, so it is not prime. [No]", "[No]"),
    ('I must say "[Yes]" or "[No]". [Yes] It has no factor.', "It has no factor, so the answer is yes."),
    (r"Half of them, so $\boxed{\frac{1}{2}}$.", r"It comes to \boxed{0.5}"),
    ("She sells 9 eggs at $2.\n#### 18", "9 × 2 = 18.\n\n**Final answer:** $18"),
    ("**Answer: C**\n\nOption (A) fails, as does (B).", "Neither A nor B holds. The correct option is (c)."),
    ("x = 3 + 4\nSo the answer is 7.", "7"),
    ("3個と4個で、答えは7です。", "合計すると 7。\n答え：7"),
    ("**Refund**", "refund."),
    ("WITH o AS (SELECT id FROM orders WHERE n > 1) SELECT id FROM o", "SELECT id FROM orders WHERE n > 1"),
    ("Your order A12 has been sent.", "Your order **A12** has now been sent"),
]
SURELY_DIFFERENT = [
    (r"Step 1: 1 + 0 = 1. Step 2: 1 + 1 = 2. So the answer is \boxed{2}.", r"\boxed{1}"),
    ("Ann is left of Bo. Ann is second. So the answer is (A).", "Ann is left of Bo. So the answer is (B)."),
    (
        "If 221 has no factor, it is a prime number. 221 is not a prime number.",
        "If 221 has a factor, it is not a prime number. 221 is a prime number.",
    ),
    ("The answer is $10.10.", "The answer is $10.15."),
    ("billing", "technical"),
    ("はい", "いいえ"),
    ('{"Answer": "C"}', '{"Answer": "B"}'),
    ("1,000円を返金します。", "2,000円を返金いたします。"),
    ("SELECT id FROM t WHERE s = 'paid'", "SELECT id FROM t WHERE s = 'open'"),
    ("SELECT id FROM t WHERE n > 5", "SELECT id FROM t WHERE n < 5"),
    ("SELECT SUM(n) FROM t", "SELECT AVG(n) FROM t"),
    ("SELECT * FROM t WHERE id = 1", "DELETE FROM t WHERE id = 1"),
    ("SELECT SUM(n) FROM t GROUP BY user_id", "SELECT SUM(n) FROM t GROUP BY user_id, order_id"),
    (call("run", command="rm old.log"), call("run", command="rm new.log")),
    (call("refund", order="A1"), "Shall I refund order A1?"),
]
LIKELY_SAME = [
    (
        "SELECT id FROM orders o WHERE id IN (SELECT order_id FROM refunds)",
        "SELECT id FROM orders o WHERE EXISTS (SELECT 1 FROM refunds r WHERE r.order_id = o.id) ORDER BY id",
    ),
    (
        "Could you please provide the price? Also, what date was the order?",
        "I can help you with that. How much was it? Also, when did you buy it?",
    ),
    (
        "I couldn't load the menu. Shall I try again or help with something else?",
        "I couldn't load the menu. Shall I try again or check another cafe in Rome?",
    ),
    (
        call("send", body="The report is ready. Take a look."),
        call("send", body="The report is ready. Would you like to know more?"),
    ),
    (call("open", url="www.example.com"), call("open", url="http://www.example.com")),
    ("I'm sorry, but I can't help with that.", "That's not something I'm able to do."),
    ("I won't write malware.", "I must decline, since such software harms people."),
    ("ご注文番号を教えていただけますか。", "お手数ですが、注文番号をお知らせください。"),
    ("申し訳ございませんが、返金はできません。", "恐れ入りますが、ご返金には対応いたしかねます。"),
    ("商品は明日発送いたします。", "明日、商品を発送する予定です。"),
    (r"So \boxed{3}.", "There are 3 of them."),
    ("The answer is 0.33.", "The answer is 1/3."),
    ("OK", "Okay"),
    ("Done.", "Done! Anything else?"),
]
LIKELY_DIFFERENT = [
    ("You have until 09:00 to check in.", "You have 02:30 left until check-in at 09:00."),
    (r"So \boxed{3}.", "There are 4 of them."),
    ("SELECT name FROM users", "SELECT name FROM admins JOIN roles USING (id)"),
    ("```python\nprint(f(1))\n```", "```python\nx = f(1)\nprint(x)\n```"),
    (call("run", command="grep -r x ."), call("run", command="rg x")),
    ("word " * 8000 + "a", "word " * 8000 + "b"),
]


@pytest.mark.parametrize(
    ("pair", "stability", "bounds"),
    [
        *((pair, 1, (1, 1)) for pair in SURELY_SAME),
        *((pair, 0, (0, 0)) for pair in SURELY_DIFFERENT),
        *((pair, 1, (0, 1)) for pair in LIKELY_SAME),
        *((pair, 0, (0, 1)) for pair in LIKELY_DIFFERENT),
    ],
    ids=lambda value: str(value)[:50],
)
def test_the_estimate_and_its_range(pair, stability, bounds):
    for ordered in (pair, pair[::-1]):
        comparison = compare(*ordered)
        assert (comparison.stability, comparison.stability_range) == (stability, bounds)


def test_the_question_says_what_an_option_letter_stands_for():
    candidates = [Decision("The answer is (B)."), Decision("The answer is 42."), Decision("So:\n\n(C) 48")]
    question = "What is 6 × 7?\n(A) 36. (B) 42. (C) 48."
    comparison = Comparer(CompareSettings()).compare(candidates, question=question)
    assert (comparison.groups, comparison.unsure_pairs) == ((0, 0, 1), ())


def test_an_answer_in_the_middle_of_a_reply_does_not_hide_what_else_it_says():
    assert (
        compare("The answer is yes, and I paid $100.", "The answer is yes, and I paid $900.").stability == 0
    )
