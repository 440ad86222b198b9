"""The reliability report. A figure that can't be computed is None or left out, never 0."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any


class Method(StrEnum):
    """How Pass^k was found, best first."""

    MEASURED = "measured"
    ESTIMATED = "estimated"
    STRICT = "strict"


@dataclass(frozen=True, slots=True)
class Figure:
    """A ratio with its 95% interval."""

    value: float
    low: float
    high: float
    tasks: int

    def at_most(self, ceiling: float) -> "Figure":
        """The same, without the part of its interval that is known to be too high."""
        return replace(self, high=max(self.value, min(self.high, ceiling)))


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class PassHat:
    """Pass^k by one method, and how it compares with Mean@k."""

    method: Method
    pass_hat_k: Figure
    mean_at_k: Figure  # Of the same tasks.
    gap: Figure
    normalised: Figure | None


@dataclass(frozen=True, slots=True)
class AtK:
    k: int
    methods: tuple[PassHat, ...] = ()  # Best first.
    pass_at_k: Figure | None = None
    range: Range | None = None  # Holds Pass^k whatever the model, allowing for sampling error.
    same_decisions: Figure | None = None

    def by(self, method: Method) -> PassHat | None:
        return next((found for found in self.methods if found.method is method), None)

    @property
    def headline(self) -> PassHat | None:
        """Never `strict`, which is far too low on long runs."""
        return self.by(Method.MEASURED) or self.by(Method.ESTIMATED)


@dataclass(frozen=True, slots=True)
class Summary:
    """The main figures for some runs."""

    runs: int = 0
    tasks: int = 0
    steps_per_run: float | None = None
    mean_at_k: Figure | None = None
    flip_rate: Figure | None = None
    by_k: tuple[AtK, ...] = ()

    def at(self, k: int) -> AtK:
        return next((found for found in self.by_k if found.k == k), AtK(k))

    def to_json(self) -> dict[str, Any]:
        return _plain(self)


@dataclass(frozen=True, slots=True)
class Group:
    by: str  # "length", "tier" or "scenario"
    name: str
    summary: Summary


@dataclass(frozen=True, slots=True)
class SiteCost:
    site: str
    k: int
    gain: Figure  # The estimated Pass^k that it would win if the site never flipped.


@dataclass(frozen=True, slots=True)
class Compounding:
    target: float
    implied_step_rate: Figure | None
    needed_step_rate: float


@dataclass(frozen=True, slots=True)
class Recovery:
    runs: int  # Those that met a tool error.
    succeeded: Figure | None
    repeated: Figure | None  # The share that repeated the call. The rest changed course.
    succeeded_after_repeating: Figure | None
    succeeded_after_changing: Figure | None


@dataclass(frozen=True, slots=True)
class Failures:
    silent: int
    loud: int
    unknown: int
    silent_share: Figure | None


@dataclass(frozen=True, slots=True)
class Reliability(Summary):
    successes: int = 0
    replayed_runs: int = 0
    site_costs: tuple[SiteCost, ...] = ()  # Costliest first, at the largest k that has an estimate.
    groups: tuple[Group, ...] = ()
    compounding: Compounding | None = None
    recovery: Recovery | None = None
    failures: Failures = Failures(0, 0, 0, None)
    auroc: Figure | None = None
    withheld: Mapping[str, str] = field(default_factory=dict)  # Why a method has no figure.

    @property
    def failed_runs(self) -> int:
        return self.failures.silent + self.failures.loud + self.failures.unknown


def _plain(report: Summary) -> dict[str, Any]:
    def pruned(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in fields
            if value is not None
        }

    return asdict(report, dict_factory=pruned)
