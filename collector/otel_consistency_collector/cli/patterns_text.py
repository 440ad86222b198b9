"""Patterns and causes, as a terminal shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from difflib import unified_diff
from itertools import islice

from ..estimate import Figure
from ..model import Json
from ..patterns import Pattern
from ..patterns.causes import Cause, Suspect
from ..patterns.costs import Cost
from ..patterns.diffs import Diff
from ..reports.terminal import aligned, counted, day_and_time, printable
from .changes_answers import place

_LINES_OF_AN_EDIT = 40
_NO_EDIT = "  No edit was found. Sentences and tools that vary from run to run are not compared."


@dataclass(frozen=True, slots=True)
class Row:
    pattern: Pattern
    cost: Cost | None
    example: list[str]


def pattern_lines(rows: Sequence[Row], more: int) -> Iterator[str]:
    if not rows:
        yield "No step of these days is flagged."
        return
    table = [("Pattern", "Steps", "Cost", "Since", "Site", "Torn between")]
    for row in rows:
        one, since = row.pattern, day_and_time(row.pattern.since or 0)
        table.append(
            (one.id, f"{one.steps:,}", _cost(row.cost), since, place(*one.place), printable(one.title, 120))
        )
    yield from aligned(table)
    if more:
        yield f"More patterns: {more:,}. Raise --most."
    yield f"\nFor the cause: otel-consistency patterns show {rows[0].pattern.id}"


def detail_lines(row: Row, steps: Sequence[int]) -> Iterator[str]:
    one = row.pattern
    since = f", since {day_and_time(one.since)}" if one.since else ""
    yield f"{printable(one.title, 400)}: {counted(one.steps, 'step')}{since}"
    yield f"Site: {place(*one.place)}"
    if row.cost:
        yield f"Cost: {_cost(row.cost)}"
    if one.dismissed:
        yield f"Taken out by same-decision rules: {counted(one.dismissed, 'step')}"
    for number, option in enumerate(one.options, start=1):
        yield f"Side {number}: {printable(option)}{', the right answer' * (number == one.right_option)}"
    if steps:
        yield f"Latest steps: {', '.join(map(str, steps))}"
    yield from (f"Example: {printable(line)}" for line in row.example[:2])


def cause_lines(cause: Cause, diffs: Sequence[Diff]) -> Iterator[str]:
    if not cause.steps:
        yield "No step was scored at this site in these days."
        return
    yield from map(_suspect, cause.suspects)
    if not cause.suspects:
        yield "No release flips more than another beyond chance."
    table = [["By", "Release", "Flip rate (95% interval)", "Flagged", "First seen", "Last seen"]]
    for breakdown in cause.breakdowns:
        for row in breakdown.rows:
            figures = _rate(row.flip_rate), f"{row.flagged:,} of {row.steps:,}"
            seen = map(day_and_time, (row.first, row.last))
            table.append([breakdown.by.noun, printable(row.value, 60), *figures, *seen])
    yield from ("", *aligned(table))
    if cause.is_cut:
        yield f"Only the latest {cause.steps:,} steps count."
    for diff in diffs[:1]:
        yield from ("", *_diff_lines(diff))


def cause_json(cause: Cause, diffs: Sequence[Diff]) -> Json:
    shown = asdict(replace(cause, lasting={}, setups={}))
    del shown["lasting"], shown["setups"]
    return shown | {"diffs": [*map(asdict, diffs)]}


def _suspect(suspect: Suspect) -> str:
    row, others = suspect.row, suspect.others
    name = f"{suspect.by.noun} {printable(row.value, 60)}"
    if suspect.came_with:
        return f"The same steps have {name}."
    explained = f" The {suspect.explained_by.noun} explains more." if suspect.explained_by else ""
    return (
        f"{name[0].upper()}{name[1:]} flips more: {_rate(row.flip_rate)}, in {row.flagged:,} of "
        f"{counted(row.steps, 'step')}. On {printable(others.value, 80)} it is {_rate(others.flip_rate)}, "
        f"in {others.flagged:,} of {others.steps:,}.{explained}"
    )


def _diff_lines(diff: Diff) -> Iterator[str]:
    yield f"What changed from {diff.by.noun} {printable(diff.before, 60)} to {printable(diff.after, 60)}:"
    if not diff.edits:
        yield _NO_EDIT if diff.is_kept else "  The requests have expired."
    for edit in diff.edits:
        yield "  In the system prompt:" if edit.part == "prompt" else "  Among the tools:"
        lines = islice(unified_diff(edit.before.splitlines(), edit.after.splitlines()), 2, None)
        shown = (f"  {line[0]} {printable(line[1:], 600)}" for line in lines if not line.startswith("@@"))
        yield from islice(shown, _LINES_OF_AN_EDIT)
    if diff.left_out:
        yield f"  Left out: {counted(diff.left_out, 'more change')}."


def _rate(figure: Figure) -> str:
    return f"{figure.value:.1%} ({100 * figure.low:.1f} to {figure.high:.1%})"


def _cost(cost: Cost | None) -> str:
    if cost is None:
        return "-"
    if gain := cost.gain:
        return (
            f"{100 * gain.value:.1f} ({100 * gain.low:.1f} to {100 * gain.high:.1f}) points of Pass^{cost.k}"
        )
    return f"at most {100 * cost.runs_at_risk:.1f} points of Pass^{cost.k}"
