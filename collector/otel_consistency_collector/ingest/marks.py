"""The marks of one of our own replays, as a gateway's instrumentation may have recorded them."""

from .values import Attributes

_TRACE_PREFIX = bytes.fromhex("0c0e5157e9c1")
_HEADER = "x-otel-consistency-replay"
_BAGGAGE = "agent_consistency.replay"

_FLAGS = (
    _BAGGAGE,  # Ours, and what a baggage span processor writes.
    f"baggage.{_BAGGAGE}",
    f"http.request.header.{_HEADER}",
    f"http.request.header.{_HEADER.replace('-', '_')}",
    f"ai.request.headers.{_HEADER}",
)
# These hold several headers, or several entries of baggage.
_LISTS = ("http.request.header.baggage", "ai.request.headers.baggage", "llm.headers", "llm.request.headers")
_ALL = (*_FLAGS, *_LISTS)


def is_replay(trace_id: bytes, attributes: Attributes) -> bool:
    if trace_id.startswith(_TRACE_PREFIX):
        return True
    raw = attributes.raw
    for key in filter(raw.__contains__, _ALL):
        if key in _FLAGS:
            if attributes.flag(key):
                return True
        elif _HEADER.encode() in raw[key].lower() or f"{_BAGGAGE}=1".encode() in raw[key]:
            return True
    return False
