"""The provider watch, and the record of changes on the agent's own side.

`schedule` drives it. `offers`, `choosing` and `tending` keep the probes. In `passes`, `drawing` gets their
answers, `answers` sorts them and `findings` tests them. `own_side` and `traits` find releases.
`migration` is the `compare` command.
"""

from .gauges import readings
from .schedule import Schedule

__all__ = ["Schedule", "readings"]
