"""Sorts a probe's answers into classes, without regard to when each came.

Sameness of prose is not transitive, so classes grown in order of arrival would make late answers look new.
Here the order is by count and then by digest, and the first few that match no earlier one lead a class each.
An answer is compared with leaders only, and once, so a pass costs a few comparisons for each probe.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from importlib.metadata import version

from ..compare import Comparer
from ..model import Decision, Json
from ..providers.shapes import json_bytes
from ..settings import CompareSettings

_LEADERS = 4
_METHOD = 2  # Raise it with a change to `_match`.
_SURELY_DIFFERENT, _LIKELY_DIFFERENT, _SAME = range(3)  # As they are stored.


@dataclass(frozen=True, slots=True)
class Sorted:
    """For each answer, in the order given."""

    classes: list[int]  # For the test. Answers that match no leader share one if they call the same tools.
    decisions: list[int]  # For flip rates, in which only sure flips count.
    examples: list[Decision | None]  # For each class: its leader, if it has one.


class Sorter:
    """Serves one probe. Its `comparisons` are stored, since prose takes seconds to compare all over again."""

    def __init__(self, comparer: Comparer, rules: str, tools: Mapping[str, Json], comparisons: Json) -> None:
        """`rules` names the comparer's settings. Comparisons that were made under others are dropped."""
        self.comparisons: Json = comparisons if comparisons.get("rules") == rules else {"rules": rules}
        self._comparer = comparer
        self._tools = tools

    def sort(self, answers: Sequence[Decision]) -> Sorted:
        counts = Counter(answers)
        digests = {answer: _digest(answer.to_json()) for answer in counts}
        left = sorted(counts, key=lambda answer: (-counts[answer], digests[answer]))
        examples: list[Decision | None] = []
        class_of: dict[Decision, int] = {}
        decision_of: dict[Decision, int] = {}  # The first leader that it does not surely differ from.
        remembered, self.comparisons = self.comparisons, {"rules": self.comparisons["rules"]}
        while left and len(examples) < _LEADERS:
            leader, *others = left
            known = remembered.get(digests[leader], {})
            same = self.comparisons[digests[leader]] = {}
            for other in others:
                digest = digests[other]
                same[digest] = known[digest] if digest in known else self._match(leader, other)
            decision = decision_of.setdefault(leader, len(examples))
            for other in others:
                if same[digests[other]] != _SURELY_DIFFERENT:
                    decision_of.setdefault(other, decision)
            left = [other for other in others if same[digests[other]] != _SAME]
            members = [leader, *(other for other in others if same[digests[other]] == _SAME)]
            class_of |= dict.fromkeys(members, len(examples))
            examples.append(leader)
        decision_of = {answer: number for number, answer in enumerate(left, _LEADERS)} | decision_of
        shapes: dict[object, int] = {}
        for answer in left:
            shape = (answer.refusal, frozenset(call.name for call in answer.tool_calls))
            class_of[answer] = shapes.setdefault(shape, _LEADERS + len(shapes))
        return Sorted(
            [class_of[answer] for answer in answers],
            [decision_of[answer] for answer in answers],
            examples + [None] * len(shapes),
        )

    def _match(self, one: Decision, other: Decision) -> int:
        comparison = self._comparer.compare((one, other), tools=self._tools)
        if comparison.sure_flip_rate:
            return _SURELY_DIFFERENT
        return _SAME if comparison.stability else _LIKELY_DIFFERENT


def rules_of(settings: CompareSettings) -> str:
    """Differs wherever a comparison might."""
    chosen = settings.model_dump(mode="json", include=set(CompareSettings.model_fields))
    return _digest([version("otel-consistency"), _METHOD, chosen])


def _digest(value: object) -> str:
    return blake2b(json_bytes(value), digest_size=6).hexdigest()
