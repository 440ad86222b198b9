"""What a text commits to: its facts, what it asks for, what it denies and what it claims to have done."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from .facts import Sort, Token, tokens
from .language import english, phrases, world
from .sentences import Sentence, sentences
from .words import english_term, foreign_term, implies_negative, is_english

BRIEF = 16  # Up to this many terms, a text makes one point, and every fact in it bears on that point.
_NEGATING_MARK = re.compile(world.NEGATING_MARKS)
_LABEL = re.compile(r"([^:]{1,40}):(?: |$)")
_ITEM_BREAK = re.compile(r",|\band\b")
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_QUALIFIERS = (Sort.CURRENCY, Sort.YEAR)  # These belong to the token before them.


@dataclass(slots=True)
class Clause:
    text: str
    listed: bool
    asserted: bool  # Neither a question nor a condition.
    labelled: bool = False  # As in "Plan: Basic".
    words: list[str] = field(default_factory=list)  # Terms, and the words that have none, in order.
    terms: set[str] = field(default_factory=set)
    negated: set[str] = field(default_factory=set)  # The terms next to a negation.
    negative: bool = False
    hedged: bool = False  # It holds a word that may stand for a negation.


class Fact(NamedTuple):
    sort: Sort
    value: str
    shown: str
    slot: str  # The term before it.
    clause: Clause


class Request(NamedTuple):
    terms: frozenset[str]
    shown: str


class Statement:
    def __init__(self, text: str) -> None:
        self.text = text
        self.english = is_english(text)
        self.clauses: list[Clause] = []
        self.facts: list[Fact] = []
        self.spellings: dict[str, str] = {}  # Every term, and how it was first written.
        self.routes: set[tuple[str, str]] = set()  # "From this to that".
        self.requests: list[Request] = []  # The things that it asks to be told.
        self.question = ""  # Its first request for information.
        self.proposal = ""  # Its first request for a go-ahead.
        self.proposed: set[str] = set()
        self.asked: set[str] = set()  # The terms of all sentences that ask.
        self.refusal = ""
        self.done: dict[str, str] = {}  # The sentence that claims each deed.
        self.planned: set[str] = set()
        self.answer = ""  # A leading yes or no.
        self.courteous = False

        self._term = english_term if self.english else foreign_term
        self._negators = english.NEGATORS if self.english else world.NEGATORS
        self._slot = self._origin = ""
        self._listing_requests = False
        for sentence in sentences(text):
            self._read(sentence)

        self.terms = frozenset(self.spellings)
        self.brief = len(self.terms) <= BRIEF
        self.negative = any(clause.negative and clause.asserted for clause in self.clauses)
        self.hedged = any(clause.negative or clause.hedged for clause in self.clauses)

    def _read(self, sentence: Sentence) -> None:
        text = sentence.text
        lower = text.lower()
        if not self.clauses:
            self.answer = "yes" if phrases.YES.match(lower) else "no" if phrases.NO.match(lower) else ""
        if not sentence.listed:
            text = self._without_courtesy(text, lower)
            lower, self._slot = text.lower(), self._slot if text.endswith(":") else ""
        self._origin = ""
        asks = self._read_question(text, lower, sentence.listed)
        clauses = [
            self._read_clause(part.strip(), sentence.listed, asks, opens=not number)
            for number, part in enumerate(phrases.CLAUSE_BREAK.split(text))
            if part.strip()
        ]
        self.clauses += [clause for clause in clauses if clause.words]
        terms = {term for clause in clauses for term in clause.terms}
        if asks:
            self.asked |= terms
        if asks or phrases.FUTURE.search(lower):
            self.planned |= terms
        for clause in clauses:
            if clause.asserted:
                self._read_stance(clause, text)

    def _without_courtesy(self, text: str, lower: str) -> str:
        """Keeps what comes before a courtesy, where that is a clause that says something."""
        found = phrases.COURTESY.search(lower)
        if not found or any(map(str.isdigit, text)) or phrases.REQUEST.search(lower, found.end()):
            return text
        self.courteous = True
        before = text[: max(0, *(text.rfind(mark, 0, found.start()) for mark in (",", ";", " - ")))]
        return "" if phrases.COURTESY.search(before.lower()) or lower.startswith("if") else before

    def _read_question(self, text: str, lower: str, listed: bool) -> bool:
        if listed and self._listing_requests and not any(map(str.isdigit, text)):
            self._read_requests(lower.partition(":")[0])
            return True
        request = phrases.REQUEST.search(lower)
        question = text.endswith(("?", "؟"))
        consent = phrases.CONSENT.search(lower)
        if not request and question:
            request = phrases.OPEN_QUESTION.search(lower, 0, consent.start() if consent else len(lower))
        if not listed:
            self._listing_requests = bool(request) and text.endswith(":") and "which" not in lower
        if request:
            self.question = self.question or text
            self._read_requests(lower[request.end() :])
        elif question and not self.english:
            self.question = self.question or text
        elif consent or question:
            self.proposal = self.proposal or text
            self.proposed |= self._terms_of(lower[consent.end() if consent else 0 :])
        return bool(request or consent or question)

    def _read_requests(self, text: str) -> None:
        for item in _ITEM_BREAK.split(_ASIDE.sub("", text)):
            end = phrases.REQUEST_END.search(item.removeprefix(" me with"))
            wanted = item.removeprefix(" me with")[: end.start() if end else None]
            if terms := self._terms_of(wanted):
                self.requests.append(Request(frozenset(terms), wanted.strip(" ?.:")))
            if end and end[0] not in ("for", "on", "from"):
                break

    def _terms_of(self, text: str) -> set[str]:
        return {self._term_of(token) for token in tokens(text)} - {""}

    def _term_of(self, token: Token) -> str:
        return self._term(token.value) if token.sort is Sort.WORD else token.value

    def _read_clause(self, text: str, listed: bool, asks: bool, *, opens: bool) -> Clause:
        label = _LABEL.match(text) if opens else None
        supposed = phrases.CONDITION.match(text.lower()) is not None
        clause = Clause(text, listed, not supposed and not (asks and not _states(text)), bool(label))
        # Capitals mark a name only where layout doesn't call for them.
        plain_until = len(label[1].split()) if label else int(opens)
        names = self.english and not text.startswith("|") and not text.isupper()
        negating, previous, role = 0, "", ""
        for position, token in enumerate(tokens(text)):
            term = self._term_of(token)
            if token.sort is Sort.WORD:
                if token.value in self._negators:
                    clause.negative, negating = True, 2
                elif self.english and implies_negative(token.value):
                    clause.hedged = True
                if token.value in ("from", "to"):
                    role = token.value
                if term and names and position >= plain_until and token.shown[0].isupper():
                    token = Token(Sort.NAME, term, token.shown)
            if token.sort is not Sort.WORD:
                self.facts.append(Fact(token.sort, token.value, token.shown, self._slot, clause))
            if token.sort in _QUALIFIERS:
                continue
            clause.words.append(term or token.value)
            if not term:
                continue
            clause.terms.add(term)
            self.spellings.setdefault(term, token.shown)
            if negating:
                clause.negated.add(term)
                negating -= 1
            if role == "from":
                self._origin = term
            elif role == "to" and self._origin:
                self.routes.add((self._origin, term))
                self._origin = ""
            role, previous = "", term
            if token.sort is Sort.WORD:
                self._slot = term
        if not self.english and _NEGATING_MARK.search(text):
            clause.negative, clause.negated = True, set(clause.terms)
        if clause.negative and not clause.negated and previous:
            clause.negated.add(previous)
        return clause

    def _read_stance(self, clause: Clause, sentence: str) -> None:
        lower = clause.text.lower()
        if clause.negative:
            if not self.refusal and phrases.REFUSAL.search(lower):
                self.refusal = sentence
        elif (deed := phrases.DONE.search(lower)) and not phrases.LOOKING.search(deed[0]):
            self.done.setdefault(english_term(deed[deed.lastindex or 0]), sentence)


def _states(clause: str) -> bool:
    """Whether a clause of a sentence that asks is a statement, as in "I can't do that, so shall I ...?"."""
    return not clause.endswith("?") and phrases.REFUSAL.search(clause.lower()) is not None
