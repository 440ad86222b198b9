"""Tells a release from ordinary variety. No I/O.

A run shows traits: its version, its tools, the sentences of its system prompt. A release is a trait that
comes and stays, or a regular one that goes. A name in a prompt does neither, nor do two versions that take
turns. Each is judged by how unlikely it is that so many runs went without it.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from math import log
from typing import Self

from ..model import Json

_UNLIKELY_BEFORE, _UNLIKELY_SINCE = log(1e-3), log(1e-9)
_GONE_SECONDS = 600  # Replicas send their spans in batches, so each can be silent for many runs in a row.
_ROLLOUT_SECONDS = 3600  # What goes this soon after a release went with it.
_COMMON = 0.15  # The share of runs that makes a trait more than one customer's.
_MOST_TRAITS = 2000


@dataclass(frozen=True, slots=True)
class Rule:
    runs: int  # That must show a trait before it counts.
    days: float
    free: int  # Releases in those days. Each further one needs twice the runs, which ends any stream of them.
    is_identifier: bool = False  # Then any new value is a release, and the end of an old one is none.


@dataclass(slots=True)
class _Trait:
    name: str
    first_run: int
    first_at: float
    last_run: int = 0
    last_at: float = 0
    runs: int = 0
    settled: bool = False  # It was announced, or was there all along.

    @property
    def share(self) -> float:
        """Of the runs from its first to its last. Never quite 1."""
        return self.runs / (self.last_run - self.first_run + 2)

    def log_chance_of_missing(self, runs: int) -> float:
        return runs * log(1 - self.share)


@dataclass(frozen=True, slots=True)
class Turnover:
    at: float
    came: list[str]  # The traits' names.
    went: list[str]
    previous: str  # The name of the last trait seen before those that came.


@dataclass(slots=True)
class Traits:
    """What one agent's runs have shown."""

    runs: int = 0
    seen: dict[str, _Trait] = field(default_factory=dict)
    releases: list[float] = field(default_factory=list)  # When the latest were noticed.

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        seen = {key: _Trait(**trait) for key, trait in stored.get("seen", {}).items()}
        return cls(**{**stored, "seen": seen})

    def to_json(self) -> Json:
        return asdict(self)

    def standing(self, seconds: float) -> set[str]:
        """The names of the common traits that were there from the first run, or for so long."""
        old = (t for t in self.seen.values() if not t.first_run or t.last_at - t.first_at >= seconds)
        return {trait.name for trait in old if trait.settled and trait.share >= _COMMON}

    def observe(self, shown: Mapping[str, str], at: float, rule: Rule) -> Turnover | None:
        """Take one more run. `shown` gives each trait's key and name."""
        for key, name in shown.items():
            trait = self.seen.setdefault(key, _Trait(name, self.runs, at))
            trait.last_run, trait.last_at, trait.runs = self.runs, at, trait.runs + 1
        self.runs += 1
        lately = sum(at - when < rule.days * 86_400 for when in self.releases)
        needed = rule.runs << max(0, lately - rule.free)
        came = self._arrivals(shown, needed, rule)
        went = self._departures(at, needed, came)
        self._trim()
        if not came and (rule.is_identifier or not went):
            return None
        self.releases = [*self.releases[-30:], at]
        older = (trait for key, trait in self.seen.items() if trait.settled and key not in shown)
        previous = max([*older, *went], key=lambda trait: trait.last_run, default=None)
        return Turnover(
            min(trait.first_at for trait in came) if came else max(trait.last_at for trait in went),
            [trait.name for trait in came],
            [trait.name for trait in went],
            previous.name if previous else "",
        )

    def _arrivals(self, shown: Mapping[str, str], needed: int, rule: Rule) -> list[_Trait]:
        ripe = [trait for key in shown if not (trait := self.seen[key]).settled and trait.runs >= needed]
        for trait in ripe:
            trait.settled = True
        if rule.is_identifier:
            return [trait for trait in ripe if trait.first_run]
        common = (trait for trait in ripe if trait.share >= _COMMON)
        return [trait for trait in common if trait.log_chance_of_missing(trait.first_run) < _UNLIKELY_BEFORE]

    def _departures(self, at: float, needed: int, came: list[_Trait]) -> list[_Trait]:
        """Those worth a word. All that are gone are forgotten, so that a roll-back is an arrival."""
        replaced_by, went = min((trait.first_run for trait in came), default=0), []
        for key, trait in list(self.seen.items()):
            absent = self.runs - 1 - trait.last_run
            if not trait.settled or absent < needed:
                continue
            if at - trait.last_at >= _GONE_SECONDS and trait.log_chance_of_missing(absent) < _UNLIKELY_SINCE:
                del self.seen[key]
                is_news = came or all(abs(trait.last_at - when) > _ROLLOUT_SECONDS for when in self.releases)
                if is_news and trait.share >= _COMMON:
                    went.append(trait)
            elif trait.last_run == replaced_by - 1:
                went.append(trait)
        return went

    def _trim(self) -> None:
        if len(self.seen) > _MOST_TRAITS:
            ranked = sorted(self.seen.items(), key=lambda item: (item[1].runs > 1, item[1].last_run))
            self.seen = dict(ranked[-_MOST_TRAITS * 3 // 4 :])
