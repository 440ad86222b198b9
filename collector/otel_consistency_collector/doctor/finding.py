"""What one check found."""

from dataclasses import dataclass, field
from enum import StrEnum

from ..model import Json


class Status(StrEnum):
    OK = "ok"
    WARN = "warn"  # Figures will come, but fewer or dearer ones. Or the check could not be made.
    FAIL = "fail"  # Some service or model will have no figures.


@dataclass(frozen=True, slots=True)
class Finding:
    """Its texts may hold names from spans, which are untrusted."""

    check: str
    status: Status
    message: str
    fix: str = ""
    data: Json = field(default_factory=dict)  # The message's figures, for programs.

    def __post_init__(self) -> None:
        assert self.fix or self.status is Status.OK, "A problem names its fix."
