"""`otel-consistency export`"""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import chain

import click

from ..export.rows import Scope, run_rows, step_rows
from ..model import InputError, Json
from ..model.ids import normalize_id
from ..reports.spreadsheet import write_csv
from ..settings import Settings, StoreSettings
from ..store import open_store
from .options import with_settings
from .output import say


def _seconds(ctx: click.Context, option: click.Parameter, text: str | None) -> float | None:
    try:
        time = None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("write it as 2026-03-01 or 2026-03-01T09:30+01:00.") from None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else None


@click.command("export")
@click.argument("what", type=click.Choice(["runs", "steps"]))
@click.option("--format", "form", type=click.Choice(["csv", "jsonl"]), default="csv", show_default=True)
@click.option("--service", help="Only this service's.")
@click.option("--agent", help="Only this agent's.")
@click.option(
    "--since", metavar="TIME", callback=_seconds, help="Started then or later. UTC, unless it has a zone."
)
@click.option("--until", metavar="TIME", callback=_seconds, help="Started before then.")
@click.option("--content", is_flag=True, help="Add each step's prompts and answers, while they are kept.")
@with_settings(StoreSettings)
def command(
    settings: Settings,
    what: str,
    form: str,
    service: str | None,
    agent: str | None,
    since: float | None,
    until: float | None,
    content: bool,
) -> None:
    """Print the stored runs or steps, as CSV for a spreadsheet or as JSON lines. `serve` may be running."""
    if content and what == "runs":
        raise InputError("Only steps have content. Use `export steps --content`.")
    start, end = since or 0, float("inf") if until is None else until
    if since is not None and start >= end:
        raise InputError("--since must be before --until.")
    scope = Scope(service and normalize_id(service), agent and normalize_id(agent), start, end)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with closing(open_store(settings, create=False)) as store:
        columns, rows = (
            run_rows(store, scope) if what == "runs" else step_rows(store, scope, with_content=content)
        )
        if first := next(rows, None):
            rows = chain([first], rows)
        if form == "jsonl":
            sys.stdout.writelines(json.dumps(row) + "\n" for row in rows)
        else:  # Few requests would fit in a cell.
            columns = [name for name in columns if name != "request"]
            write_csv(sys.stdout, columns, _flattened(rows), times=["started"])
    sys.stdout.flush()
    if not first:
        say(f"No stored {what} match.")
    elif content:
        say("This holds production prompts. Retention and deletion do not reach it.")


def _flattened(rows: Iterator[Json]) -> Iterator[Json]:
    for row in rows:
        nested = (name for name in ("decision", "candidates", "groups") if row.get(name) is not None)
        yield row | {name: json.dumps(row[name], ensure_ascii=False) for name in nested}
