"""Tells a response cache from a steady model. Only positive signs count: simple servers look odd too."""

import re
from collections.abc import Sequence

from ..providers.shapes import table
from .reply import Answer

_STATUS_HEADERS = (
    "cf-aig-cache-status",
    "cf-cache-status",
    "helicone-cache",
    "x-cache",
    "x-cache-status",
    "x-openrouter-cache-status",
    "x-portkey-cache-status",
)
_HIT = re.compile(r"(?<![a-z])hit\b", re.IGNORECASE)
_RANDOM_ID = re.compile(r"(?=.*[1-9].*[a-z].*[1-9])[0-9a-z-]{20,}$", re.IGNORECASE)
_CLOCK_ID = re.compile(r"\D*[12]\d{9}")


class CacheDetector:
    """Learns what one model's fresh replies look like at one endpoint, and spots those that differ."""

    def __init__(self) -> None:
        self._reports_usage = False
        self._first: tuple[str, int] | None = None  # The first reply's id, and the request that it answered.
        self._ids_vary = False
        self._id_is_fixed = False

    def is_hit(self, answer: Answer, request_key: int) -> bool:
        """Whether this reply, taken alone, came from a cache."""
        if answer.is_error:
            return False
        reply_id = answer.id
        self._first = self._first or (reply_id, request_key)
        self._ids_vary |= reply_id != self._first[0]
        self._id_is_fixed |= reply_id == self._first[0] and request_key != self._first[1]
        self._reports_usage |= answer.usage.total > 0
        if any(_HIT.search(answer.headers.get(name, "")) for name in _STATUS_HEADERS):
            return True
        # OpenRouter gives a hit a new id, and bills nothing.
        is_free = bool(table(answer.body.get("usage"))) and not answer.usage.total
        return is_free and self._reports_usage and any(answer.choices)

    def are_copies(self, answers: Sequence[Answer]) -> bool:
        """Whether these replies to one request are one reply, from a server whose ids mean something."""
        if len(answers) < 2 or self._id_is_fixed:
            return False
        last = answers[-1]
        last_id = last.id
        copies = [answer.id == last_id and answer.choices == last.choices for answer in answers]
        if _RANDOM_ID.search(last_id[-64:]):
            # The first may be the miss that filled the cache, under an id of its own.
            return all(copies[1:] if len(copies) > 2 else copies)
        is_serial = self._ids_vary and re.search(r"\d", last_id) and not _CLOCK_ID.fullmatch(last_id)
        return bool(is_serial) and all(copies)
