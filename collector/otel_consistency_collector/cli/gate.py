"""What `score`, `analyze` and `suite run` share as CI gates: their options and reports."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from ..files import Problem
from ..model import InputError
from ..reports.junit import Case, junit_xml
from .options import encoding_option, json_option, not_nan


def gate_options(command: Callable[..., Any]) -> Callable[..., Any]:
    options = (
        json_option,
        encoding_option,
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


def make_room(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """A report that can't be written must show before any token is spent."""
    if path:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise click.BadParameter(f"its folder can't be made ({error.strerror}).") from None
        if not path.exists() and not os.access(path.parent, os.W_OK):
            raise click.BadParameter("its folder is not writable.")
        if _holds_data(path):
            raise click.BadParameter(
                f"{path} is not an earlier report, and would be lost. Give another name."
            )
    return path


def _holds_data(path: Path) -> bool:
    """In `--junit *.jsonl`, with the report's name forgotten, the first input takes its place."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(100).lstrip(b"\xef\xbb\xbf \r\n")[:1] not in (b"", b"<")
    return False


def write_junit(path: Path, suite: str, cases: Sequence[Case], problems: Sequence[Problem]) -> None:
    write_report(path, junit_xml(suite, cases, problems), "--junit")


def write_report(path: Path, content: bytes, flag: str) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} can't be written ({error.strerror}). Give another `{flag}`.") from None
