"""The unit in which programs are compared."""

from typing import NamedTuple

MAX_CHARACTERS = 50_000  # A longer program only equals itself.


class Part(NamedTuple):
    key: str  # In a canonical form.
    source: object  # Its `str` is shown where the keys differ.
