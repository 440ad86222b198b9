"""How often would the agent succeed k times out of k, and which decisions stand in the way?"""

from grafana_foundation_sdk.models.dashboard import Dashboard

from otel_consistency_collector.catalogue import reliability as gauges
from otel_consistency_collector.catalogue import steps

from . import advice, guidelines, links
from .board import board
from .panels import COUNT, SECONDS, Column, Line, Panel, chart, heat_map, listing, tile
from .promql import (
    AGENT,
    RANGE,
    SITE,
    bound,
    diverged,
    flagged,
    flip_rate,
    gauge,
    headline,
    increase,
    of_total,
    scored,
    share,
)

WHO = "{{service_name}}/{{agent}}"


def build() -> Dashboard:
    rows = {
        "Outcomes: all models, over the reliability window": _outcomes(),
        "Decisions: faithful replays of live steps": _decisions(),
        "Run length, tiers and scenarios": _groups(),
        "Failures and recovery": _failures(),
        "Guidelines: runs that got them, beside runs held back at random": guidelines.row(),
    }
    return board("Reliability", str(__doc__), rows, with_k=True)


def _outcomes() -> list[Panel]:
    overview = links.of_series("Open the agent", "/", AGENT)
    by_method = f"{AGENT}, k, method"
    return [
        tile(
            "Mean@k",
            "The chance that one run of a task succeeds.",
            gauge(gauges.MEAN),
            WHO,
            empty=advice.OUTCOMES,
            width=5,
        ).data_links([overview]),
        tile(
            "Pass^$k",
            "The chance that k runs of a task all succeed: measured where tasks ran k times, else estimated.",
            headline(gauges.PASS_HAT),
            WHO + ", {{method}}",
            empty=advice.REPEATS,
            width=6,
        ).data_links([overview]),
        tile(
            "Gap",
            "Mean@k minus Pass^k: success that can't be counted on.",
            headline(gauges.GAP),
            WHO + ", {{method}}",
            empty=advice.REPEATS,
            width=5,
        ),
        tile(
            "Same decisions in $k runs",
            "The chance that k runs decide alike at every step. It needs no outcomes, and is no success "
            "rate.",
            gauge(gauges.SAME),
            WHO,
            empty=advice.REPLAY,
            width=5,
        ).data_links([overview]),
        tile(
            "Window",
            "The time that Mean@k, Pass^k and their kin cover, whatever the dashboard's range. Set by "
            "--reliability-window-days.",
            gauge(gauges.WINDOW),
            empty=advice.SERVE,
            unit=SECONDS,
            width=3,
        ),
        chart(
            "Mean@k beside Pass^$k",
            "Whatever the model, Pass^k lies between the dashed bounds. With no outcomes, this shows the "
            "chance of the same decisions instead. Set --pass-objective to draw a goal.",
            Line(gauge(gauges.MEAN), "Mean@k " + WHO),
            Line(
                f'label_replace({headline(gauges.PASS_HAT)}, "figure", "Pass^k", "", "") or on ({AGENT}) '
                f'label_replace({gauge(gauges.SAME)} unless on ({AGENT}) {gauge(gauges.MEAN)}, "figure", "Same decisions", "", "")',
                "{{figure}} {{method}} " + WHO,
            ),
            Line(
                f'{gauge(gauges.RANGE)} or label_replace({gauge(gauges.OBJECTIVE)}, "bound", "objective", "", "")',
                "{{bound}} {{agent}}",
                dashed=True,
            ),
            empty=advice.OUTCOMES,
        ),
        listing(
            "Pass^k by k and method",
            "Low and High are the 95% interval. That of `estimated` covers sampling error only, so read it "
            "beside the model-free range in the chart. `strict` is left out: it is far too low on long "
            "runs.",
            by_method,
            Column("Pass^k", gauge(gauges.PASS_HAT, k="", method="measured|estimated")),
            Column("Low", bound(gauges.PASS_HAT_INTERVAL, "lower", k="", method="measured|estimated")),
            Column("High", bound(gauges.PASS_HAT_INTERVAL, "upper", k="", method="measured|estimated")),
            Column("Tasks", gauge(gauges.PASS_HAT_TASKS, k="", method="measured|estimated"), COUNT),
            empty=advice.OUTCOMES,
        ),
    ]


