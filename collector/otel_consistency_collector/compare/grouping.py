"""Turns verdicts on pairs of answers into groups.

Sameness is not transitive: "I'll refund you" agrees with a refund of 100 and with one of 1000. So sure pairs
are joined first, then the closest, and never across a conflict. Answers are numbered by frequency and text,
which makes the result independent of the order of the candidates.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

from .verdict import Match, Verdict

Verdicts = Callable[[int, int], Verdict]

ALL_PAIRS_UP_TO = 12  # Distinct answers. Later ones are placed among the groups of these, in less time.
_COMPARED_MEMBERS = 4  # Of a group, when a later answer is placed.


def group_answers(counts: Sequence[int], complete: int, verdict: Verdicts) -> list[list[int]]:
    """Groups answers that were each given `counts` times, largest group first.

    The answers from `complete` on were cut off. They join a group, but never bridge two.
    """
    first = range(min(complete, ALL_PAIRS_UP_TO))
    group_of = {answer: [answer] for answer in first}
    links = [pair for pair in combinations(first, 2) if verdict(*pair).joins]
    for one, other in sorted(links, key=lambda pair: (verdict(*pair).match, -verdict(*pair).closeness)):
        ours, theirs = group_of[one], group_of[other]
        # An estimate can't undo a sure link.
        conflict = Match.DIFFERENT if verdict(one, other).sure else Match.LIKELY_DIFFERENT
        if ours is not theirs and all(verdict(x, y).match < conflict for x in ours for y in theirs):
            ours += theirs
            group_of.update(dict.fromkeys(theirs, ours))

    def largest_first(groups: list[list[int]]) -> list[list[int]]:
        return sorted(groups, key=lambda group: -sum(counts[answer] for answer in group))

    groups = largest_first([sorted(group) for answer, group in group_of.items() if answer == min(group)])
    for answer in range(len(first), len(counts)):
        if (group := closest_group(answer, groups, verdict)) is None:
            groups.append([answer])
        else:
            groups[group].append(answer)
    return largest_first(groups)


def closest_group(answer: int, groups: Sequence[Sequence[int]], verdict: Verdicts) -> int | None:
    """The closest group that the answer doesn't conflict with. Of equally close ones, the first."""
    best, best_rank = None, (False, -1.0)
    for number, group in enumerate(groups):
        members = [each for at, each in enumerate(group) if each < ALL_PAIRS_UP_TO or at < _COMPARED_MEMBERS]
        verdicts = [verdict(member, answer) for member in members]
        rank = max(((each.sure, each.closeness) for each in verdicts if each.joins), default=(False, -1.0))
        conflict = Match.DIFFERENT if rank[0] else Match.LIKELY_DIFFERENT
        if rank > best_rank and all(each.match < conflict for each in verdicts):
            best, best_rank = number, rank
    return best
