"""Streamed replies. A replay asks for one only where the model demands it, or the reply may take long.

It does so with `stream: true` in the body, which a `Host` moves to the URL where the API wants it there.
"""

from dataclasses import dataclass, field
from importlib import import_module

from ..model import Json


@dataclass(frozen=True, slots=True)
class Streaming:
    """One API's streams. They are read by the code that records them in the agent."""

    recorder: str  # The API's module in `otel_consistency._apis`.
    usage_fields: Json = field(default_factory=dict)  # They ask for usage too, which some servers refuse.

    def assemble(self, content: bytes) -> Json:
        """The reply that would have come whole, or {} for a stream that broke off or is none."""
        from otel_consistency._apis import Api, framing  # Slow to load, and seldom needed.

        api: Api = import_module(f"otel_consistency._apis.{self.recorder}")
        try:
            reply = api.assemble(framing.events(content.lstrip(), in_full=True))
            reasons, *_ = api.summarise(reply)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return {}
        has_ended = reasons and (all(reasons) or b"[DONE]" in content[-32:])
        return reply if has_ended or reply.get("error") else {}
