"""Saved cases, replayed as they are and with a fix.

`selection` makes a `case` of each stored step, through `masking`. A `trial` replays cases, with a `fix`
as its second arm. `results` holds each arm to a gate, and `report` words them.
"""

from .case import Case, Suite
from .fix import Fix
from .report import SuiteResult
from .results import Gate
from .trial import Trial

__all__ = ["Case", "Fix", "Gate", "Suite", "SuiteResult", "Trial"]
