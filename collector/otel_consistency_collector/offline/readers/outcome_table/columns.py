"""Finds the task and outcome columns of a table, or says why it can't."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ....model import InputError
from ....reports.terminal import printable
from ..unknown import what_is_read
from . import cells
from .rows import Table

_SUCCESS_COUNTS = [
    "successes",
    "passes",
    "numcorrect",
    "ncorrect",
    "numpassed",
    "npassed",
    "c",
    *cells.VERDICT,
]
_RUN_COUNTS = ["trials", "runs", "attempts", "numtrials", "ntrials", "numruns", "nruns", "total", "n"]
_TRIALS = [trial + ending for trial in cells.TRIAL for ending in ("", "id", "no", "num", "number", "index")]
_INVERTED = re.compile(r"err|wrong|incorrect|(?<!pass)fail|exit|code|^rc$")
# The last words of headings that say when, how or with what a run was made, and not what was asked.
_NO_TASK = re.compile(
    r"""\b(?:date|day|week|month|time|timestamp|at|model|agent|variant|provider|version|commit|branch|build|batch
    |host|worker|temperature|domain|env|environment|dataset|suite|benchmark|split|category|tier|difficulty
    |run|trace|session|error|notes?|comments?|reason|answer|output|response|reply|log|steps|turns|tokens|cost
    |usd|latency|duration|seconds|ms)(?:\ (?:id|name))?$""",
    re.VERBOSE,
)
_GENERATED = re.compile(r"[0-9a-f-]{8,}")
_SAMPLE = 1000


@dataclass(frozen=True, slots=True)
class Columns:
    task: str
    outcomes: list[str]  # Several where each trial has a column.
    trial: str | None
    run_count: str | None = None  # Where a row sums up a task, `outcomes` is its count of successes.


def find_columns(table: Table, task: str | None, outcomes: Sequence[str], success: str | None) -> Columns:
    chosen = [heading_called(table, name) for name in outcomes]
    trial = named(table, _TRIALS)
    task = heading_called(table, task) if task else None
    if own := table.results:
        # A test's variable may be called `seed` or `attempt`, and says nothing of repeats.
        return Columns(task or own.task, chosen or [own.outcome], None if "." in (trial or "") else trial)
    task = task or named(table, cells.TASK)
    if not chosen and task and (counts := _counts(table, task)):
        return counts
    others = [heading for heading in table.headings if heading not in (task, trial)]
    chosen = chosen or _outcomes(table, others, success)
    return Columns(task or _task(table, [each for each in others if each not in chosen]), chosen, trial)


def is_guess(columns: Columns) -> bool:
    """Whether the outcome's heading leaves it open that a yes is bad news, as in `hallucinated`."""
    heading, *others = columns.outcomes
    known = _all_named([heading], cells.VERDICT + cells.SCORE) or re.fullmatch(r"column \d+", heading)
    return not (others or known or columns.run_count)


def named(table: Table, names: Sequence[str]) -> str | None:
    return next(iter(_all_named(table.headings, names)), None)


def heading_called(table: Table, name: str) -> str:
    if heading := name if name in table.headings else named(table, [cells.name_of(name)]):
        return heading
    raise InputError(f"it has no column {printable(name)!r}. Its columns are {_listed(table.headings)}.")


def _all_named(headings: Sequence[str], names: Sequence[str]) -> list[str]:
    """The headings with these names, best first. A nested one counts only where no outer one does."""
    for spellings in (headings, [heading.rpartition(".")[2] for heading in headings]):
        spelled = dict(zip(headings, map(cells.name_of, spellings), strict=True))
        if found := [heading for heading in headings if spelled[heading] in names]:
            return sorted(found, key=lambda heading: names.index(spelled[heading]))
    return []


def _counts(table: Table, task: str) -> Columns | None:
    successes, runs = named(table, _SUCCESS_COUNTS), named(table, _RUN_COUNTS)
    tasks = table.column(task)
    if not successes or not runs or len(set(tasks)) < len(tasks):
        return None
    numeric = all(cells.number(cell) is not None for cell in _sample(table, successes))
    # Beside a column of 0 and 1, `attempts` may as well be the retries within one run.
    plural = cells.name_of(successes) not in cells.VERDICT
    several = any((cells.number(cell) or 0) > 1 for cell in table.column(successes))
    return Columns(task, [successes], None, runs) if numeric and (plural or several) else None


