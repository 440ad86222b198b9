"""The `otel-consistency` command, which loads a subcommand only when it is called."""

from importlib import import_module
from typing import Any

import click

# Each is the `command` of the module of that name. Its first sentence is here so that `--help` loads none.
_COMMANDS = {
    "demo": "Run the whole flow on this machine, with no key and no download.",
    "serve": "Receive spans, replay sampled runs and export the figures.",
    "doctor": "Check a set-up end to end: spans, replay endpoints, judges and cost.",
    "analyze": "Replay recorded runs and print a score card for each.",
    "score": "Score ready-made sets of candidates.",
    "passk": "Measure Pass^k from a table of tasks and outcomes.",
    "outcome": "Record how a run ended, however much later.",
    "patterns": "See what flagged steps are torn between, and which release is the cause.",
    "feedback": "Say that answers are the same decision, or which one is right.",
    "export": "Print the stored runs or steps, as CSV for a spreadsheet or as JSON lines.",
    "changes": "Review and accept provider changes, whether or not a server runs.",
    "compare": "Replay stored steps on another model or endpoint, and show which decisions change.",
    "suite": "Save steps as test cases, and replay them: as they are, or with a fix.",
    "guidelines": "Write, verify and review guidelines.",
    "store": "Look at, delete from, back up, restore or move the store.",
}


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        from ..model import InputError, Unavailable

        try:
            return super().invoke(ctx)
        except (InputError, Unavailable) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="otel-consistency")
def root() -> None:
    """Find out whether an LLM agent would make the same decision twice."""
