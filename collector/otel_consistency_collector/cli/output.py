"""What a command prints, and the status with which it exits. Results go to stdout, all else to stderr."""

import json
import sys
from collections.abc import Sequence
from enum import IntEnum
from io import TextIOWrapper

import click

from ..files import Problem
from ..model import Json
from ..reports.terminal import counted, printable


class ExitStatus(IntEnum):
    """Where several apply, the order is 2, 1, 3, 4."""

    SUCCESS = 0
    GATE_FAILED = 1
    NOTHING_SCORED = 2  # As for any error that stops a command.
    BAD_RECORDS = 3
    INCOMPLETE = 4
    INTERRUPTED = 130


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
