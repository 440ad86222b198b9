"""Builds patterns that find any of many phrases quickly."""

import re
from collections.abc import Iterable

_OPENING_CHOICE = re.compile(r"\(\?:([a-z |]+)\)(?![?*+{])(.*)")


def spread(phrase: str) -> list[str]:
    """Writes "(?:a|b) c" as "a c" and "b c". The engine skips a phrase at once only by its first letter."""
    found = _OPENING_CHOICE.fullmatch(phrase)
    return [word + found[2] for word in found[1].split("|")] if found else [phrase]


def any_phrase(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(r"\b(?=\w)(?:" + "|".join(phrases) + r")\b")
