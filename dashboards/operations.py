"""Is the monitor seeing the traffic, keeping up, and staying within its budget?"""

from grafana_foundation_sdk.models.dashboard import Dashboard

from otel_consistency_collector.metrics import operations as metrics
from otel_consistency_collector.metrics import steps, watch

from . import advice
from .board import board
from .panels import COUNT, PROBED, SECONDS, Column, Line, Panel, chart, listing, tile
from .promql import AGENT, RANGE, WATCH, gauge, increase, per_hour, series, share


def build() -> Dashboard:
    rows = {
        "Coverage": _coverage(),
        "Budget: shared by all services and models": _budget(),
        "Queue and replay: all services": _replay(),
        "Provider watch": _watch(),
        "Ingest and store: all services": _ingest(),
    }
    return board("Operations", str(__doc__), rows)


def _coverage() -> list[Panel]:
    seen = increase(steps.SEEN, over=RANGE)
    scored = increase(steps.SCORED, over=RANGE)
    scored_or_0 = f"({scored} or vector(0))"
    skipped = increase(steps.SKIPPED, f"{AGENT}, reason", RANGE)
    return [
        tile(
            "Replicas",
            "Processes whose metrics Prometheus has now.",
            f"count({series(metrics.ENDPOINTS)})",
            empty=advice.SERVE,
            unit=COUNT,
        ),
        tile(
            "Replay endpoints",
            "With none, nothing is scored. --provider or --replay-url adds one.",
            gauge(metrics.ENDPOINTS),
            empty=advice.SERVE,
            unit=COUNT,
            colours={0: "red", 1: "green"},
        ),
        tile(
            "Steps seen",
            "In the dashboard's range. Prometheus misses what a series counted before its first scrape.",
            f"round({seen})",
            empty=advice.SPANS,
            unit=COUNT,
        ),
        tile(
            "Steps scored",
            "In the dashboard's range, by faithful replay.",
            f"round({scored})",
            empty=advice.REPLAY,
            unit=COUNT,
        ),
        tile(
            "Coverage",
            "Of the steps that were scored or skipped in the dashboard's range, the share that was scored.",
            share(scored_or_0, f"{scored_or_0} + ({increase(steps.SKIPPED, over=RANGE)} or vector(0))"),
            empty=advice.SPANS,
        ),
        tile(
            "Sampling rate",
            "The chance that a run starting now is replayed: --sample-rate, or less where the budget binds.",
            gauge(metrics.SAMPLING),
            empty=advice.SERVE,
        ),
        chart(
            "Steps per hour",
            "Every step that is seen is scored, skipped or still in the queue.",
            Line(per_hour(steps.SEEN), "Seen"),
            Line(per_hour(steps.SCORED), "Scored"),
            Line(per_hour(steps.SKIPPED), "Skipped"),
            empty=advice.SPANS,
            unit=COUNT,
            width=7,
        ),
        chart(
            "Skips per hour, by reason",
            "not_sampled and budget are sampling at work. docs/reference/skips.md says what to do about "
            "each of the others.",
            Line(per_hour(steps.SKIPPED, "reason"), "{{reason}}"),
            empty=advice.SKIPS,
            unit=COUNT,
            width=7,
            stacked=True,
        ),
        listing(
            "Skips by agent",
            "In the dashboard's range. Share is of the steps seen from that agent.",
            f"{AGENT}, reason",
            Column("Steps", f"round({skipped} > 0)", COUNT),
            Column(
                "Share",
                f"({skipped} > 0) / ignoring (reason) group_left () "
                f"({increase(steps.SEEN, AGENT, RANGE)} > 0)",
            ),
            empty=advice.SKIPS,
            width=10,
            worst_first=True,
        ),
    ]


def _budget() -> list[Panel]:
    return [
        chart(
            "Tokens per hour against the budget",
            "Spend can pass --tokens-per-hour for a while, since the budget holds a day's worth.",
            Line(per_hour(metrics.REPLAY_TOKENS, model=""), "Spent"),
            Line(gauge(metrics.BUDGET_RATE), "Budget", dashed=True),
            empty=advice.ENDPOINT,
            unit=COUNT,
            width=7,
        ),
        chart(
            "Budget left",
            "The share of a day's budget that can be spent now. As it falls, fewer runs are sampled.",
            Line(share(gauge(metrics.BUDGET_LEVEL), f"24 * {gauge(metrics.BUDGET_RATE)}"), "Budget left"),
            Line(gauge(metrics.SERVICE_SAMPLING), "Sampling rate of {{service_name}}"),
            empty=advice.SERVE,
            width=7,
        ),
        listing(
            "Spend by purpose",
            "In the dashboard's range, for the chosen models. Money is in US dollars, or the currency of "
            "--prices. Prometheus misses what a new model or purpose spent before its first scrape.",
            "model, purpose",
            Column("Tokens", f"round({increase(metrics.REPLAY_TOKENS, 'model, purpose', RANGE)})", COUNT),
            Column("Money", f"round({increase(metrics.REPLAY_COST, 'model, purpose', RANGE)}, 0.01)", "none"),
            empty=advice.ENDPOINT,
            width=10,
            worst_first=True,
        ),
    ]


