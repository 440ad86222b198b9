"""What a span says about its run, in our attributes or in those of the library that made it."""

from dataclasses import replace
from functools import lru_cache

from ..model import IncompleteRequestError, Tags
from ..model.ids import normalize_id
from ..providers.parsing import parse_or_none
from .values import Attributes, encode

NO_TAGS = Tags()

# The attributes that fill each field, best first. The first is the one that any language can set.
_SOURCES = {
    "run_id": ("agent_consistency.run.id",),
    "conversation_id": (
        "gen_ai.conversation.id",
        "session.id",
        "traceloop.association.properties.thread_id",
        "traceloop.association.properties.session_id",
        "traceloop.association.properties.conversation_id",
        "ai.telemetry.metadata.sessionId",
        "ai.telemetry.metadata.conversationId",
        "ai.telemetry.metadata.threadId",
    ),
    "agent": (
        "gen_ai.agent.name",
        "agent.name",
        "agent_name",
        "traceloop.association.properties.lc_agent_name",
        "ai.telemetry.functionId",
    ),
    "task_id": ("agent_consistency.task.id",),
    "tier": ("agent_consistency.run.tier",),
    "scenario": ("agent_consistency.run.scenario",),
    "arm": ("agent_consistency.guidelines.arm",),
    "relation": ("agent_consistency.guidelines.relation",),
}
_FIELD_OF = {key: field for field, keys in _SOURCES.items() for key in keys}
_OUTCOME = "agent_consistency.outcome"
_OUTCOMES = {"success": True, "true": True, "1": True, "failure": False, "false": False, "0": False}
# LangChain's, inside OpenInference's `metadata`.
_IN_METADATA = {
    "conversation_id": ("thread_id", "session_id", "conversation_id"),
    "agent": ("lc_agent_name",),
}
_KEYS = (*_FIELD_OF, _OUTCOME, "metadata", "traceloop.span.kind", "traceloop.entity.name")
_LONGEST_CACHED = 1024


def of_span(attributes: Attributes) -> Tags:
    """NO_TAGS itself where there are none."""
    raw = attributes.raw
    present: tuple[tuple[str, bytes], ...] = ()
    size = 0
    for key in _KEYS:
        if key in raw:
            present += ((key, value := raw[key]),)
            size += len(value)
    return _cached_tags(present) if size < _LONGEST_CACHED else _tags(present)


def _tags(present: tuple[tuple[str, bytes], ...]) -> Tags:
    raw = dict(present)
    attributes = Attributes(raw)
    found: dict[str, str] = {}
    for key in filter(raw.__contains__, _FIELD_OF):
        if _FIELD_OF[key] not in found and (text := attributes.label(key)):
            found[_FIELD_OF[key]] = text
    if "metadata" in raw:
        found = _from_metadata(attributes) | found
    if "traceloop.span.kind" in raw and attributes.label("traceloop.span.kind") == "agent":
        found.setdefault("agent", attributes.label("traceloop.entity.name"))
    outcome = _OUTCOMES.get(attributes.label(_OUTCOME).strip().lower()) if _OUTCOME in raw else None
    return Tags(**found, outcome=outcome) if found or outcome is not None else NO_TAGS


_cached_tags = lru_cache(1024)(_tags)  # The spans of a run say the same.


def of_resource(attributes: Attributes) -> Tags:
    """Only what was set on purpose: a resource's `session.id` spans all that a process does."""
    found = {field: text for field, keys in _SOURCES.items() if (text := attributes.label(keys[0]))}
    return Tags(**found, outcome=None) if found else NO_TAGS


def inherit(own: Tags, above: Tags) -> Tags:
    """An outcome stays with the span that reported it."""
    if above is NO_TAGS:
        return own
    if own is NO_TAGS:
        return above if above.outcome is None else replace(above, outcome=None)
    fields = {field: getattr(own, field) or getattr(above, field) for field in _SOURCES}
    return Tags(**fields, outcome=own.outcome)


def as_attributes(tags: Tags) -> dict[str, bytes]:
    return {keys[0]: encode(text) for field, keys in _SOURCES.items() if (text := getattr(tags, field))}


def _from_metadata(attributes: Attributes) -> dict[str, str]:
    try:
        metadata = attributes.get("metadata")
    except IncompleteRequestError:
        return {}
    metadata = parse_or_none(metadata) or metadata
    if not isinstance(metadata, dict):
        return {}
    return {
        field: text
        for field, keys in _IN_METADATA.items()
        for key in reversed(keys)
        if (text := normalize_id(metadata.get(key)))
    }
