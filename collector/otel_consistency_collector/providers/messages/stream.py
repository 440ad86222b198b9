"""A streamed reply of Messages."""

from ...model import Json
from ..streams import Streaming, server_sent_events


def assemble(content: bytes) -> Json:
    from otel_consistency._apis import messages  # As the agent records it. That package is slow to load.

    reply = messages.assemble(server_sent_events(content))
    return reply if reply.get("error") or reply.get("stop_reason") else {}


STREAMING = Streaming(assemble=assemble)
