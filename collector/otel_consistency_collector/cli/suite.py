"""`otel-consistency suite`"""

import click

from . import suite_export, suite_run


@click.group("suite")
def command() -> None:
    """Save steps as test cases, and replay them: as they are, or with a fix."""


command.add_command(suite_export.command)
command.add_command(suite_run.command)
