"""The marks of one of our own replays, as a gateway's instrumentation may have recorded them."""

from ..model.marks import BAGGAGE, HEADER, TRACE_ID_PREFIX
from .values import Attributes

_TRACE_PREFIX = bytes.fromhex(TRACE_ID_PREFIX)

_FLAGS = (
    BAGGAGE,  # Ours, and what a baggage span processor writes.
    f"baggage.{BAGGAGE}",
    f"http.request.header.{HEADER}",
    f"http.request.header.{HEADER.replace('-', '_')}",
    f"ai.request.headers.{HEADER}",
)
# These hold several headers, or several entries of baggage.
_LISTS = ("http.request.header.baggage", "ai.request.headers.baggage", "llm.headers", "llm.request.headers")
_ALL = (*_FLAGS, *_LISTS)


def is_replay(trace_id: bytes, attributes: Attributes) -> bool:
    if trace_id.startswith(_TRACE_PREFIX):
        return True
    raw = attributes.raw
    for key in _ALL:
        if key not in raw:
            continue
        if key in _FLAGS:
            if attributes.flag(key):
                return True
        elif HEADER.encode() in raw[key].lower() or f"{BAGGAGE}=1".encode() in raw[key]:
            return True
    return False
