import json
import math
import warnings
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from otel_consistency_collector.estimate import reliability
from otel_consistency_collector.export.reliability import readings, setting_readings
from otel_consistency_collector.metrics import METRICS
from otel_consistency_collector.model import RunRecord, StepRecord
from otel_consistency_collector.reports.pass_k_chart import pass_k_chart
from otel_consistency_collector.reports.reliability_text import print_reliability
from otel_consistency_collector.settings import ReliabilitySettings

HOSTILE = "[/red]\x1b[2J<script>\ud800"


def step(matches, site="start"):
    return StepRecord(site, 5, matches, tuple(size for size in (matches, 5 - matches) if size))


def printed(report):
    console = Console(width=100, color_system=None)
    with console.capture() as capture:
        print_reliability(report, console)
    return capture.get()


def test_a_step_rate_compounds():
    report = reliability([RunRecord(outcome=index < 358, steps=20) for index in range(1000)])
    assert report.compounding.implied_step_rate.value == pytest.approx(0.95, abs=1e-4)
    needed = reliability([RunRecord(steps=100), RunRecord()], target=0.9).compounding.needed_step_rate
    assert round(needed, 4) == 0.9989


def test_recovery_is_told_apart_by_what_the_agent_did_next():
    cases = [(True, False), (True, False), (False, False), (False, True), (None, True), (True, None)]
    runs = [RunRecord(outcome=won, tool_errors=1, repeated_call=repeated) for won, repeated in cases]
    recovery = reliability([*runs, RunRecord(outcome=True)]).recovery
    assert (recovery.runs, recovery.succeeded.value, recovery.repeated.value) == (6, 0.6, 0.4)
    assert recovery.succeeded_after_repeating.value == 0
    assert recovery.succeeded_after_changing.value == pytest.approx(2 / 3)


def test_a_failure_is_silent_only_if_known_to_have_had_no_error():
    runs = [RunRecord(outcome=False, had_error=error) for error in (False, True, True, None)]
    runs += [RunRecord(outcome=False, tool_errors=1), RunRecord(outcome=True, had_error=False)]
    failures = reliability(runs).failures
    assert (failures.silent, failures.loud, failures.unknown, failures.silent_share.value) == (1, 3, 1, 0.25)


def test_auroc_counts_a_tie_as_half_and_needs_both_outcomes():
    cases = [(True, 5), (True, 4), (False, 4), (False, 3)]
    runs = [RunRecord(outcome=won, scored=(step(matches),)) for won, matches in cases]
    assert reliability(runs).auroc.value == 3.5 / 4
    assert reliability(runs[:2]).auroc is None


def test_a_task_stays_in_one_length_group():
    runs = [RunRecord("a", True, 0, 3), RunRecord("a", False, 1, 30), RunRecord("b", True, 0, 12)]
    short, long = reliability(runs).groups
    assert (short.name, short.summary.runs, long.name) == ("1-4", 2, "10-19")
    assert short.summary.at(2).headline.pass_hat_k.value == 0


def test_rare_scenarios_share_one_group():
    runs = [RunRecord(outcome=True, scenario=f"rare-{index}") for index in range(500)]
    runs += [RunRecord(outcome=False, scenario="refund", tier="gold")] * 2
    groups = {(group.by, group.name): group.summary for group in reliability(runs).groups}
    assert len(groups) == 12 and groups["scenario", "other"].runs == 491
    assert groups["scenario", "refund"].mean_at_k.value == groups["tier", "gold"].mean_at_k.value == 0


def test_names_from_spans_are_printed_as_text():
    text = printed(reliability([RunRecord(outcome=True, tier=tier) for tier in (HOSTILE, "b")]))
    assert r"[/red]\x1b[2J<script>?" in text


def test_the_objective_is_exported_and_its_k_reported():
    settings = ReliabilitySettings(pass_objective=0.7, pass_objective_k=8, pass_ks=(5, 2, 2))
    values = {(each.metric.short_name, *each.labels): each.value for each in setting_readings(settings)}
    assert settings.reported_ks == (2, 5, 8)
    assert values["pass_hat_k_objective_ratio", "8"] == 0.7
    assert values["reliability_window_seconds",] == 7 * 86_400


steps = st.builds(step, st.integers(0, 5), st.sampled_from(["a", "b", "c", HOSTILE])) | st.sampled_from(
    [StepRecord("a", 2, None, (1, 1)), StepRecord("b", 1, 1, (1,)), StepRecord()]
)
any_run = st.builds(
    RunRecord,
    task_id=st.sampled_from(["", *"abcdefghijkl"]),
    outcome=st.sampled_from([True, True, False, None]),
    started=st.integers(0, 5),
    steps=st.integers(0, 3),
    scored=st.lists(steps, max_size=4).map(tuple),
    rate=st.sampled_from([1, 0.01, 0]),
    tier=st.sampled_from(["", "other", HOSTILE, HOSTILE.replace("\ud800", "\ud801")]),
    had_error=st.none() | st.booleans(),
    tool_errors=st.integers(0, 1),
    repeated_call=st.none() | st.booleans(),
)


@pytest.mark.slow
@given(st.lists(any_run, max_size=30), st.integers(1, 4), st.booleans())
def test_any_runs_give_sound_figures_and_distinct_series(runs, copies, planned):
    runs = [
        RunRecord(f"{run.task_id}{copy}", run.outcome, run.started, run.steps, run.scored) if copy else run
        for run in runs
        for copy in range(copies**2)
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        report = reliability(runs, (1, 2, 3, 5, 8), planned=planned)
    assert report == reliability(runs, (8, 5, 3, 2, 1), planned=planned)
    assert json.loads(json.dumps(report.to_json(), allow_nan=False)) == report.to_json()
    assert printed(report).encode()

    found = list(readings("shop", "support", report))
    series = {(reading.metric.name, reading.labels): reading.value for reading in found}
    assert len(series) == len(found)
    for (name, labels), value in series.items():
        assert len(labels) == len(METRICS[name].labels) and "".join(labels).encode() and math.isfinite(value)
        assert 0 <= value <= (1 if name.endswith("_ratio") else math.inf)
        if name.endswith("_interval_ratio"):
            middle = series[name.replace("_interval", ""), labels[:-1]]
            assert value <= middle if labels[-1] == "lower" else value >= middle

    chart = ElementTree.fromstring(pass_k_chart(report, with_style=False))
    assert not any("style" in part.attrib or part.tag.endswith(("style", "script")) for part in chart.iter())
