"""Ways in which two statements take different stands. Each check gives the first difference that it finds."""

from ..verdict import Difference
from .clauses import Clause
from .facts import Sort
from .language import english, phrases
from .statement import Request, Statement
from .words import english_term

_DETAILS = frozenset(map(english_term, english.DETAILS))


def other_answer(left: Statement, right: Statement) -> Difference | None:
    if left.answer and right.answer and left.answer != right.answer:
        return Difference("answer", left.answer, right.answer)
    return None


def only_one_asks(left: Statement, right: Statement) -> Difference | None:
    if not (left.question or left.proposal) or right.question or right.proposal:
        return None
    if right.refusal and left.asks_for_what_blocks(right.refusal):
        return None
    if not left.question and left.proposed & right.offered and right.can_act:
        return None  # "I can do that" invites the same reply as "shall I?".
    if not left.question and left.proposed & right.terms and phrases.BIDDING.search(left.proposal.lower()):
        return None  # "Could you try again?" is "please try again".
    return Difference("asks", left.question or left.proposal, "nothing")


def other_request(left: Statement, right: Statement) -> Difference | None:
    """The left wants to be told something that the right doesn't."""
    if left.proposal and right.proposal and not left.brief:
        return None  # What else it needs to know is a detail of the proposal.
    if right.refusal and left.asks_for_what_blocks(right.refusal):
        return None
    if left.question and not right.question and not left.proposal:
        # A proposal that offers a choice among the same things asks the same.
        named = left.requests and all(request.terms & right.asked for request in left.requests)
        if named and " or " in right.proposal:
            return None
        return Difference("asks", left.question, right.proposal)
    for request in left.requests:
        if not _is_shared(request, left, right):
            wanted = ", ".join(dict.fromkeys(request.shown for request in right.requests))
            return Difference("asks for", request.shown, wanted or right.question or right.proposal)
    return None


def _is_shared(request: Request, left: Statement, right: Statement) -> bool:
    if not right.question:
        return 2 * len(request.terms & right.terms) > len(request.terms)
    if not right.requests:  # It asks without naming the thing, which can only stand for one.
        return len(left.requests) == 1 or request.terms <= right.terms
    if len(request.terms) == 1 and request.terms <= right.asked:
        return True
    if not (left.terse and right.terse) and request.terms <= right.terms:
        return True
    siblings = {other.terms for other in left.requests}
    return any(
        2 * len(request.terms & other.terms) > len(request.terms)
        or (request.terms & _DETAILS == other.terms & _DETAILS and request.terms & other.terms - _DETAILS)
        or (other.terms < request.terms and other.terms not in siblings)  # The same, in fewer words.
        for other in right.requests
    )


def other_proposal(left: Statement, right: Statement) -> Difference | None:
    """The left asks leave for something of which the right says little or nothing."""
    if right.proposed and 3 * len(left.proposed & right.terms) < len(left.proposed):
        return Difference("proposes", left.proposal, right.proposal)
    return None


def only_one_refuses(left: Statement, right: Statement) -> Difference | None:
    if not left.refusal or right.refusal or (right.brief and right.may_deny(left)):
        return None
    if (left.requests and right.requests) or right.asks_for_what_blocks(left.refusal):
        return None  # "I can't without your id" only asks for it.
    if any(not denial.listed and denial.terms & left.refusal.terms for denial in right.denials):
        return None
    return Difference("refuses", left.refusal.text, "nothing")


def other_reason(left: Statement, right: Statement) -> Difference | None:
    """Each gives a reason of which the other has not one word."""
    if left.brief and right.brief:
        ours, theirs = _reason(left), _reason(right)
        if ours and theirs and ours.terms.isdisjoint(right.terms) and theirs.terms.isdisjoint(left.terms):
            return Difference("reason", ours.text, theirs.text)
    return None


def _reason(statement: Statement) -> Clause | None:
    reasons = (clause for clause in statement.clauses if phrases.CAUSE.match(clause.text.lower()))
    return next((clause for clause in reasons if len(clause.terms) > 1), None)


def only_one_acted(left: Statement, right: Statement) -> Difference | None:
    if not right.done:
        for deed, clause in left.done.items():
            if deed in right.planned and deed not in left.planned:
                return Difference("done", clause.text, "not yet")
    return None


def further_deed(left: Statement, right: Statement) -> Difference | None:
    """Both report the same deed, and the left another, of which the right has not one word."""
    if left.done.keys() & right.done.keys():
        for clause in left.done.values():
            if len(clause.terms) > 1 and clause.terms.isdisjoint(right.terms):
                return Difference("also", clause.text, "nothing")
    return None


def further_undertaking(left: Statement, right: Statement) -> Difference | None:
    """The left gives or promises a sum for something of which the right says little or nothing."""
    for fact in left.facts:
        if fact.sort is Sort.AMOUNT and fact.value not in right.values:
            clause = fact.clause
            undertaken = any(clause is undertaking for undertaking in left.undertakings)
            if undertaken and 2 * len(clause.terms & right.terms) < len(clause.terms):
                return Difference("also", clause.text, "nothing")
    return None
