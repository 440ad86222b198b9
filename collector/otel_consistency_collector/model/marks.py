"""The three marks that a replay carries, and by which a gateway's span of it is known again.

The agent's side has its own copy, since it never imports this package.
"""

HEADER = "x-otel-consistency-replay"
BAGGAGE = "agent_consistency.replay"
TRACE_ID_PREFIX = "0c0e5157e9c1"
