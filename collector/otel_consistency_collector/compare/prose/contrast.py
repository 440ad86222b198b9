"""Two texts are the same decision when nothing in them conflicts and they speak of the same things."""

from collections.abc import Callable, Iterator
from enum import Enum, auto

from ..verdict import SAME, Difference, Match, Verdict
from . import fact_contrasts as facts
from . import stance_contrasts as stances
from . import word_contrasts as words
from .statement import Statement
from .word_contrasts import likeness

Check = Callable[[Statement, Statement], Difference | None]


class Register(Enum):
    REPLY = auto()  # Said to someone, so asking, refusing and claiming count.
    QUERY = auto()  # A few words, most of which count.
    NOTE = auto()  # A summary or a thought, in which only facts and subject count.


_MUTUAL: tuple[Check, ...] = (
    facts.conflicting_detail,
    facts.reversed_route,
    facts.swapped_values,
    stances.other_answer,
    stances.other_reason,
    words.opposite,
    words.other_side,
    words.replaced_word,
)
# These find something in the first text that the second lacks, and are run both ways.
_ONE_SIDED: dict[Register, tuple[Check, ...]] = {
    Register.REPLY: (
        words.denied,
        facts.only_one_lists,
        stances.only_one_acted,
        stances.further_deed,
        stances.further_undertaking,
        facts.longer_list,
        facts.conflicting_conclusion,
    ),
    Register.QUERY: (words.denied, facts.longer_list),
    Register.NOTE: (words.flatly_denied, facts.longer_list),
}
# What a reply does is told from stock phrases, which one wording in several will lack. A true difference
# shows against every wording, so these keep two replies from joining, and leave a third free to join them.
_MOVES: tuple[Check, ...] = (
    stances.only_one_refuses,
    stances.only_one_asks,
    stances.other_request,
    stances.other_proposal,
)
# The likeness of terms below which two texts speak of different things.
_RELATED = {Register.REPLY: 0.35, Register.QUERY: 0.55, Register.NOTE: 0.2}
_RELATED_AT_LENGTH = 0.45  # Long replies share more terms by chance.
_SHORT_ANSWER = 5  # Terms.
_SMALL_TALK = 2
_NEAR_COPY = 0.95


def contrast(
    left: Statement, right: Statement, register: Register, cut: tuple[bool, bool] = (False, False)
) -> Verdict:
    """`cut` says which sides a token limit ended. What such a side lacks is no difference."""
    if left.text > right.text:  # One order, so that the verdict can't depend on it.
        return contrast(right, left, register, (cut[1], cut[0])).mirrored()
    if left.bare == right.bare:
        return SAME
    if difference := facts.conflicting_value(left, right):
        return Verdict(Match.DIFFERENT, 0, (difference,))
    closeness = _closeness(left, right, cut)
    if difference := next(filter(None, _differences(left, right, register, cut)), None):
        return Verdict(Match.LIKELY_DIFFERENT, closeness, (difference,))
    moves = _MOVES if register is Register.REPLY else ()
    if difference := next(filter(None, _both_ways(moves, left, right, cut)), None):
        return Verdict(Match.UNRELATED, closeness, (difference,))
    at_length = register is Register.REPLY and not (left.brief and right.brief)
    if closeness < (_RELATED_AT_LENGTH if at_length else _RELATED[register]):
        return Verdict(Match.UNRELATED, closeness, (Difference("says", left.text, right.text),))
    if closeness >= _NEAR_COPY and left.terms and right.terms:
        return Verdict(Match.SAME, closeness)
    return Verdict(Match.LIKELY_SAME, closeness, ())


def _differences(
    left: Statement, right: Statement, register: Register, cut: tuple[bool, bool]
) -> Iterator[Difference | None]:
    yield from (check(left, right) for check in _MUTUAL)
    yield from _both_ways(_ONE_SIDED[register], left, right, cut)


def _both_ways(
    checks: tuple[Check, ...], left: Statement, right: Statement, cut: tuple[bool, bool]
) -> Iterator[Difference | None]:
    for check in checks:
        if not cut[1] or check is words.denied:
            yield check(left, right)
        if (not cut[0] or check is words.denied) and (difference := check(right, left)):
            yield difference.mirrored()


def _closeness(left: Statement, right: Statement, cut: tuple[bool, bool]) -> float:
    if any(cut):
        begun = min((side.terms for side, is_cut in zip((left, right), cut, strict=True) if is_cut), key=len)
        return len(left.terms & right.terms) / len(begun) if len(begun) > 2 else 0.5
    if not left.terms and not right.terms:
        if left.courteous and right.courteous:
            return 1
        ours, theirs = ({word for clause in side.clauses for word in clause.words} for side in (left, right))
        return 0 if left.negative != right.negative else likeness(ours, theirs)
    fewer, more = sorted((left.terms, right.terms), key=len)
    elaborates = 0 < len(fewer) <= _SHORT_ANSWER and fewer <= more
    return max(
        likeness(left.weighted_terms, right.weighted_terms),
        0.5 if elaborates or _same_move(left, right) else 0,
    )


def _same_move(left: Statement, right: Statement) -> bool:
    """Whether both do one simple thing, which takes few words and so shares few."""
    if left.answer == right.answer != "" or left.formula == right.formula == "farewell":
        return True
    small_talk = (left.courteous and right.courteous) or left.formula == right.formula != ""
    if small_talk and max(len(left.terms), len(right.terms)) <= _SMALL_TALK:
        return True
    return (
        left.terse and right.terse and any(x.terms & y.terms for x in left.requests for y in right.requests)
    )
