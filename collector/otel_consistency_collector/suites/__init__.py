"""Saved cases, replayed as they are and with a fix.

`selection` makes a `case` of each chosen step, and `export` writes those through `masking`. A `trial` replays
cases, with a `fix` as its second arm; `merging` carries a prompt's edit to each case. `omissions` finds
replies that miss the point of an `expect`, `results` holds an arm to a gate, and `report` words it.
`offline.readers.suite` reads the files.
"""

from .case import Case, Suite
from .fix import Fix
from .report import SuiteResult
from .results import Gate
from .trial import Trial

__all__ = ["Case", "Fix", "Gate", "Suite", "SuiteResult", "Trial"]
