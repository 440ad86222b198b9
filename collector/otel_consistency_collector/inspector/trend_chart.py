"""Where the trend's lines and labels go. The template draws them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

from .views.overview import Event, Point, Trend

_LEFT, _RIGHT = 56, 616
_HEIGHT = 116
_CEILINGS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 1)
_TICK_SECONDS = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200, 86_400, 172_800, 604_800)
_MOST_TICKS = 6


@dataclass(frozen=True, slots=True)
class Panel:
    top: int
    grid: list[tuple[float, str]]  # Each line's y and label.
    lines: list[str]  # SVG points. A period with no data breaks the line.
    dots: list[tuple[float, float, Point]]


@dataclass(frozen=True, slots=True)
class Chart:
    flip_rate: Panel
    success: Panel
    ticks: list[tuple[float, str]]
    events: list[tuple[float, Event]]
    left: int = _LEFT
    right: int = _RIGHT


def trend_chart(trend: Trend) -> Chart:
    times = [point.at for point in trend.flip_rate + trend.success]
    start, end = min(times), max(trend.until, max(times) + trend.period)

    def x(at: float) -> float:
        return round(_LEFT + (at - start) / (end - start) * (_RIGHT - _LEFT), 1)

    def panel(points: Sequence[Point], top: int, ceiling: float) -> Panel:
        def y(value: float) -> float:
            return round(top + _HEIGHT * (1 - value / ceiling), 1)

        dots = [(x(point.at + trend.period / 2), y(point.value), point) for point in points]
        unbroken = groupby(enumerate(dots), lambda each: each[1][2].at // trend.period - each[0])
        lines = [" ".join(f"{across},{up}" for _, (across, up, _) in line) for _, line in unbroken]
        return Panel(top, [(y(v), f"{100 * v:g}%") for v in (0, ceiling / 2, ceiling)], lines, dots)

    highest = max((point.value for point in trend.flip_rate), default=0)
    step = next((step for step in _TICK_SECONDS if step * _MOST_TICKS >= end - start), _TICK_SECONDS[-1])
    form = (
        "%H:%M:%S" if step < 60 else "%H:%M" if step < 43_200 else "%d %b %H:%M" if step < 86_400 else "%d %b"
    )
    ticks = range(-int(-start // step) * step, int(end) + 1, step)
    return Chart(
        panel(trend.flip_rate, 42, next(ceiling for ceiling in _CEILINGS if ceiling >= highest)),
        panel(trend.success, 214, 1),
        [(x(at), datetime.fromtimestamp(at, UTC).strftime(form)) for at in ticks],
        [(x(min(event.at, end)), event) for event in trend.events],
    )
