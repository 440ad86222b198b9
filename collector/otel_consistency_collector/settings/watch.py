"""Watch options."""

from pydantic import Field

from .section import Section


class WatchSettings(Section):
    probe_interval: float = Field(3600, ge=0, description="Seconds between passes over the probes; 0 is off.")
    probes: int = Field(40, ge=1, le=500, description="Probes for each endpoint and model.")
    probe_max_age_days: float = Field(
        30, gt=0, description="How long a probe's request and answers are kept, from when its step arrived."
    )
