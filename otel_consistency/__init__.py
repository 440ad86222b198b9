"""Records an agent's model calls as decisions, for `otel-consistency serve` to replay and score.

`_instrumentor` installs the `_hooks`. A hooked call becomes a `_step`, read by one of the `_apis` and tagged
from the `_scope` that `_runs` or a framework opened. `_content` says what of it may leave, and `_spans` hands
it to the app's pipeline and to `_export`.
"""

from ._guidelines import guidelines, guidelines_async
from ._instrumentor import ConsistencyInstrumentor
from ._runs import Run, decision, outcome, run

__all__ = ["ConsistencyInstrumentor", "Run", "decision", "guidelines", "guidelines_async", "outcome", "run"]
