"""What a text commits to: its facts, what it asks for, what it denies and what it claims to have done."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from .clauses import LABEL, Clause, ClauseReader, Fact
from .facts import Sort
from .language import phrases, world
from .sentences import Sentence, sentences
from .words import english_term, is_english

BRIEF = 16  # Up to this many terms, a text makes one point, and every fact in it bears on that point.
TERSE = 8
_FIELD_LENGTH = 40
_ITEM_BREAK = re.compile(r",|\b(?:and|along with|as well as)\b")
_BRACKETED = re.compile(r"\([^()]{0,200}\)")
_PLEASE = re.compile(world.PLEASE)
_STYLING = re.compile(r'[`"*](?!(?<=\d\*)\d)')  # A star between digits multiplies.
_DIGIT = re.compile(r"\d")


class Request(NamedTuple):
    terms: frozenset[str]
    shown: str


class Statement:
    def __init__(self, text: str) -> None:
        self.text = text
        self.bare = " ".join(_STYLING.sub("", text).casefold().split()).rstrip(".!")
        self.english = is_english(text)
        self.clauses: list[Clause] = []
        self.answer = ""  # A leading yes or no.
        self.courteous = False
        self.formula = ""  # The stock phrase with which it opens: "farewell" or "holding".

        self.question = ""  # Its first request for information.
        self.requests: list[Request] = []  # The things that it asks to be told.
        self.proposal = ""  # Its first request for a go-ahead.
        self.proposed: set[str] = set()  # What that is for.
        self.offered: set[str] = set()  # What it last said that it can or will do.
        self.can_act = False  # It says "I can".
        self.asked: set[str] = set()  # The terms of all sentences that ask.

        self.refusal: Clause | None = None
        self.done: dict[str, Clause] = {}  # By the verb of each deed that it claims.
        self.planned: set[str] = set()
        self.undertakings: list[Clause] = []  # Deeds, offers and promises.

        self._reader = ClauseReader(is_english=self.english)
        self._listing_requests = False
        for sentence in sentences(text):
            self._read(sentence)

        self.facts, self.spellings = self._reader.facts, self._reader.spellings
        self.routes, self.bounds = self._reader.routes, self._reader.bounds
        self.terms = frozenset(self.spellings)
        self.values = self.terms | {fact.value for fact in self.facts}
        # Facts count twice, since rewording leaves them alone.
        self.weighted_terms = self.terms | {
            "#" + (fact.figure or fact.value) for fact in self.facts if fact.value in self.terms
        }
        self.brief = len(self.terms) <= BRIEF
        self.terse = len(self.terms) <= TERSE
        self.denials = [clause for clause in self.clauses if clause.negative and clause.asserted]
        self.negative = any(clause.negative for clause in self.clauses)
        self.hedges = {hedge for clause in self.clauses for hedge in clause.hedges}

    # A statement is compared with every other, so what the checks derive from it alone is kept.
    @cached_property
    def mentioned_once(self) -> dict[str, Fact]:
        counts = Counter(fact.value for fact in self.facts)
        return {fact.value: fact for fact in self.facts if counts[fact.value] == 1}

    @cached_property
    def unlisted(self) -> dict[Sort, dict[str, Fact]]:
        """The facts that stand outside its lists, by sort and value."""
        found: dict[Sort, dict[str, Fact]] = {}
        for fact in self.facts:
            if not fact.clause.listed:
                found.setdefault(fact.sort, {})[fact.value] = fact
        return found

    @cached_property
    def wordings(self) -> dict[tuple[str, ...], Clause]:
        """Each clause that has terms, by its words."""
        return {tuple(clause.words): clause for clause in self.clauses if clause.terms}

    def may_deny(self, other: "Statement") -> bool:
        """Whether it could be saying in other words what `other` says with a negation."""
        return self.negative or not self.hedges <= other.hedges

    def asks_for_what_blocks(self, denial: Clause) -> bool:
        """As "I need your id" does, where the denial is "I can't without your id"."""
        return "without" in denial.hedges and any(request.terms <= denial.terms for request in self.requests)

    def _read(self, sentence: Sentence) -> None:
        text, listed = sentence
        lower = text.lower()
        if not self.clauses and not self.courteous:
            self.answer = "yes" if phrases.YES.match(lower) else "no" if phrases.NO.match(lower) else ""
            self.formula = next((name for name, opens in phrases.FORMULAS.items() if opens.match(lower)), "")
        if not listed and self._is_courtesy(lower):
            self.courteous = True
            text = _beside_courtesy(text)
            lower = text.lower()
        self._reader.start_sentence(listed=listed)
        is_field = listed and len(text) < _FIELD_LENGTH and LABEL.match(text) and not text.endswith("?")
        if is_field and not self._listing_requests:  # Most of a long reply, and it only states a value.
            self.clauses.append(self._reader.read(text, listed=True, asserted=True, opens=True))
            return
        asks = self._read_question(text, lower, listed)
        planned = False
        aside = phrases.ASIDE.match(lower) is not None
        parts = filter(None, map(str.strip, phrases.CLAUSE_BREAK.split(text)))
        for number, part in enumerate(parts):
            clause = self._reader.read(part, listed=listed, asserted=_asserts(part, asks), opens=not number)
            if clause.words:
                self.clauses.append(clause)
            if asks:
                self.asked |= clause.terms
            continues = planned and part.startswith("and ")
            planned = bool(asks or continues or phrases.FUTURE.search(part.lower()))
            if planned:
                self.planned |= clause.terms
            if not (listed and clause.label):
                self._read_stance(clause, aside=aside)

    @staticmethod
    def _is_courtesy(lower: str) -> bool:
        found = phrases.COURTESY.search(lower)
        return bool(found and not _DIGIT.search(lower) and not phrases.REQUEST.search(lower, found.end()))

    def _read_question(self, text: str, lower: str, listed: bool) -> bool:
        if listed and self._listing_requests and not _DIGIT.search(lower.partition(":")[2]):
            self._read_requests(lower.partition(":")[0])
            return True
        if bare := phrases.BARE_REQUEST.match(lower):
            lower = f"please provide {bare[1]}"
        request, consent = phrases.REQUEST.search(lower), phrases.CONSENT.search(lower)
        question = text.endswith(("?", "؟")) or (not self.english and bool(_PLEASE.search(lower)))
        if question and not request:
            request = phrases.OPEN_QUESTION.search(lower, 0, consent.start() if consent else len(lower))
        if not listed:
            self._listing_requests = (
                bool(request) and "which" not in lower and (text.endswith(":") or "following" in lower)
            )
        if request or (question and (not self.english or phrases.CHOICE.match(lower))):
            self.question = self.question or text
            if request and not phrases.HEADLESS.match(lower, request.end()):
                known = len(self.requests)
                self._read_requests(lower[request.end() :])
                if len(self.requests) > known and phrases.FALLBACK.match(lower):
                    del self.requests[:known]  # This will do instead of those.
            # It may do both, as in "please confirm, and tell me which card to use".
            before = lower[: request.start()] if request else ""
            seeks_leave = bool(consent and consent[0] in before and "confirm" in consent[0])
        else:
            seeks_leave = bool(consent or question)
        if seeks_leave:
            self.proposal = self.proposal or text
            # "Shall I do that?" points back to the last offer.
            named = phrases.BACK_REFERENCE.sub("", lower[consent.end() if consent else 0 :].split(", and")[0])
            terms = set() if phrases.AGREEABLE.match(lower) else self._reader.terms(named)
            self.proposed |= terms or self.offered
        return bool(request or consent or question)

    def _read_requests(self, text: str) -> None:
        for item in _ITEM_BREAK.split(_BRACKETED.sub("", text).removeprefix(" me with")):
            end = phrases.REQUEST_END.search(item)
            wanted = item[: end.start() if end else None]
            if terms := self._reader.terms(wanted):
                self.requests.append(Request(frozenset(terms), wanted.strip(" ?.:")))
            if end and end[0] not in ("for", "on", "from"):
                break

    def _read_stance(self, clause: Clause, *, aside: bool) -> None:
        lower = clause.text.lower()
        if clause.negative:
            if clause.asserted and not aside and not self.refusal and phrases.REFUSAL.search(lower):
                self.refusal = clause
        elif offer := phrases.OFFER.search(lower):
            self.offered = self._reader.terms(lower[offer.end() :]) or self.offered
            self.can_act |= offer[0].endswith("can")
            self.undertakings.append(clause)
        elif clause.asserted:
            deed = phrases.DONE.search(lower) or (phrases.ALSO_DONE.match(lower) if self.done else None)
            if deed and not phrases.LOOKING.search(deed[0]):
                self.done.setdefault(english_term(deed[deed.lastindex or 0]), clause)
                self.undertakings.append(clause)


def _beside_courtesy(text: str) -> str:
    """What a courteous sentence says besides: an offer after the courtesy, or the clauses before it."""
    lower = text.lower()
    found = phrases.COURTESY.search(lower)
    start, end = found.span() if found else (0, 0)
    if (offer := phrases.OFFER.search(lower, end)) and not phrases.HELPING.match(lower, offer.end()):
        return text[offer.start() :]
    before = text[: max(0, *(text.rfind(mark, 0, start) for mark in (",", ";", " - ")))]
    return "" if phrases.CONDITION.match(lower) and not phrases.REQUEST.search(lower, 0, start) else before


def _asserts(clause: str, asks: bool) -> bool:
    lower = clause.lower()
    if phrases.CONDITION.match(lower) or phrases.WISH.search(lower):
        return False
    # A sentence that asks may still refuse, as in "I can't do that, so shall I ...?".
    return not asks or (not lower.endswith("?") and phrases.REFUSAL.search(lower) is not None)
