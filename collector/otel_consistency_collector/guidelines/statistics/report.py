"""The report of a verification. It holds numbers, step ids and sites, and no text from any run."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

from ...estimate.arms import Interval, mean_share
from ...model import Json
from .evidence import Arm, Role, StepEvidence, flip_rate, gain, kept
from .verdict import Verdict


@dataclass(frozen=True, slots=True)
class Row:
    """One figure in the three arms, each with its 95% interval."""

    name: str
    steps: int
    guided: Interval
    without: Interval
    placebo: Interval


@dataclass(frozen=True, slots=True)
class StepRow:
    step: int
    role: str
    site: str
    counts: dict[str, list[int]]  # By arm, the candidates for each distinct decision.


@dataclass(frozen=True, slots=True)
class Report:
    verdict: Verdict
    reasons: tuple[str, ...]  # The gravest first.
    rows: tuple[Row, ...] = ()
    gain: Interval | None = None  # The fall in the flip rate of source and similar steps.
    gain_over_placebo: Interval | None = None
    steps: tuple[StepRow, ...] = ()
    tokens: int = 0

    @classmethod
    def of(cls, verdict: Verdict, reasons: Sequence[str], steps: Sequence[StepEvidence], tokens: int) -> Self:
        by_role = {role: [step for step in steps if step.role is role] for role in Role}
        flagged, steady = by_role[Role.SOURCE] + by_role[Role.SIMILAR], by_role[Role.STEADY]
        rows = [
            Row(f"Flip rate, {role} steps", len(group), *(flip_rate(group, arm) for arm in Arm))
            for role, group in by_role.items()
            if group
        ]
        if steady:
            rows.append(Row("Usual decision, steady steps", len(steady), *(kept(steady, arm) for arm in Arm)))
        if known := [step for step in flagged if step.failing]:
            shares = (mean_share([step.hits(arm, *step.failing) for step in known]) for arm in Arm)
            rows.append(Row("Decision known from failed runs", len(known), *shares))
        return cls(
            verdict,
            tuple(reasons),
            tuple(rows),
            gain(flagged, Arm.WITHOUT) if flagged else None,
            gain(flagged, Arm.PLACEBO) if flagged else None,
            tuple(
                StepRow(step.step, step.role.value, step.site, {a.value: list(step.counts[a]) for a in Arm})
                for step in steps
            ),
            tokens,
        )

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(
            Verdict(stored["verdict"]),
            tuple(stored["reasons"]),
            tuple(
                Row(row["name"], row["steps"], *(Interval(**row[arm]) for arm in Arm))
                for row in stored["rows"]
            ),
            stored["gain"] and Interval(**stored["gain"]),
            stored["gain_over_placebo"] and Interval(**stored["gain_over_placebo"]),
            tuple(StepRow(**step) for step in stored["steps"]),
            stored["tokens"],
        )
