"""Guidelines, for review."""

from dataclasses import dataclass

from ...guidelines import exchange, review
from ...guidelines.statistics.report import Report
from ...guidelines.tasks import imported_tasks
from ...model import Json, Mode
from ...store import Transaction
from ...store.queries.browsing import is_named
from ...store.tables import guidelines
from ...store.tables.guidelines import Guideline, Status, Wording
from ..context import ViewContext
from ..queries import ById, ExportQuery, GuidelinesQuery, NotFound
from .absence import unmatched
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
    harmful_in_use: bool  # It is approved, and its latest verification found harm.


@dataclass(frozen=True, slots=True)
class GuidelineList:
    guidelines: list[GuidelineRow]  # Those that await review first, and then the newest.
    paging: Paging
    counts: dict[Status, int]
    model: str | None  # That writes them.
    examples: bool  # They are worked examples instead.
    absence: str  # Why the list is empty, where the filters are to blame.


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
    revision: str  # Send it with a decision, which is then refused if the guideline has changed.


def row_of(one: Guideline) -> GuidelineRow:
    return GuidelineRow(
        *(one.id, one.wording, one.service, one.agent, one.status, one.verdict, one.overridden),
        *(one.mode, one.support, one.created, one.reviewed, review.is_harmful_in_use(one)),
    )


def require(tx: Transaction, id: int) -> int:
    if not guidelines.get(tx, id):
        raise NotFound(f"There is no guideline {id}.")
    return id


async def guideline_list(context: ViewContext, query: GuidelinesQuery) -> GuidelineList:
    def read(tx: Transaction) -> GuidelineList:
        found = [one for one in review.listed(tx, query.status) if _reaches(one, query)]
        found.sort(key=lambda one: (one.status is not Status.PENDING, -one.id))
        shown, paging = page_of(found, query.page, PAGE_SIZE)
        absence = "" if found else unmatched(tx, {"service": query.service, "agent": query.agent})
        model, examples = context.settings.guideline_model, context.settings.guideline_examples
        return GuidelineList(
            list(map(row_of, shown)), paging, guidelines.counts(tx), model, examples, absence
        )

    return await context.store.reading(read)


def _reaches(one: Guideline, query: GuidelinesQuery) -> bool:
    pairs = (one.service, query.service), (one.agent, query.agent)
    return all(own is None or is_named(own, wanted) for own, wanted in pairs)


async def guideline_detail(context: ViewContext, query: ById) -> GuidelineDetail:
    shown = await context.store.reading(lambda tx: review.show(tx, require(tx, query.id)))
    sources = [
        Origin(source.step, source.site, source.task, shown.is_new(source)) for source in shown.sources
    ]
    sources += [Origin(None, "", task.text) for task in imported_tasks(shown.guideline) if task.text]
    conflicts = list(map(row_of, shown.conflicts))
    return GuidelineDetail(
        row_of(shown.guideline), shown.injected, sources, shown.report, conflicts, shown.revision
    )


async def export(context: ViewContext, query: ExportQuery) -> list[Json]:
    return await context.store.reading(exchange.entities, query.status, query.agent or None)
