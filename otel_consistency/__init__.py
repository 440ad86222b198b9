"""Records an agent's model calls as decisions, for `otel-consistency serve` to replay and score."""

from ._guidelines import guidelines, guidelines_async
from ._instrumentor import ConsistencyInstrumentor
from ._runs import Run, decision, outcome, run

__all__ = ["ConsistencyInstrumentor", "Run", "decision", "guidelines", "guidelines_async", "outcome", "run"]
