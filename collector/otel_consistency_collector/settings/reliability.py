"""Reliability options."""

from typing import Annotated

from pydantic import Field, field_validator

from .section import Section

MAX_K = 100


class ReliabilitySettings(Section):
    reliability_window_days: float = Field(
        default=7, gt=0, le=366, description="Days of runs that the reliability figures cover."
    )
    pass_ks: tuple[Annotated[int, Field(ge=1, le=MAX_K)], ...] = Field(
        default=(1, 2, 3, 4, 5),
        min_length=1,
        max_length=10,
        description="The values of k for which Pass^k is reported.",
    )
    pass_objective: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="The Pass^k, from 0 to 1, below which the alert fires. Without it there is no alert.",
    )
    pass_objective_k: int = Field(default=3, ge=1, le=MAX_K, description="The k of that objective.")
    completion_target: float = Field(
        default=0.9,
        gt=0,
        le=1,
        description="The share of runs that should succeed, for the per-step rate that this would need.",
    )

    @field_validator("pass_ks")
    @classmethod
    def _in_order(cls, ks: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(ks)))

    @property
    def reliability_window_seconds(self) -> float:
        return self.reliability_window_days * 86_400

    @property
    def reported_ks(self) -> tuple[int, ...]:
        """Includes the objective's k, since an alert on a figure that is never reported can't fire."""
        extra = () if self.pass_objective is None else (self.pass_objective_k,)
        return tuple(sorted({*self.pass_ks, *extra}))
