"""The reliability dashboard's rows on which runs fail, and how."""

from otel_consistency_collector.metrics import reliability as gauges

from . import advice
from .panels import COUNT, TALL, WHO, Column, Line, Panel, chart, listing, tile
from .promql import AGENT, gauge, headline


def groups() -> list[Panel]:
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
            Column("Tasks", gauge(gauges.GROUP_MEAN.tasks), COUNT),
            Column("Flip rate", gauge(gauges.GROUP_FLIP)),
            Column("Steps per run", f"round({gauge(gauges.GROUP_STEPS_PER_RUN)}, 0.1)", COUNT),
            empty=advice.SPANS,
        ).height(TALL),
        listing(
            "Pass^$k by group",
            "Measured where the group's tasks ran k times, else estimated, with its 95% interval.",
            f"{group}, method",
            Column("Pass^k", gauge(gauges.GROUP_PASS_HAT, f"{group}, method")),
            Column("Low", gauge(gauges.GROUP_PASS_HAT.interval, f"{group}, method", bound="lower")),
            Column("High", gauge(gauges.GROUP_PASS_HAT.interval, f"{group}, method", bound="upper")),
            empty=advice.REPEATS,
        ).height(TALL),
    ]


def failures() -> list[Panel]:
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
            empty="Needs scored steps, and runs of both outcomes",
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
            "Failed runs in the reliability window",
            "Silent runs hold no error, and loud ones do. For unknown ones the telemetry does not say.",
            Line(f"sum by (failure) ({gauge(gauges.FAILED_RUNS)})", "{{failure}}"),
            empty=advice.OUTCOMES,
            unit=COUNT,
            stacked=True,
        ),
    ]
