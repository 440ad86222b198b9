"""Takes a text's layout away, and leaves plain sentences."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .language import english

_MARKUP = re.compile(r"\*+|`+|(?<!\w)_+|_+(?!\w)|^ {0,8}(?:#+|>) |[\"“”«»\ufe0f]", re.MULTILINE)
_BULLET = re.compile(r"(?:[-•+–]|\d{1,2}[.)])\s+")
_STOP = re.compile(
    r"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b(?:Dr|Mr|Ms|vs)\.)(?<!\bMrs\.) (?![\da-z])|(?<=[。؟])|(?<=[?!])(?=[^\0-~])"
)
_CONTRACTION = re.compile("(?:" + "|".join(english.CONTRACTIONS) + r")\b", re.IGNORECASE)
_PARAPHRASE = re.compile(r"\b(?:" + "|".join(english.PARAPHRASES) + r")\b", re.IGNORECASE)
_MEANINGS = list(english.PARAPHRASES.values())


class Sentence(NamedTuple):
    text: str
    listed: bool  # It is an item of a list, or a row of a table.


def sentences(text: str) -> Iterator[Sentence]:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    for raw in text.splitlines():
        line = " ".join(raw.split())
        if line.startswith("* "):
            line = "-" + line[1:]
        line = _MARKUP.sub("", line).strip()
        line = _CONTRACTION.sub(lambda found: english.CONTRACTIONS.get(found[0].lower(), found[0]), line)
        bullet = _BULLET.match(line)
        listed = bool(bullet) or line.startswith("|")
        for sentence in _STOP.split(line[bullet.end() if bullet else 0 :]):
            if plain := _PARAPHRASE.sub(_one_word, sentence).strip(" ,"):
                yield Sentence(plain, listed)


def _one_word(found: re.Match[str]) -> str:
    group = found.lastindex or 1
    return _MEANINGS[group - 1] + found[group]
