"""How a step's candidates parted, without their text, and what same-decision rules make of that. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import combinations
from math import comb
from typing import Self

from ..compare import Comparer
from ..compare.forks import Fork, Parting, partings
from ..model import Comparison, Decision, Json


def digest(*texts: str) -> str:
    return blake2b("\0".join(texts).encode(errors="surrogatepass"), digest_size=6).hexdigest()


def fork_key(fork: Fork) -> str:
    return digest(fork.title)


def answer_key(answer: Decision) -> str:
    calls = sorted(call.canonical().hex() for call in answer.tool_calls)
    return digest(*calls) if calls else digest("", *answer.text.split())


@dataclass(frozen=True, slots=True)
class SameDecisions:
    """The rules in force at one site. They hold digests and no text, so a file may carry them."""

    forks: frozenset[str] = frozenset()
    answers: tuple[frozenset[str], ...] = ()  # Each holds answers that are one decision.

    def __bool__(self) -> bool:
        return bool(self.forks or self.answers)

    def to_json(self) -> Json:
        return {"forks": sorted(self.forks), "answers": [sorted(each) for each in self.answers]}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(frozenset(stored.get("forks", ())), tuple(map(frozenset, stored.get("answers", ()))))

    def correct(
        self,
        comparison: Comparison,
        comparer: Comparer,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
        question: str = "",
    ) -> Comparison:
        """The comparison of these candidates, with the groups joined that the rules call one decision."""
        if not self or not is_split(comparison, live):
            return comparison
        answers = comparer.answers(candidates, tools=tools, live=live, question=question)
        split = Split.of(candidates, live, comparison, partings(answers, comparison, tools or {}))
        return replace(split.corrected(self), differences=comparison.differences)


def is_split(comparison: Comparison, live: Decision | None) -> bool:
    return len(set(comparison.groups)) > 1 or (live is not None and comparison.live_group is None)


@dataclass(frozen=True, slots=True)
class Split:
    """Groups are numbered as before any rule. A live decision that is in none comes after them."""

    comparison: Comparison
    answers: list[list[str]]  # The digests of each group's answers.
    forks: list[tuple[int, int, str]]  # As `Parting`, with the fork's key.

    @classmethod
    def of(
        cls,
        candidates: Sequence[Decision],
        live: Decision | None,
        comparison: Comparison,
        found: Iterable[Parting],
    ) -> Self:
        answers: list[set[str]] = [set() for _ in set(comparison.groups)]
        for candidate, group in zip(candidates, comparison.groups, strict=True):
            answers[group].add(answer_key(candidate))
        if live and comparison.live_group is None:
            answers.append({answer_key(live)})
        forks = [(first, second, fork_key(fork)) for first, second, fork in found]
        return cls(replace(comparison, differences=()), [sorted(each) for each in answers], forks)

    def to_json(self) -> Json:
        return {"comparison": self.comparison.to_json(), "answers": self.answers, "forks": self.forks}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        forks = [(first, second, key) for first, second, key in stored["forks"]]
        return cls(Comparison.from_json(stored["comparison"]), stored["answers"], forks)

    def joined(self, rules: SameDecisions) -> list[int]:
        """For each group, the first group that it is one decision with.

        Groups join only if the rules cover every pair among them: a reply that is ruled the same as a
        refund must not make two refunds of different amounts the same.
        """
        between, leader = self._between(), list(range(len(self.answers)))

        def is_same(one: int, other: int) -> bool:
            keys = between.get((min(one, other), max(one, other)))
            return bool(keys and keys <= rules.forks) or any(
                not same.isdisjoint(self.answers[one]) and not same.isdisjoint(self.answers[other])
                for same in rules.answers
            )

        sizes = Counter(self.comparison.groups)
        # The largest first, so that the order of the candidates matters as little as it can.
        for one, other in combinations(sorted(leader, key=lambda at: (-sizes[at], self.answers[at])), 2):
            ours, theirs = ([at for at, own in enumerate(leader) if own == leader[x]] for x in (one, other))
            if ours != theirs and all(is_same(x, y) for x in ours for y in theirs):
                for at in ours + theirs:
                    leader[at] = min(ours + theirs)
        return leader

    def corrected(self, rules: SameDecisions) -> Comparison:
        was, leader = self.comparison, self.joined(rules)
        labels = {group: at for at, group in enumerate(dict.fromkeys(leader[own] for own in was.groups))}
        live = len(set(was.groups)) if was.live_group is None else was.live_group

        def is_ruled(one: int, other: int) -> bool:
            return one != other and max(one, other) < len(leader) and leader[one] == leader[other]

        return replace(
            was,
            groups=tuple(labels[leader[own]] for own in was.groups),
            live_group=labels.get(leader[live]) if live < len(leader) else None,
            unsure_pairs=tuple(
                (x, y) for x, y in was.unsure_pairs if not is_ruled(was.groups[x], was.groups[y])
            ),
            unsure_of_live=tuple(at for at in was.unsure_of_live if not is_ruled(was.groups[at], live)),
        )

    def shares(self, rules: SameDecisions) -> dict[str, float]:
        """For each fork, the share of pairs that it parts. A pair with several forks is shared among them."""
        sizes, leader = Counter(self.comparison.groups), self.joined(rules)
        shares = dict.fromkeys((key for *_, key in self.forks), 0.0)
        for (one, other), keys in self._between().items():
            if leader[one] != leader[other]:
                for key in (left := keys - rules.forks):
                    shares[key] += sizes[one] * sizes[other] / comb(sizes.total(), 2) / len(left)
        return shares

    def keys_among(self, groups: Collection[int]) -> list[str]:
        return [key for first, second, key in self.forks if first in groups and second in groups]

    def _between(self) -> dict[tuple[int, int], set[str]]:
        between: dict[tuple[int, int], set[str]] = defaultdict(set)
        for first, second, key in self.forks:
            between[min(first, second), max(first, second)].add(key)
        return between
