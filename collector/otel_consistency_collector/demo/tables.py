"""Prints what the processor found in the demo's traffic."""

from collections import Counter

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..model import Skip
from ..patterns.causes import By, Cause, Row
from ..reports.terminal import counted, printable, said
from ..store import Transaction
from ..store.queries import status
from ..store.tables import changes, scores, steps
from ..store.tables.changes import Change, ChangedProbe


def table(*headings: str) -> Table:
    """The first column is text, and the rest are figures."""
    made = Table(box=None, padding=(0, 1, 0, 2))
    for number, heading in enumerate(headings):
        made.add_column(heading, justify="right" if number else "left")
    return made


def print_sites(tx: Transaction, console: Console) -> None:
    sites = table("Site", "Steps", "Flagged", "Flip rate")
    for site, scored, flagged, flip_rate in status.site_figures(tx):
        sites.add_row(Text(printable(site)), str(scored), str(flagged), f"{flip_rate:.2f}")
    console.print(sites)
    for reason, count in status.count_skips(tx).items():
        console.print(Text(f"  {counted(count, 'step')} skipped. {Skip(reason).advice}", "dim"))


def print_split(tx: Transaction, console: Console) -> None:
    worst = status.worst_score(tx)
    if not worst:
        console.print("  No step was split.")
        return
    step, split = steps.STEPS.get(tx, worst.step), scores.load_candidates(tx, worst)
    content = step and steps.content(tx, step)
    assert step and split and content  # Nothing expires this soon.
    candidates, comparison = split
    console.print(Text(f"  At {printable(step.site)}, stability {worst.stability:.1f}"))
    console.print(Text(f"  Ticket: {printable(content.request.body['messages'][1]['content'])}"))
    for group, count in Counter(comparison.groups).most_common():
        live = "  (what the agent did)" if group == comparison.live_group else ""
        answer = said(candidates[comparison.groups.index(group)], 120)
        console.print(Text.assemble(f"    {count} of {len(candidates)}  ", (answer, "cyan"), live))
    for difference in comparison.differences[:3]:
        console.print(Text(f"  Differs in {printable(difference)}"))


def versions(cause: Cause) -> list[Row]:
    """The oldest first."""
    return [row for each in cause.breakdowns if each.by is By.VERSION for row in reversed(each.rows)]


def print_versions(cause: Cause, console: Console) -> None:
    shown = table("service.version", "Flagged", "Flip rate (95% interval)")
    for row in versions(cause):
        rate = row.flip_rate
        shown.add_row(
            Text(printable(row.value)),
            f"{row.flagged} of {row.steps}",
            f"{rate.value:.2f} ({rate.low:.2f} to {rate.high:.2f})",
        )
    console.print(shown)


def print_moved(tx: Transaction, change: Change, console: Console) -> None:
    """Of the probes that moved, the one that gave new answers most often."""

    def novelty(probe: ChangedProbe) -> int:
        return sum(answer.after for answer in changes.answers_of(probe) or () if not answer.before)

    probe = max((each for each in changes.probes_of(tx, change.id) if each.moved), key=novelty, default=None)
    if probe is None:
        return
    answers = changes.answers_of(probe) or []
    before, after = sum(answer.before for answer in answers), sum(answer.after for answer in answers)
    shown = table(f"One of them, at {printable(probe.site)}", "Before", "After")
    for answer in answers:
        text = Text(said(answer.example, 120), "cyan") if answer.example else "others"
        shown.add_row(text, f"{answer.before} of {before}", f"{answer.after} of {after}")
    console.print(shown)
