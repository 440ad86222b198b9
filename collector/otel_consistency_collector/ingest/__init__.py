"""Telemetry in, observations out.

`otlp` speaks the protocol. `reader` finds the calls and their runs' tags. When a call's content is wanted,
one of `dialects` reads it. Where the span does not hold the request as sent, `providers` rebuilds it.
`receiver` listens and `otlp.sender` sends. They load aiohttp and gRPC, so they are not imported here.
"""

from .otlp.json import decode_json
from .reader import Reader

__all__ = ["Reader", "decode_json"]
