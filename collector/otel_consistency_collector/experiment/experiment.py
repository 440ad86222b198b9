"""Draws each arm's candidates, and groups them so that a number means one decision in every arm."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from .. import providers
from ..budget import Budget, Cost
from ..compare import Comparer
from ..judge import Judge
from ..model import Comparison, Decision, Skip
from ..patterns import SameDecisions
from ..providers.turn import question
from ..replay import Replayed, Replayer, Wait, WaitCause, routing
from ..replay.retry import INTERACTIVE
from ..settings import Settings
from .treatment import A, Design, S, Treatment, batches

T = TypeVar("T")

_AT_ONCE = 8  # Each replay reserves its worst case, so many at once would drain a modest budget.


@dataclass(frozen=True, slots=True)
class Advance:
    """How far an experiment has come."""

    done: int  # Replays.
    total: int
    tokens: int  # Spent so far.


OnAdvance = Callable[[Advance], object]


@dataclass(frozen=True, slots=True)
class Failure:
    """Why an arm did not get all its candidates for a step."""

    skip: Skip
    cause: str  # What happened, and what to do. It holds no text from a prompt or a reply.

    @property
    def is_the_models(self) -> bool:
        """The provider did answer, but with no decision. That may be an arm's own effect."""
        return self.skip is Skip.TOO_FEW_CANDIDATES


@dataclass(frozen=True, slots=True)
class Grouped(Generic[A]):
    """One step's decisions, each with the number of its class."""

    decisions: tuple[Decision, ...]  # The known ones, then each arm's.
    comparison: Comparison
    places: Mapping[A, range]  # Of each arm's candidates among the decisions.

    def classes(self, arm: A) -> list[int]:
        return [self.comparison.groups[place] for place in self.places[arm]]

    def counts(self, arm: A) -> list[int]:
        """The arm's candidates in each class."""
        return [*map(self.classes(arm).count, range(max(self.comparison.groups) + 1))]

    def example(self, group: int) -> Decision:
        return self.decisions[self.comparison.groups.index(group)]


