"""`otel-consistency changes`"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime

import click

from ..model import InputError, Json
from ..reports.terminal import aligned, counted, printable, ratio
from ..settings import Settings, StoreSettings
from ..store import Transaction, open_store
from ..store.tables import changes, probes, releases
from ..store.tables.changes import Change, ChangedProbe
from ..store.tables.probes import WatchState
from ..store.tables.releases import Release
from .changes_answers import answer_lines, answers_json, place
from .options import json_option, with_settings
from .output import print_json, print_text


@click.group("changes")
def command() -> None:
    """Review and accept provider changes, whether or not a server runs."""


@command.command("list")
@json_option
@with_settings(StoreSettings)
def list_(settings: Settings, as_json: bool) -> None:
    """Show each watch, the provider changes, and your own releases."""
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        states, found, own = probes.states(tx), changes.listed(tx), releases.listed(tx)
    if as_json:
        watches, events = [*map(_watch_json, states)], [*map(_change_json, found)]
        print_json([{"watches": watches, "changes": events, "releases": [*map(asdict, own)]}])
    else:
        print_text(
            "\n\n".join(map("\n".join, (_watch_lines(states), _change_lines(found), _release_lines(own))))
        )


@command.command()
@click.argument("change_id", metavar="[ID]", type=int, required=False)
@json_option
@with_settings(StoreSettings)
def show(settings: Settings, change_id: int | None, as_json: bool) -> None:
    """Show which decisions moved, from what to what. Without ID, for the latest change."""
    with closing(open_store(settings, create=False)) as store, store.read() as tx:
        change = _latest(tx) if change_id is None else changes.require(tx, change_id)
        compared = changes.probes_of(tx, change.id)
    if as_json:
        print_json([_change_json(change) | {"compared": [*map(_probe_json, compared)]}])
    else:
        print_text("\n".join(_detail_lines(change, compared)))


@command.command()
@click.argument("change_id", metavar="[ID]", type=int, required=False)
@click.option("--all", "every", is_flag=True, help="Accept every open change.")
@json_option
@with_settings(StoreSettings)
def accept(settings: Settings, change_id: int | None, every: bool, as_json: bool) -> None:
    """End the alarm and take a new baseline. ID may be left out where one change is open."""
    if every and change_id is not None:
        raise InputError("Give an ID or --all, not both.")
    with closing(open_store(settings, create=False)) as store, store.write() as tx:
        ids = [state.open_change for state in probes.states(tx) if state.open_change]
        if change_id is None and len(ids) > 1 and not every:
            raise InputError(f"Changes {', '.join(map(str, ids))} are open. Give an ID, or --all.")
        accepted = [id for id in (ids if change_id is None else [change_id]) if changes.accept(tx, id)]
    if as_json:
        print_json([{"accepted": accepted}])
    elif accepted:
        print_text(f"Accepted change {', '.join(map(str, accepted))}. The next pass draws a new baseline.")
    else:
        print_text("No change is open." if change_id is None else f"Change {change_id} was accepted already.")


def _latest(tx: Transaction) -> Change:
    if not (found := changes.listed(tx, 1)):
        raise InputError("No provider change has been recorded.")
    return found[0]


def _watch_json(state: WatchState) -> Json:
    shown: tuple[str, ...] = (
        "endpoint",
        "model",
        "passes",
        "last_pass",
        "flip_baseline",
        "flip_recent",
        "unaffordable",
    )
    shown += ("funded", "changed_share", "doubling_passes")
    return {name: getattr(state.watch, name) for name in shown} | {
        "status": state.status,
        "probes": state.usable,
        "learning": state.learning,
        "open_change": state.open_change,
        "armed": not state.blindness,
        "blind": state.blindness,
        "canaries": state.check.canaries if state.check else 0,
        "canaries_moved": state.canaries_moved,
    }


def _change_json(change: Change) -> Json:
    return asdict(change) | {"status": "open" if change.accepted is None else "accepted"}


def _probe_json(probe: ChangedProbe) -> Json:
    answers = changes.answers_of(probe)
    shown = {name: getattr(probe, name) for name in ("step", "service", "agent", "site", "moved")}
    return {"probe": probe.probe_id} | shown | {"answers": None if answers is None else answers_json(answers)}


def _watch_lines(states: list[WatchState]) -> list[str]:
    if not states:
        return ["There is no watch yet. `serve` starts one for each model whose steps it has scored."]
    rows = [
        (
            "Endpoint",
            "Model",
            "Status",
            "Armed",
            "Probes",
            "Learning",
            "Flip rate: baseline",
            "recent",
            "Last pass",
        )
    ]
    notes: list[str] = []
    for state in states:
        watch, model = state.watch, printable(state.watch.model, 60)
        rates = ratio(watch.flip_baseline), ratio(watch.flip_recent)
        counts = "no" if state.blindness else "yes", str(state.usable), str(state.learning)
        rows.append((watch.endpoint, model, state.status, *counts, *rates, _time(watch.last_pass)))
        notes += (f"{model}: {note}" for note in state.notes)
        if watch.unaffordable:
            notes.append(f"{model}: The budget leaves out {counted(watch.unaffordable, 'probe')}.")
    return aligned(rows) + notes


def _change_lines(found: list[Change]) -> list[str]:
    if not found:
        return ["No provider change has been recorded."]
    rows = [("Change", "Endpoint", "Model", "Began", "Decisions moved", "Flip rate", "Accepted")]
    for change in found:
        names = str(change.id), change.endpoint, printable(change.model, 60)
        accepted = "not yet" if change.accepted is None else _time(change.accepted)
        rows.append(
            (*names, _time(change.began), f"{change.moved} of {change.probes}", _flips(change), accepted)
        )
    return aligned(rows)


def _release_lines(own: list[Release]) -> list[str]:
    if not own:
        return ["No change of your own version, system prompt or tools has been recorded."]
    rows = [
        [_time(each.at), *map(printable, (each.service, each.agent, each.what, each.detail))] for each in own
    ]
    return aligned([["Your release", "Service", "Agent", "What", "Detail"], *rows])


def _detail_lines(change: Change, compared: list[ChangedProbe]) -> Iterator[str]:
    yield f"Change {change.id}: {printable(change.model)} at endpoint {change.endpoint}"
    yield f"It began about {_time(change.began)}, and was detected at {_time(change.detected)}."
    if change.flip_after is not None:
        yield f"Flip rate: {_flips(change)}{', a rise beyond chance' if change.raised_flips else ''}."
    if change.note:
        yield printable(change.note, 600)
    yield f"{change.moved} of {counted(change.probes, 'decision')} moved, each taken alone."
    for probe in (probe for probe in compared if probe.moved):
        name = f"Probe {probe.probe_id}" if probe.probe_id else f"Step {probe.step}"
        yield f"\n{name}: {place(probe.service, probe.agent, probe.site)}"
        answers = changes.answers_of(probe)
        yield from ["  Its text has expired or was deleted."] if answers is None else answer_lines(answers)
    if change.accepted is None:
        yield f"\nTo take a new baseline: otel-consistency changes accept {change.id}"
    else:
        yield f"\nAccepted at {_time(change.accepted)}."


def _flips(change: Change) -> str:
    return f"{ratio(change.flip_before)} to {ratio(change.flip_after)}"


def _time(seconds: float | None) -> str:
    return "-" if seconds is None else f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