def _decisions() -> list[Panel]:
    enough = f" and {scored(SITE, RANGE)} >= 5"
    tick = "[$__rate_interval]"
    buckets = increase(steps.STABILITY, f"{AGENT}, le", suffix="_bucket")
    return [
        listing(
            "Worst sites",
            "Over the dashboard's range, for sites with five scored steps or more. Diverged steps are those "
            "whose live decision no replay repeated. Click a site to see its steps.",
            SITE,
            Column("Flip rate", flip_rate(SITE, RANGE) + enough),
            Column("Flagged", flagged(SITE, RANGE) + enough),
            Column("Diverged", diverged(SITE, RANGE) + enough),
            Column("Steps", f"round({scored(SITE, RANGE)} >= 5)", COUNT),
            empty=advice.REPLAY,
            width=14,
            worst_first=True,
            link=links.of_row("See the site's steps", "/steps", SITE),
        ),
        listing(
            "What each site costs",
            "The estimated Pass^k that steadying the site would win, at the largest k, with its 95% "
            "interval.",
            f"{AGENT}, k, site",
            Column("Gain", gauge(gauges.SITE_COST, k="")),
            Column("Low", bound(gauges.SITE_COST_INTERVAL, "lower", k="")),
            Column("High", bound(gauges.SITE_COST_INTERVAL, "upper", k="")),
            empty=advice.REPLAYED_REPEATS,
            width=10,
            worst_first=True,
            link=links.of_row("See the site's steps", "/steps", f"{AGENT}, site"),
        ),
        chart(
            "Flip rate and flagged steps",
            "Flip rate is the chance that two reruns of a step disagree. A step is flagged when its "
            "stability is under --flag-below.",
            Line(flip_rate(AGENT), "Flip rate " + WHO),
            Line(flagged(AGENT), "Flagged " + WHO),
            empty=advice.REPLAY,
            width=8,
        ).data_links([links.of_series("See the steps", "/steps", AGENT)]),
        heat_map(
            "Stability of steps",
            "The share of scored steps at each stability. Of five candidates, 5-0 is 1, 4-1 is 0.6 and 3-2 "
            "is 0.4. Dots are single steps, with their trace ids.",
            of_total(increase(steps.STABILITY, "le", tick, "_bucket"), scored(over=tick)),
            empty=advice.REPLAY,
            width=8,
        ),
        chart(
            "Mean stability, and single steps",
            "Each dot is one step: a low dot is a split decision. Dots need exemplar storage in Prometheus.",
            # The fullest bucket is the count. Exemplars are found only through a query that reads the buckets.
            Line(
                share(increase(steps.STABILITY, AGENT, suffix="_sum"), f"max by ({AGENT}) ({buckets})"),
                WHO,
                exemplars=True,
            ),
            empty=advice.REPLAY,
            width=8,
        ).data_links([links.of_series("See the steps", "/steps", AGENT)]),
    ]


def _groups() -> list[Panel]:
    group = f"{AGENT}, by, group"
    return [
        tile(
            "Steps per run",
            "The mean. Small chances of a wrong step compound over this many.",
            gauge(gauges.STEPS_PER_RUN),
            WHO,
            empty=advice.SPANS,
            unit=COUNT,
            width=6,
        ).decimals(1),
        tile(
            "Success per step, implied",
            "The rate per step that compounds to Mean@k.",
            gauge(gauges.STEP_IMPLIED),
            WHO,
            empty=advice.OUTCOMES,
            width=6,
        ).decimals(2),
        tile(
            "Success per step, needed",
            "The rate per step that would compound to --completion-target.",
            gauge(gauges.STEP_NEEDED),
            WHO,
            empty=advice.OUTCOMES,
            width=6,
        ).decimals(2),
        tile(
            "Normalised consistency",
            "Pass^k divided by Mean@k.",
            headline(gauges.NORMALISED),
            WHO + ", {{method}}",
            empty=advice.REPEATS,
            width=6,
        ),
        listing(
            "By run length, tier and scenario",
            "Length is in steps. Set tier or scenario on a run to get those rows.",
            group,
            Column("Mean@k", gauge(gauges.GROUP_MEAN)),
            Column("Tasks", gauge(gauges.GROUP_MEAN_TASKS), COUNT),
            Column("Pass^k measured", gauge(gauges.GROUP_PASS_HAT, group, method="measured")),
            Column("Flip rate", gauge(gauges.GROUP_FLIP)),
            Column("Steps per run", f"round({gauge(gauges.GROUP_STEPS_PER_RUN)}, 0.1)", COUNT),
            empty=advice.SPANS,
            width=14,
        ),
        chart(
            "Pass^$k by group",
            "Measured where the group's tasks ran k times, else estimated.",
            Line(gauge(gauges.GROUP_PASS_HAT), "{{agent}} {{by}} {{group}}, {{method}}"),
            empty=advice.REPEATS,
            width=10,
        ),
    ]


def _failures() -> list[Panel]:
    return [
        tile(
            "Recovery",
            "Of the runs that met a tool error, the share that still succeeded.",
            gauge(gauges.RECOVERY, response="any"),
            WHO,
            empty=advice.TOOL_ERRORS,
            width=6,
        ),
        tile(
            "Repeated the failed call",
            "Of the runs that met a tool error, the share whose next step made the same call.",
            gauge(gauges.REPEATED),
            WHO,
            empty=advice.TOOL_ERRORS,
            width=6,
        ),
        tile(
            "Silent failures",
            "The share of failed runs with no error anywhere in them. Error rates miss these.",
            gauge(gauges.SILENT),
            WHO,
            empty=advice.FAILURES,
            width=6,
        ),
        tile(
            "Stability predicts success (AUROC)",
            "The chance that a successful run was steadier than a failed one. 0.5 is no signal.",
            gauge(gauges.AUROC),
            WHO,
            empty="Needs --replay-url, and runs of both outcomes",
            unit="none",
            width=6,
        ).decimals(2),
        chart(
            "Recovery, by what the agent did next",
            "Success after a tool error, for runs that repeated the call and runs that changed course.",
            Line(gauge(gauges.RECOVERY, response="repeated|changed"), "{{response}} " + WHO),
            empty=advice.TOOL_ERRORS,
        ),
        chart(
            "Failed runs in the window",
            "Silent runs hold no error, and loud ones do. For unknown ones the telemetry does not say.",
            Line(f"sum by (failure) ({gauge(gauges.FAILED_RUNS)})", "{{failure}}"),
            empty=advice.OUTCOMES,
            unit=COUNT,
            stacked=True,
        ),
    ]
