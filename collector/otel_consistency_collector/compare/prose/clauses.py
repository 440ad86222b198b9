"""Reads one clause: its terms, its facts and what it negates."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from .facts import Sort, Token, tokens
from .language import english, world
from .words import english_term, foreign_term, implies_negative, is_common

_NEGATING_MARK = re.compile(world.NEGATING_MARKS)
_LABEL = re.compile(r"([^:]{1,40}):(?: |$)")
_QUALIFIERS = (Sort.CURRENCY, Sort.YEAR)  # These belong to the token before them.
_CODE_LENGTH = 5  # A word this long in capitals is an id. Shorter ones are abbreviations.
_ID = english_term("id")  # In "order id 7" it is "order" that says what 7 is.
_NEGATION_REACH = 2  # Terms.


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
    hedged: bool = False  # It holds a word that may stand for a negation.


class Fact(NamedTuple):
    sort: Sort
    value: str
    shown: str
    figure: str
    slot: str  # The last term before it that is no fact.
    after: str  # The word right before it.
    clause: Clause


class ClauseReader:
    """Reads a text's clauses in order, and gathers what they hold."""

    def __init__(self, *, is_english: bool) -> None:
        self.facts: list[Fact] = []
        self.spellings: dict[str, str] = {}  # Every term, and how it was first written.
        self.routes: set[tuple[str, str]] = set()  # "From this to that".
        self.bounds: dict[tuple[str, str], str] = {}  # A term and its side, as in "under 18", to its clause.
        self._english = is_english
        self._term = english_term if is_english else foreign_term
        self._negators = english.NEGATORS if is_english else world.NEGATORS
        self._slot = self._origin = ""

    def terms(self, text: str) -> set[str]:
        return {self._term_of(token) for token in tokens(text) if token.sort not in _QUALIFIERS} - {""}

    def start_sentence(self, *, listed: bool) -> None:
        """The items of a list stay under the words that introduced it."""
        self._origin = ""
        self._slot = self._slot if listed else ""

    def read(self, text: str, *, listed: bool, asserted: bool, opens: bool) -> Clause:
        label = _LABEL.match(text) if opens else None
        clause = Clause(text, listed, asserted, label[1].lower() if label else "")
        # Capitals mark a name only where layout doesn't call for them.
        first_name = len(label[1].split()) if label else int(opens)
        has_names = self._english and not text.startswith("|") and not text.isupper()
        reach, last_term, preposition = 0, "", ""
        for position, token in enumerate(tokens(text)):
            sort, term = token.sort, self._term_of(token)
            if sort is Sort.WORD:
                if token.value in self._negators:
                    clause.negative, reach = True, _NEGATION_REACH
                elif self._english and implies_negative(token.value):
                    clause.hedged = True
                if token.shown[0].isupper() and has_names and not is_common(term):
                    is_code = len(token.shown) >= _CODE_LENGTH and token.shown.isupper()
                    sort = Sort.ID if is_code else Sort.NAME if position >= first_name else sort
            if sort is not Sort.WORD:
                after = clause.words[-1] if clause.words else ""
                self.facts.append(Fact(sort, term, token.shown, token.figure, self._slot, after, clause))
            if sort in _QUALIFIERS:
                continue
            clause.words.append(term or token.value)
            if token.value in english.SIDES or token.value in ("from", "to"):
                preposition = token.value
            elif term:
                self._relate(preposition, term, clause)
                preposition = ""
            if term:
                last_term = term
                clause.terms.add(term)
                self.spellings.setdefault(term, token.shown)
                if sort is Sort.WORD and term != _ID:
                    self._slot = term
                if reach:
                    clause.negated.append(term)
                    reach -= 1
        if not self._english and _NEGATING_MARK.search(text):
            clause.negative, clause.negated = True, sorted(clause.terms)
        if clause.negative and not clause.negated and last_term:
            clause.negated.append(last_term)
        return clause

    def _term_of(self, token: Token) -> str:
        return self._term(token.value) if token.sort is Sort.WORD else token.value

    def _relate(self, preposition: str, term: str, clause: Clause) -> None:
        if preposition == "from":
            self._origin = term
        elif preposition == "to" and self._origin:
            self.routes.add((self._origin, term))
            self._origin = ""
        elif preposition in english.SIDES and not clause.negative:
            self.bounds[term, english.SIDES[preposition]] = clause.text
