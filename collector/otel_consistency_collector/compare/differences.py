"""Says what differs, in words that a person can check against the candidates."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from .nodes import Aside, Begun, Call, Calls, Custom, Exact, Items, Node, Record, Source, Stated, Text
from .verdict import MAX_DIFFERENCES, Verdict

ABSENT = "absent"
_WIDTH = 90
_MEMBERS = 8


def shown(node: Node | None, depth: int = 3) -> str:
    match node:
        case None:
            return ABSENT
        case Exact(value=Decimal() as number):
            plain = f"{number:f}" if abs(number.adjusted()) < 40 else str(number)
            return plain.rstrip("0").rstrip(".") if "." in plain and "E" not in plain else plain
        case Exact(value=str(text)) | Text(text=text) | Source(text=text) | Aside(label=str(text)):
            return text[: 2 * _WIDTH]
        case Stated(answer=answer):
            return answer.shown
        case Custom(default=inner) | Begun(start=inner):
            return shown(inner, depth)
        case Calls(calls=calls, native=native):
            names = sorted(call.name for call in calls if isinstance(call, Call))
            return ("calls " if native else "action ") + ", ".join(names[:_MEMBERS])
        case Call(name=name, arguments=arguments):
            return f"{name}({shown(arguments, depth).removeprefix('{').removesuffix('}')})"
        case Record(fields=fields) if depth:
            members = (f"{name}: {shown(fields[name], depth - 1)}" for name in sorted(fields)[:_MEMBERS])
            return "{" + ", ".join(members) + "}"
        case Items(items=items) if depth:
            more = f"{len(items)} items: " if len(items) > _MEMBERS else ""
            return f"[{more}{', '.join(shown(item, depth - 1) for item in items[:_MEMBERS])}]"
    return "…"


def from_first_difference(left: str, right: str) -> tuple[str, str]:
    """Long values are shown from just before their first difference."""
    start, step = 0, 1 << 16
    while step:
        if start + step <= len(left) and left[start : start + step] == right[start : start + step]:
            start += step
        else:
            step >>= 4
    start -= 20
    return (
        (left, right) if start < 30 else ("…" + left[start : start + 200], "…" + right[start : start + 200])
    )


def describe_splits(sizes: Sequence[int], verdicts: Sequence[Verdict]) -> tuple[str, ...]:
    """`verdicts` compares the first group, which is the largest, with each of the others."""
    lines: dict[tuple[str, str], dict[int, str]] = {}
    for group, verdict in enumerate(verdicts, start=1):
        for path, ours, theirs in verdict.differences:
            lines.setdefault((path, ours), {}).setdefault(group, theirs)
    written = []
    for (path, ours), dissent in list(lines.items())[:MAX_DIFFERENCES]:
        counts = Counter({ours: sizes[0]})
        for group, verdict in enumerate(verdicts, start=1):
            if group in dissent:
                counts[dissent[group]] += sizes[group]
            elif _agrees_at(path, verdict):
                counts[ours] += sizes[group]
        values = [f"{_printable(value)} ({count})" for value, count in counts.most_common(_MEMBERS)]
        more = f" / {len(counts) - _MEMBERS} more" if len(counts) > _MEMBERS else ""
        written.append(f"{_printable(path)}: {' / '.join(values)}{more}")
    return tuple(written)


def _agrees_at(path: str, verdict: Verdict) -> bool:
    """Known only where all that differs is in other arguments of the same call."""
    parent = path.rpartition(".")[0]
    others = [difference.path for difference in verdict.differences]
    if path == "tool":
        return all("." in other for other in others)
    return bool(parent) and all(
        other.startswith(parent.partition(".")[0] + ".") and not path.startswith(other.partition(",")[0])
        for other in others
    )


def _printable(text: str) -> str:
    """One short line, with no control character or lone surrogate."""
    line = " ".join(text[: 4 * _WIDTH].split()) or '""'
    line = line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…"
    return "".join(character if character.isprintable() else "\ufffd" for character in line)
