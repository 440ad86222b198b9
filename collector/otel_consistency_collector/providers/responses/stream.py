"""A streamed reply of Responses."""

from ...model import Json
from ..streams import Streaming, server_sent_events


def assemble(content: bytes) -> Json:
    from otel_consistency._apis import responses  # As the agent records it. That package is slow to load.

    reply = responses.assemble(server_sent_events(content))
    return reply if reply.get("error") or reply.get("status") not in ("queued", "in_progress") else {}


STREAMING = Streaming(assemble=assemble)
