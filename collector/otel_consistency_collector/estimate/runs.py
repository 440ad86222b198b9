"""Runs as columns, in the order of task and time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from operator import attrgetter

import numpy as np

from ..model import RunRecord, StepRecord
from .report import Figure
from .uncertainty import Estimate, Floats, Ints, Mask, ratio

_FIELDS = attrgetter("site", "candidates", "live_matches", "group_sizes")
_MAX_LABEL = 128


def label(text: str) -> str:
    """A name from a span, cut down to what a metric's label can hold."""
    return text[:_MAX_LABEL].encode(errors="replace").decode()


@dataclass(frozen=True)
class Runs:
    records: Sequence[RunRecord]
    task: Ints  # Numbered from 0, without gaps.
    won: Mask
    lost: Mask
    steps: Ints
    weight: Floats  # How many runs a replayed run stands for. 0 if it has no scored step.
    # A million scored steps have only some hundreds of distinct results, so each is worked out once.
    results: Sequence[StepRecord]
    sites: Sequence[str]
    result_site: Ints
    step_run: Ints
    step_result: Ints
    step_weight: Floats  # How many of its run's steps each stands for.

    @classmethod
    def of(cls, given: Sequence[RunRecord]) -> "Runs":
        tasks: dict[str | int, int] = defaultdict(count().__next__)
        task = np.array([tasks[run.task_id or index] for index, run in enumerate(given)], np.intp)
        order = np.lexsort((np.array([run.started for run in given]), task))
        records = [given[index] for index in order.tolist()]
        scored = np.array([len(run.scored) for run in records], np.intp)
        results: dict[tuple[str, int, int | None, tuple[int, ...]], int] = defaultdict(count().__next__)
        steps = chain.from_iterable(run.scored for run in records)
        step_result = np.fromiter(map(results.__getitem__, map(_FIELDS, steps)), np.intp)
        sites: dict[str, int] = defaultdict(count().__next__)
        result_site = np.array([sites[label(site)] for site, *_ in results], np.intp)
        step_weight, ends = np.ones(len(step_result)), np.cumsum(scored)
        for index, run in enumerate(records):
            if run.weights:
                step_weight[ends[index] - scored[index] : ends[index]] = run.weights
        return cls(
            records=records,
            task=task[order],
            won=np.array([bool(run.outcome) for run in records], bool),
            lost=np.array([run.outcome is not None and not run.outcome for run in records], bool),
            steps=np.maximum(np.array([run.steps for run in records], np.intp), scored),
            weight=np.array([1 / run.rate if run.rate > 0 else 1.0 for run in records]) * (scored > 0),
            results=[StepRecord(*fields) for fields in results],
            sites=list(sites),
            result_site=result_site,
            step_run=np.repeat(np.arange(len(records)), scored),
            step_result=step_result,
            step_weight=step_weight,
        )

    def only(self, keep: Mask) -> "Runs":
        kept_steps = keep[self.step_run]
        return Runs(
            records=[self.records[index] for index in np.flatnonzero(keep).tolist()],
            task=np.unique(self.task[keep], return_inverse=True)[1],
            won=self.won[keep],
            lost=self.lost[keep],
            steps=self.steps[keep],
            weight=self.weight[keep],
            results=self.results,
            sites=self.sites,
            result_site=self.result_site,
            step_run=(np.cumsum(keep) - 1)[self.step_run[kept_steps]],
            step_result=self.step_result[kept_steps],
            step_weight=self.step_weight[kept_steps],
        )

    def __len__(self) -> int:
        return len(self.task)

    @property
    def tasks(self) -> int:
        return int(self.task[-1]) + 1 if len(self) else 0

    @cached_property
    def judged(self) -> Mask:
        return self.won | self.lost

    @cached_property
    def replayed(self) -> Mask:
        return self.weight > 0

    def rank(self, among: Mask) -> Ints:
        """For each run, how many earlier runs of its task are among those given."""
        before: Ints = np.cumsum(among) - among
        return before - before[np.flatnonzero(np.diff(self.task, prepend=-1))][self.task]

    def per_task(self, values: Floats | Mask) -> Floats:
        return np.bincount(self.task, values, self.tasks).astype(np.float64, copy=False)

    def per_run(self, by_result: Floats | Mask, *, weighted: bool = False) -> Floats:
        """Sums, over each run's scored steps, a value given for each of `results`."""
        values = by_result[self.step_result]
        sums = np.bincount(self.step_run, values * self.step_weight if weighted else values, len(self))
        return sums.astype(np.float64, copy=False)

    def tasks_with(self, chosen: Mask) -> int:
        return int(np.count_nonzero(self.per_task(chosen)))

    def mean(self, values: Floats | Mask, weights: Floats | Mask) -> Estimate | None:
        return ratio(self.per_task(values * weights), self.per_task(weights))

    def share(self, values: Floats | Mask, weights: Floats | Mask) -> Figure | None:
        mean = self.mean(values, weights)
        return mean.figure(self.tasks_with(weights > 0)) if mean else None
