"""Guidelines that say the same, and guidelines that say different things about one situation."""

import re
from collections.abc import Iterable

from ..compare import Comparer
from ..model import Decision
from ..settings import CompareSettings
from ..store.tables.guidelines import Guideline, Status, Wording
from .words import overlap, terms

_NEARLY_THE_SAME = 0.75
_SAME_SITUATION = 0.6
# The few words, and the numbers, that turn an instruction round.
_PIVOT = re.compile(r"\b(?:not|never|no|avoid|without|unless|before|after|instead|only|\d+)\b|n['’]t\b")
_NEGATIONS = ("never", "no", "avoid", "n't", "n’t")


def duplicate_of(new: Guideline, others: Iterable[Guideline]) -> Guideline | None:
    """Rejected ones count too, so that a refusal does not have to be repeated."""
    peers = (other for other in others if (other.service, other.agent) == (new.service, new.agent))
    return next((other for other in peers if _agree(new.wording, other.wording)), None)


def conflicts(guideline: Guideline, others: Iterable[Guideline]) -> list[Guideline]:
    """Those that one run could get with it, and that advise otherwise. It is for the reviewer to judge."""
    ours = guideline.wording
    return [
        other
        for other in others
        if other.id != guideline.id
        and other.status in (Status.PENDING, Status.APPROVED)
        and _share_agents(guideline, other)
        and not (ours.quoted and other.wording.quoted)  # Both show only what succeeded.
        and max(overlap(ours.trigger, other.wording.trigger), overlap(ours.content, other.wording.content))
        >= _SAME_SITUATION
        and not _agree(ours, other.wording)
    ]


def _share_agents(one: Guideline, other: Guideline) -> bool:
    pairs = ((one.service, other.service), (one.agent, other.agent))
    return all(ours is None or theirs is None or ours == theirs for ours, theirs in pairs)


def _agree(one: Wording, other: Wording) -> bool:
    if one.content == other.content:
        return True
    if one.quoted or other.quoted:  # Examples share most of their words even where their answers differ.
        return False
    if overlap(one.content, other.content) < _NEARLY_THE_SAME or not _same_course(one.content, other.content):
        return False
    return (
        Comparer(CompareSettings.model_validate({}))
        .compare([Decision(one.content), Decision(other.content)])
        .stability
        == 1
    )


def _same_course(one: str, other: str) -> bool:
    """Both have the same pivots, and neither moves a term across one or puts another in its place."""
    (pivots, parts), (other_pivots, other_parts) = _cut(one), _cut(other)
    return pivots == other_pivots and all(
        ours <= theirs or theirs <= ours for ours, theirs in zip(parts, other_parts, strict=True)
    )


def _cut(text: str) -> tuple[list[str], list[frozenset[str]]]:
    text = text.casefold()
    pivots = ["not" if pivot in _NEGATIONS else pivot for pivot in _PIVOT.findall(text)]
    return pivots, [terms(part) for part in _PIVOT.split(text)]