class Experiment(Generic[S, A]):
    """Draws candidates for a design, in as many rounds as it is asked to.

    What can't be drawn is noted in `failures`. An endpoint that is down or refuses the key is not asked
    again. With `all_or_nothing`, any failure of the provider's or the budget's ends the spending.
    """

    def __init__(
        self,
        design: Design[S, A],
        *,
        settings: Settings,
        replayer: Replayer,
        budget: Budget,
        on_progress: OnAdvance | None = None,
        all_or_nothing: bool = False,
    ) -> None:
        self.drawn: dict[tuple[S, A], list[Decision]] = defaultdict(list)
        self.failures: dict[tuple[S, A], Failure] = {}
        self.stopped_by: Failure | None = None  # The first that kept other steps from being tried.
        self._design, self._settings, self._replayer, self._budget = design, settings, replayer, budget
        self._on_progress, self._all_or_nothing = on_progress, all_or_nothing
        self._outages: dict[str, Failure] = {}
        self._done = self._total = self._answered = 0

    @property
    def spent(self) -> Cost:
        return Cost.of(self._budget.spent_by_model.items(), self._settings)

    async def draw(self, wanted: Mapping[tuple[S, A], int]) -> None:
        """Bring each step and arm up to that many candidates, or note a failure for it."""
        for cell in wanted:
            self.failures.pop(cell, None)
        for _ in range(2):  # A replay that was cut short keeps what it had, and only another says why.
            await self._round({cell: n for cell, n in wanted.items() if cell not in self.failures})
        for cell, candidates in wanted.items():
            if len(self.drawn[cell]) >= candidates:
                self.failures.pop(cell, None)
            else:
                self.failures.setdefault(cell, _skipped(Skip.TOO_FEW_CANDIDATES))

    async def group(
        self, known: Mapping[S, Sequence[Decision]], rules: Mapping[S, SameDecisions], judge: Judge
    ) -> dict[S, Grouped[A]]:
        """Group the candidates of each of these steps, after the decisions that are known for it."""
        found: dict[S, Grouped[A]] = {}

        async def one(step: S) -> None:
            pooled, places = [*known[step]], {}
            for arm in self._design[step]:
                places[arm] = range(len(pooled), len(pooled) + len(self.drawn[step, arm]))
                pooled += self.drawn[step, arm]
            first = next(each for arm, each in self._design[step].items() if places[arm])
            assert first.endpoint
            comparison = await judge.compare_step(first.request, first.endpoint, pooled, budget=self._budget)
            if rules[step]:
                comparison = await asyncio.to_thread(
                    rules[step].correct,
                    comparison,
                    Comparer(self._settings),
                    pooled,
                    tools=providers.tools(first.request),
                    question=question(providers.turns(first.request)),
                )
            found[step] = Grouped(tuple(pooled), comparison, places)

        await _for_each(known, one)
        self._report()
        return {step: found[step] for step in known}

    async def _round(self, wanted: Mapping[tuple[S, A], int]) -> None:
        order = {step: place for place, step in enumerate(self._design)}
        jobs = [
            (turn, cell, k)
            for cell, candidates in wanted.items()
            for turn, k in enumerate(batches(candidates - len(self.drawn[cell]), self._settings.k))
        ]
        # The arms take turns, so that a provider's drift falls on all of them alike.
        jobs.sort(key=lambda job: (order[job[1][0]], job[0]))
        self._total += len(jobs)
        self._report()
        await _for_each(jobs, lambda job: self._replay(*job[1:]))

    async def _replay(self, cell: tuple[S, A], k: int) -> None:
        step, arm = cell
        result = await self._attempt(self._design[step][arm], k)
        if isinstance(result, Replayed):
            self.drawn[cell] += result.candidates
            self._answered += 1
        else:
            self.failures[cell] = result
            if self._all_or_nothing and not result.is_the_models:
                self.stopped_by = self.stopped_by or result
        self._done += 1
        self._report()

    async def _attempt(self, treatment: Treatment, k: int) -> Replayed | Failure:
        request, endpoint = treatment.request, treatment.endpoint
        if endpoint is None:
            return Failure(Skip.NO_ENDPOINT, f"No endpoint takes it. {routing.advice(request)}")
        while not (ended := self.stopped_by if self._all_or_nothing else self._outages.get(endpoint.name)):
            answered = self._answered
            result = await self._replayer.replay(
                endpoint,
                request,
                k=k,
                budget=self._budget,
                mode=treatment.mode,
                output_tokens=treatment.output_tokens,
                retry=INTERACTIVE,
            )
            if isinstance(result, Replayed):
                return result
            if result is Skip.REFUSED:
                status = self._replayer.last_refusal(endpoint, request.model)
                return Failure(
                    result,
                    f"Endpoint `{endpoint.name}` refused the request for {request.model[:80]!r} ({status}). "
                    "Check the URL, and that it serves this model and takes such a request.",
                )
            if isinstance(result, Skip):
                return _skipped(result)
            # Long prompts take turns under a limit on tokens. That is no outage while others get through.
            if result.cause is not WaitCause.RATE_LIMIT or self._answered == answered:
                return self._given_up(endpoint.name, result)
        return ended

    def _given_up(self, endpoint: str, wait: Wait) -> Failure:
        if wait.cause is WaitCause.BUDGET:  # A cheaper step may still fit.
            return Failure(Skip.BUDGET, wait.cause.advice)
        failure = Failure(Skip.REPLAY_FAILED, f"Endpoint `{endpoint}`: {wait.cause}. {wait.cause.advice}")
        # Where others were answered, a server's error may be this step's alone.
        if wait.cause is not WaitCause.SERVER_ERROR or not (self._answered and wait.tried):
            self._outages.setdefault(endpoint, failure)
            self.stopped_by = self.stopped_by or failure
        return failure

    def _report(self) -> None:
        if self._on_progress and self._total:
            self._on_progress(Advance(self._done, self._total, self._budget.spent.total))


def _skipped(skip: Skip) -> Failure:
    return Failure(skip, skip.advice)


async def _for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]]) -> None:
    remaining = iter(items)

    async def worker() -> None:
        for item in remaining:
            await work(item)

    workers = [asyncio.create_task(worker()) for _ in range(_AT_ONCE)]
    try:
        await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
    finally:  # After an error or a cancel the rest must not go on spending, and must settle what they hold.
        for each in workers:
            each.cancel()
        ends = await asyncio.gather(*workers, return_exceptions=True)
    if error := next((end for end in ends if isinstance(end, Exception)), None):
        raise error
