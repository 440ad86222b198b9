"""The answer that a reply states outright: a boxed value, an option letter, a verdict or a bare label."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from .expressions import without_latex
from .facts import Sort, tokens

_SEARCHED = 2000  # Characters at each end of a reply.
_LONGEST = 80  # Of an answer.
_BOXED = re.compile(r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_BRACKETED = re.compile(r"\[\[? ?(yes|no|true|false) ?\]\]?(?!\()", re.IGNORECASE)
_ECHOED_CHOICE = re.compile(r"\[\w+\]\W{0,3}(?:or|/)\W{0,3}\[\w+\]")  # The instruction, said again.
_INTRODUCED = re.compile(
    r"(?:\b(?:answer|verdict|(?:correct|best|right|final) (?:choice|option)|respuesta|réponse|antwort)"
    r"(?: to (?:the|this|your) \w+| correcta| correcte| ?\d)?"
    r"(?: (?:is|would be|must be|es|est|ist|lautet|é)\b ?:?| ?:)"
    r"|^[# ]*(?:final )?answer *$"
    r"|(?:答え|答案|正解|정답)[は是为은]?:?|^####(?= ?-?[\d,.]+$))(?:\s|\\\[|\$\$)*([^\n]+)",
    re.IGNORECASE | re.MULTILINE,
)
_CORRECTION = re.compile(r"\b(?:wait|actually|however|but|mistake|re-?check\w*|correction)\b", re.IGNORECASE)
_OPTION = re.compile(r"(?:(?i:option|choice) )?(?:[(\[]([A-Ja-j])[)\]]|([A-J])(?:[.):,]|$| -))[\s.:]*(.*)")
_OPTIONS = re.compile(r"(?:(?i:options?|choices?) )?(\(?[A-J]\)?(?:(?:,? and |, ?| & )\(?[A-J]\)?)+)(?:\.|$)")
_MARKUP = re.compile(r"""\\(?:text\w*|math\w+|left|right)\b|\\+[()\[\],!; ]|\\(?=[$%])|[{}`"“”]|\*\*|__""")
_MATHS = re.compile(r"\$([^$\n]*)\$(?!\d)")
_SENTENCE_END = re.compile(r"(?<!\b[A-J])[.!](?:\s|$)|です|。")
_LEFT_SIDE = re.compile(r"^[^=<>≤≥!,]*=(?!.*=) ?")  # Of a lone equation.
_LABEL = re.compile(r"[^\W\d\u0e00-\ud7af][\w-]{0,39}|[\u0e00-\ud7af]{1,3}")
_NO_LABELS = frozenset(
    {"ok", "okay", "sure", "done", "thanks", "certainly", "understood", "hello", "hi", "bye"}
)
_VERDICTS = dict.fromkeys(("yep", "true", "correct"), "yes") | dict.fromkeys(
    ("nope", "false", "incorrect"), "no"
)


class StatedAnswer(NamedTuple):
    text: str  # Without markup or the option's letter.
    option: str = ""  # Its letter, or the letters of several.
    earlier: tuple["StatedAnswer", ...] = ()  # Other parts of the answer, or results on the way to it.
    sequel: str = ""  # What the reply goes on to say.

    @property
    def shown(self) -> str:
        return f"({self.option}) {self.text}".strip() if self.option else self.text

    @property
    def label(self) -> str:
        """The answer where it is one word."""
        word = self.text.casefold()
        return _VERDICTS.get(word, word) if _LABEL.fullmatch(word) and word not in _NO_LABELS else ""

    @property
    def result(self) -> str:
        """The answer without the "x =" before it."""
        return _LEFT_SIDE.sub("", self.text)

    @property
    def number(self) -> tuple[Fraction, str] | None:
        """The answer where it is one number, with its unit if it has one that we know."""
        text = self.result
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
    marked = [(found, StatedAnswer(_plain(found[1]))) for found in _BOXED.finditer(ends)]
    marked = [(found, read if (read := _read(found[1])).option else boxed) for found, boxed in marked]
    marked += [(found, _read(found[1])) for found in _BRACKETED.finditer(ends)]
    for found in _INTRODUCED.finditer(ends):
        answer = _read(found[1])
        # Other words are an answer only if nothing follows them.
        is_last = _plain(ends[found.start(1) :]).strip(" .$") == answer.text and len(answer.text) <= _LONGEST
        is_plain = answer.option or answer.label in ("yes", "no") or answer.number or is_last
        if is_plain and not _BOXED.search(found[1]):
            marked.append((found, answer))
    # "Without the discount, the answer would be 72" replaces no answer.
    marked = [entry for entry in marked if " would be" not in entry[0][0][:40]] or marked
    if not marked:
        return _bare(ends, question)
    *before, (last, answer) = sorted(marked, key=lambda entry: entry[0].start(1))
    earlier = [
        each
        for found, each in before
        if found.re is last.re and each != answer and not _CORRECTION.search(ends, found.end(), last.start())
    ]
    sequel = "".join(_SENTENCE_END.split(ends[last.start(1) :], maxsplit=1)[1:])
    return _with_meaning(answer, question)._replace(earlier=tuple(dict.fromkeys(earlier))[-8:], sequel=sequel)


def _bare(text: str, question: str) -> StatedAnswer | None:
    """Reads a reply that is nothing but its answer, or has its answer on a line of its own."""
    if answer := _whole(text):
        return _with_meaning(answer, question)
    written = [line for line in text.splitlines() if line.strip()]
    lines = [_read(line) for line in written]
    if len(lines) > 1 and lines[-1].option and not lines[-2].option:
        chosen = lines[-1]
    elif lines and sum(bool(line.option) for line in lines) == 1:
        chosen = lines[0]
    else:
        chosen = StatedAnswer("")
    if chosen.option and (_meaning(chosen, question) or not chosen.text):
        return _with_meaning(chosen, question)
    last = _whole(written[-1]) if len(written) > 1 and not _whole(written[-2]) else None
    return last if last and last.label in ("yes", "no") else None


def _whole(text: str) -> StatedAnswer | None:
    answer = _read(text[: 2 * _LONGEST])
    if answer.option and not answer.text and len(text) < 16:
        return answer
    is_whole = _plain(text).strip(" .!。") == answer.text
    return answer if is_whole and (answer.label or (answer.number and " " not in answer.text)) else None


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", without_latex(_MATHS.sub(r"\1", text))).split())


def _read(text: str) -> StatedAnswer:
    text = _plain(text[: 4 * _LONGEST])
    if several := _OPTIONS.match(text):
        return StatedAnswer("", ", ".join(sorted(set(re.findall("[A-J]", several[1])))))
    option = _OPTION.match(text)
    rest = _SENTENCE_END.split(option[3] if option else text)[0].strip(" .,:")
    return StatedAnswer(rest, (option[1] or option[2]).upper() if option else "")


def _meaning(answer: StatedAnswer, question: str) -> str:
    listed = re.findall(rf"(?:\(|(?<!\S)){answer.option}[).] ?([^\n]+?)(?= \(?[A-J][).] |\n|$)", question)
    return _read(listed[-1]).text if listed else ""


def _with_meaning(answer: StatedAnswer, question: str) -> StatedAnswer:
    return answer._replace(text=_meaning(answer, question)) if answer.option and not answer.text else answer
