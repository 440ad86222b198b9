"""`otel-consistency doctor`"""

from __future__ import annotations

import asyncio
import json
import logging
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from ..reports.terminal import counted, printable
from ..settings import Settings
from .options import not_nan, with_settings

if TYPE_CHECKING:
    from ..doctor import Finding

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}
_LONGEST_TEXT = 1000


@click.command("doctor")
@click.argument("agent", nargs=-1, metavar="[-- COMMAND...]")
@click.option(
    "--listen",
    type=click.FloatRange(0, 86_400, min_open=True),
    callback=not_nan,
    metavar="SECONDS",
    help="Take spans in place of `serve` for this long, and check those. They are not kept.",
)
@click.option(
    "--model", "models", multiple=True, help="A model to test endpoints with.  [default: those seen]"
)
@click.option(
    "--steps-per-day",
    type=click.FloatRange(1, 1e12),
    callback=not_nan,
    metavar="N",
    help="Model calls in a day, for the cost.  [default: as seen]",
)
@click.option(
    "--exam",
    is_flag=True,
    help="Give each judge its exam now, or again. It costs about 4,000 tokens a model.",
)
@click.option("--strict", is_flag=True, help="Exit with status 1 on a warning too.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@with_settings(Settings)
def command(
    settings: Settings,
    agent: tuple[str, ...],
    listen: float | None,
    models: tuple[str, ...],
    steps_per_day: float | None,
    exam: bool,
    strict: bool,
    as_json: bool,
) -> None:
    """Check a set-up end to end: spans, replay endpoints, judges and cost.

    Give it the options and variables of `serve`, which need not be running. It sends each endpoint a few tiny
    prompts of its own. The exit status is 1 if a check fails.

    With a command, as in `doctor -- python agent.py`, it runs that agent, real tools and all, and says what
    became of each model call.
    """
    from ..doctor import Status, examine

    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    findings = asyncio.run(
        examine(
            settings,
            models=models,
            listen=listen or 0,
            command=agent,
            steps_per_day=steps_per_day,
            exam=exam,
            announce=lambda text: click.echo(text, err=True),
        )
    )
    statuses = Counter(finding.status for finding in findings)
    passed = not statuses[Status.FAIL] and not (strict and statuses[Status.WARN])
    if as_json:
        click.echo(json.dumps({"ok": passed, "findings": list(map(asdict, findings))}, indent=2))
    else:
        for finding, following in zip(findings, [*findings[1:], None], strict=False):
            shares_fix = (
                following and finding.check == following.check == "call" and finding.fix == following.fix
            )
            click.echo(_lines(finding, has_fix=not shares_fix))
        click.echo(
            f"\n{counted(statuses[Status.FAIL], 'failure')}, {counted(statuses[Status.WARN], 'warning')}."
        )
    raise click.exceptions.Exit(0 if passed else 1)


def _lines(finding: Finding, has_fix: bool) -> str:
    status = click.style(f"{finding.status.upper():<5}", fg=_COLOURS[finding.status])
    lines = f"{status}{finding.check:<9}{printable(finding.message, _LONGEST_TEXT)}"
    return (
        f"{lines}\n{'':<14}Fix: {printable(finding.fix, _LONGEST_TEXT)}" if finding.fix and has_fix else lines
    )
