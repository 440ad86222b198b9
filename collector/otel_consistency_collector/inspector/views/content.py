"""Prompts and answers, laid out for reading."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ... import providers
from ...model import Comparison, Decision, Request, ToolCall
from ...providers.turn import Role
from ..marking import Marked, marked

MOST_TURNS = 200
LONGEST_TURN = 20_000  # Characters.
_CONTEXT = 300_000  # Characters of all turns together. The latest are served first.
_SHORTEST_TURN = 300
_LONGEST_JSON = 50_000
_EXACT_DIGITS = 16


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str  # With its tool calls written out.
    cut: int  # Characters left out at the end.
    tool_name: str
    is_error: bool


@dataclass(frozen=True, slots=True)
class Context:
    """A request, shortened where it is very long."""

    messages: list[Message]
    left_out: int  # Messages that are not shown, after the system prompt.
    tools: list[str]
    temperature: float | None


@dataclass(frozen=True, slots=True)
class Answer:
    decision: Decision  # As the model gave it.
    shown: Marked


@dataclass(frozen=True, slots=True)
class CandidateGroup:
    """Candidates that are the same decision."""

    size: int
    is_live: bool
    answer: Answer  # Its first, marked against the largest group. That one is marked against the next.
    variants: list[Answer]  # The same decision in other words.


def context_of(request: Request, most: int = MOST_TURNS) -> Context:
    turns = providers.turns(request)
    left_out = max(0, len(turns) - most)
    opening = 1 if left_out and most > 2 and turns[0].role == "system" else 0
    messages, room = [], _CONTEXT
    for turn in reversed(turns[:opening] + turns[opening + left_out :]):
        said = _tidy(turn.text, sort=False) if turn.role == "tool" else turn.text
        text = "\n".join(filter(None, [said, *map(_call, turn.tool_calls)]))
        shown = text[: max(_SHORTEST_TURN, min(LONGEST_TURN, room))]
        room -= len(shown)
        messages.append(Message(turn.role, shown, len(text) - len(shown), turn.tool_name, turn.is_error))
    return Context(messages[::-1], left_out, list(providers.tools(request)), providers.temperature(request))


def answers(decisions: Sequence[Decision]) -> list[Answer]:
    """Marked against the first."""
    texts = ["\n".join(map(_call, each.tool_calls)) or _tidy(each.text) for each in decisions]
    return list(map(Answer, decisions, marked(texts))) if texts else []


def grouped(
    candidates: Sequence[Decision], comparison: Comparison, live: Decision | None
) -> tuple[list[CandidateGroup], Answer | None]:
    """The groups, largest first. Also the live decision, marked, if it is in none of them."""
    sizes = Counter(comparison.groups).most_common()
    members = [
        list(dict.fromkeys(c for c, own in zip(candidates, comparison.groups, strict=True) if own == number))
        for number, _ in sizes
    ]
    stray = [live] if live and comparison.live_group is None else []
    leading = answers([first for first, *_ in members] + stray)
    groups = [
        CandidateGroup(size, number == comparison.live_group, answer, [answers([one])[0] for one in rest])
        for (number, size), answer, (_, *rest) in zip(sizes, leading, members, strict=False)
    ]
    return groups, leading[-1] if stray else None


def _call(call: ToolCall) -> str:
    return f"{call.name}({_tidy(call.arguments)})"


def _tidy(text: str, sort: bool = True) -> str:
    """JSON with a field to a line, so that spacing and the order of keys are not marked as differences."""
    if len(text) > _LONGEST_JSON or not text.lstrip().startswith(("{", "[")):
        return text
    try:
        value = json.loads(text, parse_float=_exact_number, object_pairs_hook=_exact_object)
        return json.dumps(value, indent=2, ensure_ascii=False, sort_keys=sort, allow_nan=False)
    except (ValueError, RecursionError):
        return text


def _exact_number(digits: str) -> float:
    if len(digits) > _EXACT_DIGITS:
        raise ValueError("rounding could hide a difference")
    return float(digits)


def _exact_object(fields: list[tuple[str, object]]) -> dict[str, object]:
    if len(found := dict(fields)) < len(fields):
        raise ValueError("a repeated key would vanish")
    return found
