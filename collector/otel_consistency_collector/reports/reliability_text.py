"""The reliability report, for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..estimate import Figure, Method, Range, Reliability
from .terminal import counted, printable


def print_reliability(report: Reliability, console: Console | None = None, *, replays: bool = True) -> None:
    """`replays` is False where none could have been made, so their absence needs no explanation."""
    console = console or Console()
    console.print(Text(_overview(report), "bold"), soft_wrap=True)
    for table in (_pass_k(report), _replay_methods(report), _site_costs(report), _groups(report)):
        if table.row_count:
            console.print()
            console.print(table)
    for lines in (list(_findings(report)), list(_withheld(report, replays))):
        if lines:
            console.print(Text("\n" + "\n".join(lines)), soft_wrap=True)


def _overview(report: Reliability) -> str:
    text = f"{counted(report.runs, 'run')} of {counted(report.tasks, 'task')}"
    text += f", {report.steps_per_run:.1f} steps a run." if report.steps_per_run else "."
    if report.mean_at_k:
        text += f" Mean@k {_shown(report.mean_at_k)}."
    if report.flip_rate:
        text += f" Flip rate {_shown(report.flip_rate)}."
    return text


def _pass_k(report: Reliability) -> Table:
    rows = [
        (
            str(at.k),
            _shown(found.pass_hat_k),
            found.method.value,
            f"{found.pass_hat_k.tasks:,}",
            *map(_value, (found.mean_at_k, at.pass_at_k, found.gap, found.normalised)),
        )
        for at in report.by_k
        if (found := at.headline)
    ]
    headings = "k", "Pass^k (95%)", "Method", "Tasks", "Mean@k", "Pass@k", "Gap", "Normalised"
    return _table(headings, rows)


def _replay_methods(report: Reliability) -> Table:
    rows = []
    for at in report.by_k:
        estimated, strict = (
            found.pass_hat_k if found else None for found in map(at.by, (Method.ESTIMATED, Method.STRICT))
        )
        unmeasured = at.range and not at.by(Method.MEASURED)
        if estimated or strict or at.same_decisions or unmeasured:
            rows.append(
                (str(at.k), _shown(estimated), _span(at.range), _value(strict), _shown(at.same_decisions))
            )
    return _table(("k", "Estimated Pass^k", "Model-free range", "Strict", "Same decisions"), rows)


def _site_costs(report: Reliability) -> Table:
    rows = [
        (cost.site, f"{100 * cost.gain.value:.1f} ({100 * cost.gain.low:.1f}-{100 * cost.gain.high:.1f})")
        for cost in report.site_costs[:5]
    ]
    k = report.site_costs[0].k if rows else "k"
    return _table(("Site", f"Points of Pass^{k} to win"), rows)


def _groups(report: Reliability) -> Table:
    k = max((at.k for at in report.by_k if at.headline), default=1)
    kinds = [group.by for group in report.groups]
    rows = []
    for group in report.groups:
        summary, found = group.summary, group.summary.at(k).headline
        if kinds.count(group.by) > 1 or summary.runs < report.runs:
            rows.append(
                (
                    f"{group.name} steps" if group.by == "length" else f"{group.by} {group.name}",
                    f"{summary.tasks:,}",
                    f"{summary.steps_per_run:.1f}" if summary.steps_per_run else "-",
                    _value(summary.mean_at_k),
                    _value(summary.flip_rate),
                    _shown(found.pass_hat_k) if found and k > 1 else "-",
                    found.method.value if found and k > 1 else "-",
                )
            )
    return _table(("Group", "Tasks", "Steps", "Mean@k", "Flips", f"Pass^{k} (95%)", "Method"), rows)


def _findings(report: Reliability) -> Iterator[str]:
    if (compounding := report.compounding) and (implied := compounding.implied_step_rate):
        yield (
            f"Each step succeeds {implied.value:.2%} of the time. To complete {100 * compounding.target:g}% "
            f"of runs it would need {compounding.needed_step_rate:.2%}."
        )
    if recovery := report.recovery:
        yield f"{counted(recovery.runs, 'run')} met a tool error."
        shares = {
            "still succeeded": recovery.succeeded,
            "repeated the call": recovery.repeated,
            "succeeded after repeating it": recovery.succeeded_after_repeating,
            "succeeded after changing course": recovery.succeeded_after_changing,
        }
        yield from (f"  {name}: {_shown(share)}" for name, share in shares.items() if share)
    if silent := report.failures.silent_share:
        failed = counted(report.failures.silent + report.failures.loud, "failed run")
        yield f"{report.failures.silent:,} of {failed} had no error anywhere: {_shown(silent)}."
    if auroc := report.auroc:
        yield (
            f"Stability predicts success with an AUROC of {auroc.value:.2f} "
            f"({auroc.low:.2f}-{auroc.high:.2f}), where 0.5 is chance."
        )


def _withheld(report: Reliability, replays: bool) -> Iterator[str]:
    if not report.mean_at_k:
        yield "No Pass^k: no run has an outcome."
        return
    for method, reason in report.withheld.items():
        if replays or method == Method.MEASURED:
            yield f"No {method} Pass^k. {reason}"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """Leaves out each column that has nothing to show. Cells are text, never markup."""
    rows = list(rows)
    shown = [index for index in range(len(headings)) if any(row[index] != "-" for row in rows)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for index in shown:
        table.add_column(headings[index], justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(row[index], 60)) for index in shown))
    return table


def _value(figure: Figure | None) -> str:
    return f"{figure.value:.1%}" if figure else "-"


def _span(ends: Figure | Range | None) -> str:
    return f"{100 * ends.low:.1f}-{ends.high:.1%}" if ends else "-"


def _shown(figure: Figure | None) -> str:
    return f"{_value(figure)} ({_span(figure)})" if figure else "-"
