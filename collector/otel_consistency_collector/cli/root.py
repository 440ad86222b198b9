"""The `otel-consistency` command, which loads a subcommand only when it is called."""

from importlib import import_module
from typing import Any

import click

from ..model import InputError, Unavailable

# Each is the `command` of the module of that name.
_COMMANDS = (
    "demo",
    "serve",
    "doctor",
    "analyze",
    "score",
    "passk",
    "outcome",
    "patterns",
    "feedback",
    "export",
    "changes",
    "compare",
    "suite",
    "guidelines",
    "store",
)


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, Unavailable) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="otel-consistency")
def root() -> None:
    """Find out whether an LLM agent would make the same decision twice."""
