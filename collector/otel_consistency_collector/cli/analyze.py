"""`otel-consistency analyze`."""

from __future__ import annotations

import signal
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..model import InputError, Mode
from ..reports.junit import Case
from ..reports.terminal import counted
from ..settings import CompareSettings, OutcomeSettings, ReplaySettings, Settings
from .gate import gate_options, make_room, write_junit, write_report
from .options import not_nan, with_settings
from .output import ExitStatus, print_json, print_text, say, say_problems

if TYPE_CHECKING:
    from ..model.recorded import Recording
    from ..offline.analyzing import Analysis
    from ..offline.plan import Plan
    from ..reports.analysis.results import ScoreCard


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Say what it would cost, and send nothing.")
@click.option("--model", help="The model, for message lists that name none.")
@click.option(
    "--temperature",
    type=click.FloatRange(0, 2),
    callback=not_nan,
    metavar="N",
    help="The temperature that the agent used, for message lists that give none.",
)
@click.option(
    "--mode",
    type=click.Choice(Mode, case_sensitive=False),
    help="Replay in this mode alone.  [default: faithful, and stress too for steps recorded below 0.5]",
)
@click.option("--fresh", is_flag=True, help="Start again, instead of resuming an interrupted analysis.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=make_room,
    metavar="FILE",
    help="Write the inspector's pages as one file. It holds prompts.",
)
@gate_options
@with_settings(
    ReplaySettings,
    "prices",
    CompareSettings,
    "redact_patterns",
    OutcomeSettings,
    "pass_ks",
    "completion_target",
)
def command(
    settings: Settings,
    files: tuple[str, ...],
    dry_run: bool,
    model: str | None,
    temperature: float | None,
    mode: Mode | None,
    fresh: bool,
    html: Path | None,
    as_json: bool,
    encoding: str | None,
    fail_under: float | None,
    junit: Path | None,
    token_limit: int | None,
) -> None:
    """Replay recorded runs and print a score card for each.

    FILE holds traces (OTLP, Jaeger, Tempo, Phoenix), saved requests, message lists, or the runs of Inspect
    AI, tau2-bench, SWE-agent, Harbor, LangChain or ALTK-Evolve. It may be gzipped, or - for standard input.
    After Ctrl-C, the same command resumes.

    Exit status: 0 success, 1 below --fail-under, 2 nothing scored or an error, 3 some records were bad,
    4 the token limit or failed replays left steps unscored.
    """
    from ..offline.analyzing import RESUME, analyze_plan
    from ..offline.blocking import run_blocking
    from ..offline.plan import Plan
    from ..offline.progress import Progress
    from ..offline.readers.runs import read_runs

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # CI systems cancel a job with it.
    try:
        with Progress(sys.stderr) as progress:
            recording = read_runs(
                files,
                (),
                settings,
                model=model,
                temperature=temperature,
                encoding=encoding,
                on_progress=progress.update,
            )
        say_problems(recording.problems)
        for notice in (*_readings(recording), *recording.notices):
            say(notice)
        if not recording.has_steps:
            raise InputError(f"There is no model call to replay in {', '.join(files)}.")
        with Progress(sys.stderr) as progress:
            plan = Plan(recording, settings, mode, progress.update, gated=fail_under is not None)
        if dry_run:
            sys.exit(_dry_run(plan, as_json, gated=fail_under is not None))
        with Progress(sys.stderr) as progress:
            analysis = run_blocking(
                lambda: analyze_plan(plan, settings, progress, token_limit=token_limit, fresh=fresh)
            )
    except KeyboardInterrupt:
        say(f"Interrupted. {RESUME}")
        sys.exit(ExitStatus.INTERRUPTED)
    if as_json:
        print_json([analysis.to_json() | _gate(analysis, fail_under)])
    else:
        print_text(str(analysis))
    if junit:
        cases = [_case(card, fail_under) for card in analysis.runs]
        write_junit(junit, "otel-consistency.analyze", cases, analysis.problems)
    if html:
        _write_html(html, analysis)
    sys.exit(_conclude(analysis, fail_under))


def _readings(recording: Recording) -> Iterator[str]:
    from ..offline.readers.unknown import listed

    files = defaultdict(list)
    for each in recording.files:
        spans = f", with spans of {', '.join(each.libraries[:8])}" * bool(each.libraries)
        files[each.format + spans].append(each.file)
    return (f"Read {listed(names)} as {format}." for format, names in files.items())


def _write_html(path: Path, analysis: Analysis) -> None:
    from ..inspector.analysis_file.pages import analysis_html

    write_report(path, analysis_html(analysis).encode(), "--html")


def _dry_run(plan: Plan, as_json: bool, gated: bool) -> ExitStatus:
    forecast = plan.forecast(plan.jobs)
    if as_json:
        print_json([forecast.to_json()])
    else:
        print_text(str(forecast))
    if gated:
        say("Error: a dry run scores nothing, so it can't pass `--fail-under`.")
        return ExitStatus.NOTHING_SCORED
    return ExitStatus.BAD_RECORDS if forecast.problems else ExitStatus.SUCCESS


def _gate(analysis: Analysis, fail_under: float | None) -> dict[str, object]:
    if fail_under is None:
        return {"gate": None}
    return {"gate": {"fail_under": fail_under, "passed": analysis.passes(fail_under)}}


def _case(card: ScoreCard, fail_under: float | None) -> Case:
    from ..reports.analysis.as_text import card_lines, verdict

    details = "\n".join(card_lines(card))
    if any(step.flagged for step in card.steps) if fail_under is None else not card.passes(fail_under):
        return Case(card.id, details, failure=verdict(card))
    return Case(card.id, details, skipped="" if card.scored else verdict(card))


def _conclude(analysis: Analysis, fail_under: float | None) -> ExitStatus:
    from ..offline.analyzing import RESUME

    if not analysis.scored_steps:
        say("Error: no step could be scored.")
        for reason, advice in {step.skip: step.advice for step in analysis.steps}.items():
            say(f"{reason}: {advice}")
        return ExitStatus.NOTHING_SCORED
    if not analysis.complete:
        say(f"The token limit or failed replays left steps unscored. {RESUME}")
    if fail_under is not None and not analysis.passes(fail_under):
        failed = sum(not card.passes(fail_under) for card in analysis.runs)
        say(f"Gate failed: {failed:,} of {counted(len(analysis.runs), 'run')} did not reach {fail_under:g}.")
        return ExitStatus.GATE_FAILED
    if analysis.problems:
        return ExitStatus.BAD_RECORDS
    return ExitStatus.SUCCESS if analysis.complete else ExitStatus.INCOMPLETE
