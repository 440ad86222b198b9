"""The guidelines in the store, and the hold-back trial, as gauges."""

from collections.abc import Iterator, Sequence

from ..estimate import summary
from ..export.reliability import figure_readings
from ..metrics import Reading
from ..metrics import guidelines as metrics
from ..model import RunRecord
from ..settings import Settings
from ..store import Transaction
from ..store.tables import guidelines
from .statistics.trial import ARMS, RELATIONS, UNRELATED, success


def readings(tx: Transaction) -> Iterator[Reading]:
    for status, count in guidelines.counts(tx).items():
        yield Reading(metrics.GUIDELINES, (status.value,), count)


def trial_readings(
    service: str, agent: str, runs: Sequence[RunRecord], settings: Settings
) -> Iterator[Reading]:
    """Any span can claim an arm and a relation, so only the known ones become labels."""
    trial = [run for run in runs if run.arm in ARMS and run.relation in RELATIONS]
    for relation in RELATIONS:
        if members := [run for run in trial if run.relation == relation]:
            yield from _compared(members, (service, agent), relation, settings.reported_ks)
    if related := [run for run in trial if run.relation != UNRELATED]:
        yield from figure_readings(metrics.MEAN_CHANGE, success(related).change, service, agent, "related")


def _compared(
    runs: Sequence[RunRecord], owner: tuple[str, str], relation: str, ks: Sequence[int]
) -> Iterator[Reading]:
    outcomes = success(runs)
    yield from figure_readings(metrics.MEAN_CHANGE, outcomes.change, *owner, relation)
    for arm in ARMS:
        if members := [run for run in runs if run.arm == arm]:
            labels, figures = (*owner, arm, relation), summary(members, [k for k in ks if k > 1])
            yield Reading(metrics.RUNS, labels, len(members))
            yield from figure_readings(metrics.FLIP, figures.flip_rate, *labels)
            yield from figure_readings(metrics.MEAN, outcomes.by_arm.get(arm), *labels)
            for at in figures.by_k:
                if found := at.headline:
                    yield from figure_readings(
                        metrics.PASS_HAT, found.pass_hat_k, *labels, str(at.k), found.method.value
                    )
