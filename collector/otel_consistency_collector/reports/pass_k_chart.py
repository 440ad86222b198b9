"""Pass^k against k, as an SVG that needs no script and follows the reader's light or dark scheme."""

from collections.abc import Callable, Iterator, Sequence
from math import ceil

from ..estimate import Figure, Method, Range, Summary

# Presentation attributes give the light colours, so a page whose policy blocks <style> still draws it.
# Such a page can put these rules in its own sheet for the dark ones.
DARK_CSS = (
    "@media (prefers-color-scheme: dark){"
    ".pass-k .paper{fill:#16181d}.pass-k .ink{color:#c3c8d1}.pass-k .measured{color:#6cb0ff}"
    ".pass-k .estimated{color:#ffa657}.pass-k .any{color:#56d4a0}.pass-k .mean{color:#9aa2af}}"
)
_LIGHT = {
    "ink": "#454b54",
    "measured": "#0b62c4",
    "estimated": "#b45309",
    "any": "#0f7b55",
    "mean": "#6b7280",
}
_WIDTH, _HEIGHT = 640, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 616, 68, 330


def pass_k_chart(report: Summary, *, with_style: bool = True) -> str:
    """Holds no text from the user. `with_style` adds `DARK_CSS` in a <style> element."""
    mean = report.mean_at_k
    measured, estimated = (
        {at.k: found.pass_hat_k for at in report.by_k if (found := at.by(method))}
        for method in (Method.MEASURED, Method.ESTIMATED)
    )
    ranges = {at.k: at.range for at in report.by_k if at.range and at.k not in measured}
    pass_at = {at.k: at.pass_at_k for at in report.by_k if at.pass_at_k}
    last = max([2, *measured, *estimated, *ranges])

    def x(k: int) -> float:
        return round(_LEFT + 28 + (k - 1) / (last - 1) * (_RIGHT - _LEFT - 56), 1)

    series = [
        (
            "mean",
            "Mean@k",
            "2 4",
            [_line([(_LEFT, _y(mean.value)), (_RIGHT, _y(mean.value))])] if mean else [],
        ),
        ("any", "Pass@k", "none", list(_curve(pass_at, x, "Pass@"))),
        ("estimated", "Estimated Pass^k", "6 4", list(_curve(estimated, x, "Estimated Pass^"))),
        ("measured", "Measured Pass^k", "none", list(_curve(measured, x, "Measured Pass^"))),
    ]
    parts = [f'<rect class="paper" width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>']
    parts.append(_group("ink", [*_axes(last, x), *_titles(report, bool(ranges)), *_bars(ranges, x)]))
    parts += [_group("measured", _band(measured, x)), _group("estimated", _band(estimated, x))]
    left: int = _RIGHT
    for name, label, dashes, shapes in series:
        if shapes:
            left -= 50 + round(6.6 * len(label))
            key = [_line([(left + 8, 50), (left + 32, 50)]), _text(left + 38, 54, label, "start")]
            parts.append(_group(name, [*shapes, *key], f' stroke-dasharray="{dashes}"'))
    best = dict(sorted((estimated | measured).items()))
    labelled = {k: figure.value for k, figure in best.items() if last <= 12 or k in (1, last)}
    for k, value in labelled.items():
        parts.append(_group("measured" if k in measured else "estimated", [_value_label(x(k), value)]))
    style = f"<style>{DARK_CSS}</style>" if with_style else ""
    spoken = ", ".join(f"{value:.0%} at k={k}" for k, value in labelled.items())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="pass-k" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="Pass^k: {spoken or "not known yet"}" font-family="sans-serif" font-size="12">'
        f"{style}{''.join(parts)}</svg>\n"
    )


def _y(ratio: float) -> float:
    return round(_BOTTOM - ratio * (_BOTTOM - _TOP), 1)


def _group(name: str, shapes: Sequence[str], attributes: str = "") -> str:
    return f'<g class="{name}" color="{_LIGHT[name]}" fill="currentColor"{attributes}>{"".join(shapes)}</g>'


def _text(x: float, y: float, text: str, anchor: str = "middle", attributes: str = "") -> str:
    return f'<text x="{x}" y="{y:.1f}" text-anchor="{anchor}"{attributes}>{text}</text>'


def _points(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)


def _line(points: Sequence[tuple[float, float]], width: int = 2, opacity: float = 1) -> str:
    stroke = f'stroke="currentColor" stroke-width="{width}" stroke-opacity="{opacity}"'
    return f'<polyline points="{_points(points)}" fill="none" {stroke}/>'


def _titles(report: Summary, with_ranges: bool) -> Iterator[str]:
    yield _text(
        16, 26, "Chance that k runs of a task all succeed", "start", ' font-size="15" font-weight="600"'
    )
    if report.mean_at_k:
        yield _text(_RIGHT, 26, f"Tasks: {report.mean_at_k.tasks:,}", "end")
        note = "Bands: 95% intervals." + " Bars: model-free range." * with_ranges
        yield _text(_RIGHT, _HEIGHT - 10, note, "end", ' font-size="11"')
    else:
        yield _text((_LEFT + _RIGHT) / 2, _y(0.6), "No run has an outcome yet.")


def _axes(last: int, x: Callable[[int], float]) -> Iterator[str]:
    for percent in range(0, 101, 25):
        y = _y(percent / 100)
        yield _line([(_LEFT, y), (_RIGHT, y)], 1, 0.15 if percent else 0.6)
        yield _text(_LEFT - 8, y + 4, f"{percent}%", "end")
    for k in range(1, last + 1, ceil(last / 15)):
        yield _text(x(k), _BOTTOM + 18, str(k))
    yield _text(_LEFT - 8, _BOTTOM + 18, "k", "end")


def _bars(ranges: dict[int, Range], x: Callable[[int], float]) -> Iterator[str]:
    for k, ends in ranges.items():
        yield _line([(x(k), _y(ends.low)), (x(k), _y(ends.high))], 8, 0.25)


def _band(figures: dict[int, Figure], x: Callable[[int], float]) -> list[str]:
    upper = [(x(k), _y(figure.high)) for k, figure in figures.items()]
    lower = [(x(k), _y(figure.low)) for k, figure in figures.items()]
    return [f'<polygon points="{_points(upper + lower[::-1])}" fill-opacity="0.14"/>'] if figures else []


def _curve(figures: dict[int, Figure], x: Callable[[int], float], name: str) -> Iterator[str]:
    if figures:
        yield _line([(x(k), _y(figure.value)) for k, figure in figures.items()])
    for k, figure in figures.items():
        tip = (
            f"{name}{k}: {figure.value:.1%} ({figure.low:.1%} to {figure.high:.1%}). Tasks: {figure.tasks:,}"
        )
        yield f'<circle cx="{x(k)}" cy="{_y(figure.value)}" r="3.5"><title>{tip}</title></circle>'


def _value_label(x: float, ratio: float) -> str:
    return _text(x, _y(ratio) + (18 if ratio > 0.1 else -9), f"{ratio:.1%}", attributes=' font-weight="600"')
