"""`score`: compares ready-made sets of candidates."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..budget import Budget, MemoryBucket
from ..files import Problem, Record
from ..judge import Judge
from ..model import InputError, Json, Kind
from ..reports.terminal import aligned, counted, printable, ratio
from ..settings import Settings
from .candidate_sets import CandidateSet, candidate_set

_AT_ONCE = 16  # Matters only where a judge model is asked.


@dataclass(frozen=True, slots=True)
class ScoredSet:
    id: str | int | float | None
    stability: float | None  # None below two candidates.
    flagged: bool
    groups: tuple[int | None, ...]  # Each candidate's class. None for a reply that is no decision.
    kind: Kind | None
    differences: tuple[str, ...]

    def passes(self, fail_under: float) -> bool:
        return self.stability is not None and self.stability >= fail_under

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "stability": self.stability,
            "flagged": self.flagged,
            "groups": list(self.groups),
            "kind": self.kind and self.kind.value,
            "differences": list(self.differences),
        }


@dataclass(frozen=True, slots=True)
class Scores:
    sets: tuple[ScoredSet, ...]
    problems: tuple[Problem, ...]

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
        if unscored:
            yield f"Not scored, with under two candidates: {counted(unscored, 'set')}."


def _row(scored: ScoredSet) -> tuple[str, ...]:
    groups = " ".join("-" if group is None else str(group) for group in scored.groups)
    cells = printable(scored.id, 60), scored.kind or "-", ratio(scored.stability), printable(groups, 40)
    return *cells, "FLAGGED" * scored.flagged


async def score_records(
    records: Iterable[Record | Problem], settings: Settings, token_limit: int | None
) -> Scores:
    sets, problems = [], []
    for record in records:
        if isinstance(record, Problem):
            problems.append(record)
            continue
        try:
            sets.append(candidate_set(record.value, default_id=record.item or record.line))
        except InputError as error:
            problems.append(record.problem(str(error)))
    return Scores(await score_sets(sets, settings, token_limit), tuple(problems))


async def score_sets(
    sets: Sequence[CandidateSet], settings: Settings, token_limit: int | None
) -> tuple[ScoredSet, ...]:
    judge, budget = Judge(settings), Budget(MemoryBucket(token_limit))
    scored: list[ScoredSet] = []
    try:
        for start in range(0, len(sets), _AT_ONCE):
            some = sets[start : start + _AT_ONCE]
            scored += await asyncio.gather(*(_score(each, judge, budget, settings) for each in some))
    finally:
        await judge.close()
    return tuple(scored)


async def _score(given: CandidateSet, judge: Judge, budget: Budget, settings: Settings) -> ScoredSet:
    decisions = [decision for decision in given.candidates if decision is not None]
    if not decisions:
        return ScoredSet(given.id, None, False, (None,) * len(given.candidates), None, ())
    comparison = await judge.compare(decisions, tools=given.tools, live=None, budget=budget)
    found = iter(comparison.groups)
    groups = tuple(None if decision is None else next(found) for decision in given.candidates)
    flagged = comparison.flagged(settings.flag_below)
    return ScoredSet(given.id, comparison.stability, flagged, groups, comparison.kind, comparison.differences)
