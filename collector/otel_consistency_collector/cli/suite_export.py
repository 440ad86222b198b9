"""`otel-consistency suite export`"""

import re
import sys
from contextlib import closing
from pathlib import Path

import click

from ..model import InputError, Mode
from ..settings import Settings, StoreSettings
from ..store import open_store
from ..suites.export import WARNING, exported
from ..suites.selection import DEFAULT_MOST, DEFAULT_STEADY, Choice, selected
from .options import with_settings
from .output import say

_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def _compiled(
    _context: click.Context, _option: click.Parameter, patterns: tuple[str, ...]
) -> tuple[str, ...]:
    for pattern in patterns:
        try:
            if re.fullmatch(pattern, ""):
                raise click.BadParameter(f"{pattern!r} matches everywhere.")
        except re.error as error:
            raise click.BadParameter(f"{pattern!r} is no regular expression: {error}.") from None
    return patterns


@click.command("export")
@click.argument("file", type=_FILE, default="-")
@click.option(
    "--pattern",
    "patterns",
    multiple=True,
    metavar="ID",
    help="Save this pattern's steps. Repeat it for more.",
)
@click.option(
    "--step",
    "steps",
    type=click.IntRange(1, 2**63 - 1),
    multiple=True,
    metavar="ID",
    help="Save this step. Repeat it for more.",
)
@click.option(
    "--most",
    type=click.IntRange(1, 1000),
    default=DEFAULT_MOST,
    show_default=True,
    metavar="N",
    help="The most steps of each pattern, latest first.",
)
@click.option(
    "--steady",
    type=click.IntRange(0, 400),
    default=DEFAULT_STEADY,
    show_default=True,
    metavar="N",
    help="Steady steps to mix in, which show whether a fix does harm.",
)
@click.option(
    "--mode",
    type=click.Choice(Mode, case_sensitive=False),
    default=Mode.FAITHFUL,
    help="In which the pattern's steps were flagged.  [default: faithful]",
)
@click.option(
    "--redact",
    multiple=True,
    callback=_compiled,
    metavar="REGEX",
    help="Remove what this matches, beside --redact-patterns.",
)
@click.option(
    "--mask/--no-mask",
    default=True,
    help="Put stand-ins for email addresses, keys, and card and phone numbers.  [default: mask]",
)
@click.option(
    "--save-prompt",
    type=_FILE,
    metavar="FILE",
    help="Also write the first case's system prompt here, to edit.",
)
@click.option("--force", is_flag=True, help="Replace files that exist.")
@with_settings(StoreSettings, "redact_patterns")
def command(
    settings: Settings,
    file: Path,
    patterns: tuple[str, ...],
    steps: tuple[int, ...],
    most: int,
    steady: int,
    mode: Mode,
    redact: tuple[str, ...],
    mask: bool,
    save_prompt: Path | None,
    force: bool,
) -> None:
    """Save patterns or steps as a suite, in FILE or on standard output.

    A marked right answer becomes a case's `expect`. The file holds production prompts, beyond the reach of
    retention and deletion.
    """
    if not (patterns or steps):
        raise InputError(
            "Choose what to save, with --pattern or --step. `otel-consistency patterns list` has the ids."
        )
    if save_prompt and save_prompt.resolve() == file.resolve():
        raise InputError("Give --save-prompt a file of its own.")
    for path in (file, save_prompt):
        if path and str(path) != "-" and path.is_file() and not force:
            raise InputError(f"{path} exists, and may hold edits. Give another name, or --force.")
    choice = Choice(patterns=patterns, steps=steps, most=most, steady=steady, mode=mode)
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        selection = selected(tx, choice)
    export = exported(selection, (*settings.redact_patterns, *redact), mask_details=mask)
    _write(file, export.content)
    if save_prompt:
        _write(save_prompt, f"{export.system_prompt}\n".encode(errors="replace"))
    for line in (f"Saved {export.summary}.", *export.notices, f"Warning: {WARNING}"):
        say(line)
    if mode is Mode.STRESS:
        say("These steps flip under stress. Run the suite with --mode stress.")


def _write(path: Path, content: bytes) -> None:
    if str(path) == "-":
        sys.stdout.buffer.write(content)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} can't be written ({error.strerror}). Give another name.") from None
