"""`otel-consistency passk`."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..files import distinct
from ..model import InputError, Json, RunRecord
from ..reports.terminal import counted, printable
from ..settings import Settings
from ..settings.reliability import MAX_K
from .options import encoding_option, json_option, with_settings
from .output import ExitStatus, print_json, print_text, say, say_problems

if TYPE_CHECKING:
    from ..estimate import Reliability
    from ..offline.readers.outcome_table import Outcomes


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

    FILE holds the results of promptfoo, Inspect AI, terminal-bench, Harbor or tau2-bench, or a table in CSV
    or JSON with a row for each run or a column for each trial. It may be gzipped, or - for standard input.
    Partial credit is not success.

    Exit status: 0 success, 2 no figure, 3 some records were bad.
    """
    from ..estimate import reliability
    from ..offline.progress import Progress
    from ..offline.readers.outcome_table import Layout, distinct_runs, read_outcomes

    if chart and chart.suffix.lower() != ".svg":
        raise InputError("The chart is an SVG picture. Give --chart a name that ends in .svg.")
    layout = Layout(task_column, outcome_column, success, where)
    with Progress(sys.stderr) as progress:
        tables = [read_outcomes(file, layout, encoding, progress.update) for file in distinct(files)]
    runs_of_files = distinct_runs(tables)
    runs = [run for own in runs_of_files for run in own]
    notes = [
        note if count == 1 else f"{note} ({count:,} files)"
        for note, count in Counter(note for table in tables for note in table.notes).items()
    ]
    if copies := sum(len(table.runs) for table in tables) - len(runs):
        notes.append(f"Left out {counted(copies, 'run')} that an earlier file has too, with the same id.")
    files_of_task = Counter(task for own in runs_of_files for task in {run.task_id for run in own})
    if pooled := sum(count > 1 for count in files_of_task.values()):
        notes.append(f"Pooled the runs of {counted(pooled, 'task')} that several files name.")
    problems = [problem for table in tables for problem in table.problems]
    say_problems(problems)
    try:
        k = _checked_k(k, runs, notes, live)
        report = reliability(runs, range(1, k + 1), target=settings.completion_target, planned=not live)
        document = _document(report, k)
    except InputError:
        for line in (*_readings(tables), *notes):  # A wrong column is the likeliest cause.
            say(line)
        raise
    if chart:
        _draw(report, chart)
    if as_json:
        print_json(
            [
                document
                | {"files": list(map(_reading, tables)), "notes": notes, "reliability": report.to_json()}
            ]
        )
    else:
        from ..reports.reliability_text import print_reliability

        print_text("\n".join([*_readings(tables), ""]))
        print_reliability(report, replays=False)
    for note in notes:
        say(note)
    sys.exit(ExitStatus.BAD_RECORDS if problems else ExitStatus.SUCCESS)


def _reading(table: Outcomes) -> Json:
    return {
        "file": table.file,
        "format": table.format,
        "task_column": table.columns.task,
        "outcome_columns": table.columns.outcomes,
        "trial_column": table.columns.trial,
        "run_count_column": table.columns.run_count,
        "rule": table.rule or None,
    }


def _readings(tables: Sequence[Outcomes]) -> Iterator[str]:
    """Says how the files were read, once for those that were read alike."""
    from ..offline.readers.unknown import listed

    files = defaultdict(list)
    for table in tables:
        columns = table.columns
        outcome = ", ".join(repr(printable(heading, 40)) for heading in columns.outcomes[:12])
        out_of = f" out of {printable(columns.run_count)!r}" if columns.run_count else ""
        used = f"the task is {printable(columns.task, 40)!r} and the outcome {outcome}{out_of}"
        files[f"{table.format}: {used}.\n{table.rule}".strip()].append(table.file)
    for reading, names in files.items():
        yield from f"Read {listed(names)} as {reading}".splitlines()


def _checked_k(k: int | None, runs: Sequence[RunRecord], notes: list[str], live: bool) -> int:
    if not runs:
        raise InputError("No run has an outcome. Check --outcome-column, or run the evaluation again.")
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
    from ..estimate import Method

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
    from ..reports.pass_k_chart import pass_k_chart

    try:
        path.write_text(pass_k_chart(report), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} can't be written ({error.strerror}). Give another --chart.") from None
