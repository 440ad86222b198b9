"""When the flip rate rises, was it the provider, a release or the traffic?"""

from grafana_foundation_sdk.models.dashboard import Dashboard, ValueMap, ValueMappingResult

from otel_consistency_collector.metrics import causes, steps, watch

from . import advice, links
from .board import board
from .panels import COUNT, PROBED, SECONDS, TALL, WHO, Column, Line, Panel, chart, listing, tile
from .promql import (
    AGENT,
    BEFORE_WINDOW,
    SITE,
    WATCH,
    WHOLE_RANGE,
    WINDOW,
    compared,
    diverged,
    flagged,
    flip_rate,
    gauge,
    increase,
    of_total,
)

_WHERE = "{{site}} ({{agent}})"
_SITES = f"{AGENT}, site"
_STATES = (
    ("Blind", "orange"),
    ("Steady", "green"),
    ("Changed", "red"),
    ("Changed, flips more", "dark-red"),
    ("Canaries moved", "yellow"),
)


def build() -> Dashboard:
    rows = {
        "A rise at a red mark is the provider; at a blue mark, a release; at neither, the traffic": _cause(),
        "Which release": _releases(),
        "Where": _sites(),
        "Other signs": _signs(),
    }
    return board("Regressions", str(__doc__), rows)


def _cause() -> list[Panel]:
    changes = links.inspector("See the changes", "/changes")
    changed = gauge(watch.PROVIDER_CHANGED)
    armed, moved = gauge(watch.WATCH_ARMED), gauge(watch.CANARIES_MOVED)
    state = f"({changed} > 0) + 1 + {gauge(watch.CHANGE_RAISED_FLIPS)} or ({armed} == 0) or 1 + 3 * {moved}"
    states = {str(index): ValueMappingResult(text, colour) for index, (text, colour) in enumerate(_STATES)}
    return [
        tile(
            "Provider",
            "Whether the model still decides as it did. Blind: the watch is not armed, so a change would go "
            "unseen. Canaries moved: the model has, but no change of your decisions is confirmed. A change "
            "stays until you accept it.",
            state,
            PROBED,
            empty=advice.PROBES,
            unit="none",
            width=8,
        )
        .mappings([ValueMap(states)])
        .data_links([changes]),
        tile(
            "Since the last provider change",
            "From when it began, accepted or not. Marked in red on every chart.",
            f"time() - {gauge(watch.CHANGE_BEGAN)}",
            PROBED,
            empty="None found. The Provider tile says whether one could be",
            unit=SECONDS,
            width=8,
        ).data_links([changes]),
        tile(
            "Since the last deployment",
            "The latest change of service.version, system prompt or tool set. Marked in blue on every chart.",
            f"time() - {gauge(watch.RELEASED, AGENT)}",
            WHO,
            empty="None seen here. A new version shows only if the agent sends service.version",
            unit=SECONDS,
            width=8,
        ).data_links([changes]),
        chart(
            "Live flip rate: whatever users ask",
            "The chance that two reruns of a live step surely disagree. It moves with the provider, with "
            "your releases, and with what users ask.",
            Line(flip_rate(f"{AGENT}, model"), "{{service_name}}/{{agent}} on {{model}}"),
            empty=advice.REPLAY,
        ).data_links([links.of_series("See the patterns", "/patterns", f"{AGENT}, model")]),
        chart(
            "Probes' flip rate: the same requests every time",
            "Only the provider can move this. Half of the probes are near-ties, so compare it with its "
            "baseline and not with the live rate. A provider that switches from always A to always B leaves "
            "it flat, and still gets a red mark.",
            Line(gauge(watch.PROBE_FLIP, WATCH, period="recent"), PROBED),
            Line(gauge(watch.PROBE_FLIP, WATCH, period="baseline"), PROBED + ", baseline", dashed=True),
            empty=advice.BASELINE,
        ).data_links([changes]),
    ]


def _releases() -> list[Panel]:
    names = {"version": "service.version", "prompt": "system prompt", "tools": "tool set"}
    return [_by_release(*each) for each in (names | {"served_model": "served model"}).items()]


