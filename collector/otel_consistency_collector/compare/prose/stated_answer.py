"""The answer that a reply states outright: a boxed value, an option letter, a verdict or a bare label."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from ..verdict import SAME, Difference, Match, Verdict, different, likely_different
from .contrast import Register, contrast
from .facts import Sort, tokens
from .statement import Statement

_SEARCHED = 2000  # Characters at each end of a reply.
_LONGEST = 80  # Of an answer.
_BOXED = re.compile(r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_BRACKETED = re.compile(r"\[\[? ?(yes|no|true|false) ?\]\]?(?!\()", re.IGNORECASE)
_ECHOED_CHOICE = re.compile(r"\[\w+\]\W{0,3}(?:or|/)\W{0,3}\[\w+\]")  # The instruction, said again.
_INTRODUCED = re.compile(
    r"(?:\b(?:answer|verdict|(?:correct|best|right|final) (?:choice|option)|respuesta|réponse|antwort)"
    r"(?: to (?:the|this|your) \w+| correcta| correcte)?"
    r"(?: (?:is|would be|must be|es|est|ist|lautet|é)\b ?:?| ?:)"
    r"|(?:答え|答案|正解|정답)[は是为은]?:?|^####(?= ?-?[\d,.]+$))\s*([^\n]+)",
    re.IGNORECASE | re.MULTILINE,
)
_OPTION = re.compile(r"(?:(?i:option|choice) )?(?:[(\[]([A-Ja-j])[)\]]|([A-J])(?:[.):,]|$| -))[\s.:]*(.*)")
_FRACTION = re.compile(r"\\[dt]?frac ?\{([^{}]*)\} ?\{([^{}]*)\}")
_MARKUP = re.compile(r"""\\(?:text\w*|math\w+|left|right)\b|\\+[()\[\],!; ]|\\(?=[$%])|[{}`"“”]|\*\*|__""")
_MATHS = re.compile(r"\$([^$\n]*)\$(?!\d)")
_SENTENCE_END = re.compile(r"(?<!\b[A-J])[.!](?:\s|$)|です|。")
_LABEL = re.compile(r"[^\W\d\u0e00-\ud7af][\w-]{0,39}|[\u0e00-\ud7af]{1,3}")
_NO_LABELS = frozenset(
    {"ok", "okay", "sure", "done", "thanks", "certainly", "understood", "hello", "hi", "bye"}
)
_VERDICTS = dict.fromkeys(("yep", "true", "correct"), "yes") | dict.fromkeys(
    ("nope", "false", "incorrect"), "no"
)
_ROUNDING = 0.015  # Numbers this close may be one number, rounded in two ways.


class StatedAnswer(NamedTuple):
    text: str  # Without markup or the option's letter.
    option: str = ""

    @property
    def shown(self) -> str:
        return f"({self.option}) {self.text}".strip() if self.option else self.text

    @property
    def label(self) -> str:
        """The answer where it is one word."""
        word = self.text.casefold()
        return _VERDICTS.get(word, word) if _LABEL.fullmatch(word) and word not in _NO_LABELS else ""

    @property
    def number(self) -> tuple[Fraction, str] | None:
        """The answer where it is one number, with its unit if it has one that we know."""
        text = self.text.rpartition("=")[2].strip()
        if fraction := re.fullmatch(r"(-?\d{1,20}) ?/ ?([1-9]\d{0,20})", text):
            return Fraction(int(fraction[1]), int(fraction[2])), ""
        if not re.fullmatch(r"[-−]?[$€£]?(?:\d[\d,.]*|[a-z]+)%?(?: [^\W\d]+){0,3}", text):
            return None
        found = tokens(text)
        if [at for at, token in enumerate(found) if token.figure] != [0]:
            return None
        first = found[0]
        return Fraction(first.figure), first.value.partition(" ")[2] if first.sort is Sort.QUANTITY else ""


def stated_answer(text: str, question: str = "") -> StatedAnswer | None:
    """Finds the last answer that a reply states. `question` may say what each option letter stands for."""
    ends = text if len(text) <= 2 * _SEARCHED else f"{text[:_SEARCHED]}\n{text[-_SEARCHED:]}"
    ends = _ECHOED_CHOICE.sub("", unicodedata.normalize("NFKC", ends).replace("**", "")).strip()
    marked = [
        (found.end(), _read(found[1])) for mark in (_BOXED, _BRACKETED) for found in mark.finditer(ends)
    ]
    for found in _INTRODUCED.finditer(ends):
        answer = _read(found[1])
        # Other words are an answer only if nothing follows them.
        is_last = _plain(ends[found.start(1) :]).strip(" .") == answer.text and len(answer.text) <= _LONGEST
        if answer.option or answer.label in ("yes", "no") or answer.number or is_last:
            marked.append((found.start(1), answer))
    if not marked:
        return _bare(ends, question)
    return _with_meaning(max(marked, key=lambda entry: entry[0])[1], question)


def _bare(text: str, question: str) -> StatedAnswer | None:
    """Reads a reply that is nothing but its answer, or whose first or last line is the question's option."""
    answer = _read(text[: 2 * _LONGEST])
    is_whole = _plain(text).strip(" .!。") == answer.text
    if (answer.option and not answer.text and len(text) < 16) or (is_whole and answer.label):
        return _with_meaning(answer, question)
    if is_whole and answer.number and " " not in answer.text:
        return answer
    lines = [_read(line) for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and lines[-1].option and not lines[-2].option:
        chosen = lines[-1]
    elif lines and sum(bool(line.option) for line in lines) == 1:
        chosen = lines[0]
    else:
        return None
    return _with_meaning(chosen, question) if chosen.option and _meaning(chosen, question) else None


def _plain(text: str) -> str:
    text = _FRACTION.sub(r"\1/\2", _MATHS.sub(r"\1", text))
    return " ".join(_MARKUP.sub("", text).split())


def _read(text: str) -> StatedAnswer:
    text = _plain(text[: 4 * _LONGEST])
    option = _OPTION.match(text)
    rest = _SENTENCE_END.split(option[3] if option else text)[0].strip(" .,:")
    return StatedAnswer(rest, (option[1] or option[2]).upper() if option else "")


def _meaning(answer: StatedAnswer, question: str) -> str:
    listed = re.findall(rf"(?:\(|(?<!\S)){answer.option}[).] ?([^\n]+?)(?= \(?[A-J][).] |\n|$)", question)
    return _read(listed[-1]).text if listed else ""


def _with_meaning(answer: StatedAnswer, question: str) -> StatedAnswer:
    return answer._replace(text=_meaning(answer, question)) if answer.option and not answer.text else answer


def match_stated(left: StatedAnswer, right: StatedAnswer, path: str) -> Verdict:
    """Compares two stated answers, whatever working led to them."""
    path = path or "answer"
    differing = different(path, left.shown, right.shown)
    if left.option and right.option:
        return SAME if left.option == right.option else differing
    ours, theirs = ("".join(side.text.casefold().split()) for side in (left, right))
    if ours == theirs or left.label == right.label != "":
        return SAME
    if left.number and right.number and left.number[1] == right.number[1] == "":
        one, other = left.number[0], right.number[0]
        may_be_rounded = one.denominator > 1 or other.denominator > 1
        is_money = bool(re.search("[$€£]", ours + theirs))
        is_close = may_be_rounded and not is_money and abs(one - other) <= _ROUNDING * abs(one + other) / 2
        return SAME if one == other else Verdict(Match.LIKELY_SAME, 0.8) if is_close else differing
    if left.label and right.label and not (left.number or right.number):
        is_variant = left.label.startswith(right.label) or right.label.startswith(left.label)
        return (
            Verdict(Match.LIKELY_SAME, 0.8) if is_variant and min(len(ours), len(theirs)) > 3 else differing
        )
    estimate = contrast(Statement(left.text), Statement(right.text), Register.QUERY)
    if estimate.joins:
        return estimate._replace(match=Match.LIKELY_SAME)
    return differing if estimate.sure else likely_different(path, left.shown, right.shown)


def match_unstated(answer: StatedAnswer, working: Statement, other: Statement, path: str) -> Verdict:
    """Estimates whether a reply that states no answer comes to the one that another reply states."""
    closing = other.clauses[-2:]
    if answer.label in ("yes", "no") and (other.verdict or other.conclusion):
        negative = (
            other.verdict == "no" if other.verdict else bool(other.conclusion and other.conclusion.negative)
        )
        agrees = negative == (answer.label == "no")
    elif answer.number:
        figures = [
            fact.figure for fact in other.facts if fact.figure and (other.brief or fact.clause in closing)
        ]
        agrees = answer.number[0] in map(Fraction, figures)
    elif terms := Statement(answer.text).terms:
        said = other.terms if other.brief else {term for clause in closing for term in clause.terms}
        agrees = terms <= said and not any(terms & set(denial.negated) for denial in other.denials)
    else:
        agrees = contrast(working, other, Register.REPLY).joins
    if agrees:
        return Verdict(Match.LIKELY_SAME, 0.6)
    conclusion = other.conclusion.text if other.conclusion else other.text
    return Verdict(Match.UNRELATED, 0, (Difference(path or "answer", answer.shown, conclusion),))
