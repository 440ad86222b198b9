"""Counts each step once as seen, and once more as skipped unless it is scored."""

import json
from collections import Counter

from ..metrics import steps as metrics
from ..metrics.operations import REPLAY_TOKENS
from ..model import Mode, Skip
from ..settings import SamplingSettings
from ..store import Transaction
from ..store.tables.counters import CounterBuffer
from ..store.tables.labels import Labels
from ..store.tables.runs import Run
from ..store.tables.steps import Step

Entry = tuple[str, str, str, str, str]  # Service, agent, model, site, and a skip reason or nothing.


class StepCounters:
    """The counts of one transaction."""

    def __init__(self, tx: Transaction, labels: Labels, replica: str) -> None:
        self._tx = tx
        self._labels = labels
        self._sites: dict[tuple[str, ...], tuple[str, ...]] = {}
        self.tally = CounterBuffer(replica)

    def seen(self, entries: Counter[Entry], default_agent: str = "") -> None:
        for (service, agent, model, site, skip), count in entries.items():
            labels = self._site(service, agent or default_agent, model, site)
            self.tally.count(metrics.SEEN, *labels, amount=count)
            if skip:
                self.tally.count(metrics.SKIPPED, *labels, skip, amount=count)

    def hold(self, run: Run, entries: Counter[Entry]) -> None:
        """Put off counting. The agent's name is often on a parent span, which ends, and so arrives, last."""
        run.uncounted = "".join(json.dumps([*entry, n]) + "\n" for entry, n in (_held(run) + entries).items())

    def release(self, run: Run) -> None:
        self.seen(_held(run), run.agent)
        run.uncounted = ""

    def skipped(self, step: Step, reason: Skip) -> None:
        self.tally.count(metrics.SKIPPED, *self.labels_of(step), reason.value)

    def expect(self, step: Step, mode: Mode) -> None:
        """Create the step's series at 0. Prometheus sees no increase in a counter that it first sees at 1."""
        self.tally.count(metrics.SCORED, *self.score_labels(step, mode), amount=0)
        self.tally.count(REPLAY_TOKENS, self._labels.value(self._tx, "model", step.model), "steps", amount=0)

    def labels_of(self, step: Step) -> tuple[str, ...]:
        return self._site(step.service, step.agent, step.model, step.site)

    def _site(self, *names: str) -> tuple[str, ...]:
        if names not in self._sites:
            self._sites[names] = self._labels.site(self._tx, *names)
        return self._sites[names]

    def score_labels(self, step: Step, mode: Mode) -> tuple[str, ...]:
        return *self.labels_of(step), step.kind, mode.value, step.fidelity

    def save(self) -> None:
        self.tally.save(self._tx)


def entry_of(step: Step, skip: Skip | None = None) -> Entry:
    return step.service, step.agent, step.model, step.site, str(skip) if skip else ""


def unsampled_reason(run: Run, settings: SamplingSettings) -> Skip:
    return Skip.BUDGET if (run.draw or 0) < settings.sample_rate else Skip.NOT_SAMPLED


def _held(run: Run) -> Counter[Entry]:
    entries: Counter[Entry] = Counter()
    for *entry, count in map(json.loads, run.uncounted.splitlines()):
        entries[tuple(entry)] += count
    return entries