def _replay() -> list[Panel]:
    depth, requests = gauge(metrics.QUEUE_DEPTH), metrics.REPLAY_REQUESTS
    every = increase(requests, "endpoint")
    return [
        chart(
            "Queue",
            "Steps that are not yet scored or skipped, and runs that have not yet gone quiet. At "
            "--max-queue or --max-open-runs, senders are told to retry.",
            Line(depth, "Waiting steps"),
            Line(gauge(metrics.OPEN_RUNS), "Open runs"),
            empty=advice.SERVE,
            unit=COUNT,
        ),
        chart(
            "Longest wait",
            "How long the oldest step in the queue has waited. It includes the rest of its run and "
            "--run-idle.",
            Line(f"clamp_min(time() - {gauge(metrics.QUEUE_OLDEST)}, 0) or 0 * {depth}", "Oldest step"),
            empty=advice.SERVE,
            unit=SECONDS,
        ),
        chart(
            "Replay errors",
            "The share of each endpoint's requests that failed. The alert fires above 50%.",
            Line(f"1 - {share(increase(requests, 'endpoint', result='ok'), every)}", "{{endpoint}}"),
            empty=advice.ENDPOINT,
        ).axis_soft_max(0.1),
        chart(
            "Replay requests per hour, by result",
            "Any result but ok is a failure. docs/replay.md explains each.",
            Line(f"{per_hour(requests, 'endpoint, result')} > 0", "{{endpoint}} {{result}}"),
            empty=advice.ENDPOINT,
            unit=COUNT,
            stacked=True,
        ),
    ]


def _watch() -> list[Panel]:
    return [
        listing(
            "What each watch can see",
            "Armed is 1 while new weights could page, if they change the least share of decisions. A "
            "doubling of flips is seen in that many passes, or not at all. Funded is the budget, as a share "
            "of what the watch needs.",
            WATCH,
            Column("Armed", gauge(watch.WATCH_ARMED), COUNT),
            Column("Canaries", gauge(watch.CANARIES), COUNT),
            Column("Least change", gauge(watch.WATCH_CHANGED_SHARE)),
            Column("Passes for a doubling", gauge(watch.WATCH_DOUBLING_PASSES), COUNT),
            Column("Funded", gauge(watch.WATCH_FUNDED)),
            empty=advice.PROBES,
            width=24,
        ),
        chart(
            "Probe age",
            "The time since the last pass ended. It should fall to 0 once in each interval, or less often "
            "where the budget can't pay for the canaries.",
            Line(f"clamp_min(time() - {gauge(watch.PROBE_LAST_PASS)}, 0)", PROBED),
            Line(gauge(watch.PROBE_INTERVAL), "Interval", dashed=True),
            empty=advice.PROBES,
            unit=SECONDS,
            width=10,
        ),
        listing(
            "Probes",
            "Only usable probes can show a rise in flips. Left out are places that the budget can't pay "
            "for, and the affordable interval is how often it can pay for each probe.",
            WATCH,
            Column("Usable", gauge(watch.PROBES), COUNT),
            Column("Learning", gauge(watch.PROBES_LEARNING), COUNT),
            Column("Left out", gauge(watch.PROBES_UNAFFORDABLE), COUNT),
            Column("Affordable interval", gauge(watch.PROBE_AFFORDABLE_INTERVAL), SECONDS),
            empty=advice.PROBES,
            width=14,
        ),
    ]


def _ingest() -> list[Panel]:
    return [
        chart(
            "Spans per hour",
            "Spans in accepted batches, steps or not.",
            Line(per_hour(metrics.SPANS_RECEIVED), "Spans"),
            empty=advice.SERVE,
            unit=COUNT,
            width=8,
        ),
        chart(
            "Refused per hour",
            "Whole batches, and single spans out of accepted batches. Senders retry only batches refused as "
            "unavailable.",
            Line(_nonzero(per_hour(metrics.BATCHES_REJECTED, "reason")), "Batches {{reason}}"),
            Line(_nonzero(per_hour(metrics.SPANS_REJECTED, "reason")), "Spans {{reason}}"),
            empty=advice.SERVE,
            unit=COUNT,
            width=8,
        ),
        chart(
            "Store size",
            "Past --max-store-bytes the oldest runs are deleted.",
            Line(gauge(metrics.STORE_SIZE), "Store"),
            empty=advice.SERVE,
            unit="bytes",
            width=8,
        ),
    ]


def _nonzero(parts: str) -> str:
    """The parts above 0, or one line at 0 in place of many."""
    return f"{parts} > 0 or on () sum({parts})"
