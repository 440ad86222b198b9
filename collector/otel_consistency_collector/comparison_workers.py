"""Compares candidates away from the event loop, a bounded number at a time.

A thread is not enough for the service. It would hold the interpreter's lock, and the threads that read the
store would wait for that at every row. This module imports little, since each worker process loads it.
"""

import asyncio
import json
import logging
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from anyio import BrokenWorkerProcess, CapacityLimiter, fail_after, to_process, to_thread

from .compare import Answers, Comparer, answers_to_judge, merge_judgement
from .compare.plugins import installed_names
from .model import Comparison, Decision, Json

if TYPE_CHECKING:
    from .settings import CompareSettings

LONGEST_SECONDS = 120
_SHORT_CHARACTERS = 1_000  # So little is compared in a thread, and an agent of short calls starts no process.
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True, kw_only=True)
class ComparisonInput:
    """All that the comparison of one step needs."""

    candidates: tuple[Decision, ...]
    tools: Mapping[str, Json] | None = None
    live: Decision | None = None
    question: str = ""

    @property
    def characters(self) -> int:
        distinct = {each.essence() for each in (*self.candidates, self.live or Decision())}
        return sum(len(each.text) + sum(len(call.arguments) for call in each.tool_calls) for each in distinct)

    def answers(self, comparer: Comparer) -> Answers:
        return comparer.answers(self.candidates, tools=self.tools, live=self.live, question=self.question)


class _RuleSettings(NamedTuple):
    ignore_arguments: Sequence[str]
    loosen_arguments: Mapping[str, str]
    reply_comparator: str | None


class ComparisonWorkers:
    """One thread, and with `processes` up to `compare_workers` processes, which start when first needed.

    Raises InputError for a rule that is not known.
    """

    def __init__(self, settings: "CompareSettings", *, processes: bool = False) -> None:
        self._comparer = Comparer(settings)
        self._settings = settings.model_dump_json(include=set(_RuleSettings._fields))
        self._thread = CapacityLimiter(1)
        self._processes = CapacityLimiter(settings.compare_workers) if processes else None
        self._turns = CapacityLimiter(settings.compare_workers)
        rules = {settings.reply_comparator, *settings.loosen_arguments.values()} - {None}
        # Another package's comparator may be slow on any answer.
        self._has_plugin = bool(rules) and not rules.isdisjoint(installed_names())

    async def by_rules(self, given: ComparisonInput) -> tuple[Comparison, list[Decision]]:
        """Return the rules' comparison, and the answers that a judge would have to see."""
        return await self.run(_by_rules, given)

    async def with_judgement(
        self, given: ComparisonInput, groups: Sequence[int | None], judge: str
    ) -> Comparison:
        return await self.run(partial(merge_judgement, groups=groups, judge=judge), given)

    async def run(self, work: Callable[[Answers], _T], given: ComparisonInput) -> _T:
        """Do `work` on the answers. It may be sent to another process."""
        if not self._takes_a_process(given):
            return await to_thread.run_sync(lambda: work(given.answers(self._comparer)), limiter=self._thread)
        run = partial(to_process.run_sync, _in_worker, self._settings, work, given, cancellable=True)
        async with self._turns:
            with fail_after(
                LONGEST_SECONDS
            ):  # That ends the process, so one that hangs blocks no other step.
                try:
                    return await run(limiter=self._processes)
                except BrokenWorkerProcess:  # It was killed, as for memory. The candidates are paid for.
                    return await run(limiter=self._processes)

    def comparer_for_threads(self) -> Comparer:
        """Return a comparer that waits for these workers. Call this on the event loop, and that off it."""
        return _WaitingComparer(self, asyncio.get_running_loop()) if self._processes else self._comparer

    def _takes_a_process(self, given: ComparisonInput) -> bool:
        return bool(self._processes) and (self._has_plugin or given.characters > _SHORT_CHARACTERS)


class _WaitingComparer(Comparer):
    def __init__(self, workers: ComparisonWorkers, loop: asyncio.AbstractEventLoop) -> None:
        vars(self).update(vars(workers._comparer))
        self._workers, self._loop = workers, loop

    def compare(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
        question: str = "",
    ) -> Comparison:
        given = ComparisonInput(candidates=tuple(candidates), tools=tools, live=live, question=question)
        if not self._workers._takes_a_process(given):
            return given.answers(self).comparison()
        work = self._workers.run(Answers.comparison, given)
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


def _by_rules(answers: Answers) -> tuple[Comparison, list[Decision]]:
    comparison = answers.comparison()
    # Doubt about the live decision alone moves no flip rate, and is not worth a call.
    return comparison, answers_to_judge(answers) if comparison.unsure_pairs else []


def _in_worker(settings: str, work: Callable[[Answers], _T], given: ComparisonInput) -> _T:
    return work(given.answers(_set_up_worker(settings)))


@cache
def _set_up_worker(settings: str) -> Comparer:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the service, which then ends its workers.
    logging.basicConfig(stream=sys.__stderr__)
    return Comparer(_RuleSettings(**json.loads(settings)))
