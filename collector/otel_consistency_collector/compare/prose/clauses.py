"""Reads one clause: its terms, its facts and what it negates."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from .facts import Sort, tokens
from .language import english, world
from .words import english_term, foreign_term, implies_negative, is_common, stem

_NEGATING_MARK = re.compile(world.NEGATING_MARKS)
_LABEL = re.compile(r"([^:]{1,40}):(?: |$)")
_QUALIFIERS = (Sort.CURRENCY, Sort.YEAR)  # These belong to the token before them.
_CODE_LENGTH = 5  # A word this long in capitals is an id. Shorter ones are abbreviations.
_ID = english_term("id")  # In "order id 7" it is "order" that says what 7 is.
_NEGATION_REACH = 2  # Terms.
_WORD = Sort.WORD  # Looking a member up is slow, and this is done for every token.


@dataclass(slots=True)
class Clause:
    text: str
    listed: bool
    asserted: bool  # Neither a question nor a condition.
    label: str = ""  # As "plan" in "Plan: Basic".
    words: list[str] = field(default_factory=list)  # Terms, and the words that have none, in order.
    terms: set[str] = field(default_factory=set)
    negated: list[str] = field(default_factory=list)  # The terms next to a negation, nearest first.
    negative: bool = False
    hedges: set[str] = field(default_factory=set)  # Words that may stand for a negation, such as "lacks".


class Fact(NamedTuple):
    sort: Sort
    value: str
    shown: str
    figure: str
    slot: str  # The last term before it that is no fact.
    after: str  # The word right before it.
    clause: Clause


class _Word(NamedTuple):
    """All that a word is, apart from where it stands."""

    term: str
    sort: Sort | None  # Of the fact that it is, if any.
    is_name: bool  # So long as its place doesn't call for a capital.
    negates: bool
    hedge: str


# Only plain words are remembered: ids and amounts seldom come again, and may be private.
@lru_cache(maxsize=20_000)
def _english_word(shown: str) -> _Word:
    value = shown.casefold()
    term = english_term(value)
    is_name = shown[0].isupper() and not is_common(term)
    sort = Sort.ID if is_name and len(shown) >= _CODE_LENGTH and shown.isupper() else None
    hedge = stem(value) if implies_negative(value) else ""
    return _Word(term, sort, is_name, value in english.NEGATORS, hedge)


@lru_cache(maxsize=20_000)
def _foreign_word(shown: str) -> _Word:
    value = shown.casefold()
    return _Word(foreign_term(value), None, False, value in world.NEGATORS, "")


class ClauseReader:
    """Reads a text's clauses in order, and gathers what they hold."""

    def __init__(self, *, is_english: bool) -> None:
        self.facts: list[Fact] = []
        self.spellings: dict[str, str] = {}  # Every term, and how it was first written.
        self.routes: set[tuple[str, str]] = set()  # "From this to that".
        self._english = is_english
        self._describe = _english_word if is_english else _foreign_word
        self._slot = self._origin = ""

    def start_sentence(self, *, listed: bool) -> None:
        """The items of a list stay under the words that introduced it."""
        self._origin = ""
        self._slot = self._slot if listed else ""

    def read(self, text: str, *, listed: bool, asserted: bool, opens: bool) -> Clause:
        label = _LABEL.match(text) if opens else None
        clause = Clause(text, listed, asserted, label[1].lower() if label else "")
        # Capitals mark a name only where layout doesn't call for them.
        styled = text.startswith("|") or text.isupper()
        first_name = len(text) if styled else len(label[1].split()) if label else int(opens)
        reach = 0
        preposition = last_term = ""
        words, terms, spellings = clause.words, clause.terms, self.spellings
        for position, token in enumerate(tokens(text)):
            if token.sort is _WORD:
                term, sort, is_name, negates, hedge = self._describe(token.shown)
            else:
                term, sort, is_name, negates, hedge = token.value, token.sort, False, False, ""
            if is_name and not sort and position >= first_name:
                sort = Sort.NAME
            if sort:
                after = words[-1] if words else ""
                self.facts.append(Fact(sort, term, token.shown, token.figure, self._slot, after, clause))
                if sort in _QUALIFIERS:
                    continue
            words.append(term or token.value)
            if negates:
                clause.negative, reach = True, _NEGATION_REACH
            elif hedge:
                clause.hedges.add(hedge)
            if token.value in ("from", "to"):
                preposition = token.value
            elif term and preposition:
                self._follow_route(preposition, term)
                preposition = ""
            if term:
                last_term = term
                terms.add(term)
                spellings.setdefault(term, token.shown)
                if not sort and term != _ID:
                    self._slot = term
                if reach:
                    reach -= 1
                    clause.negated.append(term)
        if not self._english and _NEGATING_MARK.search(text):
            clause.negative, clause.negated = True, sorted(clause.terms)
        if clause.negative and not clause.negated and last_term:
            clause.negated.append(last_term)
        return clause

    def _follow_route(self, preposition: str, term: str) -> None:
        if preposition == "from":
            self._origin = term
        elif preposition == "to" and self._origin:
            self.routes.add((self._origin, term))
            self._origin = ""
