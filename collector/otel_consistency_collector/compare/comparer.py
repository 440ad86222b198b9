"""Groups a step's candidates, and says what sets the groups apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from ..model import Comparison, Decision, Json, Kind
from ..settings import CompareSettings
from .grouping import CORE, grouped, place
from .kinds import kind_of
from .matching import Matcher
from .nodes import Node
from .plugins import comparator
from .reading import Reader
from .roles import Rules
from .verdict import TextPair, Verdict
from .wording import differences


class Comparer:
    """Holds only settings, so one serves every thread. Raises InputError for a rule that it doesn't know."""

    def __init__(self, settings: CompareSettings) -> None:
        self._rules = Rules(settings)
        self._comparator = comparator(settings.reply_comparator) if settings.reply_comparator else None

    def compare(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
    ) -> Comparison:
        return self.answers(candidates, tools=tools, live=live).comparison()

    def answers(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
    ) -> "Answers":
        """For a caller that can settle doubts before it asks for the comparison."""
        return Answers(candidates, live, Reader(self._rules, tools or {}, self._comparator))


class Answers:
    """The distinct answers of one step. Each is read once, and each pair is compared once."""

    def __init__(self, candidates: Sequence[Decision], live: Decision | None, reader: Reader) -> None:
        self._candidates = [candidate.essence() for candidate in candidates]
        counts = Counter(self._candidates)
        self._distinct = sorted(counts, key=lambda answer: _rank(answer, counts[answer]))
        self._weights = [counts[answer] for answer in self._distinct]
        self._whole = sum(not answer.cut_off for answer in self._distinct)
        self._live = live.essence() if live else None
        self._numbers = {answer: number for number, answer in enumerate(self._distinct)}
        if self._live:
            self._numbers.setdefault(self._live, len(self._numbers))
        self._trees: list[Node] = []
        for answer in self._numbers if len(self._numbers) > 1 else ():
            tree = reader.read(answer)
            # Equal trees become one, so that their prose and code are parsed once.
            self._trees.append(next((known for known in self._trees[:CORE] if known == tree), tree))
        self._matcher = Matcher({})
        self._verdicts: dict[tuple[int, int], Verdict] = {}

    def doubts(self) -> list[TextPair]:
        """The pairs of texts on which the comparison is unsure, the most doubtful first.

        Those of the live decision come last, so that a limit on rulings cuts them first.
        """
        core, live = range(min(self._whole, CORE)), len(self._distinct)
        verdicts = sorted((self._verdict(*pair) for pair in combinations(core, 2)), key=_certainty)
        if live < len(self._trees):
            verdicts += sorted((self._verdict(answer, live) for answer in core), key=_certainty)
        return list(dict.fromkeys(pair for verdict in verdicts for pair in verdict.doubts))

    def settle(self, rulings: Mapping[TextPair, bool]) -> None:
        """Take a judge's word on doubtful pairs: True for the same decision."""
        self._matcher = Matcher(rulings)
        self._verdicts.clear()

    def comparison(self) -> Comparison:
        groups = grouped(self._weights, self._whole, self._verdict)
        group_of = {answer: number for number, group in enumerate(groups) for answer in group}
        found = [group_of[self._numbers[candidate]] for candidate in self._candidates]
        labels: dict[int | None, int] = {group: label for label, group in enumerate(dict.fromkeys(found))}
        live = None
        if self._live:
            number = self._numbers[self._live]
            live = group_of[number] if number in group_of else place(number, groups, self._verdict)
        sizes = [sum(self._weights[answer] for answer in group) for group in groups]
        splits = [self._split(groups[0], group) for group in groups[1:]]
        return Comparison(
            tuple(labels[group] for group in found),
            self._kind(),
            differences(sizes, splits),
            labels.get(live),
        )

    def _verdict(self, one: int, other: int) -> Verdict:
        """The lower number is always on the left."""
        pair = (one, other) if one < other else (other, one)
        if pair not in self._verdicts:
            self._verdicts[pair] = self._matcher.match(self._trees[pair[0]], self._trees[pair[1]])
        return self._verdicts[pair]

    def _split(self, ours: list[int], theirs: list[int]) -> Verdict:
        """The firmest reason that two groups are two, with the first group's values on the left."""
        pairs = [(x, y) for x in ours[:CORE] for y in theirs[:CORE]]
        one, other = max(pairs, key=lambda pair: (self._verdict(*pair).match, self._verdict(*pair).closeness))
        return self._verdict(one, other) if one < other else self._verdict(one, other).mirrored()

    def _kind(self) -> Kind:
        """A cut-off answer may not have shown its kind yet."""
        kinds = {kind_of(answer) for answer in self._distinct[: self._whole or None]} or {Kind.PROSE}
        return kinds.pop() if len(kinds) == 1 else Kind.MIXED


def _certainty(verdict: Verdict) -> tuple[bool, float]:
    """A split between close texts is the likeliest mistake, and then a join between distant ones."""
    return verdict.joins, verdict.closeness if verdict.joins else -verdict.closeness


def _rank(answer: Decision, count: int) -> tuple[object, ...]:
    """Whole answers come first, and the commonest of them. Of cut ones, those that got furthest."""
    calls = [(call.name, call.arguments) for call in answer.tool_calls]
    length = len(answer.text) + sum(len(arguments) for _, arguments in calls)
    return answer.cut_off, -length if answer.cut_off else -count, answer.text, calls, answer.refusal
