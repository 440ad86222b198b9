"""The distinct answers of one step, the rules' verdict on each pair, and the comparison that follows."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

from ..model import Comparison, Decision, Kind
from .differences import describe_splits
from .grouping import ALL_PAIRS_UP_TO, Verdicts, closest_group, group_answers
from .kinds import kind_of
from .matching import match_trees
from .nodes import Node
from .reading import Reader
from .verdict import SAME, Match, Verdict


class Answers:
    """Numbers a step's distinct answers, commonest first. Each is read once, and each pair compared once.

    The live decision gets the last number, unless it equals a candidate.
    """

    def __init__(self, candidates: Sequence[Decision], live: Decision | None, reader: Reader) -> None:
        counts = Counter(candidate.essence() for candidate in candidates)
        self.decisions = sorted(counts, key=lambda answer: _rank(answer, counts[answer]))
        self._counts = [counts[answer] for answer in self.decisions]
        self._complete = sum(not answer.cut_off for answer in self.decisions)
        if live and live.essence() not in counts:
            self.decisions.append(live.essence())
        numbers = {answer: number for number, answer in enumerate(self.decisions)}
        self.candidates = [numbers[candidate.essence()] for candidate in candidates]
        self.live = numbers[live.essence()] if live else None
        self._trees: list[Node] = []
        for answer in self.decisions if len(self.decisions) > 1 else ():
            tree = reader.read(answer)
            # Equal trees become one, so that their prose and code are parsed once.
            self._trees.append(next((each for each in self._trees[:ALL_PAIRS_UP_TO] if each == tree), tree))
        self._verdicts: dict[tuple[int, int], Verdict] = {}

    def tree(self, answer: int) -> Node:
        """How an answer was read. A lone answer is never read."""
        return self._trees[answer]

    def verdict(self, one: int, other: int) -> Verdict:
        """The rules' verdict on two answers. The lower number is always on the left."""
        if one == other:
            return SAME
        pair = (one, other) if one < other else (other, one)
        if pair not in self._verdicts:
            verdict = match_trees(self._trees[pair[0]], self._trees[pair[1]])
            if verdict.match is Match.SAME and (self.decisions[one].cut_off or self.decisions[other].cut_off):
                verdict = verdict._replace(match=Match.LIKELY_SAME)  # What was cut might have differed.
            self._verdicts[pair] = verdict
        return self._verdicts[pair]

    def fully_compared(self) -> list[int]:
        """The complete answers that are compared with each other, the live decision last."""
        numbers = list(range(min(self._complete, ALL_PAIRS_UP_TO)))
        if self.live == len(self._counts) and not self.decisions[-1].cut_off:
            numbers.append(self.live)
        return numbers

    def comparison(self, verdict: Verdicts | None = None) -> Comparison:
        """Groups the candidates by the rules' verdicts, or by those given."""
        verdict = verdict or self.verdict
        groups = group_answers(self._counts, self._complete, verdict)
        group_of: dict[int, int | None] = {each: at for at, group in enumerate(groups) for each in group}
        if self.live is not None and self.live not in group_of:
            group_of[self.live] = closest_group(self.live, groups, verdict)
        found = [group_of[answer] for answer in self.candidates]
        labels = {group: label for label, group in enumerate(dict.fromkeys(found))}

        @cache
        def is_sure(one: int, other: int) -> bool:
            """Whether a sure verdict bears the grouping of two answers out."""
            ours, theirs = group_of[one], group_of[other]
            pairs = [(one, other)]
            if (
                ours is not None
                and theirs is not None
                and one != other
                and max(one, other) >= ALL_PAIRS_UP_TO
            ):
                pairs = [(one, groups[theirs][0]), (other, groups[ours][0])]  # Those that were compared.
            return all(verdict(*pair).sure and verdict(*pair).joins == (ours == theirs) for pair in pairs)

        positions = list(enumerate(self.candidates))
        sizes = [sum(self._counts[answer] for answer in group) for group in groups]
        return Comparison(
            groups=tuple(labels[group] for group in found),
            kind=self._kind(),
            differences=describe_splits(sizes, [_split(groups[0], group, verdict) for group in groups[1:]]),
            live_group=None if self.live is None else labels.get(group_of[self.live]),
            unsure_pairs=tuple(
                (at, later) for (at, x), (later, y) in combinations(positions, 2) if not is_sure(x, y)
            ),
            unsure_of_live=tuple(
                at for at, answer in positions if self.live is not None and not is_sure(answer, self.live)
            ),
        )

    def _kind(self) -> Kind:
        """The candidates' kind. A cut-off answer may not have shown its own yet."""
        shown = self.decisions[: self._complete or len(self._counts)]
        kinds = {kind_of(answer) for answer in shown} or {Kind.PROSE}
        return kinds.pop() if len(kinds) == 1 else Kind.MIXED


def _split(ours: list[int], theirs: list[int], verdict: Verdicts) -> Verdict:
    """The firmest reason that two groups are two, with the first group's values on the left."""
    pairs = [(x, y) for x in ours[:ALL_PAIRS_UP_TO] for y in theirs[:ALL_PAIRS_UP_TO]]
    one, other = max(pairs, key=lambda pair: (verdict(*pair).match, verdict(*pair).closeness))
    return verdict(one, other) if one < other else verdict(one, other).mirrored()


def _rank(answer: Decision, count: int) -> tuple[object, ...]:
    """Complete answers come first, and the commonest of them. Of cut ones, those that got furthest."""
    calls = [(call.name, call.arguments) for call in answer.tool_calls]
    length = len(answer.text) + sum(len(arguments) for _, arguments in calls)
    return answer.cut_off, -length if answer.cut_off else -count, answer.text, calls, answer.refusal
