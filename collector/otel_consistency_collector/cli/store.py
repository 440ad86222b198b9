"""`otel-consistency store`"""

import json
from contextlib import closing
from pathlib import Path

import click

from ..metrics import steps as metrics
from ..model import InputError
from ..settings import Settings, StoreSettings
from ..store import open_store
from ..store.maintenance import Selection, copy_store, delete
from ..store.queries.status import count_runs, format_version
from ..store.tables import counters, steps
from ..store.tables.labels import Labels
from .options import with_settings


@click.group("store")
def command() -> None:
    """Look at, delete from, back up, restore or move the store."""


@command.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_settings(StoreSettings)
def status(settings: Settings, as_json: bool) -> None:
    """Show the store's format and size, and the step counts of all replicas together."""
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        counts = counters.read(tx)

        def total(name: str) -> int:
            return int(sum(n for (found, _), n in counts.items() if found == name))

        stressed = sum(
            n
            for (name, labels), n in counts.items()
            if name == metrics.SCORED.name and labels[-2] == "stress"
        )
        figures = {
            "format": format_version(tx),
            "bytes": tx.size(),
            "runs": count_runs(tx),
            "steps_seen": total(metrics.SEEN.name),
            "steps_scored": total(metrics.SCORED.name) - int(stressed),
            "steps_skipped": total(metrics.SKIPPED.name),
            "steps_waiting": steps.waiting(tx)[0],
        }
    lines = (f"{name.replace('_', ' '):<14} {value:>14,}" for name, value in figures.items())
    click.echo(json.dumps(figures) if as_json else "\n".join(lines))


@command.command("delete")
@click.option("--run", "run_ids", multiple=True, metavar="ID", help="A run id.")
@click.option("--conversation", "conversations", multiple=True, metavar="ID", help="A conversation id.")
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="An agent, with its guidelines.")
@click.option("--trace", "traces", multiple=True, metavar="HEX", help="A trace, for a run with no id.")
@with_settings(StoreSettings)
def delete_(settings: Settings, traces: tuple[str, ...], **names: tuple[str, ...]) -> None:
    """Delete runs for good, with their probes. Each option may be repeated. `serve` may be running."""
    try:
        trace_ids = tuple(map(bytes.fromhex, traces))
    except ValueError:
        raise InputError("--trace: a trace id is 32 hexadecimal digits.") from None
    selection = Selection(**names, traces=trace_ids)
    if selection == Selection():
        raise InputError("Say what to delete, with --run, --conversation, --agent or --trace.")
    with closing(open_store(settings, create=False)) as store:
        replica = store.replica_label(settings.replica)
        count = delete(store, selection, labels=Labels(settings.max_label_values), replica=replica)
    if not count:
        raise click.ClickException("Nothing in the store matches, so nothing was deleted.")
    click.echo(f"Deleted {count:,}.")


@command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@with_settings(StoreSettings)
def backup(settings: Settings, folder: Path) -> None:
    """Copy the store into a new FOLDER, as SQLite. `serve` may be running."""
    _copy(settings, StoreSettings(data_dir=folder))


@command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@with_settings(StoreSettings)
def restore(settings: Settings, folder: Path) -> None:
    """Copy the back-up in FOLDER into an empty store."""
    _copy(StoreSettings(data_dir=folder), settings)


@command.command()
@with_settings(StoreSettings)
def move(settings: Settings) -> None:
    """Copy the SQLite store in --data-dir into the empty PostgreSQL at --database-url.

    Stop `serve` first. The SQLite store stays, for you to remove.
    """
    if not settings.database_url:
        raise InputError("Give the PostgreSQL to move to, with --database-url.")
    _copy(StoreSettings(data_dir=settings.data_dir), settings)


def _copy(source: StoreSettings, target: StoreSettings) -> None:
    with closing(open_store(source, create=False)) as old, closing(open_store(target)) as new:
        click.echo(f"Copied {copy_store(old, new):,} runs.")
