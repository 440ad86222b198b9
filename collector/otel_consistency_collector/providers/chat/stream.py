"""A streamed reply of Chat Completions."""

from ...model import Json
from ..streams import Streaming, server_sent_events


def assemble(content: bytes) -> Json:
    from otel_consistency._apis import chat  # As the agent records it. That package is slow to load.

    reply = chat.assemble(server_sent_events(content))
    has_ended = b"[DONE]" in content[-32:] or all(choice["finish_reason"] for choice in reply["choices"])
    return reply if reply.get("error") or (has_ended and reply["choices"]) else {}


STREAMING = Streaming(assemble=assemble, usage_fields={"stream_options": {"include_usage": True}})
