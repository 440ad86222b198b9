"""Guidelines, for review."""

from dataclasses import dataclass

from ...guidelines import exchange, review
from ...guidelines.statistics.report import Report
from ...model import Json, Mode
from ...store import Transaction
from ...store.tables import guidelines
from ...store.tables.guidelines import Guideline, Status, Wording
from ..context import ViewContext
from ..queries import ById, GuidelinesQuery, NotFound, StatusQuery
from .paging import Paging, page_of

PAGE_SIZE = 50


@dataclass(frozen=True, slots=True)
class GuidelineRow:
    id: int
    wording: Wording
    service: str | None  # None is every service.
    agent: str | None  # None is every agent.
    status: Status
    verdict: str  # Empty until it has been verified.
    overridden: bool  # It was approved without a pass.
    mode: Mode
    support: int
    created: float
    reviewed: float | None


@dataclass(frozen=True, slots=True)
class GuidelineList:
    guidelines: list[GuidelineRow]  # Those that await review first, and then the newest.
    paging: Paging
    counts: dict[Status, int]
    model: str | None  # That writes them.
    examples: bool  # They are worked examples instead.


@dataclass(frozen=True, slots=True)
class Origin:
    step: int | None  # None where it was imported.
    site: str
    task: str
    new: bool = False  # Merged in since the approval, so that retrieval does not use it yet.


@dataclass(frozen=True, slots=True)
class GuidelineDetail:
    guideline: GuidelineRow
    injected: str  # Exactly what an agent would get.
    sources: list[Origin]
    report: Report | None
    conflicts: list[GuidelineRow]


def row_of(one: Guideline) -> GuidelineRow:
    return GuidelineRow(
        *(one.id, one.wording, one.service, one.agent, one.status, one.verdict, one.overridden),
        *(one.mode, one.support, one.created, one.reviewed),
    )


def require(tx: Transaction, id: int) -> int:
    if not guidelines.get(tx, id):
        raise NotFound(f"There is no guideline {id}.")
    return id


async def guideline_list(context: ViewContext, query: GuidelinesQuery) -> GuidelineList:
    def read(tx: Transaction) -> GuidelineList:
        found = review.listed(tx, query.status, query.agent or None)
        found.sort(key=lambda one: (one.status is not Status.PENDING, -one.id))
        shown, paging = page_of(found, query.page, PAGE_SIZE)
        model, examples = context.settings.guideline_model, context.settings.guideline_examples
        return GuidelineList(list(map(row_of, shown)), paging, guidelines.counts(tx), model, examples)

    return await context.store.reading(read)


async def guideline_detail(context: ViewContext, query: ById) -> GuidelineDetail:
    shown = await context.store.reading(lambda tx: review.show(tx, require(tx, query.id)))
    sources = [
        Origin(source.step, source.site, source.task, shown.is_new(source)) for source in shown.sources
    ]
    if imported := ((shown.guideline.entity or {}).get("metadata") or {}).get("task_description"):
        sources.append(Origin(None, "", imported))
    conflicts = list(map(row_of, shown.conflicts))
    return GuidelineDetail(row_of(shown.guideline), shown.injected, sources, shown.report, conflicts)


async def export(context: ViewContext, query: StatusQuery) -> list[Json]:
    return await context.store.reading(exchange.entities, query.status)
