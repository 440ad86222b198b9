"""Tells whether a reply leaves out the point of a short `expect`. No I/O.

Between reruns, a detail that one of them lacks is likely no other decision, so the comparison's estimate
joins them. But whoever expects "The total is $149" is not content with "I have worked out your total".
"""

from ..compare.prose import Statement
from ..compare.prose.clauses import Fact
from ..compare.prose.facts import Sort
from ..model import Decision

_SHORT = 100  # Characters. A longer reply has facts that are beside its point.


def omits(reply: Decision, expect: Decision, question: str) -> bool:
    """Whether it lacks a fact that `expect` adds to the question, or does not give its yes or no."""
    if reply.tool_calls or expect.tool_calls or len(expect.text) > _SHORT:
        return False
    wanted, said, asked = Statement(expect.text), Statement(reply.text), Statement(question)
    if wanted.verdict and wanted.verdict != (said.verdict or _implied(said, wanted.terms | asked.terms)):
        return True
    known = _names(said) | _names(asked)
    facts = (fact for fact in wanted.facts if fact.sort not in (Sort.CURRENCY, Sort.YEAR))
    return any(known.isdisjoint(_spellings(fact)) for fact in facts)


def _implied(said: Statement, subject: frozenset[str]) -> str:
    """The yes or no of a reply that has neither word, or nothing where it asserts nothing of the subject."""
    about = [clause for clause in said.clauses if clause.asserted and clause.terms & subject]
    return "" if not about else "no" if any(clause.negative or clause.hedges for clause in about) else "yes"


def _names(statement: Statement) -> set[str]:
    return {*statement.values, *(name for fact in statement.facts for name in _spellings(fact))}


def _spellings(fact: Fact) -> set[str]:
    return {fact.value, fact.figure} - {""}
