"""Runs, and traces."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...store import Transaction
from ...store.queries import browsing
from ...store.tables.runs import RUNS, Run
from ..context import ViewContext
from ..queries import NotFound, PagedById, RunsQuery, TraceQuery
from .absence import handoff, unmatched
from .paging import Paging, first_of, stretch
from .steps import PAGE_SIZE, StepRow, rows_of

STEPS_PER_PAGE = 100


@dataclass(frozen=True, slots=True)
class RunRow:
    """Its figures are of faithful replays."""

    id: int
    name: str  # The run id that the agent set, else its conversation id.
    service: str
    agent: str
    version: str
    task: str
    outcome: bool | None
    started: float | None
    sampled: bool
    steps: int
    scored: int
    flagged: int
    lowest_stability: float | None
    arm: str = ""  # `guided` or `held_back`, if it asked for guidelines.
    relation: str = ""  # Of its task to their sources: `same`, `similar` or `unrelated`.


@dataclass(frozen=True, slots=True)
class RunList:
    runs: list[RunRow]
    paging: Paging
    note: str = ""  # Why it is empty, where the filters are to blame, or why it lists other agents' runs.


@dataclass(frozen=True, slots=True)
class RunDetail:
    run: RunRow
    steps: list[StepRow]  # In order of time.
    first: int  # The number of the first of them, from 1.
    paging: Paging


@dataclass(frozen=True, slots=True)
class Trace:
    trace_id: str
    runs: list[RunRow]
    steps: list[StepRow]
    more: bool  # It has further steps, which its runs show.


async def run_list(context: ViewContext, query: RunsQuery) -> RunList:
    def read(tx: Transaction) -> RunList:
        # First, since to find no run of an agent takes a look at every run's steps.
        if not query.run_id and (mistaken := unmatched(tx, query.names)):
            return RunList([], Paging(query.page), mistaken)
        found = browsing.latest_runs(tx, query.names, query.run_id, **stretch(query.page, PAGE_SIZE))
        shown, paging = first_of(found, query.page, PAGE_SIZE)
        return RunList(_rows(tx, shown), paging, handoff(tx, query.names) if shown else _absence(tx, query))

    return await context.store.reading(read)


def _absence(tx: Transaction, query: RunsQuery) -> str:
    if query.run_id and browsing.latest_runs(tx, {}, query.run_id, limit=1, offset=0) and query.page == 1:
        return "A run has that id, under another service or agent. Clear those filters."
    return ""


async def run_detail(context: ViewContext, query: PagedById) -> RunDetail:
    def read(tx: Transaction) -> RunDetail:
        if (run := RUNS.get(tx, query.id)) is None:
            raise NotFound(f"There is no run {query.id}. It has expired, was deleted or joined another run.")
        wanted = stretch(query.page, STEPS_PER_PAGE)
        shown, paging = first_of(browsing.steps_of_run(tx, run.id, **wanted), query.page, STEPS_PER_PAGE)
        return RunDetail(_rows(tx, [run])[0], rows_of(tx, shown), wanted["offset"] + 1, paging)

    return await context.store.reading(read)


async def trace(context: ViewContext, query: TraceQuery) -> Trace:
    def read(tx: Transaction) -> Trace:
        id = bytes.fromhex(query.trace_id)
        found = browsing.steps_of_trace(tx, id, bytes.fromhex(query.span), limit=STEPS_PER_PAGE + 1)
        runs = browsing.runs_of_trace(tx, id, found, limit=PAGE_SIZE)
        if not (found or runs):
            raise NotFound(
                f"Trace {id.hex()} is not in the store. It may not have arrived yet, "
                "its run may not have been sampled, or it may have expired."
            )
        shown, paging = first_of(found, 1, STEPS_PER_PAGE)
        return Trace(id.hex(), _rows(tx, runs), rows_of(tx, shown), paging.more)

    return await context.store.reading(read)


def _rows(tx: Transaction, runs: Sequence[Run]) -> list[RunRow]:
    sums = browsing.run_sums(tx, [run.id for run in runs])
    return [_row(run, *sums.get(run.id, (0, 0, None))) for run in runs]


def _row(run: Run, scored: int, flagged: int, lowest_stability: float | None) -> RunRow:
    return RunRow(
        id=run.id,
        name=run.name or run.conversation,
        service=run.service,
        agent=run.agent,
        version=run.version,
        task=run.task,
        outcome=None if run.outcome is None else bool(run.outcome),
        started=run.started or None,
        sampled=run.sampled,
        steps=run.steps,
        scored=scored,
        flagged=flagged,
        lowest_stability=lowest_stability,
        arm=run.arm,
        relation=run.relation,
    )
