"""Ways in which two statements take different stands. Each check gives the first difference that it finds."""

from collections.abc import Set
from math import sqrt

from ..verdict import Difference
from .statement import Clause, Statement
from .words import OPPOSITES

_MAX_CLAUSES = 40  # For the checks that look at pairs of clauses.
_ALIGNED = 0.6  # Clauses this alike speak of the same thing.


def likeness(left: Set[str], right: Set[str]) -> float:
    return len(left & right) / sqrt(len(left) * len(right)) if left and right else 0


def other_answer(left: Statement, right: Statement) -> Difference | None:
    if left.answer and right.answer and left.answer != right.answer:
        return Difference("answer", left.answer, right.answer)
    return None


def only_one_asks(left: Statement, right: Statement) -> Difference | None:
    if (asks := left.question or left.proposal) and not (right.question or right.proposal):
        return Difference("asks", asks, "nothing")
    return None


def other_request(left: Statement, right: Statement) -> Difference | None:
    """The left wants to be told something that the right doesn't."""
    if left.question and not right.question and not left.proposal:
        return Difference("asks", left.question, right.proposal)
    for request in left.requests:
        known = right.asked if right.question else right.terms
        if 2 * len(request.terms & known) <= len(request.terms) and _is_unmatched(request.terms, left, right):
            wanted = ", ".join(dict.fromkeys(request.shown for request in right.requests))
            return Difference("asks for", request.shown, wanted or right.question or right.proposal)
    return None


def _is_unmatched(request: frozenset[str], left: Statement, right: Statement) -> bool:
    """False where the right asks for the same in fewer words, or asks too vaguely to tell."""
    if not right.requests:
        return not right.question
    siblings = [other.terms for other in left.requests if other.terms != request]
    return not any(other.terms < request and other.terms not in siblings for other in right.requests)


def other_proposal(left: Statement, right: Statement) -> Difference | None:
    """The left asks leave for something of which the right says nothing."""
    if left.proposed and right.proposed and left.proposed.isdisjoint(right.terms):
        return Difference("proposes", left.proposal, right.proposal)
    return None


def only_one_refuses(left: Statement, right: Statement) -> Difference | None:
    if left.refusal and not right.negative and not (right.hedged and right.brief):
        return Difference("refuses", left.refusal, "nothing")
    return None


def only_one_acted(left: Statement, right: Statement) -> Difference | None:
    if not right.done:
        for deed, sentence in left.done.items():
            if deed in right.planned and deed not in left.planned:
                return Difference("done", sentence, "not yet")
    return None


def denied(left: Statement, right: Statement) -> Difference | None:
    """The left denies what the right affirms."""
    for denial in [clause for clause in left.clauses if clause.negative and clause.asserted][:_MAX_CLAUSES]:
        about = [clause for clause in right.clauses if clause.terms & denial.negated][:_MAX_CLAUSES]
        affirming = [clause for clause in about if clause.asserted and not (clause.negative or clause.hedged)]
        if not affirming:
            continue
        closest = max(affirming, key=lambda clause: likeness(clause.terms, denial.terms))
        alike = likeness(closest.terms, denial.terms)
        if any(clause.terms == closest.terms and not clause.negative for clause in left.clauses):
            continue  # The left says that too.
        agreeing = (likeness(c.terms, denial.terms) for c in right.clauses if c.negative or c.hedged)
        if alike > max(agreeing, default=0) and (alike >= _ALIGNED or (right.brief and not right.hedged)):
            return Difference("says", denial.text, closest.text)
    return None


def opposite(left: Statement, right: Statement) -> Difference | None:
    ours, theirs = left.terms - right.terms, right.terms - left.terms
    for one_side, other_side in OPPOSITES:
        for here, there in ((one_side, other_side), (other_side, one_side)):
            if here.isdisjoint(ours) or there.isdisjoint(theirs):
                continue
            one, other = min(here & ours), min(there & theirs)
            if _is_negated(one, left) == _is_negated(other, right):
                return Difference("says", left.spellings[one], right.spellings[other])
    return None


def _is_negated(term: str, statement: Statement) -> bool:
    return any(term in clause.negated for clause in statement.clauses)


def replaced_word(left: Statement, right: Statement) -> Difference | None:
    """Two clauses are alike but for one word, which is no known synonym: a rewording would change more."""
    close = (left.brief and right.brief) or likeness(left.terms, right.terms) >= 0.85
    theirs = _own_clauses(right, left)
    for one in _own_clauses(left, right):
        for other in theirs:
            if (close or (one.labelled and other.labelled)) and _is_replaced(one, other, left, right):
                return Difference("says", one.text, other.text)
    return None


def _own_clauses(statement: Statement, other: Statement) -> list[Clause]:
    shared = {tuple(clause.words) for clause in other.clauses}
    return [clause for clause in statement.clauses if tuple(clause.words) not in shared][:_MAX_CLAUSES]


def _is_replaced(one: Clause, other: Clause, left: Statement, right: Statement) -> bool:
    if abs(len(one.words) - len(other.words)) > 1:
        return False
    start = _common_run(one.words, other.words)
    end = _common_run(one.words[start:][::-1], other.words[start:][::-1])
    ours, theirs = one.words[start : len(one.words) - end], other.words[start : len(other.words) - end]
    if len(ours) > 2 and ours == [theirs[-1], *theirs[1:-1], theirs[0]] if theirs else False:
        # "Ann owes Bob" against "Bob owes Ann".
        return {ours[0], ours[-1]} <= one.terms and not {"and", "or"} & set(ours)
    if max(len(ours), len(theirs)) > (2 if left.english else 3) or start + end < (1 if one.labelled else 2):
        return False
    if one.labelled and not start:
        return False  # Another label is another subject.
    gone, come = (set(ours) & one.terms) - other.terms, (set(theirs) & other.terms) - one.terms
    return bool(gone and come) and bool(gone - right.terms or come - left.terms or one.labelled)


def _common_run(left: list[str], right: list[str]) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(left), len(right)))
