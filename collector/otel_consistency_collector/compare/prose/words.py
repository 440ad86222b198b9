"""Reduces a word to a term, which its inflections and synonyms share."""

import re
from functools import lru_cache
from itertools import product

from .language import english, world

MAX_WORD = 40
_ENDING = re.compile(r"(?<=\w{3})(?:(?<!e)ed|ing|ly|able)$|(?<=\w{4})(?:ation|ion|ment)$|(?<=\w{3}[vsw])al$")
_FOREIGN_STEM = 5  # Most European inflection lies beyond a word's first letters.


def stem(word: str) -> str:
    word = english.IRREGULAR.get(word, word)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    word = _ENDING.sub("", english.IRREGULAR.get(word, word))
    if len(word) > 4:
        word = word.removesuffix("e").removesuffix("at")
    elif len(word) == 4:
        word = word.removesuffix("e")
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


_HEADS = {stem(word): stem(row[0]) for row in reversed(english.SYNONYMS) for word in row}
_LIGHT = {stem(word) for word in english.LIGHT_WORDS} | {"used", "using"}
_IMPLIED_NEGATIVES = {stem(word) for word in english.IMPLIED_NEGATIVES}


@lru_cache(maxsize=20_000)
def english_term(word: str) -> str:
    """Empty for a word that says nothing by itself. `word` is in lower case."""
    if word in english.FUNCTION_WORDS or word in english.NEGATORS:
        return ""
    root = stem(word)
    return "" if root in _LIGHT else _HEADS.get(root, root)


def foreign_term(word: str) -> str:
    return "" if word in world.FUNCTION_WORDS or word in world.NEGATORS else word[:_FOREIGN_STEM]


@lru_cache(maxsize=20_000)
def implies_negative(word: str) -> bool:
    return stem(word) in _IMPLIED_NEGATIVES or (word.startswith("un") and word.endswith(("ed", "ble")))


def is_english(text: str) -> bool:
    words = text[:400].lower().split()
    ours = sum(word in english.FUNCTION_WORDS and word not in world.FUNCTION_WORDS for word in words)
    theirs = sum(word in world.FUNCTION_WORDS or (not word.isascii() and word[0].isalpha()) for word in words)
    return ours >= theirs or (theirs == 1 and text.isascii())


def is_common(term: str) -> bool:
    """Whether a capital on this term's word is more likely style than a name."""
    return not term or term in _HEADS


def _opposites() -> dict[str, set[str]]:
    opposites: dict[str, set[str]] = {}
    for left, right in english.OPPOSITES:
        for one, other in product(map(english_term, left), map(english_term, right)):
            if one and other and one != other:
                opposites.setdefault(one, set()).add(other)
                opposites.setdefault(other, set()).add(one)
    return opposites


OPPOSITES = _opposites()
