"""How often would the agent succeed k times out of k, and which decisions stand in the way?"""

from grafana_foundation_sdk.models.dashboard import Dashboard

from otel_consistency_collector.metrics import reliability as gauges
from otel_consistency_collector.metrics import steps

from . import advice, guidelines, links, runs
from .board import board
from .panels import COUNT, SECONDS, TALL, WHO, Column, Line, Panel, chart, heat_map, listing, tile
from .promql import (
    AGENT,
    RANGE,
    SITE,
    bound,
    compared,
    diverged,
    flagged,
    flip_rate,
    gauge,
    headline,
    increase,
    labelled,
    of_total,
    scored,
    share,
    unsure,
)


def build() -> Dashboard:
    rows = {
        "Outcomes: all models, over the reliability window": [
            *_outcomes(),
            *(panel.height(TALL) for panel in (_over_time(), _by_k())),
        ],
        "Decisions: faithful replays of live steps": _decisions(),
        "Run length, tiers and scenarios": runs.groups(),
        "Failures and recovery": runs.failures(),
        "Guidelines: runs that got them, beside runs held back at random": guidelines.row(),
    }
    return board("Reliability", str(__doc__), rows, with_k=True)


def _outcomes() -> list[Panel]:
    overview = links.of_series("Open the agent", "/", AGENT)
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
            "Covers",
            "The time that Mean@k, Pass^k and their kin cover, whatever the dashboard's range. Set by "
            "--reliability-window-days.",
            gauge(gauges.WINDOW),
            empty=advice.SERVE,
            unit=SECONDS,
            width=3,
        ),
    ]


def _over_time() -> Panel:
    pass_hat = labelled(headline(gauges.PASS_HAT), "figure", "Pass^k")
    same = labelled(
        f"{gauge(gauges.SAME)} unless on ({AGENT}) {gauge(gauges.MEAN)}", "figure", "Same decisions"
    )
    return chart(
        "Mean@k beside Pass^$k",
        "Whatever the model, Pass^k lies between the dashed bounds. With no outcomes, this shows the chance "
        "of the same decisions instead. Set --pass-objective to draw a goal.",
        Line(gauge(gauges.MEAN), "Mean@k " + WHO),
        Line(f"{pass_hat} or {same}", "{{figure}} {{method}} " + WHO),
        Line(gauge(gauges.RANGE), "{{bound}} bound " + WHO, dashed=True),
        Line(gauge(gauges.OBJECTIVE), "Objective", dashed=True),
        empty=advice.OUTCOMES,
        width=10,
    )


def _by_k() -> Panel:
    every = {"k": "", "method": "measured|estimated"}
    pass_hat = gauge(gauges.PASS_HAT, None, **every)
    each_method = f"0 * {pass_hat} + ignoring (method) group_left () "
    return listing(
        "Pass^k by k and method",
        "Low and High are the 95% interval, which for `estimated` covers sampling error only. Floor and "
        "Ceiling are the range that needs no model. `strict` is left out: it is far too low on long runs.",
        f"{AGENT}, k, method",
        Column("Pass^k", pass_hat),
        Column("Low", bound(gauges.PASS_HAT.interval, "lower", **every)),
        Column("High", bound(gauges.PASS_HAT.interval, "upper", **every)),
        Column("Floor", each_method + bound(gauges.RANGE, "lower", k="")),
        Column("Ceiling", each_method + bound(gauges.RANGE, "upper", k="")),
        Column("Tasks", gauge(gauges.PASS_HAT.tasks, None, **every), COUNT),
        empty=advice.OUTCOMES,
        width=14,
    )


def _decisions() -> list[Panel]:
    enough = f" and {compared(SITE, RANGE)} >= 5"
    tick = "[$__rate_interval]"
    buckets = increase(steps.STABILITY, f"{AGENT}, le", suffix="_bucket")
    return [
        listing(
            "Worst sites",
            "Over the dashboard's range, for sites with five scored steps or more. Only sure flips count, "
            "and the unsure pairs may hide more. Diverged steps are those whose live decision no replay "
            "repeated. Click a site to see its steps.",
            SITE,
            Column("Flip rate", flip_rate(SITE, RANGE) + enough),
            Column("Unsure", unsure(SITE, RANGE) + enough),
            Column("Flagged", flagged(SITE, RANGE) + enough),
            Column("Diverged", diverged(SITE, RANGE) + enough),
            Column("Steps", f"round({compared(SITE, RANGE)} >= 5)", COUNT),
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
            Column("Low", bound(gauges.SITE_COST.interval, "lower", k="")),
            Column("High", bound(gauges.SITE_COST.interval, "upper", k="")),
            empty=advice.REPLAYED_REPEATS,
            width=10,
            worst_first=True,
            link=links.of_row("See the site's steps", "/steps", f"{AGENT}, site"),
        ),
        chart(
            "Flip rate and flagged steps",
            "Flip rate is the chance that two reruns of a step surely disagree. A step is flagged when that "
            "puts its stability under --flag-below. Unsure pairs count in neither: a judge settles them. "
            "The weighted figure is the best estimate over the reliability window, and allows for costly "
            "runs that were scored in part.",
            Line(flip_rate(AGENT), "Flip rate " + WHO),
            Line(flagged(AGENT), "Flagged " + WHO),
            Line(unsure(AGENT), "Unsure " + WHO, dashed=True),
            Line(gauge(gauges.FLIP), "Weighted " + WHO, dashed=True),
            empty=advice.REPLAY,
            width=8,
        ).data_links([links.of_series("See the steps", "/steps", AGENT)]),
        heat_map(
            "Stability of steps",
            "The share of scored steps at each stability, by the best estimate. Of five candidates, 5-0 is "
            "1, 4-1 is 0.6 and 3-2 is 0.4. Dots are single steps, with their trace ids.",
            of_total(increase(steps.STABILITY, "le", tick, "_bucket"), scored(over=tick)),
            empty=advice.REPLAY,
            width=8,
        ),
        chart(
            "Mean stability, and single steps",
            "Each dot is one step: a low dot is a split decision. Dots need exemplar storage in Prometheus.",
            # The fullest bucket is the count. Only a query that reads the buckets finds exemplars.
            Line(
                share(increase(steps.STABILITY, AGENT, suffix="_sum"), f"max by ({AGENT}) ({buckets})"),
                WHO,
                exemplars=True,
            ),
            empty=advice.REPLAY,
            width=8,
        ).data_links([links.of_series("See the steps", "/steps", AGENT)]),
    ]
