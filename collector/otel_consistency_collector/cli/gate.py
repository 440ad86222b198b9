"""What `score` and `analyze` share as CI gates: their options, reports and exit statuses."""

import json
import math
import os
import sys
from collections.abc import Callable, Sequence
from enum import IntEnum
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import click

from ..export.terminal import counted, printable
from ..files import Problem
from ..model import InputError, Json
from ..offline.junit import Case, junit_xml


class Status(IntEnum):
    """Where several apply, the order is 2, 1, 3, 4."""

    SUCCESS = 0
    GATE_FAILED = 1
    NOTHING_SCORED = 2  # As for any error that stops a command.
    BAD_RECORDS = 3
    INCOMPLETE = 4
    INTERRUPTED = 130


def gate_options(command: Callable[..., Any]) -> Callable[..., Any]:
    options = (
        click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on stdout."),
        click.option(
            "--fail-under",
            type=click.FloatRange(0, 1),
            callback=not_nan,
            metavar="RATIO",
            help="Exit with status 1 unless every score is at least this.",
        ),
        click.option(
            "--junit",
            type=click.Path(dir_okay=False, writable=True, path_type=Path),
            callback=make_room,
            help="Also write a JUnit report here.",
        ),
        click.option(
            "--token-limit", type=click.IntRange(min=1), metavar="N", help="The most tokens to spend."
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def not_nan(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it must be a number.")
    return value


def make_room(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """A report that can't be written must show before any token is spent."""
    if path:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise click.BadParameter(f"its folder can't be made ({error.strerror}).") from None
        if not path.exists() and not os.access(path.parent, os.W_OK):
            raise click.BadParameter("its folder is not writable.")
    return path


def print_text(text: str) -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # A model may write what the terminal's encoding can't.
        sys.stdout.reconfigure(errors="backslashreplace")
    click.echo(text)


def print_json(documents: Sequence[Json]) -> None:
    click.echo("".join(json.dumps(document) + "\n" for document in documents), nl=False)


def say(text: object) -> None:
    click.echo(printable(text, 1000), err=True)


def say_problems(problems: Sequence[Problem]) -> None:
    for problem in problems:
        say(problem)
    if problems:
        say(f"{counted(len(problems), 'problem')} in the input.")


def write_junit(path: Path, suite: str, cases: Sequence[Case], problems: Sequence[Problem]) -> None:
    try:
        path.write_bytes(junit_xml(suite, cases, problems))
    except OSError as error:
        raise InputError(f"{path} can't be written ({error.strerror}). Give another `--junit`.") from None
