"""What a judge is shown, and how its groups are merged with the rules' verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from ..model import Comparison, Decision
from .answers import Answers
from .differences import from_first_difference
from .verdict import Difference, Match, Verdict


def answers_to_judge(answers: Answers) -> list[Decision]:
    """The answers between which the rules are unsure, or none. Of those that are surely the same, one."""
    return [answers.decisions[members[0]] for members in _unsure_classes(answers)]


def merge_judgement(answers: Answers, groups: Sequence[int | None], *, judge: str) -> Comparison:
    """The comparison in which a judge's groups settle the unsure pairs, and no sure verdict changes.

    `groups` has a label for each of `answers_to_judge`, or None for one that the judge didn't see. A group
    that holds two surely different answers is shown to be wrong, so the pairs inside it stay unsure.
    """
    classes = _unsure_classes(answers)
    label_of = {
        answer: label
        for members, label in zip(classes, groups, strict=True)
        for answer in members
        if label is not None
    }
    pairs = list(combinations(sorted(label_of), 2))
    disproved = {
        label_of[one]
        for one, other in pairs
        if label_of[one] == label_of[other] and answers.verdict(one, other).match is Match.DIFFERENT
    }
    settled: dict[tuple[int, int], Verdict] = {}
    for one, other in pairs:
        estimate = answers.verdict(one, other)
        if estimate.sure:
            continue
        if label_of[one] != label_of[other]:
            texts = from_first_difference(_text(answers.decisions[one]), _text(answers.decisions[other]))
            reasons = estimate.differences or (Difference("judged", *texts),)
            settled[one, other] = Verdict(Match.DIFFERENT, estimate.closeness, reasons)
        elif label_of[one] not in disproved:
            settled[one, other] = Verdict(Match.SAME, estimate.closeness)

    def verdict(one: int, other: int) -> Verdict:
        return settled.get((min(one, other), max(one, other))) or answers.verdict(one, other)

    return replace(answers.comparison(verdict), judge=judge if settled else None)


def _unsure_classes(answers: Answers) -> list[list[int]]:
    """The classes of surely equal answers that have an unsure pair with another class."""
    classes: list[list[int]] = []
    for answer in answers.fully_compared():
        for members in classes:
            if all(answers.verdict(member, answer).match is Match.SAME for member in members):
                members.append(answer)
                break
        else:
            classes.append([answer])
    return [
        ours
        for ours in classes
        if any(not answers.verdict(x, y).sure for theirs in classes for x in ours for y in theirs)
    ]


def _text(decision: Decision) -> str:
    return " ".join(call.name + call.arguments for call in decision.tool_calls) or decision.text
