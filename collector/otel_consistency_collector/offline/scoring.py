"""`score`: compares ready-made sets of candidates."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ..budget import Budget, MemoryBucket
from ..files import Problem, Record
from ..judge import ExamResultsInMemory, Judge
from ..model import DecidedBy, InputError, Json, Kind
from ..reports.terminal import aligned, counted, doubt, printable, ratio
from ..settings import Settings
from .candidate_sets import CandidateSet, candidate_set

_AT_ONCE = 16  # Matters only where a judge model is asked.
_EXAM_RESULTS = ExamResultsInMemory(3600)  # For a program that calls `score` again and again.


@dataclass(frozen=True, slots=True)
class ScoredSet:
    id: str | int | float | None
    stability: float | None  # None below two candidates.
    flagged: bool
    groups: tuple[int | None, ...]  # Each candidate's class. None for a reply that is no decision.
    kind: Kind | None
    differences: tuple[str, ...]
    stability_range: tuple[float, float] | None = None  # With the unsure pairs counted each way.
    decided_by: DecidedBy | None = None
    judge: str | None = None  # The model that settled some pairs, if one did.

    def passes(self, fail_under: float) -> bool:
        return self.stability is not None and self.stability >= fail_under

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "stability": self.stability,
            "stability_range": self.stability_range and list(self.stability_range),
            "flagged": self.flagged,
            "groups": list(self.groups),
            "kind": self.kind and self.kind.value,
            "differences": list(self.differences),
            "decided_by": self.decided_by and self.decided_by.value,
            "judge": self.judge,
        }


@dataclass(frozen=True, slots=True)
class Scores:
    sets: tuple[ScoredSet, ...]
    problems: tuple[Problem, ...]
    judging: tuple[str, ...] = ()  # What a judge did, or why it did nothing.

    def passes(self, fail_under: float) -> bool:
        """Whether every set has at least this stability. Never true where nothing was scored."""
        return bool(self.sets) and all(scored.passes(fail_under) for scored in self.sets)

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        header, *rows = aligned([("Id", "Kind", "Stability", "Groups", ""), *map(_row, self.sets)])
        yield header
        for scored, row in zip(self.sets, rows, strict=True):
            yield row
            yield from (f"    {printable(difference)}" for difference in scored.differences)
        flagged = sum(scored.flagged for scored in self.sets)
        unscored = sum(scored.stability is None for scored in self.sets)
        yield f"\n{counted(len(self.sets) - unscored, 'set')} scored, {flagged:,} flagged."
        if unsure := sum(bool(doubt(scored.stability_range)) for scored in self.sets):
            hint = "" if self.judging else " A judge can settle them: see `--judge-url`."
            yield f"With unsure pairs, so that stability is an estimate: {counted(unsure, 'set')}.{hint}"
        if unscored:
            yield f"Not scored, with under two candidates: {counted(unscored, 'set')}."


def _row(scored: ScoredSet) -> tuple[str, ...]:
    groups = " ".join("-" if group is None else str(group) for group in scored.groups)
    cells = printable(scored.id, 60), scored.kind or "-", ratio(scored.stability), printable(groups, 40)
    return *cells, ", ".join(filter(None, ["FLAGGED" * scored.flagged, doubt(scored.stability_range)]))


async def score_records(
    records: Iterable[Record | Problem], settings: Settings, token_limit: int | None
) -> Scores:
    problems: list[Problem] = []
    scores = await score_sets(_sets(records, problems), settings, token_limit)
    return replace(scores, problems=tuple(problems))


def _sets(records: Iterable[Record | Problem], problems: list[Problem]) -> Iterator[CandidateSet]:
    for record in records:
        if isinstance(record, Problem):
            problems.append(record)
            continue
        try:
            yield candidate_set(record.value, default_id=record.item or record.line)
        except InputError as error:
            problems.append(record.problem(str(error)))


async def score_sets(sets: Iterable[CandidateSet], settings: Settings, token_limit: int | None) -> Scores:
    judge, budget = Judge(settings, exam_results=_EXAM_RESULTS), Budget(MemoryBucket(token_limit))
    scored: list[ScoredSet] = []
    try:
        remaining = iter(sets)
        while some := list(islice(remaining, _AT_ONCE)):
            scored += await asyncio.gather(*(_score(each, judge, budget, settings) for each in some))
    finally:
        await judge.close()
    return Scores(tuple(scored), (), tuple(judge.summary()))


async def _score(given: CandidateSet, judge: Judge, budget: Budget, settings: Settings) -> ScoredSet:
    decisions = [decision for decision in given.candidates if decision is not None]
    if not decisions:
        return ScoredSet(given.id, None, False, (None,) * len(given.candidates), None, ())
    comparison = await judge.compare(decisions, tools=given.tools, question=given.question, budget=budget)
    found = iter(comparison.groups)
    groups = tuple(None if decision is None else next(found) for decision in given.candidates)
    return ScoredSet(
        id=given.id,
        stability=comparison.stability,
        flagged=comparison.flagged(settings.flag_below),
        groups=groups,
        kind=comparison.kind,
        differences=comparison.differences,
        stability_range=comparison.stability_range,
        decided_by=comparison.decided_by,
        judge=comparison.judge,
    )
