"""Who judges the pairs that the rules are unsure of, or why nobody does."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ..budget import Budget
from ..judge import ExamResultsInMemory, Judge, StoredExamResults
from ..judge.outcome import NotJudgedError
from ..judge.status import who_judges
from ..model import Request
from ..replay import Endpoint, Replayer
from ..settings import Settings
from ..store import Store
from ..store.tables.exams import ExamResult
from .finding import Finding, Status


async def examine_judges(
    settings: Settings,
    models: Iterable[tuple[Endpoint, Request]],
    *,
    replayer: Replayer,
    budget: Budget,
    store: Store | None,
) -> list[ExamResult]:
    """Give the exam now to the judge of each model. With a store, `serve` goes by the results."""
    kept = StoredExamResults(store, "doctor") if store else ExamResultsInMemory()
    judge = Judge(settings, replayer=replayer, exam_results=kept)
    results = []
    try:
        for each in filter(None, dict.fromkeys([judge.chosen, *(judge.judge_of(*m) for m in models)])):
            with suppress(NotJudgedError):  # The result says what stopped it.
                await each.examine(budget)
            results.append(await each.kept_result())
    finally:
        await judge.close()
    return list(filter(None, results))


def findings(settings: Settings, results: Sequence[ExamResult]) -> Iterator[Finding]:
    for status in who_judges(settings, results):
        data = {"model": status.model, "exam": status.grade}
        yield Finding("judge", Status.WARN if status.fix else Status.OK, status.message, status.fix, data)
