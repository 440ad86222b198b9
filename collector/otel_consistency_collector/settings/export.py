"""Where results go over OTLP."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from .ingest import OtlpProtocol
from .replay import Headers
from .section import Section, check_otlp_url


class ExportSettings(Section):
    results_endpoint: str | None = Field(
        default=None,
        description="An OTLP address to which scores are sent, as log events and metrics, with no content.",
    )
    results_protocol: OtlpProtocol = Field(
        default="http/protobuf", description="What results_endpoint speaks."
    )
    results_headers: Headers = Field(default={}, description="Headers sent to results_endpoint.")
    results_events: bool = Field(
        default=True, description="Send a gen_ai.evaluation.result event to results_endpoint for each score."
    )
    results_metrics_interval: float = Field(
        default=30, ge=0, description="Seconds between exports of the metrics to results_endpoint; 0 is off."
    )

    @field_validator("results_endpoint")
    @classmethod
    def _results_endpoint_is_a_url(cls, endpoint: str | None) -> str | None:
        return check_otlp_url(endpoint, "results_headers")

    @model_validator(mode="after")
    def _results_hold_something(self) -> Self:
        if self.results_endpoint and not (self.results_events or self.results_metrics_interval):
            raise ValueError(
                "results_endpoint would get nothing. Turn on results_events or results_metrics_interval"
            )
        return self
