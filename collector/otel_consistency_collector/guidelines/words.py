"""Texts compared by the words that they share, which needs no model."""

import re
import unicodedata
from math import sqrt

_MASK = re.compile(r"\[(?:id|name|email|link|REDACTED)\]")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, Japanese and Chinese.
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ing|ed|es|e|s|ly)$")
_COMMON_WORDS = """
a about after again all also am an and any are as at be because been before being but by can could d did do
does for from get got had has have he hello help her here hey hi him his how i id if in into is it its just
know let like ll looking m make me my name need of on one or our out please re s she should so some t than
thank thanks that the their them then there these they this to up us user ve very want wants was we were what
when where whether which while who will with would you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_STEM_LENGTH = 6


def terms(text: str) -> frozenset[str]:
    found: set[str] = set()
    for word in _words(_MASK.sub(" ", text)):
        if _UNSPACED.search(word):
            found.update(word[at : at + 2] for at in range(max(1, len(word) - 1)))
        elif word not in _COMMON:
            found.add(_ENDING.sub("", word)[:_STEM_LENGTH])
    return frozenset(found)


def _words(text: str) -> list[str]:
    """Of letters and marks. `re` takes a mark for a gap, and most vowels of Indian scripts are marks."""
    text = unicodedata.normalize("NFKC", text).casefold()
    gaps = {ord(char): " " for char in set(text) if unicodedata.category(char)[0] not in "LM"}
    return text.translate(gaps).split()


def overlap(one: str, other: str) -> float:
    """The cosine of the two sets of terms."""
    ours, theirs = terms(one), terms(other)
    return len(ours & theirs) / sqrt(len(ours) * len(theirs)) if ours and theirs else 0.0
