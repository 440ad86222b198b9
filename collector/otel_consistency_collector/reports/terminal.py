"""Figures and untrusted text, as a terminal shows them."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ..model import Decision


def printable(text: object, limit: int = 300) -> str:
    """On one line, with escape codes, direction marks and lone surrogates spelled out."""
    whole = str(text)
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in whole[:limit])
    return shown + "..." if len(whole) > limit else shown


def said(decision: Decision, limit: int = 200) -> str:
    """Its calls, or else its words."""
    calls = "; ".join(f"{call.name}({call.arguments})" for call in decision.tool_calls)
    return printable(calls or decision.text, limit)


def ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def doubt(stability_range: tuple[float, float] | None) -> str:
    """Such as "unsure: 0.40 to 1.00", or nothing where every pair is sure."""
    low, high = stability_range or (0, 0)
    return f"unsure: {ratio(low)} to {ratio(high)}" if low < high else ""


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(seconds / length, unit)
    return counted(seconds, "second")


def day_and_time(seconds: float) -> str:
    """Such as "Tue 29 Dec 14:05 UTC"."""
    at = datetime.fromtimestamp(seconds, UTC)
    return f"{at:%a} {at.day} {at:%b %H:%M} UTC"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