def _by_release(by: str, name: str) -> Panel:
    labels = f"{_SITES}, release"
    interval = causes.FLIP.interval
    return listing(
        f"Flip rate by {name}",
        f"Sure flips in the reliability window, by each step's own {name}, so two can run side by side. "
        "It is weighted for sampling, covers all models, and shows an agent's five sites with the most "
        "flips. Where two intervals overlap, the difference may be chance. Click a release to see what "
        "changed.",
        labels,
        Column("Flip rate", gauge(causes.FLIP, labels, part=by)),
        Column("Low", gauge(interval, labels, bound="lower", part=by)),
        Column("High", gauge(interval, labels, bound="upper", part=by)),
        Column("Steps", gauge(causes.STEPS, labels, part=by), COUNT),
        empty=advice.REPLAY,
        worst_first=True,
        link=links.of_row("See the patterns, and what changed", "/patterns", _SITES),
    )


def _sites() -> list[Panel]:
    see_patterns = links.of_series("See the site's patterns and cause", "/patterns", _SITES)
    # Chosen once for the range, so that lines don't come and go, and by flips, which a lone step can't top.
    worst = f" and topk(8, {compared(_SITES, WHOLE_RANGE)} * {flip_rate(_SITES, WHOLE_RANGE)})"
    now, before = (
        f"{flip_rate(SITE, over)} and {compared(SITE, over)} >= 5" for over in (WINDOW, BEFORE_WINDOW)
    )
    return [
        chart(
            "Flip rate by site",
            "The eight sites with the most flips in the dashboard's range. A release tends to move a few "
            "sites, and a provider many. Click a line to see its patterns.",
            Line(flip_rate(_SITES) + worst, _WHERE),
            empty=advice.REPLAY,
        ).data_links([see_patterns]),
        listing(
            "Rise by site",
            "The flip rate in the last window, against that before it for as long as the dashboard's range. "
            "Each needs five scored steps. Few steps make large rises by chance.",
            SITE,
            Column("Rise", f"({now}) - ({before})"),
            Column("Now", now),
            Column("Before", before),
            Column("Steps", f"round({compared(SITE)} >= 5)", COUNT),
            empty=advice.REPLAY,
            worst_first=True,
            link=links.of_row("See the site's patterns and cause", "/patterns", SITE),
        ),
        chart(
            "Flagged steps by site",
            "The share of scored steps with stability surely under --flag-below, at the same sites.",
            Line(flagged(_SITES) + worst, _WHERE),
            empty=advice.REPLAY,
            width=8,
        )
        .height(TALL)
        .data_links([see_patterns]),
        chart(
            "Scored steps behind each point",
            "At the same sites. Under about 30, a rate is mostly noise: lengthen the window.",
            Line(compared(_SITES) + worst, _WHERE),
            empty=advice.REPLAY,
            unit=COUNT,
            width=8,
        )
        .height(TALL)
        .data_links([see_patterns]),
        chart(
            "Share of traffic",
            "Of all steps seen, at the same sites. If these shift while each site's flip rate holds, the "
            "traffic has changed.",
            Line(of_total(increase(steps.SEEN, _SITES), increase(steps.SEEN)) + worst, _WHERE),
            empty=advice.REPLAY,
            width=8,
            stacked=True,
        ).height(TALL),
    ]


def _signs() -> list[Panel]:
    return [
        chart(
            "Diverged steps",
            "The share of exact steps whose live decision no replay repeated. Chance causes some. A jump "
            "means that replays reach another model than the agent does, or that it changed in between.",
            Line(diverged("model"), "{{model}}"),
            empty="Needs scored steps with exact requests, as our instrumentor sends them",
            width=8,
        ),
        chart(
            "Flip rate by kind and fidelity",
            "Prose flips more than tool calls, and a rebuilt request may differ from what was sent. A new "
            "line points to a change in the agent or its instrumentation.",
            Line(flip_rate("kind, fidelity"), "{{kind}}, {{fidelity}}"),
            empty=advice.REPLAY,
            width=8,
        ),
        chart(
            "Flip rate by mode",
            "Stress replays raise the temperature to expose near-ties that are quiet today. They need "
            "--stress, and count in no other panel.",
            Line(flip_rate("mode", mode=""), "{{mode}}"),
            empty=advice.REPLAY,
            width=8,
        ),
    ]
