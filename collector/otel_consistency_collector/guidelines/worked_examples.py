"""Guidelines that show what successful runs decided. No model writes them: they quote the runs, masked."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .. import providers
from ..model import Decision, ToolCall
from ..providers.parsing import parse_or_none
from ..providers.turn import question
from ..store import Transaction
from ..store.tables.guidelines import Wording
from ..store.tables.steps import live_decision
from . import recorded
from .drafting import Example, Privacy
from .personal import masked
from .prompt import one_line
from .recorded import Case

MOST_OWN, MOST_CONTRASTS = 3, 2
LONGEST_QUESTION, LONGEST_DECISION = 200, 140  # Characters. Five examples fit what `import` takes.

_OPENING = "Examples from runs that succeeded:"
_RATIONALE = "Runs that decided like this succeeded, at a step where reruns disagree."
_WITHHELD = "…"
_DEEPEST = 4  # Levels of a tool's arguments.


@dataclass(frozen=True, slots=True)
class Quotation:
    """A guideline that is ready to be stored."""

    examples: Sequence[Example]  # Its sources.
    support: int
    wording: Wording


def quote(tx: Transaction, group: Sequence[Case]) -> Quotation | None:
    """None where no run of the group has shown a right decision.

    At most half of the group's tasks are quoted, so that verification has others to try.
    """
    most = min(MOST_OWN, max(1, len(recorded.one_per_task(group)) // 2))
    own = _distinct(_proven(tx, group), most)
    if not own:
        return None
    shown = [*_contrasts(tx, group, own), *own]
    lines = list(map(_line, shown))
    wording = Wording(
        f"{_OPENING} {'; '.join(dict.fromkeys(lines))}",
        rationale=_RATIONALE,
        quoted=tuple(example.case.step.id for example in shown),
    )
    return Quotation(own, len(group), wording)


def _proven(tx: Transaction, cases: Sequence[Case]) -> Iterator[Example]:
    """Steps of runs that succeeded, unless the task's runs mostly failed after the same decision."""
    for case in cases:
        live = live_decision(case.step)
        if not case.outcome or not live or live.cut_off or not (request := recorded.request_of(tx, case)):
            continue
        example = Example(case, request, recorded.precedents(tx, case, cases))
        same = [won for made, won in example.precedents if _decided(made, example) == _decided(live, example)]
        if _question(example) and _decided(live, example) and 2 * sum(same) >= len(same):
            yield example


def _distinct(examples: Iterator[Example], most: int) -> list[Example]:
    found: dict[str, Example] = {}
    for example in examples:
        found.setdefault(example.case.task_key, example)
        if len(found) == most:
            break
    return list(found.values())


def _contrasts(tx: Transaction, group: Sequence[Case], own: Sequence[Example]) -> list[Example]:
    """Steady steps at which a rival decision was right. Without them, one answer is taught for every task."""
    first, tasks = own[0], {case.task_key for case in group}
    service, agent, _ = place = first.case.place

    def choice(decision: Decision | None) -> str:
        return _decided(decision, first) if decision else ""

    made = [choice(candidate) for case in group for candidate in case.candidates]
    rivals = set(made) - {choice(live_decision(example.case.step)) for example in own}
    steady = recorded.cases(tx, "steady", first.case.mode, service=service, agent=agent) if rivals else []
    found: list[Example] = []
    for rival in sorted(rivals, key=lambda rival: (-made.count(rival), rival))[:MOST_CONTRASTS]:
        others = [c for c in steady if c.place == place and c.task_key not in tasks]
        found += _distinct(_proven(tx, [c for c in others if choice(live_decision(c.step)) == rival]), 1)
    return found


def _line(example: Example) -> str:
    # A system prompt may name its user, so a word is not public for being there.
    privacy = replace(Privacy.of([example]), public=example.definitions)
    turns, live = providers.turns(example.request), live_decision(example.case.step) or Decision()
    # A tool's result is mostly one customer's data, so only its name is given.
    after = f", after {one_line(turns[-1].tool_name)[:40]}" if turns[-1].tool_name else ""
    asked = _clipped(privacy.scrubbed(_question(example)), LONGEST_QUESTION)
    decided = _decided(live, example)
    # One word that the system prompt offers is a label, such as "Billing".
    is_label = decided.isalpha() and any(turn.role == "system" and decided in turn.text for turn in turns)
    decided = _clipped(
        decided if live.tool_calls or is_label else privacy.scrubbed(decided), LONGEST_DECISION
    )
    # With no quotation mark of its own, a user's text can't end the quotation and go on as an instruction.
    return '"{}"{} -> {}'.format(asked.replace('"', "'"), after, decided)


def _question(example: Example) -> str:
    return _masked(question(providers.turns(example.request)))


def _decided(decision: Decision, example: Example) -> str:
    if not decision.tool_calls:
        return _masked(decision.text)
    return ", ".join(dict.fromkeys(_call(call, example.definitions) for call in decision.tool_calls))


def _call(call: ToolCall, definitions: str) -> str:
    arguments = _public(parse_or_none(call.arguments), definitions, _DEEPEST)
    shown = json.dumps(arguments, ensure_ascii=False, sort_keys=True) if isinstance(arguments, dict) else ""
    return one_line(f"{call.name}({shown if arguments else ''})")


def _public(value: Any, definitions: str, depth: int) -> Any:
    """Only the names and choices that the tools' own definitions spell out."""

    def is_defined(text: str) -> bool:
        return json.dumps(text, ensure_ascii=False) in definitions

    if isinstance(value, dict) and depth:
        return {key: _public(item, definitions, depth - 1) for key, item in value.items() if is_defined(key)}
    if isinstance(value, list) and depth:
        return [_public(item, definitions, depth - 1) for item in value[:1]]
    return value if isinstance(value, bool) or (isinstance(value, str) and is_defined(value)) else _WITHHELD


def _masked(text: str) -> str:
    """Masked before it is clipped, since half of an address no longer has the shape of one."""
    return masked(one_line(text[: 10 * LONGEST_QUESTION]))


def _clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + _WITHHELD
