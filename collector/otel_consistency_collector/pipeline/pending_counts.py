"""Counts a batch's new steps as seen, as soon as their agent's name is known."""

from collections import Counter, defaultdict
from collections.abc import Collection

from ..model import Skip
from ..store.step_counters import StepCounters, StepKey, key_of
from ..store.tables.runs import Run
from ..store.tables.steps import Step
from .grouping import Grouping


class PendingCounts:
    """The new steps of one batch, by run, until they are counted."""

    def __init__(self, runs: Grouping, counters: StepCounters) -> None:
        self._runs = runs
        self._counters = counters
        self._entries: dict[int, list[StepKey]] = defaultdict(list)  # By run.

    def add(self, run: Run, step: Step, skip: Skip | None = None) -> None:
        run.steps += 1
        self._entries[run.id].append(key_of(step, skip))
        self._runs.touch(run)

    def count(self, traces: Collection[bytes], ended_traces: Collection[bytes]) -> None:
        """Count the steps, or defer those whose agent may yet be named: until the trace's root arrives."""
        ended = {run for trace in ended_traces if (run := self._runs.of_trace(trace))}
        ready: Counter[StepKey] = Counter()
        for id, listed in self._entries.items():
            run, entries = self._runs.by_id(id), Counter(listed)
            if run.agent or run in ended:
                for (service, agent, model, site, skip), count in entries.items():
                    ready[service, agent or run.agent, model, site, skip] += count
            else:
                self._counters.defer(run, entries)
                self._runs.touch(run)
        self._counters.seen(ready)
        for run in {run for trace in traces if (run := self._runs.of_trace(trace))}:
            if run.uncounted and (run.agent or run in ended):
                self._counters.count_deferred(run)
                self._runs.touch(run)