def _outcomes(table: Table, headings: list[str], success: str | None) -> list[str]:
    readable = [heading for heading in headings if _holds_outcomes(table, heading, success)]
    if trials := _numbered(table, headings, readable):
        return trials
    if success is not None and cells.number(success):  # A pass mark is for the column that has grades.
        graded = [heading for heading in readable if _is_graded(table, heading)]
        if found := _all_named(graded, cells.VERDICT + cells.SCORE):
            return [_agreed(table, found, success)]
    for names in (cells.VERDICT, cells.SCORE):
        if found := _all_named(readable, names):
            return [_agreed(table, found, success)]
        if found := [heading for heading in _all_named(headings, names) if _is_scale(table, heading)]:
            return found[:1]  # Reading it will ask for the pass mark.
    if found := _all_named(headings, cells.VERDICT + cells.SCORE):
        return found[:1]  # Reading it will name the cell that is no outcome.
    if table.other_kind:
        raise InputError(f"it has no outcomes: {table.other_kind}. {what_is_read('passk')}")
    plain = [heading for heading in readable if not _INVERTED.search(cells.name_of(heading))]
    worded = [heading for heading in plain if all(map(cells.is_word, _sample(table, heading)))]
    if len(worded or plain) == 1 and (worded or len(table.headings) <= 3):
        return worded or plain
    raise InputError(
        f"the outcome is not clearly one of {_listed(table.headings)}. Name it with --outcome-column. "
        + what_is_read("passk")
    )


def _numbered(table: Table, headings: list[str], readable: list[str]) -> list[str]:
    """Columns such as `trial 1`, `trial 2`: those whose names differ only by a number."""
    families = defaultdict(list)
    for heading in headings:
        families[re.sub(r"\d+", "", cells.name_of(heading))].append(heading)
    stems = [*cells.VERDICT, *cells.SCORE, *cells.TRIAL]
    has_verdict = any(re.search(r"\d", each) is None for each in _all_named(readable, cells.VERDICT))
    found = [
        family
        for stem, family in families.items()
        if len(family) > 1
        and (stem in ("", "column", "t", "r") or any(word in stem for word in stems))
        and not _INVERTED.search(stem)
        and not any(re.search(r"[@^]", heading) for heading in family)  # pass@1 is a figure, not a trial.
        and all(heading in readable or not _sample(table, heading) for heading in family)
    ]
    tasks = table.column(named(table, cells.TASK) or table.headings[0])
    if not found or (has_verdict and len(set(tasks)) < len(tasks)):
        return []
    if len(found) > 1:
        raise InputError(
            f"the trials could be {_listed(found[0])} or {_listed(found[1])}. "
            "Give --outcome-column for each one."
        )
    return found[0]


def _agreed(table: Table, candidates: list[str], success: str | None) -> str:
    best = candidates[0]
    for other in candidates[1:]:
        for row in table.rows:
            one, two = (cells.credit(row.cells.get(heading, ""), success) for heading in (best, other))
            # A verdict beside a graded reward has settled where the pass mark is.
            if {one, two} == {0, 1}:
                raise InputError(
                    f"{_listed([best, other])} could each be the outcome, and differ at {row.place}. "
                    "Choose with --outcome-column."
                )
    return best


def _task(table: Table, headings: list[str]) -> str:
    """The one column that can name a task. Dates, models and notes can't, though their values repeat too."""
    filled = [heading for heading in headings if any(table.column(heading))]
    possible = [each for each in filled if not _NO_TASK.search(_words(each)) and not _is_time(table, each)]
    repeating = [heading for heading in possible if 1 < len(set(table.column(heading))) < len(table.rows)]
    if len(possible) == 1:
        return possible[0]
    # Text that never repeats may as well be the task, of a table in which none ran twice.
    others = [heading for heading in possible if heading not in repeating]
    if len(repeating) == 1 and not any(_names_things(table, heading) for heading in others):
        return repeating[0]
    raise InputError(f"the task is not clearly one of {_listed(table.headings)}. Name it with --task-column.")


def _words(heading: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", heading).strip().lower()


def _is_time(table: Table, heading: str) -> bool:
    sample = _sample(table, heading)
    return sum(map(cells.is_time, sample)) > len(sample) / 2


def _names_things(table: Table, heading: str) -> bool:
    """Whether it holds several names, and not numbers, generated ids or one constant."""
    sample = set(_sample(table, heading))
    return len(sample) > 1 and any(cells.number(c) is None and not _GENERATED.fullmatch(c) for c in sample)


def _sample(table: Table, heading: str) -> list[str]:
    found = (row.cells.get(heading, "") for row in table.rows[:: len(table.rows) // _SAMPLE + 1])
    return [cell for cell in found if not cells.is_blank(cell)]


def _holds_outcomes(table: Table, heading: str, success: str | None) -> bool:
    sample = _sample(table, heading)
    if success is not None and cells.number(success) is None:
        return any(cells.credit(cell, success) for cell in sample)
    return sum(cells.credit(cell, success) is not None for cell in sample) > len(sample) / 2


def _is_graded(table: Table, heading: str) -> bool:
    return any(cells.number(cell) not in (None, 0, 1) for cell in _sample(table, heading))


def _is_scale(table: Table, heading: str) -> bool:
    sample = _sample(table, heading)
    return bool(sample) and all(cells.number(cell) is not None for cell in sample)


def _listed(headings: Sequence[str]) -> str:
    return ", ".join(repr(printable(heading, 40)) for heading in headings[:12]) + ", ..." * (
        len(headings) > 12
    )
