"""A text as the rules see it: its clauses, terms and facts, without its courtesies."""

import re
from collections import Counter
from functools import cached_property

from .clauses import Clause, ClauseReader, Fact
from .language import english, world
from .sentences import sentences
from .words import is_english

BRIEF = 16  # Up to this many terms, a text makes one point, and every fact in it bears on that point.
TERSE = 8
_STYLING = re.compile(r'[`"*](?!(?<=\d\*)\d)')  # A star between digits multiplies.
_COURTESY = re.compile(english.COURTESY)
_ASKING = re.compile(rf"[?؟]$|{world.ASKING}")
_PROPOSAL = re.compile(
    r"\b(?:(?:would you|(?:if|whether) you would) like (?:me )?to|shall i|should i|want me to"
    r"|please confirm\W*$)"
)
_REQUEST = re.compile(r"\b(?:which|what|provide|specify)\b")
_DECLINING = re.compile(world.DECLINING)
_CONDITION = re.compile(r"(?:if|unless|once|whether|in case|when|until|provided|should you)\b")
_OPENING_VERDICT = re.compile(r"(yes|no)(?=\W*$|[,.!:;]| [-–—])")
_CLAUSE_BREAK = re.compile(
    r"(?=[ ;(),—、])(?:"  # Most places are ruled out at once.
    r"[;、]|\((?![\w$.,]{1,12}\))|\)(?= \()|,(?!\d| \d{4}\b)| [-–—] |—"
    r"|(?<!hundred)(?<!thousand)(?= (?:but|because|due to|since|so|although|though|while|whereas|which|if"
    r"|unless|once|until|now that|as (?=it|you|the|this|there)|and(?! a half))\b))"
)


class Statement:
    def __init__(self, text: str) -> None:
        self.text = text
        self.bare = " ".join(_STYLING.sub("", text).casefold().split()).rstrip(".!")
        self.english = is_english(text)
        self.verdict = verdict[1] if (verdict := _OPENING_VERDICT.match(self.bare)) else ""
        self.clauses: list[Clause] = []
        self.courteous = self.asks = False
        self.proposal = self.request = ""  # A sentence that seeks a go-ahead, and one that seeks information.
        reader = ClauseReader(is_english=self.english)
        for sentence, listed in sentences(text):
            self._read(reader, sentence, listed=listed)

        self.facts, self.spellings, self.routes = reader.facts, reader.spellings, reader.routes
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
        opening = " ".join(clause.text.lower() for clause in self.clauses[:4] if clause.asserted)
        self.declines = not any(fact.figure for fact in self.facts) and bool(_DECLINING.search(opening))
        self.conclusion = next((c for c in reversed(self.clauses) if c.asserted and c.terms), None)

    def _read(self, reader: ClauseReader, sentence: str, *, listed: bool) -> None:
        lower = sentence.lower()
        if not listed and (courtesy := _COURTESY.search(lower)) and not re.search(r"\d", lower):
            self.courteous = True
            sentence = sentence[: max(0, sentence.rfind(",", 0, courtesy.start()))]
            sentence = "" if _CONDITION.match(lower) else sentence
        asks = bool(sentence and _ASKING.search(lower))
        self.asks |= asks
        if asks and _REQUEST.search(lower):
            self.request = sentence
        if asks and _PROPOSAL.search(lower):
            self.proposal = sentence
        reader.start_sentence(listed=listed)
        parts = [part for part in map(str.strip, _CLAUSE_BREAK.split(sentence)) if part]
        for number, part in enumerate(parts):
            # A sentence that asks may first refuse, as in "I can not do that, so shall I ...?".
            asserted = not _CONDITION.match(part.lower()) and (not asks or "can not" in part)
            clause = reader.read(part, listed=listed, asserted=asserted, opens=not number)
            if clause.words:
                self.clauses.append(clause)

    # A statement is compared with every other, so what the checks derive from it alone is kept.
    @cached_property
    def mentioned_once(self) -> dict[str, Fact]:
        counts = Counter(fact.value for fact in self.facts)
        return {fact.value: fact for fact in self.facts if counts[fact.value] == 1}

    @cached_property
    def wordings(self) -> dict[tuple[str, ...], Clause]:
        """Each clause that has terms, by its words."""
        return {tuple(clause.words): clause for clause in self.clauses if clause.terms}

    def may_deny(self, other: "Statement") -> bool:
        """Whether it could be saying in other words what `other` says with a negation."""
        return self.negative or not self.hedges <= other.hedges
