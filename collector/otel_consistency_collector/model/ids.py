"""Ids and names from outside, as text that is safe to store and to show."""

import re
from hashlib import blake2b

MAX_ID_CHARACTERS = 200

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def normalize_id(value: object) -> str:
    """Return the stored form of an id or name, given as any scalar. Long ones that differ stay different.

    Whatever stores an id and whatever looks one up must both call this. Stored ids follow it, so it is fixed.
    """
    if not isinstance(value, str):
        if isinstance(value, float) and value.is_integer():
            value = int(value)  # JavaScript has one kind of number.
        if isinstance(value, list) and len(value) == 1:
            return normalize_id(value[0])
        return normalize_id(str(value).lower()) if isinstance(value, int | float) else ""
    if not value.isprintable():
        value = _UNSTORABLE.sub("\ufffd", value)
    if len(value) > MAX_ID_CHARACTERS:
        return f"{value[: MAX_ID_CHARACTERS - 17]}~{blake2b(value.encode(), digest_size=8).hexdigest()}"
    return value


def printable(text: str, limit: int = 200) -> str:
    """Shorten text and mask its control characters, for a message or a metric's label. Not for lookups."""
    text = text[:limit]
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)
