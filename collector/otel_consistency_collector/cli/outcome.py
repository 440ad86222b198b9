"""`otel-consistency outcome`"""

from contextlib import closing

import click

from ..model import InputError
from ..pipeline.outcomes import Fate
from ..service import outcomes
from ..settings import Settings, StoreSettings
from ..store import open_store
from .options import with_settings


@click.command("outcome")
@click.argument("run_id", metavar="ID")
@click.argument("outcome", type=click.Choice(["success", "failure"], case_sensitive=False))
@click.option(
    "--by",
    type=click.Choice(outcomes.KINDS_OF_ID),
    default="run",
    show_default=True,
    help="What ID is the id of.",
)
@with_settings(StoreSettings)
def command(settings: Settings, run_id: str, outcome: str, by: str) -> None:
    """Record how a run ended, however much later. It replaces an earlier outcome."""
    given = outcomes.parse({f"{by}_id": run_id, "outcome": outcome})
    with closing(open_store(settings, create=False)) as store, store.write() as tx:
        (fate,) = outcomes.record(tx, given)
    if fate is Fate.AMBIGUOUS:
        raise InputError(
            f"That {by} holds several runs of one agent, so nothing was recorded. Give a run's id."
        )
    if fate is Fate.WAITING:
        click.echo(
            f"Recorded. No run has that id yet; it will count if one comes{' within a day' * (by != 'run')}."
        )
    else:
        click.echo("Recorded.")
