"""`otel-consistency suite run`"""

import signal
import sys
from dataclasses import asdict
from pathlib import Path

import click

from ..model import Mode
from ..offline.blocking import run_blocking
from ..offline.progress import Progress
from ..offline.readers.suite import read_fix, read_suite
from ..offline.suite_run import forecast_lines, run_cases, unsent_trial
from ..settings import CompareSettings, ReplaySettings, Settings
from ..suites import Gate, SuiteResult, Trial
from ..suites.results import Status
from .gate import gate_options, make_room, write_junit, write_report
from .options import not_nan, with_settings
from .output import ExitStatus, print_json, print_text, say, say_problems

_FILE = click.Path(dir_okay=False, path_type=Path)
# A case is held to --fail-under, so that any dissent fails it whatever k is.
_COMPARING = [name for name in CompareSettings.model_fields if name not in ("flag_below", "compare_workers")]


@click.command("run")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--system-prompt", type=_FILE, help="Try this text in place of each case's system prompt.")
@click.option(
    "--edited-from",
    type=_FILE,
    help="The prompt that --system-prompt was made from. Each case then gets only the edit.",
)
@click.option("--append-system-prompt", type=_FILE, help="Try this text at the end of each system prompt.")
@click.option(
    "--tools", type=_FILE, help="Try these tools, a JSON list in any API's shape, in place of each case's."
)
@click.option("--model", help="Try this model.")
@click.option(
    "--temperature", type=click.FloatRange(0, 2), callback=not_nan, metavar="N", help="Try this temperature."
)
@click.option(
    "--mode",
    type=click.Choice(Mode, case_sensitive=False),
    default=Mode.FAITHFUL,
    help="Stress raises the temperature to 0.5 and drops the seed.  [default: faithful]",
)
@click.option("--dry-run", is_flag=True, help="Say what it would cost, and send nothing.")
@click.option(
    "--min-right",
    type=click.FloatRange(0, 1),
    callback=not_nan,
    metavar="RATIO",
    help="The least share of a case's candidates that must be its `expect`.  "
    "[default: --fail-under, and over half]",
)
@click.option(
    "--max-failures", type=click.IntRange(min=0), default=0, metavar="N", help="Let this many cases fail."
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=make_room,
    help="Also write the report as one page. It holds answers.",
)
@gate_options
@with_settings(ReplaySettings, "prices", *_COMPARING)
def command(
    settings: Settings,
    files: tuple[str, ...],
    system_prompt: Path | None,
    edited_from: Path | None,
    append_system_prompt: Path | None,
    tools: Path | None,
    model: str | None,
    temperature: float | None,
    mode: Mode,
    dry_run: bool,
    min_right: float | None,
    max_failures: int,
    html: Path | None,
    as_json: bool,
    encoding: str | None,
    fail_under: float | None,
    junit: Path | None,
    token_limit: int | None,
) -> None:
    """Replay saved cases, and fail if one flips or misses its `expect`.

    FILE has {"id", "request", "expect"} on each line. `expect` is an optional assistant message. A case's
    score is its stability, and --fail-under is 1 by default.

    With a system prompt, tools, a model or a temperature to try, each case is replayed without and with the
    fix, and the exit status is that of the replays with it.

    Exit status: 0 passed, 1 cases failed, 2 nothing replayed or an error, 3 some records were bad, 4 some
    cases could not be replayed.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # CI systems cancel a job with it.
    try:
        fix = read_fix(
            system_prompt=system_prompt,
            edited_from=edited_from,
            appended=append_system_prompt,
            tools=tools,
            model=model,
            temperature=temperature,
        )
        gate = Gate(1 if fail_under is None else fail_under, min_right, max_failures)
        suite = read_suite(files, encoding)
        say_problems(suite.problems)
        if dry_run:
            sys.exit(_dry_run(unsent_trial(suite, fix, mode, settings), as_json))
        with Progress(sys.stderr) as progress:
            result = run_blocking(
                lambda: run_cases(suite, fix, gate, mode, settings, progress, token_limit=token_limit)
            )
    except KeyboardInterrupt:
        say("Interrupted.")
        sys.exit(ExitStatus.INTERRUPTED)
    if as_json:
        print_json([result.to_json()])
    else:
        print_text(str(result))
    if junit:
        write_junit(junit, "otel-consistency.suite", result.junit_cases(), result.problems)
    if html:
        _write_html(html, result)
    sys.exit(_conclude(result))


def _dry_run(trial: Trial, as_json: bool) -> ExitStatus:
    problems = trial.suite.problems
    if as_json:
        costs = trial.cost.to_json() | {"without_n": trial.cost_without_n.to_json()}
        notes = {"problems": [*map(asdict, problems)], "notices": trial.notices}
        print_json([{"dry_run": True, "cases": len(trial.suite.cases), **costs, **notes}])
    else:
        print_text("\n".join(forecast_lines(trial)))
    return ExitStatus.BAD_RECORDS if problems else ExitStatus.SUCCESS


def _write_html(path: Path, result: SuiteResult) -> None:
    from ..inspector.suite_file import suite_html  # The inspector is slow to import.

    write_report(path, suite_html(result).encode(), "--html")


def _conclude(result: SuiteResult) -> ExitStatus:
    lost = result.having(Status.ERROR)
    if len(lost) == len(result.cases):
        say(f"Error: no case could be replayed. {lost[0].judged.error}")
        return ExitStatus.NOTHING_SCORED
    if result.is_gate_failed:
        return ExitStatus.GATE_FAILED
    if result.problems:
        return ExitStatus.BAD_RECORDS
    return ExitStatus.INCOMPLETE if lost else ExitStatus.SUCCESS
