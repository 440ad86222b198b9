"""How a run ended, as something other than its own tag says it, and which of several such reports stands."""

import math
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self


class OutcomeSource(StrEnum):
    """In rising order of precedence."""

    ROOT_SPAN = "root_span"
    RUN_SPAN = "run_span"  # That of `run()`, whose exception a handler above it may have caught.
    ATTRIBUTE = "attribute"
    EVALUATION = "evaluation"
    REPORTED = "reported"  # By `agent_consistency.outcome`, the route or the command.


_RANKS = {source.value: rank for rank, source in enumerate(OutcomeSource)}


def precedence(source: str, at: float, success: bool) -> tuple[int, float, bool]:
    """The greatest stands: the best source, then its latest word, then a failure.

    So the order in which telemetry arrives changes nothing. Of reported outcomes that tie, the last stands.
    """
    return _RANKS[source], at, source != OutcomeSource.REPORTED and not success


@dataclass(frozen=True, slots=True, kw_only=True)
class OutcomeReport:
    """An outcome, with whatever ids may lead to its run."""

    source: OutcomeSource
    success: bool | None  # None where the value could not be read.
    at: float  # Unix seconds.
    run_id: str = ""
    trace_id: bytes = b""
    span_id: bytes = b""
    parent_id: bytes = b""  # Of that span. A log record does not give it.
    conversation_id: str = ""
    response_id: str = ""


_BOUND = re.compile(r"(<=|>=)?\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)")
_LABEL = re.compile(r"[^\d\s<>=≤≥+.-]")  # How one starts, and a mistyped bound does not.
_PASSING = frozenset({"success", "succeeded", "pass", "passed", "correct", "true", "yes"})
_FAILING = frozenset({"failure", "failed", "fail", "incorrect", "false", "no"})
_TOLERANCE = 1e-6  # A score may have been a 32-bit float.


@dataclass(frozen=True, slots=True)
class PassMark:
    """Which values are a success: those within a bound, or some labels, or else the usual words for one."""

    bound: float | None = None
    is_ceiling: bool = False
    labels: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, text: str | None) -> Self:
        """Raises ValueError."""
        if text is None:
            return cls()
        text = text.strip().casefold()
        if found := _BOUND.fullmatch(text):
            if not found[1] and float(found[2]) == 0:
                raise ValueError("write <=0 if 0 is a success, as in an exit status, or else >=0")
            return cls(float(found[2]), found[1] == "<=")
        labels = frozenset(label.strip() for label in text.split(","))
        if not all(_LABEL.match(label) for label in labels):
            raise ValueError(
                "write the lowest passing score (0.8), the highest (<=0.2), or labels (good,fair)"
            )
        return cls(labels=labels)

    def passes(self, value: str) -> bool | None:
        """None where it can't tell. A number needs a bound: 1 tops one scale and is the foot of another."""
        value = value.strip().casefold()
        is_number = bool((found := _BOUND.fullmatch(value)) and not found[1])
        if self.bound is not None:
            if not is_number or not math.isfinite(score := float(value)):
                return None
            margin = self.bound - score if self.is_ceiling else score - self.bound
            return margin >= -_TOLERANCE * abs(self.bound)
        if not value or is_number:
            return None
        if self.labels:
            return value in self.labels
        return True if value in _PASSING else False if value in _FAILING else None
