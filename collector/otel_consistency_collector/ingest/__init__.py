"""Telemetry in, observations out.

`otlp` speaks the protocol. `reader` finds the calls and their runs' tags. When a call's content is wanted,
one of `dialects` reads it. Where the span does not hold the request as sent, `providers` rebuilds it.
"""

from .otlp.json import decode_json
from .otlp.sender import OtlpSender
from .reader import Reader
from .receiver import Receiver

__all__ = ["OtlpSender", "Reader", "Receiver", "decode_json"]
