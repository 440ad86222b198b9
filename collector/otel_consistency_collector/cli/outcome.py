"""`otel-consistency outcome`"""

from contextlib import closing

import click

from ..service import outcomes
from ..settings import Settings, StoreSettings
from ..store import open_store
from .options import with_settings


@click.command("outcome")
@click.argument("run_id")
@click.argument("outcome", type=click.Choice(["success", "failure"], case_sensitive=False))
@with_settings(StoreSettings)
def command(settings: Settings, run_id: str, outcome: str) -> None:
    """Record how a run ended, however much later. It replaces an earlier outcome."""
    given = outcomes.parse({"run_id": run_id, "outcome": outcome})
    with closing(open_store(settings, create=False)) as store, store.write() as tx:
        unseen = outcomes.record(tx, given)
    click.echo("Recorded. No run has that id yet; it will count if one comes." if unseen else "Recorded.")
