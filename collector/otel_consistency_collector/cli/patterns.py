"""`otel-consistency patterns`"""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, replace
from typing import Any

import click

from .. import patterns
from ..model import InputError, Mode
from ..patterns import Scope, causes, diffs
from ..patterns.costs import by_cost, costs
from ..settings import Settings, StoreSettings
from ..store import Transaction, open_store
from ..store.queries.patterns import places
from ..store.tables.patterns import count_unfiled
from . import patterns_text as text
from .changes_answers import place
from .options import Command, json_option, not_nan, with_settings
from .output import print_json, print_text, say

_SETTINGS = with_settings(StoreSettings, "reliability_window_days", "pass_ks")
_LISTED_STEPS = 10

mode_option = click.option(
    "--mode",
    type=click.Choice([mode.value for mode in Mode]),
    default=Mode.FAITHFUL.value,
    show_default=True,
    callback=lambda _context, _option, value: Mode(value),
    help="Which replays.",
)


def _scope_options(*names: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        command = click.option(
            "--days",
            type=click.FloatRange(0, 3660, min_open=True),
            callback=not_nan,
            default=7,
            show_default=True,
            help="Count the steps of so many days.",
        )(mode_option(command))
        for name in reversed(names):
            command = click.option(f"--{name}", default="", help=f"Only this {name}.")(command)
        return command

    return decorate


@click.group("patterns")
def command() -> None:
    """See what flagged steps are torn between, and which release is the cause."""


@command.command("list")
@_scope_options("service", "agent", "site", "model")
@click.option("--order", type=click.Choice(["count", "cost"]), default="count", show_default=True)
@click.option("--most", type=click.IntRange(1), default=20, show_default=True, help="How many to list.")
@json_option
@_SETTINGS
def list_(settings: Settings, order: str, most: int, as_json: bool, **wanted: Any) -> None:
    """List patterns, by their number of steps or by their cost in Pass^k."""
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        scope = _scope(tx, **wanted)
        found = [each for each in patterns.listed(tx, scope) if each.steps]
        priced = costs(tx, settings).by_pattern if found and scope.mode is Mode.FAITHFUL else {}
        shown = (by_cost(found, priced) if order == "cost" else found)[:most]
        rows = [text.Row(each, priced.get(each.id), patterns.example(tx, each, scope)) for each in shown]
        if not found:
            _places(tx, scope)
    if as_json:
        print_json([{"patterns": [*map(asdict, rows)], "more": len(found) - len(rows)}])
    else:
        print_text("\n".join(text.pattern_lines(rows, len(found) - len(rows))))


@command.command()
@click.argument("id")
@_scope_options("model")
@json_option
@_SETTINGS
def show(settings: Settings, id: str, as_json: bool, **wanted: Any) -> None:
    """Show a pattern's cause, what changed, and its steps."""
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        scope = _scope(tx, **wanted)
        pattern = patterns.require(tx, id, scope)
        priced = costs(tx, settings).by_pattern if pattern.steps and scope.mode is Mode.FAITHFUL else {}
        row = text.Row(pattern, priced.get(pattern.id), patterns.example(tx, pattern, scope))
        cause = causes.cause(tx, scope.at(*pattern.place), pattern.id)
        changed, steps = diffs.diffs(tx, cause), patterns.step_ids(tx, pattern.id, scope)
    if as_json:
        print_json([asdict(row) | {"steps": steps, "cause": text.cause_json(cause, changed)}])
    else:
        lines = [*text.detail_lines(row, steps[:_LISTED_STEPS]), "", *text.cause_lines(cause, changed)]
        print_text("\n".join(lines))


@command.command()
@_scope_options("service", "agent", "site", "model")
@click.option("--most", type=click.IntRange(1), default=5, show_default=True, help="How many sites.")
@json_option
@with_settings(StoreSettings)
def cause(settings: Settings, most: int, as_json: bool, **wanted: Any) -> None:
    """Break each site's flip rate down by version, prompt, tools and served model.

    Sites at which a release stands out come first, and then those with the most flips.
    """
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        scope = _scope(tx, **wanted)
        found = {each: causes.cause(tx, scope.at(*each)) for each in _places(tx, scope)}
        ranked = sorted((each for each in found.items() if each[1].steps), key=lambda each: _rank(each[1]))
        shown = [(names, own, diffs.diffs(tx, own)) for names, own in ranked[:most]]
    if as_json:
        sites = [
            {"service": service, "agent": agent, "site": site} | text.cause_json(own, changed)
            for (service, agent, site), own, changed in shown
        ]
        print_json([{"sites": sites, "more": len(ranked) - len(shown)}])
        return

    def lines() -> Iterator[str]:
        for names, own, changed in shown:
            yield from (place(*names), *text.cause_lines(own, changed), "")
        if len(ranked) > most:
            yield f"More sites: {len(ranked) - most:,}. Give --site, or raise --most."

    print_text("\n".join(lines()).rstrip() or "No step was scored in these days. Raise --days.")


def _scope(tx: Transaction, days: float, **wanted: Any) -> Scope:
    if unfiled := count_unfiled(tx):
        say(f"Scored steps from before the upgrade that `serve` has yet to file: {unfiled:,}.")
    return replace(Scope(**wanted), since=tx.now - days * 86_400)


def _places(tx: Transaction, scope: Scope) -> list[tuple[str, str, str]]:
    """A mistyped name must not pass for a steady agent."""
    found = places(tx, scope.names)
    if not found and (given := [f"--{name} {value}" for name, value in scope.names.items() if value]):
        known = "; ".join(place(*each) for each in places(tx, {})[:10]) or "none"
        raise InputError(f"No scored step matches {' '.join(given)}. Sites with scored steps: {known}.")
    return found


def _rank(cause: causes.Cause) -> tuple[bool, float]:
    return not cause.suspects, -cause.steps * (cause.flip_rate.value if cause.flip_rate else 0)
