"""The verdict on two texts. They are likely one decision if nothing conflicts and they share a subject."""

from collections.abc import Callable, Iterator
from enum import Enum, auto

from ..verdict import SAME, Difference, Match, Verdict
from . import fact_contrasts as facts
from . import word_contrasts as words
from .statement import Statement
from .word_contrasts import likeness

Check = Callable[[Statement, Statement], Difference | None]


class Register(Enum):
    REPLY = auto()  # Said to someone.
    QUERY = auto()  # A few words, most of which count.
    NOTE = auto()  # A summary or a thought, in which only facts and subject count.


_MUTUAL: tuple[Check, ...] = (
    facts.conflicting_detail,
    facts.other_lead,
    facts.reversed_route,
    facts.swapped_values,
    words.other_verdict,
    words.opposite,
    words.replaced_word,
)
# These find something in the first text that the second lacks, and are run both ways.
_ONE_SIDED: dict[Register, tuple[Check, ...]] = {
    Register.REPLY: (
        words.denied,
        words.other_move,
        words.only_one_excludes,
        words.further_claim,
        facts.longer_list,
    ),
    Register.QUERY: (words.denied, facts.longer_list),
    Register.NOTE: (facts.longer_list,),
}
# The likeness of terms below which two texts speak of different things.
_RELATED = {Register.REPLY: 0.3, Register.QUERY: 0.55, Register.NOTE: 0.2}
_RELATED_AT_LENGTH = 0.45  # Long replies share more terms by chance.
_UNSTEMMED = 0.5  # Of those, for a language whose synonyms and inflections we don't know.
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
    if difference := facts.conflicting_value(left, right) or words.reversed_conclusion(left, right):
        return Verdict(Match.DIFFERENT, 0, (difference,))
    closeness = _closeness(left, right, cut)
    if difference := next(filter(None, _differences(left, right, register, cut)), None):
        return Verdict(Match.LIKELY_DIFFERENT, closeness, (difference,))
    at_length = register is Register.REPLY and not (left.brief and right.brief)
    related = _RELATED_AT_LENGTH if at_length else _RELATED[register]
    if closeness < related * (1 if left.english and right.english else _UNSTEMMED):
        return Verdict(Match.UNRELATED, closeness, (Difference("says", left.text, right.text),))
    is_near_copy = closeness >= _NEAR_COPY and left.terms and words.is_near_copy(left, right)
    return Verdict(Match.SAME if is_near_copy else Match.LIKELY_SAME, closeness)


def _differences(
    left: Statement, right: Statement, register: Register, cut: tuple[bool, bool]
) -> Iterator[Difference | None]:
    yield from (check(left, right) for check in _MUTUAL)
    for check in _ONE_SIDED[register]:
        if not cut[1] or check is words.denied:
            yield check(left, right)
        if (not cut[0] or check is words.denied) and (difference := check(right, left)):
            yield difference.mirrored()


def _closeness(left: Statement, right: Statement, cut: tuple[bool, bool]) -> float:
    if any(cut):
        begun = min((side.terms for side, is_cut in zip((left, right), cut, strict=True) if is_cut), key=len)
        return len(left.terms & right.terms) / len(begun) if len(begun) > 2 else 0.5
    if left.clauses and right.clauses and not (left.terms or right.terms):  # As "OK" and "sure".
        return 0 if left.negative != right.negative else 0.5
    fewer, more = sorted((left.terms, right.terms), key=len)
    elaborates = 0 < len(fewer) <= _SHORT_ANSWER and fewer <= more
    shared = likeness(left.weighted_terms, right.weighted_terms)
    return max(shared, 0.5 if elaborates or _same_move(left, right) else 0)


def _same_move(left: Statement, right: Statement) -> bool:
    """Whether both do one simple thing that can be put in any words: agree, decline or say goodbye."""
    small_talk = left.courteous and right.courteous and max(len(left.terms), len(right.terms)) <= _SMALL_TALK
    return small_talk or left.verdict == right.verdict != "" or (left.declines and right.declines)
