"""Ways in which one word turns a statement. Each check gives the first difference that it finds."""

from collections.abc import Set
from math import sqrt

from ..verdict import Difference
from .clauses import Clause
from .language import english
from .statement import Statement
from .words import is_common, opposed

_MAX_CLAUSES = 40  # For the checks that look at pairs of clauses.
_RELATED = 0.4
_ALIGNED = 0.6  # Clauses this alike speak of the same thing.
_NEARLY_EQUAL = 0.8
_FEW = 2  # Clauses in which a long text may differ from its near copy.


def likeness(left: Set[str], right: Set[str]) -> float:
    return len(left & right) / sqrt(len(left) * len(right)) if left and right else 0


def denied(left: Statement, right: Statement) -> Difference | None:
    """The left denies what the right affirms, in whatever words."""
    return _denied(left, right, 0 if right.brief and not right.may_deny(left) else _ALIGNED)


def flatly_denied(left: Statement, right: Statement) -> Difference | None:
    """The left denies what the right affirms, in much the same words."""
    return _denied(left, right, _ALIGNED)


def _denied(left: Statement, right: Statement, needed: float) -> Difference | None:
    if not left.denials:
        return None
    affirmed = [c for c in right.clauses if c.asserted and not c.negative and c.hedges <= left.hedges]
    doubted = [c for c in right.clauses if c.negative or not c.hedges <= left.hedges][:_MAX_CLAUSES]
    if left.refusal and right.refusal and not right.refusal.terms:
        return None  # "So I can't do that" refuses what its other clauses name.
    if right.denials:  # Both deny something, most likely the same thing.
        needed = _NEARLY_EQUAL
    for denial in left.denials[:_MAX_CLAUSES]:
        if right.asks_for_what_blocks(denial):
            continue
        negated = denial.negated if right.terse and not needed else denial.negated[:1]
        about = [clause for clause in affirmed if not clause.terms.isdisjoint(negated)][:_MAX_CLAUSES]
        closest = max(about, key=lambda clause: likeness(clause.terms, denial.terms), default=None)
        if closest is None or any(c.terms == closest.terms and not c.negative for c in left.clauses):
            continue
        if opposed(denial.terms - closest.terms, closest.terms - denial.terms):
            continue  # What won't be deleted will be kept.
        alike = likeness(closest.terms, denial.terms)
        if alike >= needed and all(alike > likeness(clause.terms, denial.terms) for clause in doubted):
            return Difference("says", denial.text, closest.text)
    return None


def opposite(left: Statement, right: Statement) -> Difference | None:
    for one, other in opposed(left.terms - right.terms, right.terms - left.terms)[:_MAX_CLAUSES]:
        here, there = _clause_with(one, left), _clause_with(other, right)
        same_subject = (left.brief and right.brief) or likeness(here.terms, there.terms) >= _RELATED
        if same_subject and _is_negative(here) == _is_negative(there):
            return Difference("says", left.spellings[one], right.spellings[other])
    return None


def _is_negative(clause: Clause) -> bool:
    return clause.negative or "without" in clause.hedges


def _clause_with(term: str, statement: Statement) -> Clause:
    return next(clause for clause in statement.clauses if term in clause.terms)


def other_side(left: Statement, right: Statement) -> Difference | None:
    """As "over 18" against "under 18", or "with tax" against "without tax"."""
    if left.brief and right.brief:
        for (term, side), text in left.bounds.items():
            other = term, english.OTHER_SIDE[side]
            if other not in right.bounds or other in left.bounds or (term, side) in right.bounds:
                continue
            # "Only within a week" is the rule that "over a week ago" breaks.
            if side not in ("over", "under") or ("only " in text) == ("only " in right.bounds[other]):
                return Difference("says", text, right.bounds[other])
    return None


def replaced_word(left: Statement, right: Statement) -> Difference | None:
    """Two clauses are alike but for one word, which is no known synonym: a rewording would change more."""
    ours, theirs = _own_clauses(left, right), _own_clauses(right, left)
    close = (left.brief and right.brief) or max(len(ours), len(theirs)) <= _FEW
    for one in ours[:_MAX_CLAUSES]:
        for other in theirs[:_MAX_CLAUSES]:
            if one.label != other.label or abs(len(one.words) - len(other.words)) > 1:
                continue
            is_field = one.label != ""
            if is_field and one.listed and any(map(str.isdigit, one.text)):
                continue  # The figure is the field's value, and the words only describe it.
            if (close or is_field) and _is_replaced(one, other, left, right, is_field):
                return Difference("says", one.text, other.text)
    return None


def _own_clauses(statement: Statement, other: Statement) -> list[Clause]:
    return [clause for words, clause in statement.wordings.items() if words not in other.wordings]


def _is_replaced(one: Clause, other: Clause, left: Statement, right: Statement, is_field: bool) -> bool:
    start = _common_run(one.words, other.words)
    end = _common_run(one.words[start:][::-1], other.words[start:][::-1])
    ours, theirs = one.words[start : len(one.words) - end], other.words[start : len(other.words) - end]
    if len(ours) == len(theirs) > 2 and ours == [theirs[-1], *theirs[1:-1], theirs[0]]:
        return {ours[0], ours[-1]} <= one.terms and "or" not in ours  # "Ann owes Bob" and "Bob owes Ann".
    if max(len(ours), len(theirs)) > (2 if left.english else 3) or start + end < (1 if is_field else 2):
        return False
    if any(frozenset((x, y)) in english.OPPOSED_FUNCTION_WORDS for x in ours for y in theirs):
        return True
    gone, come = (set(ours) & one.terms) - other.terms, (set(theirs) & other.terms) - one.terms
    if any(character.isdigit() for term in gone | come for character in term):
        return False  # Facts have checks of their own.
    if len(gone) + len(come) > 2 and not (is_field or _allows_phrase(left, right, gone)):
        return False
    if left.requests and right.requests and not is_field and not any(gone & r.terms for r in left.requests):
        return False  # Both ask for something, and these words only frame the request.
    if not (is_field or (left.terse and right.terse)) and all(map(is_common, gone | come)):
        return False  # At length, one everyday word for another is mostly style.
    return bool(gone and come) and bool(is_field or gone - right.terms or come - left.terms)


def _allows_phrase(left: Statement, right: Statement, gone: set[str]) -> bool:
    """Whether several terms may count as one word: in terse English, or as pairs of unspaced characters."""
    return left.terse and right.terse if left.english else all(len(term) == 2 for term in gone)


def _common_run(left: list[str], right: list[str]) -> int:
    for at, (one, other) in enumerate(zip(left, right, strict=False)):
        if one != other:
            return at
    return min(len(left), len(right))
