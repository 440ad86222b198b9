"""When two answers count as the same decision."""

from pydantic import Field

from .section import Section


class CompareSettings(Section):
    flag_below: float = Field(0.85, ge=0, le=1, description="A step is flagged below this stability.")
