"""`otel-consistency passk`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from ..estimate import Method, Reliability, reliability
from ..files import distinct
from ..model import InputError, Json, RunRecord
from ..offline.progress import Progress
from ..offline.readers.outcome_table import Layout, read_outcomes
from ..reports.pass_k_chart import pass_k_chart
from ..reports.terminal import counted
from ..settings import Settings
from ..settings.reliability import MAX_K
from .options import encoding_option, json_option, with_settings
from .output import ExitStatus, print_json, say, say_problems


def _conditions(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    if not all("=" in condition for condition in given):
        raise click.BadParameter("write it as COLUMN=VALUE.")
    conditions = dict(condition.split("=", 1) for condition in given)
    if len(conditions) < len(set(given)):
        raise click.BadParameter("a row must meet every condition, so give each column once.")
    return conditions


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--k",
    type=click.IntRange(1, MAX_K),
    help="How many runs must all succeed.  [default: the commonest number of runs of a task]",
)
@json_option
@encoding_option
@click.option(
    "--chart", type=click.Path(dir_okay=False, path_type=Path), help="Draw Pass^k against k as SVG."
)
@click.option("--task-column", metavar="NAME", help="The column that names the task.")
@click.option(
    "--outcome-column", metavar="NAME", multiple=True, help="The outcome's column. Repeat it for one a trial."
)
@click.option(
    "--success",
    metavar="VALUE",
    help="The word for success, the lowest passing score, or 0 for an exit status.",
)
@click.option(
    "--where", metavar="COLUMN=VALUE", multiple=True, callback=_conditions, help="Keep only these rows."
)
@click.option(
    "--live", is_flag=True, help="Whether a task ran again depended on its outcomes, as with retries."
)
@with_settings("completion_target")
def command(
    settings: Settings,
    files: tuple[str, ...],
    k: int | None,
    as_json: bool,
    encoding: str | None,
    chart: Path | None,
    task_column: str | None,
    outcome_column: tuple[str, ...],
    success: str | None,
    where: dict[str, str],
    live: bool,
) -> None:
    """Measure Pass^k from a table of tasks and outcomes.

    FILE is CSV, JSON or JSON lines, with a row for each run or a column for each trial, or tau-bench's
    results. It may be gzipped, or - for standard input. Partial credit is not success.

    Exit status: 0 success, 2 no figure, 3 some records were bad.
    """
    if chart and chart.suffix.lower() != ".svg":
        raise InputError("The chart is an SVG picture. Give --chart a name that ends in .svg.")
    layout = Layout(task_column, outcome_column, success, where)
    with Progress(sys.stderr) as progress:
        tables = [read_outcomes(file, layout, encoding, progress.update) for file in distinct(files)]
    runs = [run for table in tables for run in table.runs]
    notes = [note for table in tables for note in table.notes]
    files_of_task = Counter(task for table in tables for task in {run.task_id for run in table.runs})
    if pooled := sum(count > 1 for count in files_of_task.values()):
        notes.append(f"Pooled the runs of {counted(pooled, 'task')} that several files name.")
    problems = [problem for table in tables for problem in table.problems]
    say_problems(problems)
    k = _checked_k(k, runs, notes, live)
    report = reliability(runs, range(1, k + 1), target=settings.completion_target, planned=not live)
    document = _document(report, k)
    if chart:
        _draw(report, chart)
    if as_json:
        print_json([document | {"notes": notes, "reliability": report.to_json()}])
    else:
        from ..reports.reliability_text import print_reliability

        print_reliability(report, replays=False)
    for note in notes:
        say(note)
    sys.exit(ExitStatus.BAD_RECORDS if problems else ExitStatus.SUCCESS)


def _checked_k(k: int | None, runs: Sequence[RunRecord], notes: list[str], live: bool) -> int:
    tasks_by_runs = Counter(Counter(run.task_id for run in runs).values())
    most = max(tasks_by_runs)
    k = k or min(max(tasks_by_runs, key=lambda count: (count > 1, tasks_by_runs[count], count)), MAX_K)
    if k > most:
        fix = f"Use --k {most} or less, or add runs." if most > 1 else "Add runs, or check --task-column."
        raise InputError(f"Pass^{k} needs a task with {k} runs, and the most that any has is {most}. {fix}")
    if not live and (short := sum(tasks for count, tasks in tasks_by_runs.items() if count < k)):
        notes.append(
            f"Pass^{k} leaves out {counted(short, 'task')} with fewer than {k} runs. "
            "If tasks were run again because they had failed, use --live."
        )
    return k


def _document(report: Reliability, k: int) -> Json:
    at = report.at(k)
    if not (found := at.by(Method.MEASURED)):
        raise InputError(f"No task that kept succeeding was run {k} times. Use a lower --k, or add runs.")
    figures = {
        "mean_at_k": found.mean_at_k,
        "pass_hat_k": found.pass_hat_k,
        "pass_at_k": at.pass_at_k,
        "gap": found.gap,
        "normalised": found.normalised,
    }
    known = {name: figure for name, figure in figures.items() if figure}
    return {
        "k": k,
        "tasks": found.pass_hat_k.tasks,
        **{name: figure.value for name, figure in known.items()},
        "intervals": {name: [figure.low, figure.high] for name, figure in known.items()},
        "method": found.method.value,
        "runs": report.runs,
        "tasks_with_fewer_runs": report.tasks - found.pass_hat_k.tasks,
    }


def _draw(report: Reliability, path: Path) -> None:
    try:
        path.write_text(pass_k_chart(report), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} can't be written ({error.strerror}). Give another --chart.") from None
