"""Takes a text's layout away, and leaves plain sentences."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .language import english

_MARKS = re.compile(r'[`"“”«»\ufe0f*](?!(?<=\d\*)\d)')
_EMPHASIS = re.compile(r"(?<!\w)_+|(?<!_)_+(?!\w)")
_BULLET = re.compile(r"(?:[-•+–]|\d{1,2}[.)])\s+")
# In "What is your order number (e.g. #W123)?" the id is made up, and decides nothing.
_EXAMPLE_ID = re.compile(
    r"[(,] ?(?:e\.g\.|[Ff]or example)[,:]? [^()?]{1,60}(?:\)|(?=\?))(?=[^.!]{0,80}\?|\.?$)"
)
_STOP_MARK = re.compile("[.!?。؟]")  # Most lines have none before their end, and skip the slower pattern.
_STOP = re.compile(
    r"(?<=[.!?。؟])(?:"  # Most places are ruled out at once.
    r"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b(?:Dr|Mr|Ms|vs)\.)(?<!\bMrs\.) (?![\da-z])"
    r"|(?<=[a-z]{4}\.)(?<!approx\.) (?=\d)"  # After a word that is too long for "No." or "Sept.".
    r"|(?<=[。؟])|(?<=[?!])(?=[^\0-~]))"
)
_CONTRACTION = re.compile("(?:" + "|".join(english.CONTRACTIONS) + r")\b", re.IGNORECASE)
_PARAPHRASE = re.compile(r"\b(?:" + "|".join(f"({phrase})" for phrase in english.PARAPHRASES) + r")\b")
_MEANINGS = list(english.PARAPHRASES.values())


class Sentence(NamedTuple):
    text: str
    listed: bool  # It is an item of a list, or a row of a table.


def sentences(text: str) -> Iterator[Sentence]:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    for words in filter(None, map(str.split, text.splitlines())):
        line = " ".join(words)
        if line.startswith("* "):
            line = "-" + line[1:]
        line = _MARKS.sub("", line).removeprefix("> ").lstrip("# ").rstrip()
        if "_" in line:
            line = _EMPHASIS.sub("", line)
        if "'" in line or "annot" in line:
            line = _CONTRACTION.sub(lambda found: english.CONTRACTIONS.get(found[0].lower(), found[0]), line)
        line = _EXAMPLE_ID.sub("", line)
        bullet = _BULLET.match(line)
        listed = bool(bullet) or line.startswith("|")
        line = line[bullet.end() if bullet else 0 :]
        for sentence in _STOP.split(line) if _STOP_MARK.search(line, 0, len(line) - 1) else [line]:
            if plain := _paraphrased(sentence).strip(" ,"):
                yield Sentence(plain, listed)


def _paraphrased(sentence: str) -> str:
    """Searches the lower-case text, which is several times as fast as ignoring case."""
    lower = sentence.lower()
    source = sentence if len(lower) == len(sentence) else lower
    parts, position = [], 0
    for found in _PARAPHRASE.finditer(lower):
        parts += [source[position : found.start()], _MEANINGS[(found.lastindex or 1) - 1]]
        position = found.end()
    return "".join(parts) + source[position:]
