"""Queries that give the same figure for one replica as for many, and obey the dashboard's variables."""

from otel_consistency_collector.metrics import Metric, steps

AGENT = "service_name, agent"
SITE = f"{AGENT}, model, site"
WATCH = "endpoint, model"

WINDOW = "[$window]"
RANGE = "[$__range]"
BEFORE_WINDOW = "[$__range] offset $window"
WHOLE_RANGE = "[$__range] @ end()"  # The same at every point of a chart.

_INSTALLATION = ('namespace=~"$namespace"', 'job=~"$job"')
_VARIABLES = {"service_name": "$service", "agent": "$agent", "model": "$model", "k": "$k"}


def series(metric: Metric, suffix: str = "", **match: str) -> str:
    """A selector. A pattern in `match` replaces the label's variable, and an empty one drops it."""
    chosen = {label: variable for label, variable in _VARIABLES.items() if label in metric.labels}
    if "mode" in metric.labels:
        chosen["mode"] = "faithful"
    matchers = [
        f'{label}{"=" if value.isidentifier() else "=~"}"{value}"'
        for label, value in (chosen | match).items()
        if value
    ]
    return f"{metric.name}{suffix}{{{', '.join([*_INSTALLATION, *matchers])}}}"


def gauge(metric: Metric, by: str | None = None, **match: str) -> str:
    """Every replica exports the same gauges. By default the metric keeps all its own labels."""
    return f"{_aggregate('max', ', '.join(metric.labels) if by is None else by)}({series(metric, **match)})"


def increase(metric: Metric, by: str = "", over: str = WINDOW, suffix: str = "", **match: str) -> str:
    """Each replica has counters of its own."""
    return f"{_aggregate('sum', by)}(increase({series(metric, suffix, **match)}{over}))"


def per_hour(metric: Metric, by: str = "", **match: str) -> str:
    return f"3600 * {_aggregate('sum', by)}(rate({series(metric, **match)}{WINDOW}))"


def share(part: str, whole: str) -> str:
    """Absent where the whole is 0."""
    return f"{part} / ({whole} > 0)"


def of_total(parts: str, whole: str) -> str:
    return f"{parts} / on () group_left () ({whole} > 0)"


def scored(by: str = "", over: str = WINDOW, **match: str) -> str:
    return increase(steps.STABILITY, by, over, "_count", **match)


def compared(by: str = "", over: str = WINDOW, **match: str) -> str:
    """The steps that a flip rate rests on. Those that an earlier release scored are not among them."""
    return increase(steps.COMPARED, by, over, **match)


def flip_rate(by: str = "", over: str = WINDOW, **match: str) -> str:
    """Of the flips that the rules or a qualified judge are sure of."""
    return _of_compared(steps.SURE_FLIPS, by, over, **match)


def unsure(by: str = "", over: str = WINDOW) -> str:
    return _of_compared(steps.UNSURE, by, over)


def flagged(by: str = "", over: str = WINDOW) -> str:
    return _of_compared(steps.SURELY_FLAGGED, by, over)


def diverged(by: str = "", over: str = WINDOW) -> str:
    return share(increase(steps.DIVERGED, by, over, fidelity="exact"), scored(by, over, fidelity="exact"))


def headline(metric: Metric, **match: str) -> str:
    """By the measured method, else the estimated one. Never by `strict`."""
    measured, estimated = (gauge(metric, method=method, **match) for method in ("measured", "estimated"))
    return f"{measured} or ignoring (method) {estimated}"


def bound(metric: Metric, which: str, **match: str) -> str:
    """One end of an interval, labelled like the figure itself so that a table joins them."""
    by = ", ".join(label for label in metric.labels if label != "bound")
    return gauge(metric, by, bound=which, **match)


def labelled(expr: str, label: str, value: str) -> str:
    return f'label_replace({expr}, "{label}", "{value}", "", "")'


def _of_compared(metric: Metric, by: str, over: str, **match: str) -> str:
    return share(increase(metric, by, over, **match), compared(by, over, **match))


def _aggregate(operator: str, by: str) -> str:
    return f"{operator} by ({by}) " if by else operator
