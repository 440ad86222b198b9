"""Turns verdicts on pairs into groups.

Sameness is not transitive: "I'll refund you" agrees with a refund of 100 and with one of 1000. So the closest
pairs are joined first, and never across a conflict. Answers are numbered in an order of their own, which
makes the result independent of the order of the candidates.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

from .verdict import Verdict

Verdicts = Callable[[int, int], Verdict]

CORE = 12  # The first answers are compared with each other. Later ones are placed among them, in less time.
_WITNESSES = 4  # The members of a group with which a late answer is compared.


def grouped(weights: Sequence[int], whole: int, verdict: Verdicts) -> list[list[int]]:
    """Groups answers that were each given `weights` times, heaviest group first.

    The answers from `whole` on were cut off. They join a group, but never bridge two.
    """
    core = range(min(whole, CORE))
    group_of = {answer: [answer] for answer in core}
    links = [pair for pair in combinations(core, 2) if verdict(*pair).joins]
    for one, other in sorted(links, key=lambda pair: (verdict(*pair).match, -verdict(*pair).closeness)):
        ours, theirs = group_of[one], group_of[other]
        if ours is not theirs and not any(verdict(x, y).parts for x in ours for y in theirs):
            ours += theirs
            group_of.update(dict.fromkeys(theirs, ours))

    def heaviest_first(groups: list[list[int]]) -> list[list[int]]:
        return sorted(groups, key=lambda group: -sum(weights[answer] for answer in group))

    groups = heaviest_first([sorted(group) for answer, group in group_of.items() if answer == min(group)])
    for answer in range(len(core), len(weights)):
        if (group := place(answer, groups, verdict)) is None:
            groups.append([answer])
        else:
            groups[group].append(answer)
    return heaviest_first(groups)


def place(answer: int, groups: Sequence[Sequence[int]], verdict: Verdicts) -> int | None:
    """The closest group that the answer doesn't conflict with. Of equally close ones, the first."""
    best, best_closeness = None, -1.0
    for number, group in enumerate(groups):
        witnesses = [member for at, member in enumerate(group) if member < CORE or at < _WITNESSES]
        verdicts = [verdict(member, answer) for member in witnesses]
        closeness = max((each.closeness for each in verdicts if each.joins), default=-1)
        if closeness > best_closeness and not any(each.parts for each in verdicts):
            best, best_closeness = number, closeness
    return best
