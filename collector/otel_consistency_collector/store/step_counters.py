"""Counts each step once as seen, and once more as skipped or scored."""

import json
from collections import Counter
from collections.abc import Iterable

from ..metrics import steps as metrics
from ..metrics.operations import REPLAY_TOKENS
from ..model import Mode, Skip
from . import Transaction
from .tables.counters import CounterBuffer
from .tables.labels import Labels
from .tables.runs import Run
from .tables.scores import Score
from .tables.steps import Step

StepKey = tuple[str, str, str, str, str]  # Service, agent, model, site, and a skip reason or nothing.


class StepCounters:
    """The step counters of one transaction. Call `save` last."""

    def __init__(self, tx: Transaction, labels: Labels, replica: str) -> None:
        self._tx = tx
        self._labels = labels
        self._sites: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._skipped: Counter[tuple[tuple[str, ...], Skip]] = Counter()
        self.buffer = CounterBuffer(replica)

    def expect(self, entries: Iterable[StepKey]) -> None:
        """Spare the labels of these entries a round trip each."""
        self._labels.preload(self._tx, {entry[:4] for entry in entries})

    def seen(self, entries: Counter[StepKey]) -> None:
        for (service, agent, model, site, skip), count in entries.items():
            labels = self._site(service, agent, model, site)
            self.buffer.count(metrics.SEEN, *labels, amount=count)
            if skip:
                self.buffer.count(metrics.SKIPPED, *labels, skip, amount=count)

    def defer(self, run: Run, entries: Counter[StepKey]) -> None:
        """Put off counting until the agent's name is known. It is often on a parent, which arrives last."""
        run.uncounted = "".join(
            json.dumps([*entry, n]) + "\n" for entry, n in (_deferred(run) + entries).items()
        )

    def count_deferred(self, run: Run) -> None:
        self.seen(take_deferred(run))

    def skipped(self, step: Step, reason: Skip) -> None:
        self._skipped[self.labels_of(step), reason] += 1

    def scored(self, score: Score, labels: tuple[str, ...], *, surely_flagged: bool) -> None:
        self.buffer.observe(metrics.STABILITY, *labels, value=score.stability)
        amounts = {
            metrics.SCORED: 1,
            metrics.FLAGGED: score.flagged,
            metrics.DIVERGED: score.diverged,
            metrics.COMPARED: 1,
            metrics.SURE_FLIPS: score.sure_flips,
            metrics.UNSURE: score.unsure,
            metrics.SURELY_FLAGGED: surely_flagged,
        }
        for metric, amount in amounts.items():
            if amount:
                self.buffer.count(metric, *labels, amount=float(amount))

    def scored_extra(self, step: Step, score: Score, *, surely_flagged: bool) -> None:
        for metric, amount in zip(metrics.EXTRA, (1, score.sure_flips or 0, surely_flagged), strict=True):
            self.buffer.count(metric, *self.labels_of(step), amount=float(amount))

    def create_series(self, step: Step, mode: Mode) -> None:
        """Create the step's series at 0. Prometheus sees no increase in a counter that it first sees at 1."""
        for metric in metrics.EXTRA if step.is_extra else ():
            self.buffer.count(metric, *self.labels_of(step), amount=0)
        self.buffer.count(metrics.SCORED, *self.score_labels(step, mode), amount=0)
        self.buffer.count(REPLAY_TOKENS, self._labels.value(self._tx, "model", step.model), "steps", amount=0)

    def labels_of(self, step: Step) -> tuple[str, ...]:
        return self._site(step.service, step.agent, step.model, step.site)

    def agent_and_site(self, step: Step) -> tuple[str, str]:
        _, agent, _, site = self.labels_of(step)
        return agent, site

    def _site(self, *names: str) -> tuple[str, ...]:
        if names not in self._sites:
            self._sites[names] = self._labels.site(self._tx, *names)
        return self._sites[names]

    def score_labels(self, step: Step, mode: Mode) -> tuple[str, ...]:
        return *self.labels_of(step), step.kind, mode.value, step.fidelity

    def save(self) -> None:
        for (labels, reason), count in self._skipped.items():
            self.buffer.count(metrics.SKIPPED, *labels, reason.value, amount=count)
        self.buffer.save(self._tx)


def key_of(step: Step, skip: Skip | None = None) -> StepKey:
    return step.service, step.agent, step.model, step.site, str(skip) if skip else ""


def with_agent(entries: Counter[StepKey], default: str) -> Counter[StepKey]:
    named: Counter[StepKey] = Counter()
    for (service, agent, model, site, skip), count in entries.items():
        named[service, agent or default, model, site, skip] += count
    return named


def take_deferred(run: Run) -> Counter[StepKey]:
    entries, run.uncounted = with_agent(_deferred(run), run.agent), ""
    return entries


def _deferred(run: Run) -> Counter[StepKey]:
    entries: Counter[StepKey] = Counter()
    for *entry, count in map(json.loads, run.uncounted.splitlines()):
        entries[tuple(entry)] += count
    return entries
