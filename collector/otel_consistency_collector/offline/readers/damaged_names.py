"""Finds a task whose name is another's but for one bad byte. It would take a run away from that task."""

import re
from collections.abc import Mapping
from itertools import islice

_DAMAGE = "\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff"
_MOST_CHECKED = 50  # With more, such characters are no accident.


def damaged_name(runs: Mapping[str, int], guessed_encoding: bool) -> tuple[str, str] | None:
    """The damaged name and the sound one. Where Windows-1252 was a guess, any byte over 127 may be damage."""
    odd = re.compile("[^ -~\t\n]+" if guessed_encoding else f"[{_DAMAGE}]+")
    for name in islice(
        (name for name, count in runs.items() if count == 1 and odd.search(name)), _MOST_CHECKED
    ):
        for damage in islice(odd.finditer(name), 10):
            start, end = name[: damage.start()], name[damage.end() :]
            for other in runs:
                fits = other.startswith(start) and other.endswith(end)
                if other != name and fits and len(other) - len(start + end) in (0, 1) and start + end:
                    return name, other
    return None
