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
    (r"\boxed{1\frac{1}{2}}", r"\boxed{\dfrac32}"),
    (r"So \boxed{2\sqrt{2}}.", r"The answer is $\sqrt{8}$."),
    (r"\boxed{\frac{\sqrt{3}}{2}\pi}", r"\boxed{\frac{\pi\sqrt{3}}{2}}"),
    (r"\boxed{(x+1)^{2}}", r"\boxed{y = x^2 + 2x + 1}"),
    ("The answer is (A) and (C).", "Answer: C, A"),
    ("The answer is 60.\nWithout the discount, the answer would be 72.", "Answer: 60"),
    ("The answer is 40. Wait, I added wrongly.\nThe answer is 42.", "Answer: 41\nActually no.\nAnswer: 42"),
    ("6 × 7 is what we need.\n\n### Final Answer\n\n**42**", "The answer is 42."),
    ("Nothing up to 9 divides 97.\n\n**Yes**", "[Yes]"),
    ("**B**\n\nThe others are too large.", "The answer is (B)."),
    ('{"steps": [{"output": "6 × 7"}], "final_answer": "42"}', '{"steps": [], "final_answer": "42"}'),
]
SURELY_DIFFERENT = [
    (r"\boxed{\frac{x+1}{2}}", r"\boxed{x+\frac{1}{2}}"),
    (r"\boxed{1\frac{1}{2}}", r"\boxed{\frac{11}{2}}"),
    (r"\boxed{12345678901234567}", r"\boxed{12345678901234568}"),
    ("Answer: A, C", "Answer: A, D"),
    ("The answer is (A) and (C).", "The answer is (A)."),
    ("1万2000円を返金します。", "2000円を返金します。"),
    ('{"goal": "tidy", "steps": ["copy"]}', '{"goal": "tidy", "steps": ["delete"]}'),
    ("It arrives on 03/04/2025.", "It arrives on 04/03/2025."),
    ("valid", "invalid"),
    ("NO", "Yes"),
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
    (r"Either \boxed{2} or \boxed{3}.", r"Either \boxed{3} or \boxed{2}."),
    (r"\boxed{\sqrt{2}}", r"\boxed{1.41}"),
    ("Cancelled", "Canceled"),
    ("返金額は1万2000円です。", "12,000円を返金します。"),
    ("What is your order number (e.g., #W1234567)?", "Could you give me the order number, e.g. #W0000000?"),
    (
        call("note", 内容="お客様は商品の返金を希望しています。"),
        call("note", 内容="商品の返金をお客様が希望されています。"),
    ),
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
    ("The answer is x >= 3", "The answer is x <= 3"),
    ("Answer: x = 2, y = 7", "Answer: x = 5, y = 7"),
    ("Answer: x = 2 or x = 3", "Answer: x = 3"),
    (r"So x is \boxed{2} and y is \boxed{7}.", r"So x is \boxed{5} and y is \boxed{7}."),
    ("Answer 1: 12\nAnswer 2: 7", "Answer 1: 15\nAnswer 2: 7"),
    ("The answer is yes. I will refund $250.", "The answer is yes. I will refund $150."),
    ("USA", "America"),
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


@pytest.mark.parametrize(
    "pair",
    [
        ("SELECT id FROM t WHERE paid = 1", "SELECT id FROM t WHERE paid = TRUE"),
        ("SELECT id FROM t WHERE paid = 0", "SELECT id FROM t WHERE paid = FALSE"),
        ("SELECT id FROM t WHERE at > '2024-05-01'", "SELECT id FROM t WHERE at > '2024-05-01 00:00:00'"),
        ("It arrives on 03/04/2025.", "Your parcel arrives on 3 April 2025."),
        (r"\boxed{5!}", r"\boxed{5}"),
        (r"\boxed{9^{9^{9^{9}}}}", r"\boxed{\frac{1}{0}}"),
        (r"\boxed{n+1}", r"\boxed{k+1}"),
    ],
)
def test_what_the_rules_cannot_know_is_left_to_a_judge(pair):
    assert compare(*pair).stability_range == (0, 1)


def test_the_question_says_what_an_option_letter_stands_for():
    candidates = [Decision("The answer is (B)."), Decision("The answer is 42."), Decision("So:\n\n(C) 48")]
    question = "What is 6 × 7?\n(A) 36. (B) 42. (C) 48."
    comparison = Comparer(CompareSettings()).compare(candidates, question=question)
    assert (comparison.groups, comparison.unsure_pairs) == ((0, 0, 1), ())


def test_an_answer_in_the_middle_of_a_reply_does_not_hide_what_else_it_says():
    assert (
        compare("The answer is yes, and I paid $100.", "The answer is yes, and I paid $900.").stability == 0
    )
