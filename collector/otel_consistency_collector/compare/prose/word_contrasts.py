"""Ways in which one word turns a statement. Each check gives the first difference that it finds."""

from collections.abc import Set
from itertools import pairwise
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


def is_near_copy(left: Statement, right: Statement) -> bool:
    """Whether they have the same terms, facts and negations in the same order, whatever lies between."""

    def skeleton(statement: Statement) -> list[object]:
        terms = [word for clause in statement.clauses for word in clause.words if word in clause.terms]
        negated = [clause.negated for clause in statement.clauses if clause.negative]
        return [terms, negated, statement.asks, statement.verdict]

    ours, theirs = ({word for clause in side.clauses for word in clause.words} for side in (left, right))
    # In a short text one small word can carry the decision, as "will" does against "have".
    return skeleton(left) == skeleton(right) and (not left.brief or ours ^ theirs <= english.FILLERS)


def reversed_conclusion(left: Statement, right: Statement) -> Difference | None:
    """Their last claims are the same words, but for a negation."""
    ours, theirs = left.conclusion, right.conclusion
    if not (ours and theirs and left.english and right.english) or ours.negative == theirs.negative:
        return None
    one, other = (
        [word for word in c.words if word not in ("not", "do", "does", "did")] for c in (ours, theirs)
    )
    is_said_by_both = tuple(ours.words) in right.wordings and tuple(theirs.words) in left.wordings
    return Difference("says", ours.text, theirs.text) if one == other and not is_said_by_both else None


def other_verdict(left: Statement, right: Statement) -> Difference | None:
    if left.verdict and right.verdict and left.verdict != right.verdict:
        return Difference("answer", left.verdict, right.verdict)
    return None


def other_move(left: Statement, right: Statement) -> Difference | None:
    """The left seeks a go-ahead, where the right only asks for information, or has gone ahead."""
    if not left.proposal or right.proposal:
        return None
    only_proposes = not any(clause.asserted and clause.terms for clause in left.clauses)
    if (right.request and not left.request) or (only_proposes and not right.asks):
        return Difference("asks", left.proposal, right.request or "nothing")
    return None


def denied(left: Statement, right: Statement) -> Difference | None:
    """The left denies what the right affirms."""
    if not left.denials:
        return None
    needed = 0 if right.brief and not right.may_deny(left) else _ALIGNED if right.negative else _RELATED
    affirmed = [c for c in right.clauses if c.asserted and not c.negative and c.hedges <= left.hedges]
    doubted = [c for c in right.clauses if c.negative or not c.hedges <= left.hedges][:_MAX_CLAUSES]
    if any(not denial.terms for denial in right.denials):
        return None  # "So I can't do that" denies what its other clauses name.
    if right.denials:  # Both deny something, most likely the same thing.
        needed = _NEARLY_EQUAL
    for denial in left.denials[:_MAX_CLAUSES]:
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


def only_one_excludes(left: Statement, right: Statement) -> Difference | None:
    """As "without tax" against "with tax"."""
    included = {pair[1] for clause in right.clauses for pair in pairwise(clause.words) if pair[0] == "with"}
    for clause in left.clauses if left.brief else ():
        if any(word == "without" and term in included & left.terms for word, term in pairwise(clause.words)):
            return Difference("says", clause.text, right.text)
    return None


def further_claim(left: Statement, right: Statement) -> Difference | None:
    """The left says all that a short right does, "and" something else."""
    for clause in left.clauses if left.terse and right.terms < left.terms else ():
        if clause.words[0] == "and" and clause.asserted and len(clause.terms - right.terms) > 1:
            return Difference("also", clause.text, "nothing")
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
    if not left.english and not one.asserted:
        return False  # Asking has many polite forms, which we know only in English.
    if len(gone) + len(come) > 2 and not (is_field or _allows_phrase(left, right, gone)):
        return False
    if not (is_field or one.asserted or (left.terse and right.terse)):
        return False  # A longer question or offer is framed in many ways.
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
