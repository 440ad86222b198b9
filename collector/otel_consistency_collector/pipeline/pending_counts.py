"""Counts a batch's new steps as seen, as soon as their agent's name is known."""

from collections import Counter, defaultdict
from collections.abc import Collection

from ..model import Skip
from ..store.tables.runs import Run
from ..store.tables.steps import Step
from .grouping import Grouping
from .step_counters import Entry, StepCounters, entry_of


class PendingCounts:
    def __init__(self, runs: Grouping, counters: StepCounters) -> None:
        self._runs = runs
        self._books = counters
        self._entries: dict[int, list[Entry]] = defaultdict(list)  # By run.

    def enter(self, run: Run, step: Step, skip: Skip | None = None) -> None:
        run.steps += 1
        self._entries[run.id].append(entry_of(step, skip))
        self._runs.touch(run)

    def count(self, traces: Collection[bytes], ended_traces: Collection[bytes]) -> None:
        """Once a trace's root has arrived, no name is to come."""
        ended = {run for trace in ended_traces if (run := self._runs.of_trace(trace))}
        ready: Counter[Entry] = Counter()
        for id, listed in self._entries.items():
            run, entries = self._runs.by_id(id), Counter(listed)
            if run.agent or run in ended:
                for (service, agent, model, site, skip), count in entries.items():
                    ready[service, agent or run.agent, model, site, skip] += count
            else:
                self._books.hold(run, entries)
                self._runs.touch(run)
        self._books.seen(ready)
        for run in {run for trace in traces if (run := self._runs.of_trace(trace))}:
            if run.uncounted and (run.agent or run in ended):
                self._books.release(run)
                self._runs.touch(run)
