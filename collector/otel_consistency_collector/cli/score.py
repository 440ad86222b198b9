"""`otel-consistency score`."""

from __future__ import annotations

import asyncio
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..files import json_records
from ..reports.junit import Case
from ..reports.terminal import counted, ratio
from ..settings import CompareSettings, Settings
from .gate import gate_options, write_junit
from .options import with_settings
from .output import ExitStatus, print_json, print_text, say, say_problems

if TYPE_CHECKING:
    from ..offline.scoring import ScoredSet


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@gate_options
@with_settings(CompareSettings)
def command(
    settings: Settings,
    files: tuple[str, ...],
    as_json: bool,
    encoding: str | None,
    fail_under: float | None,
    junit: Path | None,
    token_limit: int | None,
) -> None:
    """Score ready-made sets of candidates.

    Each line of FILE is {"id": ..., "candidates": [assistant messages]}, with optional "question" and
    "tools".
    FILE may be gzipped, or - for standard input.

    Exit status: 0 success, 1 below --fail-under, 2 nothing scored, 3 some records were bad.
    """
    from ..offline.progress import Progress
    from ..offline.scoring import score_records

    try:
        with Progress(sys.stderr) as progress:
            records = (record for file in files for record in json_records(file, encoding, progress.update))
            scores = asyncio.run(score_records(records, settings, token_limit))
    except KeyboardInterrupt:
        sys.exit(ExitStatus.INTERRUPTED)
    if as_json:
        print_json([scored.to_json() for scored in scores.sets])
    elif scores.sets:
        print_text(str(scores))
    for line in scores.judging:
        say(line)
    say_problems(scores.problems)
    if junit:
        cases = [_case(scored, fail_under) for scored in scores.sets]
        write_junit(junit, "otel-consistency.score", cases, scores.problems)
    if not scores.sets:
        say(f"Error: there is no set of candidates in {', '.join(files)}.")
        sys.exit(ExitStatus.NOTHING_SCORED)
    if fail_under is not None and not scores.passes(fail_under):
        failed = sum(not scored.passes(fail_under) for scored in scores.sets)
        say(f"Gate failed: {failed:,} of {counted(len(scores.sets), 'set')} did not reach {fail_under:g}.")
        sys.exit(ExitStatus.GATE_FAILED)
    sys.exit(ExitStatus.BAD_RECORDS if scores.problems else ExitStatus.SUCCESS)


def _case(scored: ScoredSet, fail_under: float | None) -> Case:
    name, details = str(scored.id), "\n".join(scored.differences)
    verdict = "under two candidates" if scored.stability is None else f"stability {ratio(scored.stability)}"
    if scored.flagged if fail_under is None else not scored.passes(fail_under):
        return Case(name, details, failure=verdict)
    return Case(name, details, skipped=verdict if scored.stability is None else "")
