"""The verdict on two replies of which one or both state their answer."""

import math
import re
from fractions import Fraction

from ..verdict import LIKELY_SAME, SAME, Difference, Match, Verdict, different, likely_different
from .contrast import Register, contrast
from .expressions import value_of
from .fact_contrasts import conflicting_value
from .stated_answer import StatedAnswer
from .statement import Statement

_ROUNDING = 0.015  # Numbers this close may be one number, rounded in two ways.
_VARIANT = Verdict(Match.LIKELY_SAME, 0.8)


def match_stated(left: StatedAnswer, right: StatedAnswer, path: str) -> Verdict:
    """Compares two stated answers, whatever working led to them."""
    path = path or "answer"
    verdict = _match(left, right, path)
    if left.earlier and len(left.earlier) == len(right.earlier):  # They may be answers in several parts.
        ours, theirs = (*left.earlier, left), (*right.earlier, right)
        joined = [[_match(one, other, path).joins for other in theirs] for one in ours]
        if all(map(any, joined)) and all(map(any, zip(*joined, strict=True))):
            return verdict if verdict.joins else _VARIANT
        if verdict.joins:
            return likely_different(path, *(", ".join(p.shown for p in side) for side in (ours, theirs)))
    # "Yes. I'll refund $250" says more than yes.
    is_verdict = verdict.joins and left.label in ("yes", "no")
    if is_verdict and (conflict := conflicting_value(Statement(left.sequel), Statement(right.sequel))):
        return likely_different(*conflict)
    return verdict


def _match(left: StatedAnswer, right: StatedAnswer, path: str) -> Verdict:
    differing, doubted = (kind(path, left.shown, right.shown) for kind in (different, likely_different))
    if left.option and right.option:
        return SAME if left.option == right.option else differing
    ours, theirs = ("".join(side.text.casefold().split()) for side in (left, right))
    if ours == theirs or left.label == right.label != "":
        return SAME
    one, other = _value(left), _value(right)
    if one is not None and other is not None:
        is_whole = one % 1 == other % 1 == 0
        if one == other if is_whole else math.isclose(one, other, rel_tol=1e-12):
            return SAME
        if _variables(left) or _variables(right):
            return differing if _variables(left) == _variables(right) else doubted
        may_be_rounded = not is_whole and not re.search("[$€£]", ours + theirs)
        return _VARIANT if may_be_rounded and math.isclose(one, other, rel_tol=_ROUNDING) else differing
    if left.label and right.label and not (left.number or right.number):
        shorter, longer = sorted((_respelled(left.label), _respelled(right.label)), key=len)
        if longer.startswith(shorter) and len(shorter) > 3:
            return _VARIANT
        may_abbreviate = left.text.isupper() != right.text.isupper() and min(len(ours), len(theirs)) < 4
        return doubted if may_abbreviate and not {"yes", "no"} & {left.label, right.label} else differing
    estimate = contrast(Statement(left.text), Statement(right.text), Register.QUERY)
    has_further_solution = "=" in ours and "=" in theirs and ours.count("=") != theirs.count("=")
    if estimate.joins and not has_further_solution:
        return LIKELY_SAME._replace(closeness=estimate.closeness)
    return differing if estimate.sure else doubted


def _value(answer: StatedAnswer) -> Fraction | float | None:
    if answer.number:
        return None if answer.number[1] else answer.number[0]
    return value_of(answer.result)


def _variables(answer: StatedAnswer) -> set[str]:
    return set() if answer.number else set(re.findall("[a-z]", answer.result.replace("sqrt", "")))


def _respelled(word: str) -> str:
    """One spelling for "cancelled" and "canceled", "colour" and "color", "organise" and "organize"."""
    return re.sub(r"(?<=\w{3})(?:(?<=l)l|(?<=o)u(?=r))", "", word).replace("iz", "is")


def match_unstated(answer: StatedAnswer, working: Statement, other: Statement, path: str) -> Verdict:
    """Estimates whether a reply that states no answer comes to the one that another reply states."""
    closing = other.clauses[-2:]
    if answer.label in ("yes", "no") and (other.verdict or other.conclusion):
        negative = (
            other.verdict == "no" if other.verdict else bool(other.conclusion and other.conclusion.negative)
        )
        agrees = negative == (answer.label == "no")
    elif answer.number:
        figures = [
            fact.figure for fact in other.facts if fact.figure and (other.brief or fact.clause in closing)
        ]
        agrees = answer.number[0] in map(Fraction, figures)
    elif terms := Statement(answer.text).terms:
        said = other.terms if other.brief else {term for clause in closing for term in clause.terms}
        agrees = terms <= said and not any(terms & set(denial.negated) for denial in other.denials)
    else:
        agrees = contrast(working, other, Register.REPLY).joins
    if agrees:
        return Verdict(Match.LIKELY_SAME, 0.6)
    conclusion = other.conclusion.text if other.conclusion else other.text
    return Verdict(Match.UNRELATED, 0, (Difference(path or "answer", answer.shown, conclusion),))
