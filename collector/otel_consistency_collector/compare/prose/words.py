"""Reduces a word to a term, which its inflections and synonyms share."""

import re
from collections.abc import Set
from itertools import permutations, product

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
_ONLY_ENGLISH = english.FUNCTION_WORDS - world.FUNCTION_WORDS
_LIGHT = {stem(word) for word in english.LIGHT_WORDS} | {"used", "using"}
_IMPLIED_NEGATIVES = {stem(word) for word in english.IMPLIED_NEGATIVES}


def english_term(word: str) -> str:
    """Empty for a word that says nothing by itself. `word` is in lower case."""
    if word in english.FUNCTION_WORDS or word in english.NEGATORS:
        return ""
    root = stem(word)
    return "" if root in _LIGHT else _HEADS.get(root, root)


def foreign_term(word: str) -> str:
    return "" if word in world.FUNCTION_WORDS or word in world.NEGATORS else word[:_FOREIGN_STEM]


def implies_negative(word: str) -> bool:
    return stem(word) in _IMPLIED_NEGATIVES or (word.startswith("un") and word.endswith(("ed", "ble")))


def is_english(text: str) -> bool:
    words = text[:400].lower().split()
    ours = len(_ONLY_ENGLISH.intersection(words))
    theirs = len(world.FUNCTION_WORDS.intersection(words))
    if text.isascii():
        return ours >= theirs or theirs == 1
    return ours >= theirs + sum(not word.isascii() and word[0].isalpha() for word in words)


def is_common(term: str) -> bool:
    """Whether a capital on this term's word is more likely style than a name."""
    return not term or term in _HEADS


def _listed_opposites() -> dict[str, set[str]]:
    opposites: dict[str, set[str]] = {}
    for options in english.OPPOSITES:
        for left, right in permutations(options, 2):
            for one, other in product(map(english_term, left), map(english_term, right)):
                if one and other and one != other:
                    opposites.setdefault(one, set()).add(other)
    return opposites


_OPPOSITES = _listed_opposites()


def opposed(ours: Set[str], theirs: Set[str]) -> list[tuple[str, str]]:
    """Pairs of terms that are listed as opposites, or that a prefix makes so, as in "incompatible"."""
    pairs = [(one, other) for one in ours & _OPPOSITES.keys() for other in _OPPOSITES[one] & theirs]
    pairs += _prefixed(ours, theirs)
    pairs += [(one, other) for other, one in _prefixed(theirs, ours)]
    return sorted(pairs)


def _prefixed(terms: Set[str], bases: Set[str]) -> list[tuple[str, str]]:
    return [
        (term, base)
        for term in terms
        if term.startswith(english.NEGATING_PREFIXES)
        for base in map(term.removeprefix, english.NEGATING_PREFIXES)
        if len(base) > 4 and base in bases
    ]
