"""The reliability report as gauges."""

from collections.abc import Iterator

from ..estimate import AtK, Figure, Group, Reliability
from ..metrics import Ratio, Reading
from ..metrics import reliability as gauges
from ..settings import ReliabilitySettings


def setting_readings(settings: ReliabilitySettings) -> Iterator[Reading]:
    """Yield the window and the goals, which are the same for every agent."""
    yield Reading(gauges.WINDOW, (), settings.reliability_window_seconds)
    yield Reading(gauges.COMPLETION_TARGET, (), settings.completion_target)
    if settings.pass_objective is not None:
        yield Reading(gauges.OBJECTIVE, (str(settings.pass_objective_k),), settings.pass_objective)


def readings(service: str, agent: str, report: Reliability) -> Iterator[Reading]:
    """Yield one agent's figures. The report has already bounded the number of sites and groups."""
    if report.runs:
        for reading in _report(report):
            yield Reading(reading.metric, (service, agent, *reading.labels), reading.value)


def _report(report: Reliability) -> Iterator[Reading]:
    yield Reading(gauges.RUNS, ("success",), report.successes)
    yield Reading(gauges.RUNS, ("failure",), report.failed_runs)
    yield Reading(gauges.RUNS, ("unknown",), report.runs - report.successes - report.failed_runs)
    yield Reading(gauges.REPLAYED_RUNS, (), report.replayed_runs)
    if report.steps_per_run is not None:
        yield Reading(gauges.STEPS_PER_RUN, (), report.steps_per_run)
    yield from figure_readings(gauges.FLIP, report.flip_rate)
    yield from figure_readings(gauges.MEAN, report.mean_at_k)
    for at in report.by_k:
        yield from _at_k(at)
    for cost in report.site_costs:
        yield from figure_readings(gauges.SITE_COST, cost.gain, cost.site, str(cost.k))
    for group in report.groups:
        yield from _group(group)
    if compounding := report.compounding:
        yield from figure_readings(gauges.STEP_IMPLIED, compounding.implied_step_rate)
        yield Reading(gauges.STEP_NEEDED, (), compounding.needed_step_rate)
    if recovery := report.recovery:
        yield from figure_readings(gauges.RECOVERY, recovery.succeeded, "any")
        yield from figure_readings(gauges.RECOVERY, recovery.succeeded_after_repeating, "repeated")
        yield from figure_readings(gauges.RECOVERY, recovery.succeeded_after_changing, "changed")
        yield from figure_readings(gauges.REPEATED, recovery.repeated)
    if report.mean_at_k:
        yield Reading(gauges.FAILED_RUNS, ("silent",), report.failures.silent)
        yield Reading(gauges.FAILED_RUNS, ("loud",), report.failures.loud)
        yield Reading(gauges.FAILED_RUNS, ("unknown",), report.failures.unknown)
    yield from figure_readings(gauges.SILENT, report.failures.silent_share)
    yield from figure_readings(gauges.AUROC, report.auroc)


def _at_k(at: AtK) -> Iterator[Reading]:
    k = str(at.k)
    for found in at.methods:
        yield from figure_readings(gauges.PASS_HAT, found.pass_hat_k, k, found.method.value)
        if at.k > 1:
            yield from figure_readings(gauges.GAP, found.gap, k, found.method.value)
            yield from figure_readings(gauges.NORMALISED, found.normalised, k, found.method.value)
    yield from figure_readings(gauges.PASS_AT, at.pass_at_k, k)
    yield from figure_readings(gauges.SAME, at.same_decisions, k)
    if at.range:
        yield Reading(gauges.RANGE, (k, "lower"), at.range.low)
        yield Reading(gauges.RANGE, (k, "upper"), at.range.high)


def _group(group: Group) -> Iterator[Reading]:
    labels, summary = (group.by, group.name), group.summary
    yield from figure_readings(gauges.GROUP_MEAN, summary.mean_at_k, *labels)
    yield from figure_readings(gauges.GROUP_FLIP, summary.flip_rate, *labels)
    if summary.steps_per_run is not None:
        yield Reading(gauges.GROUP_STEPS_PER_RUN, labels, summary.steps_per_run)
    for at in summary.by_k:
        if at.k > 1 and (found := at.headline):
            yield from figure_readings(
                gauges.GROUP_PASS_HAT, found.pass_hat_k, *labels, str(at.k), found.method.value
            )


def figure_readings(metric: Ratio, figure: Figure | None, *labels: str) -> Iterator[Reading]:
    if figure:
        yield Reading(metric, labels, figure.value)
        yield Reading(metric.interval, (*labels, "lower"), figure.low)
        yield Reading(metric.interval, (*labels, "upper"), figure.high)
        yield Reading(metric.tasks, labels, figure.tasks)
