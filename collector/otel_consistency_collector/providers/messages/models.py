"""What a model's name says about Claude, in whichever API it is called."""

import re

_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d\d?)(?:[.-](\d\d?))?(?!\d)")


def is_claude(model: str) -> bool:
    return "claude" in model.lower()


def version(model: str) -> tuple[int, int] | None:
    """None for an alias that does not tell."""
    found = _VERSION.search(model.lower())
    return (int(found[1]), int(found[2] or 0)) if found else None
