"""The provider watch: what it can see, the changes that it saw, and the agent's own releases."""

from dataclasses import dataclass, replace

from ...estimate.change import USABLE
from ...store import Transaction
from ...store.queries.browsing import is_named, latest_releases
from ...store.tables import changes, probes
from ...store.tables.changes import Change, ChangedProbe
from ...store.tables.releases import Release
from ...store.tables.steps import runs_by_step
from ..context import ViewContext
from ..queries import ChangesQuery, NotFound, OrderById, PagedById
from .absence import unmatched
from .content import Answer, answers
from .paging import Paging, page_of

PROBES_PER_PAGE = 50


@dataclass(frozen=True, slots=True)
class WatchRow:
    endpoint: str
    model: str
    status: str  # `changed`, `learning`, `suspicious` or `steady`.
    probes: int  # With a usable baseline.
    learning: int
    unaffordable: int  # Places left empty to stay within the budget.
    flip_baseline: float | None
    flip_recent: float | None
    last_pass: float | None
    open_change: int | None
    armed: bool  # New weights could page.
    canaries: int  # Those that could show a change.
    needs_attention: bool  # It is not armed or is underfunded, or its canaries have moved.
    notes: list[str]


@dataclass(frozen=True, slots=True)
class ChangeList:
    probe_interval: float  # Seconds between passes. 0 is off.
    passes_to_learn: int
    watches: list[WatchRow]
    changes: list[Change]  # The open ones, then the newest.
    releases: list[Release]  # The service and agent choose these, and the model the others.
    absence: str  # Says so if nothing has the filters' names.


@dataclass(frozen=True, slots=True)
class ProbeAnswer:
    answer: Answer | None  # None stands for all the rarer ones together.
    before: int
    after: int


@dataclass(frozen=True, slots=True)
class ProbeRow:
    probe: int | None  # None for a step that confirmed the change and is no probe.
    step: int | None  # Where it came from, while that step is kept.
    service: str
    agent: str
    site: str
    moved: bool
    answers: list[ProbeAnswer] | None  # None once the text has expired or been deleted.


@dataclass(frozen=True, slots=True)
class ChangeDetail:
    change: Change
    passes_to_learn: int
    probes: list[ProbeRow]  # Those that moved come first.
    paging: Paging


def watch_rows(tx: Transaction) -> list[WatchRow]:
    return [
        WatchRow(
            endpoint=state.watch.endpoint,
            model=state.watch.model,
            status=state.status,
            probes=state.usable,
            learning=state.learning,
            unaffordable=state.watch.unaffordable,
            flip_baseline=state.watch.flip_baseline,
            flip_recent=state.watch.flip_recent,
            last_pass=state.watch.last_pass,
            open_change=state.open_change,
            armed=not state.blindness,
            canaries=state.check.canaries if state.check else 0,
            needs_attention=bool(state.blindness) or state.canaries_moved or state.watch.funded < 1,
            notes=state.notes,
        )
        for state in probes.states(tx)
    ]


async def change_list(context: ViewContext, query: ChangesQuery) -> ChangeList:
    def read(tx: Transaction) -> ChangeList:
        return ChangeList(
            probe_interval=context.settings.probe_interval,
            passes_to_learn=USABLE,
            watches=[watch for watch in watch_rows(tx) if is_named(watch.model, query.model)],
            changes=[_typed(change) for change in changes.listed(tx) if is_named(change.model, query.model)],
            releases=latest_releases(tx, query.model_dump(exclude={"model"})),
            absence=unmatched(tx, query.model_dump()),
        )

    return await context.store.reading(read)


async def change_detail(context: ViewContext, query: PagedById) -> ChangeDetail:
    def read(tx: Transaction) -> ChangeDetail:
        change = _find(tx, query.id)
        shown, paging = page_of(changes.probes_of(tx, change.id), query.page, PROBES_PER_PAGE)
        kept = runs_by_step(tx, [probe.step for probe in shown])
        return ChangeDetail(change, USABLE, [_probe(probe, probe.step in kept) for probe in shown], paging)

    return await context.store.reading(read)


async def accept(context: ViewContext, order: OrderById) -> Change:
    def write(tx: Transaction) -> Change:
        changes.accept(tx, _find(tx, order.id).id)
        return _find(tx, order.id)

    return await context.store.writing(write)


def _find(tx: Transaction, id: int) -> Change:
    if (change := changes.get(tx, id)) is None:
        raise NotFound(f"There is no change {id}.")
    return _typed(change)


def _typed(change: Change) -> Change:
    return replace(change, raised_flips=bool(change.raised_flips))  # SQLite gives 0 or 1.


def _probe(probe: ChangedProbe, step_is_kept: bool) -> ProbeRow:
    counted, found = changes.answers_of(probe), None
    if counted is not None:
        shown = iter(answers([each.example for each in counted if each.example]))
        found = [ProbeAnswer(next(shown) if a.example else None, a.before, a.after) for a in counted]
    step = probe.step if step_is_kept else None
    return ProbeRow(probe.probe_id, step, probe.service, probe.agent, probe.site, bool(probe.moved), found)
