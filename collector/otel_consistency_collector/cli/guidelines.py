"""`otel-consistency guidelines`"""

import asyncio
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import click

from ..guidelines import Generated, Report, Status, Verdict, exchange, review
from ..guidelines.generation import Unfinished
from ..guidelines.verification import Untried
from ..offline.progress import Progress
from ..reports.terminal import counted
from ..service.components import open_components
from ..settings import BudgetSettings, CompareSettings, ReplaySettings, Settings, StoreSettings
from ..store import Transaction, open_store
from ..store.engines.sqlite import FILE_NAME
from . import guidelines_text as text
from .options import json_option, with_settings
from .output import print_text, say

_MATCHING = ("guideline_embedding_model", "guideline_embedding_local", "guideline_threshold")
_SPENDING = (StoreSettings, ReplaySettings, BudgetSettings, *_MATCHING)

_id = click.argument("id", type=int)
_dry_run = click.option("--dry-run", is_flag=True, help="Say what it would cost, and stop.")
_status = click.option(
    "--status",
    type=click.Choice(Status, case_sensitive=False),
    help="Only these. Pending is awaiting review.",
)


@click.group("guidelines")
def command() -> None:
    """Write, verify and review guidelines. These work on the store, whether or not `serve` is running."""


@contextmanager
def _transaction(settings: Settings, *, write: bool = False, create: bool = False) -> Iterator[Transaction]:
    with (
        closing(open_store(settings, create=create)) as store,
        store.write() if write else store.read() as tx,
    ):
        yield tx


@command.command("list")
@_status
@click.option("--agent", help="Only those that this agent could get.")
@json_option
@with_settings(StoreSettings)
def list_(settings: Settings, status: Status | None, agent: str | None, as_json: bool) -> None:
    """List guidelines, oldest first."""
    with _transaction(settings) as tx:
        found = review.listed(tx, status, agent)
    print_text(json.dumps([text.as_json(one) for one in found], indent=2) if as_json else text.table(found))


@command.command()
@_id
@json_option
@with_settings(StoreSettings)
def show(settings: Settings, id: int, as_json: bool) -> None:
    """Show a guideline as an agent would get it, with its sources, report and conflicts."""
    with _transaction(settings) as tx:
        details = review.show(tx, id)
    print_text(json.dumps(text.details_json(details), indent=2) if as_json else text.details(details))


@command.command("generate")
@click.option("--agent", help="Only from this agent's steps.")
@click.option("--step", type=click.IntRange(1, 2**63 - 1), metavar="ID", help="From this step and its like.")
@click.option("--most", type=click.IntRange(1, 100), default=5, show_default=True, help="How many to write.")
@_dry_run
@with_settings("guideline_model", "guideline_examples", *_SPENDING)
def generate_(settings: Settings, agent: str | None, step: int | None, most: int, dry_run: bool) -> None:
    """Write guidelines from flagged steps, as a model's advice or as worked examples. They then await review.

    Exit status: 1 if the model was asked and no answer could be used, as when the provider fails.
    """

    async def run() -> Sequence[Generated]:
        async with open_components(settings) as components:
            plan = await components.generator.plan(agent=agent, step=step, most=most)
            say(plan)
            with Progress(sys.stderr) as progress:
                return [] if dry_run else await components.generator.generate(plan, progress.follow)

    try:
        results, cause = asyncio.run(run()), ""
    except Unfinished as unfinished:
        results, cause = unfinished.done, str(unfinished)
    for result in results:
        print_text(text.generated(result))
    if cause:
        say(f"Error: {cause}")
    sys.exit(int(bool(results or cause) and not any(result.guideline for result in results)))


@command.command("verify")
@_id
@_dry_run
@json_option
@with_settings("guideline_steps", "guideline_candidates", *_SPENDING, CompareSettings)
def verify_(settings: Settings, id: int, dry_run: bool, as_json: bool) -> None:
    """Replay steps with a guideline, without it and with a placebo.

    Exit status: 0 passed, 1 any other verdict or too few steps to try, 2 the provider or the budget failed.
    """

    async def run() -> tuple[bool, Report | None]:
        async with open_components(settings) as components:
            plan = await components.verifier.plan(id)
            say(plan)
            try:
                with Progress(sys.stderr) as progress:
                    report = None if dry_run else await components.verifier.verify(plan, progress.follow)
            except Untried as untried:  # It says nothing against a guideline that is in use.
                return False, untried.report
            return plan.guideline.status is Status.APPROVED, report

    should_warn, report = asyncio.run(run())
    if report:
        print_text(json.dumps(report.to_json(), indent=2) if as_json else text.report(report))
        if report.verdict is not Verdict.PASSED:
            if should_warn:
                say(f"It is still in use. To stop that: otel-consistency guidelines retire {id}")
            sys.exit(1)


@command.command()
@_id
@click.option("--override", is_flag=True, help="Approve it although it has not passed verification.")
@with_settings(StoreSettings)
def approve(settings: Settings, id: int, override: bool) -> None:
    """Let a guideline reach agents that have injection turned on. Read it with `show` first."""
    with _transaction(settings, write=True) as tx:
        approved = review.approve(tx, id, override=override)
        rivals = review.show(tx, id).conflicts
    print_text("\n".join([f"Approved guideline {id}, for {text.scope(approved)}.", *text.conflicts(rivals)]))


@command.command()
@_id
@with_settings(StoreSettings)
def reject(settings: Settings, id: int) -> None:
    """Turn a guideline down."""
    with _transaction(settings, write=True) as tx:
        review.reject(tx, id)
    click.echo(f"Rejected guideline {id}.")


@command.command()
@_id
@with_settings(StoreSettings)
def retire(settings: Settings, id: int) -> None:
    """Take an approved guideline out of use."""
    with _transaction(settings, write=True) as tx:
        review.retire(tx, id)
    click.echo(f"Retired guideline {id}. No new run gets it.")


@command.command("import")
@click.argument("file")
@click.option("--agent", help="The agent that they are for. Default: an entry's agent_id, else every agent.")
@with_settings(StoreSettings)
def import_(settings: Settings, file: str, agent: str | None) -> None:
    """Read a JSON list of ALTK-Evolve's entities, as awaiting review. One bad entry stops them all."""
    incoming = exchange.read_entities(file, agent)
    with _transaction(settings, write=True, create=True) as tx:
        added = len(exchange.add_new(tx, incoming))
    known = f" {len(incoming) - added:,} already there." if added < len(incoming) else ""
    click.echo(f"Imported {counted(added, 'guideline')}, awaiting review.{known}")


@command.command()
@_status
@with_settings(StoreSettings)
def export(settings: Settings, status: Status | None) -> None:
    """Print guidelines as a JSON list of ALTK-Evolve's entities."""
    if not (settings.database_url or (settings.data_dir / FILE_NAME).exists()):
        say(f"There is no store in {settings.data_dir}, so there are no guidelines. Is --data-dir right?")
        click.echo("[]")
        return
    with _transaction(settings) as tx:
        click.echo(json.dumps(exchange.entities(tx, status), indent=2))
