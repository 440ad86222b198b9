"""What to say of a file or a record that is in no format that the command reads."""

from collections.abc import Sequence
from typing import Any, Literal

from ...files import is_list
from ...reports.terminal import counted, printable
from .formats import FORMATS, Format, format_of

Command = Literal["analyze", "passk", "score"]

_SHOWN_KEYS = 8


def _commands(found: Format) -> list[Command]:
    commands: list[Command] = ["analyze"] if found.runs or found.otlp else []
    return [*commands, "passk"] if found.results else commands


def listed(files: Sequence[str]) -> str:
    return printable(files[0]) if len(files) == 1 else counted(len(files), "file")


def what_is_read(command: Command) -> str:
    if command == "score":
        return '`score` reads sets of answers: {"id": ..., "candidates": [assistant messages]}.'
    names = [each.name for each in FORMATS if command in _commands(each)]
    names += ["tables of tasks and outcomes in CSV or JSON"] * (command == "passk")
    return f"`{command}` reads {', '.join(names[:-1])} and {names[-1]}."


def other_kind(record: Any, command: Command) -> str:
    """Such as "it looks like promptfoo results, which `passk` reads". Empty if no other command reads it."""
    if (found := format_of(record)) and command not in _commands(found):
        return f"it looks like {found.name}, which `{_commands(found)[0]}` reads"
    if isinstance(record, dict) and {"id", "candidates"} <= record.keys() and command != "score":
        return "it looks like a set of answers, which `score` reads"
    return ""


def looks_like(record: Any, command: Command) -> str:
    if kind := other_kind(record, command):
        return kind
    if not isinstance(record, dict):
        return f"it is {'a list' if is_list(record) else 'a bare value'}"
    keys = ", ".join(f"`{printable(key, 30)}`" for key in list(record)[:_SHOWN_KEYS]) or "no keys"
    return f"it is an object with {keys}" + ", ..." * (len(record) > _SHOWN_KEYS)
