"""`doctor`: checks a set-up from the agent's spans to the bill.

`server`, `traffic`, `listening` and `agent` gather facts. `spans`, `calls`,
`endpoints` and `cost` judge them.
"""

from .checkup import examine
from .finding import Finding, Status

__all__ = ["Finding", "Status", "examine"]
