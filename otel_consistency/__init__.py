"""Records an agent's model calls as decisions, for `otel-consistency serve` to replay and score."""

from ._instrumentor import ConsistencyInstrumentor
from ._runs import Run, decision, outcome, run

__all__ = ["ConsistencyInstrumentor", "Run", "decision", "outcome", "run"]
