"""Counts a batch's new steps as seen, as soon as their agent's name is known."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from ..model import Mode, Observation, Skip
from ..store.step_counters import StepCounters, StepKey, key_of, take_deferred, with_agent
from ..store.tables.runs import Run
from ..store.tables.steps import Step
from .grouping import Grouping


class PendingCounts:
    """The new steps of one batch, by run, until they are counted."""

    def __init__(self, runs: Grouping, counters: StepCounters) -> None:
        self._runs = runs
        self._counters = counters
        self._entries: dict[int, list[StepKey]] = defaultdict(list)  # By run.
        self._ready: Counter[StepKey] = Counter()

    def add(self, run: Run, step: Step, skip: Skip | None = None) -> None:
        run.steps += 1
        self._entries[run.id].append(key_of(step, skip))
        self._runs.touch(run)

    def add_replay(self, step: Step) -> None:
        self._ready[key_of(step, Skip.OWN_REPLAY)] += 1

    def count(self, spans: Collection[Observation], stored: Collection[Step]) -> None:
        """Count the steps, or defer those whose agent may yet be named: until the trace's root arrives.

        The series of the `stored` steps' scores are created too.
        """
        of_trace, ready = self._runs.of_trace, self._ready
        ended = {of_trace(seen.trace_id) for seen in spans if not seen.parent_id}
        for id, listed in self._entries.items():
            run, entries = self._runs.by_id(id), Counter(listed)
            if run.agent or run in ended:
                ready.update(with_agent(entries, run.agent))
            else:
                self._counters.defer(run, entries)
                self._runs.touch(run)
        for traced in set(map(of_trace, {seen.trace_id for seen in spans})):
            if traced and traced.uncounted and (traced.agent or traced in ended):
                ready.update(take_deferred(traced))
                self._runs.touch(traced)
        awaited = [
            replace(step, agent=step.agent or run.agent)
            for step in stored
            if step.cost and not (run := self._runs.by_id(step.run)).uncounted
        ]
        self._counters.expect([*ready, *map(key_of, awaited)])
        self._counters.seen(ready)
        for step in awaited:
            self._counters.create_series(step, Mode.FAITHFUL)
