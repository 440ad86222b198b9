"""Random formulas, written in LaTeX, keep their value."""

import math
import random

import pytest

from otel_consistency_collector.compare.prose.expressions import value_of, without_latex


def formula(rng, depth):
    if depth == 0:
        return rng.choice([(r"\pi", math.pi), *((str(n), n) for n in (2, 7, 15, 0.5))])
    (left, x), (right, y) = (formula(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(
        [
            (rf"\frac{{{left}}}{{{right}}}", x / y),
            (rf"3\sqrt{{{left}}}", 3 * math.sqrt(x)),
            (f"{left} + {right}", x + y),
            (rf"({left}) \cdot ({right})", x * y),
            (f"({left})({right})", x * y),
            (f"({left})^{{2}}", x**2),
        ]
    )


def test_a_formula_keeps_its_value():
    rng = random.Random(0)
    for _ in range(500):
        latex, value = formula(rng, 3)
        assert value_of(without_latex(latex)) == pytest.approx(value), latex


@pytest.mark.parametrize("text", ["", "cat", "3 cats", "1/0", "sqrt(-1)", "9^9^9^9", "2 +", "()", "1 2"])
def test_what_is_no_real_number_has_no_value(text):
    assert value_of(text) is None
