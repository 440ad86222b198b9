"""The reliability dashboard's row on guidelines: do they help?"""

from otel_consistency_collector.metrics import guidelines as metrics

from . import advice, links
from .panels import COUNT, WHO, Column, Line, Panel, chart, listing
from .promql import AGENT, bound, gauge, per_hour


def row() -> list[Panel]:
    review = links.inspector("Review the guidelines", "/guidelines")
    arm = f"{AGENT}, relation, arm"
    return [
        chart(
            "Change in Mean@k from guidelines",
            "Guided runs minus runs held back, on same and similar tasks, with the 95% interval dashed. "
            "Guidelines help where all three lines are above 0, and do harm where all are below.",
            Line(gauge(metrics.MEAN_CHANGE, relation="related"), WHO),
            Line(
                gauge(metrics.MEAN_CHANGE.interval, relation="related"),
                "95% {{bound}} ({{agent}})",
                dashed=True,
            ),
            empty=advice.TRIAL,
            width=10,
        ).data_links([review]),
        listing(
            "Both arms, by relation to the source task",
            "Low and High are the 95% interval of Mean@k. Unrelated tasks get no guideline in either arm, "
            "so their difference shows what chance alone does.",
            arm,
            Column("Mean@k", gauge(metrics.MEAN)),
            Column("Low", bound(metrics.MEAN.interval, "lower")),
            Column("High", bound(metrics.MEAN.interval, "upper")),
            Column("Flip rate", gauge(metrics.FLIP)),
            Column("Runs", gauge(metrics.RUNS), COUNT),
            empty=advice.GUIDELINES,
            width=14,
            link=review,
        ),
        listing(
            "Pass^$k by arm",
            "Measured where tasks ran k times within the arm, else estimated, with its 95% interval.",
            f"{arm}, method",
            Column("Pass^k", gauge(metrics.PASS_HAT, f"{arm}, method")),
            Column("Low", gauge(metrics.PASS_HAT.interval, f"{arm}, method", bound="lower")),
            Column("High", gauge(metrics.PASS_HAT.interval, f"{arm}, method", bound="upper")),
            empty="Needs guideline injection, outcomes, and tasks seen twice in an arm",
        ),
        chart(
            "Retrievals per hour",
            "Runs that asked for guidelines, by what they got.",
            Line(per_hour(metrics.RETRIEVALS, "result"), "{{result}}"),
            empty=advice.GUIDELINES,
            unit=COUNT,
            width=6,
            stacked=True,
        ),
        chart(
            "Guidelines in the store",
            "For all agents. Pending ones await your review, and only approved ones reach an agent.",
            Line(gauge(metrics.GUIDELINES), "{{status}}"),
            empty="No guidelines here. otel-consistency guidelines generate writes them",
            unit=COUNT,
            width=6,
            stacked=True,
        )
        .decimals(0)
        .data_links([review]),
    ]
