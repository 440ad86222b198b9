"""Checks `--success` against the outcomes. One that is on another scale would pass or fail every run."""

from collections.abc import Collection

from ....model import InputError
from ....reports.terminal import printable
from . import cells


def checked_mark(success: str, outcomes: Collection[str]) -> list[str]:
    """Raises InputError where it can't be what the user meant, and gives notes where it may not be."""
    shown, mark = printable(success, 60), cells.number(success)
    if mark is None:
        if outcomes and not any(cells.credit(cell, success) for cell in outcomes):
            found = ", ".join(repr(printable(cell, 40)) for cell in sorted(outcomes)[:8])
            raise InputError(f"no outcome is {shown!r}. They are {found}. Correct --success.")
        return []
    scores = {cell: score for cell in outcomes if (score := cells.number(cell)) is not None}
    if not scores:
        return [f"No outcome is a number, so --success {shown} changed nothing."]
    lowest, highest = min(scores, key=scores.__getitem__), max(scores, key=scores.__getitem__)
    span = f"the scores run from {printable(lowest)} to {printable(highest)}"
    if max(mark, scores[highest]) > 1 and ("%" in success) != ("%" in highest):
        raise InputError(f"--success is {shown}, and {span}. Write it as they are written.")
    if mark == 0:
        if scores[lowest] < 0:
            raise InputError(f"--success 0 passes 0 alone, and {span}. For 0 or more, give -0.001.")
        return ["Counted 0 as success and every other number as failure, as for an exit status."]
    passed = {cells.credit(cell, success) for cell in scores}
    if len(passed) == 1:
        return [f"{'Every' if 1 in passed else 'No'} score reaches --success {shown}: {span}."]
    return []
