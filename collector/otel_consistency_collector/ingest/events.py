"""Content that travels in log records, and the span that waits for it.

The two arrive apart and in either order, so both are stored until they can be joined. What is stored is
redacted, and holds only the attributes that describe the call.
"""

import json
from collections.abc import Iterable
from typing import Any

from ..model import IncompleteRequestError, Json, Tags
from ..providers.parsing import dump, parse_or_none
from . import tags
from .otlp import wire
from .redaction import Redactor
from .span import Event, Origin, Span
from .values import Attributes, decode, encode

DETAILS = "gen_ai.client.inference.operation.details"
CHOICE = "gen_ai.choice"
ROLES = {f"gen_ai.{role}.message": role for role in ("system", "developer", "user", "assistant", "tool")}
REDACTED = "agent_consistency.redacted"

_NAMES = frozenset({DETAILS, CHOICE, *ROLES})
_DESCRIBING = ("gen_ai.", "openai.", "openlit.", "anthropic.", "agent_consistency.", "llm.request.type")
_CONTENT = (
    "gen_ai.input.messages",
    "gen_ai.output.messages",
    "gen_ai.system_instructions",
    "gen_ai.tool.definitions",
)
_UNREAD = (
    "gen_ai.tool.",
    "gen_ai.request.user",
    "gen_ai.openai.api_base",
    "gen_ai.content.",
    "gen_ai.prompt",
    "gen_ai.completion",
)
_ORIGIN = ("service.name", "service.version", "otel.scope.name")


def _describes_call(key: str) -> bool:
    return key in _CONTENT or (key.startswith(_DESCRIBING) and not key.startswith(_UNREAD))


def event_name(record: Any) -> str:
    return str(record.event_name, "utf-8", "replace") or Attributes(record.attributes).label("event.name")


def name_of(record: Any) -> str:
    """The name of a log record that holds content. Empty for any other."""
    name = event_name(record)
    return name if name in _NAMES else ""


def pack_record(name: str, record: Any, position: int, redactor: Redactor) -> bytes:
    """Raises IncompleteRequestError where a value can't be decoded."""
    attributes = Attributes(record.attributes)
    fields = {key: attributes.get(key) for key in sorted(attributes.raw) if _describes_call(key)}
    fields |= {key: parse_or_none(fields[key]) or fields[key] for key in _CONTENT if key in fields}
    fields |= _fields_of(decode(record.body))
    kept = redactor.value(fields)
    time = record.time_unix_nano or record.observed_time_unix_nano
    return json.dumps([time, position, name, kept, kept != fields]).encode()


def _unpack_records(fragments: Iterable[bytes]) -> list[Event]:
    """In order, each once however often it was sent. Where a clock is coarse, the batch's order counts."""
    found = {}
    for time, _, *event in sorted(map(json.loads, fragments), key=lambda packed: packed[:2]):
        found[dump([time, event])] = Event(*event)
    return list(found.values())


def of_span(span: Span) -> list[Event]:
    """Those that were logged, or else the span's own, where older libraries put the same content."""
    if span.logged:
        return list(span.logged)
    events = []
    for event in span.message.events:
        if (name := event.name.decode(errors="replace")) in _NAMES:
            attributes = Attributes(event.attributes)
            fields = {key: attributes.get(key) for key in attributes.raw}
            events.append(Event(name, fields | _fields_of(fields.get("gen_ai.event.content"))))
    return events


def are_in_span(span: Span) -> bool:
    return any(event.name.decode(errors="replace") in _NAMES for event in span.message.events)


def _fields_of(body: Any) -> Json:
    parsed = parse_or_none(body) or body
    if isinstance(parsed, dict):
        return parsed
    return {"content": body} if body else {}


def pack_span(span: Span, run_tags: Tags, redactor: Redactor) -> bytes:
    source = span.message
    packed = wire.Span(
        trace_id=source.trace_id,
        span_id=source.span_id,
        parent_span_id=source.parent_span_id,
        start_time_unix_nano=source.start_time_unix_nano,
        end_time_unix_nano=source.end_time_unix_nano,
        dropped_attributes_count=source.dropped_attributes_count,
    )
    attributes = {key: source.attributes[key] for key in source.attributes if _describes_call(key)}
    if redactor.is_active:
        for key in _CONTENT:
            if key in attributes:
                attributes |= _redacted(key, attributes[key], redactor)
    origin = dict(
        zip(_ORIGIN, map(encode, (span.origin.service, span.origin.version, span.origin.scope)), strict=True)
    )
    packed.attributes.update(attributes | tags.as_attributes(run_tags) | origin)
    return bytes(packed.SerializeToString())


def _redacted(key: str, raw: bytes, redactor: Redactor) -> dict[str, bytes]:
    try:
        value = decode(raw)
    except IncompleteRequestError:
        return {key: encode("undecodable")}
    value = parse_or_none(value) or value
    kept = redactor.value(value)
    if kept == value:
        return {}
    text = kept if isinstance(kept, str) else dump(kept)
    return {key: encode(text.encode(errors="backslashreplace").decode()), REDACTED: encode(True)}


def unpack_span(packed: bytes, fragments: Iterable[bytes]) -> Span:
    message = wire.Span.FromString(packed)
    service, version, scope = map(Attributes(message.attributes).label, _ORIGIN)
    return Span(message, Origin(service, version, scope, tags.NO_TAGS), _unpack_records(fragments))
