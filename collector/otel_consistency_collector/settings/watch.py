"""Watch options."""

from pydantic import Field

from .section import Section


class WatchSettings(Section):
    probe_interval: float = Field(
        3600, ge=0, description="Seconds between passes of the provider watch; 0 is off."
    )
    probes: int = Field(40, ge=1, le=500, description="Probes for each endpoint and model.")
    canaries: bool = Field(
        True, description="Send tiny prompts of our own at each pass, to notice new weights."
    )
    probe_max_age_days: float = Field(
        30, gt=0, description="How long a probe's request and answers are kept, from when its step arrived."
    )
