"""Log probabilities: how an API is asked for them, and what they are read into."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..model import Json
from .shapes import string, tables

TOP = 5  # Alternatives for each token. Some hosts allow no more.


class Token(NamedTuple):
    """One token of a reply."""

    text: str
    logprobs: dict[str, float]  # Its own, and those of the likeliest alternatives.


@dataclass(frozen=True, slots=True)
class Logprobs:
    ask: Callable[[Json], Json]  # A copy of a request's body that asks for the TOP alternatives.
    read: Callable[[Json], list[Token]]  # From a reply's first choice. Empty where it has none.


def token(chosen: Json, alternatives: Iterable[Json], field: str = "logprob") -> Token:
    """Read entries that hold a `token`, and its log probability under `field`."""
    values = ((string(entry.get("token")), entry.get(field)) for entry in (chosen, *alternatives))
    numbers = {
        text: float(value) for text, value in values if isinstance(value, int | float) and -1e9 < value < 1
    }
    return Token(string(chosen.get("token")), numbers)


def openai_style(entries: object) -> list[Token]:
    return [token(entry, tables(entry.get("top_logprobs"))) for entry in tables(entries)]
