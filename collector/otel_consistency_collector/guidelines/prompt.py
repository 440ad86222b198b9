"""The text that goes into an agent's system prompt."""

from collections.abc import Iterable

from ..store.tables.guidelines import Wording

_HEADING = "Guidelines from earlier runs:"
_FILLER = (
    "This note was added when the system was set up. Notes of this kind are kept in a list, in the order "
    "in which they were written. The list is looked over from time to time. "
)


def one_line(text: str) -> str:
    """Without the characters that a reviewer would not see, and unable to start a section of its own."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def line(wording: Wording) -> str:
    content, trigger = one_line(wording.content), one_line(wording.trigger)
    return f"{content} (Applies: {trigger})" if trigger else content


def prompt_text(wordings: Iterable[Wording]) -> str:
    return _listed(map(line, wordings))


def placebo_text(wording: Wording) -> str:
    """As long as the guideline's text and in the same frame, but with no advice in it."""
    length = len(line(wording))
    return _listed([(_FILLER * (length // len(_FILLER) + 1))[: length - 1] + "."])


def _listed(lines: Iterable[str]) -> str:
    items = [f"- {text}" for text in dict.fromkeys(lines)]
    return "\n".join([_HEADING, *items]) if items else ""
