"""Watch options."""

from pydantic import Field

from .section import Section


class WatchSettings(Section):
    probe_interval: float = Field(3600, ge=0, description="Seconds between passes over the probes; 0 is off.")
