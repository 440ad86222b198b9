"""What has been said of one step, and the patterns that it is in."""

from dataclasses import dataclass

from ... import patterns
from ...model import Decision, Mode
from ...patterns import Rule, feedback, listing
from ...store import Transaction
from ...store.tables.patterns import right_answer as marked_on_step
from ...store.tables.steps import Step
from .content import Answer, answers


@dataclass(frozen=True, slots=True)
class InPattern:
    id: str
    title: str


@dataclass(frozen=True, slots=True)
class OnReplay:
    patterns: list[InPattern]
    rules: list[Rule]  # Those that have joined some of its decisions.
    right: int | None  # The number of the right decision, counting from 1.
    seen: str  # To send back with feedback, which is refused if the decisions have been regrouped since.


@dataclass(frozen=True, slots=True)
class StepFeedback:
    by_mode: dict[Mode, OnReplay]
    right_answer: Answer | None
    is_own: bool  # It was marked on this step, and does not come from a pattern.


def feedback_on(tx: Transaction, step: Step) -> StepFeedback:
    right = patterns.right_answer(tx, step.id)
    by_mode = {mode: _on_replay(tx, step, mode, right) for mode in Mode}
    return StepFeedback(by_mode, answers([right])[0] if right else None, bool(marked_on_step(tx, step.id)))


def _on_replay(tx: Transaction, step: Step, mode: Mode, right: Decision | None) -> OnReplay:
    choices = feedback.choices(tx, step, mode)
    return OnReplay(
        patterns=[InPattern(each.name, each.title) for each in listing.of_step(tx, step.id, mode)],
        rules=feedback.rules_applied(tx, step, mode),
        right=next((each.number for each in choices if right in each.answers), None),
        seen=feedback.grouping(choices),
    )
