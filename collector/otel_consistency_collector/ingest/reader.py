"""From OTLP requests to observations."""

import logging
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from itertools import repeat
from typing import Any

from google.protobuf.message import DecodeError, Message

from .. import providers
from ..model import (
    Batch,
    Call,
    Content,
    Decision,
    Fidelity,
    Fragment,
    IncompleteRequestError,
    InputError,
    Observation,
    Request,
    Skip,
    Tags,
)
from ..model.ids import normalize_id
from ..providers.errors import tells_of_rejected_output
from ..settings import IngestSettings
from . import events, marks, tags, usage
from .dialects import dialect_of, is_tool
from .otlp import wire
from .outcomes import OutcomeReader
from .redaction import Redactor
from .span import Dialect, Origin, Span
from .splicing import Splicer
from .upstream import located
from .validation import is_misshapen
from .values import Attributes

log = logging.getLogger(__name__)


class Rejection(StrEnum):
    """Why one span or log record is refused out of a batch."""

    UNDECODABLE = "undecodable"
    INVALID = "invalid"  # It lacks valid ids. So does a span of OTLP/JSON that could not be decoded.


@dataclass(frozen=True, slots=True)
class CountedBatch(Batch):
    received: int = 0  # Spans or log records that were not rejected, of interest or not.
    rejected: Counter[Rejection] = field(default_factory=Counter)


class Reader:
    """Reads OTLP requests, each a message or its bytes. Threads may share it."""

    def __init__(self, settings: IngestSettings) -> None:
        self._redactor = Redactor(settings.redact_patterns)
        self._outcomes = OutcomeReader(settings)
        self._logged_faults: set[str] = set()

    def traces(self, request: Message | bytes) -> CountedBatch:
        """Raises InputError where the request as a whole can't be decoded."""
        rejected: Counter[Rejection] = Counter()
        spans = []
        for origin, message in _spans(_bytes_of(request), rejected):
            span = Span(message, origin)
            if wire.are_valid(span.trace_id, span.id):
                spans.append(span)
            else:
                rejected[Rejection.INVALID] += 1
        observed = self._observe(spans)
        return CountedBatch(
            observed, outcomes=self._outcomes.of_spans(spans), received=len(spans), rejected=rejected
        )

    def logs(self, request: Message | bytes) -> CountedBatch:
        """Records that hold no model call's content, and no outcome, are let go."""
        rejected: Counter[Rejection] = Counter()
        fragments, outcomes = [], []
        for position, (origin, record) in enumerate(
            _one_by_one(_bytes_of(request), wire.LogRecord, rejected)
        ):
            name = events.name_of(record)
            if name and wire.are_valid(record.trace_id, record.span_id):
                try:
                    data = events.pack_record(name, record, position, self._redactor)
                    fragments.append(Fragment(record.trace_id, record.span_id, data))
                except IncompleteRequestError:
                    rejected[Rejection.UNDECODABLE] += 1
            elif outcome := self._outcomes.of_record(record, origin):
                outcomes.append(outcome)
            elif name or not record.ByteSize():
                rejected[Rejection.INVALID] += 1
        return CountedBatch(fragments=fragments, outcomes=outcomes, rejected=rejected)

    def reassemble(self, span: bytes, fragments: Sequence[bytes]) -> Observation:
        """Join `Call.awaiting_events` to the `Fragment.data` of the same span. The result awaits nothing."""
        return self._observe([events.unpack_span(span, fragments)], may_wait=False)[0]

    def _observe(self, spans: Sequence[Span], *, may_wait: bool = True) -> list[Observation]:
        own = {span: tags.of_span(span.attributes) for span in spans}
        lineage = _inherit(spans, own)
        observations = []
        for span in spans:
            message, (run_tags, is_replay), failed = span.message, lineage[span], span.failed
            dialect = dialect_of(span)
            tool = dialect is None and is_tool(span)
            if not (dialect or tool or failed or not span.parent_id or own[span] is not tags.NO_TAGS):
                continue
            started = message.start_time_unix_nano / 1e9
            observation = Observation(
                span.trace_id,
                span.id,
                span.parent_id,
                span.origin.service,
                span.origin.version,
                started,
                max(started, message.end_time_unix_nano / 1e9),
                run_tags,
                failed,
                tool,
                self._call(span, dialect, run_tags, is_replay, may_wait and not failed) if dialect else None,
            )
            observations.append(observation)
        return observations

    def _call(self, span: Span, dialect: Dialect, run_tags: Tags, is_replay: bool, may_wait: bool) -> Call:
        waits = may_wait and not is_replay and dialect.awaits_events(span)
        return Call(
            dialect.model(span),
            f"{span.origin.service}/{span.origin.scope}",
            partial(self._read, span, dialect),
            span.attributes.label("agent_consistency.site"),
            dialect.response_id(span),
            usage.output_tokens(span.attributes),
            is_replay,
            events.pack_span(span, run_tags, self._redactor) if waits else b"",
        )

    def _read(self, span: Span, dialect: Dialect) -> Content | Skip:
        if not span.failed:
            return self._content(span, dialect)
        # Some providers answer a malformed tool call with an error. That call is the model's decision.
        if tells_of_rejected_output(span.error_text) and isinstance(
            found := self._content(span, dialect), Content
        ):
            return replace(found, decision=Decision.malformed())
        return Skip.CALL_FAILED

    def _content(self, span: Span, dialect: Dialect) -> Content | Skip:
        try:
            content = self._redactor.content(located(span, dialect.read(span)))
        except IncompleteRequestError as error:
            return error.skip
        except RecursionError:
            return Skip.TOO_LARGE
        except Exception as error:
            return Skip.MALFORMED if is_misshapen(span, error) else self._report(span, error)
        request, fidelity = content.request, content.fidelity
        if not request.input_tokens and (tokens := usage.input_tokens(span.attributes)):
            request = Request(request.api, request.body, request.upstream, input_tokens=tokens)
        if span.attributes.flag(events.REDACTED) or any(event.redacted for event in span.logged):
            request, fidelity = providers.after_redaction(request), Fidelity.REDACTED
        return (
            content
            if request is content.request and fidelity is content.fidelity
            else Content(request, content.decision, fidelity)
        )

    def _report(self, span: Span, fault: Exception) -> Skip:
        """Logs each fault of ours once, without its message, which may quote a prompt."""
        where = "".join(traceback.format_tb(fault.__traceback__))
        if where not in self._logged_faults:
            self._logged_faults.add(where)
            kind, scope = type(fault).__name__, span.origin.scope
            log.error("Our fault (%s) in reading a span of %r. Please report it.\n%s", kind, scope, where)
        return Skip.INTERNAL_ERROR


def _bytes_of(request: Message | bytes) -> bytes:
    return request if isinstance(request, bytes) else request.SerializeToString()


def _spans(body: bytes, rejected: Counter[Rejection]) -> Iterator[tuple[Origin, Any]]:
    try:
        return _items(wire.Traces.FromString(body))
    except DecodeError:
        return _one_by_one(body, wire.Span, rejected)


def _one_by_one(body: bytes, kind: Any, rejected: Counter[Rejection]) -> Iterator[tuple[Origin, Any]]:
    try:
        export = wire.Export.FromString(body)
    except DecodeError:
        raise InputError("The body is not an OTLP request in protobuf.") from None
    for origin, item in _items(export):
        try:
            yield origin, kind.FromString(item)
        except DecodeError:
            rejected[Rejection.UNDECODABLE] += 1


def _items(export: Any) -> Iterator[tuple[Origin, Any]]:
    splicer = Splicer()
    for group in export.resources:
        resource = Attributes(group.resource.attributes)
        service = resource.label("service.name") or "unknown_service"
        version, resource_tags = resource.label("service.version"), tags.of_resource(resource)
        for scoped in group.scopes:
            scope = normalize_id(scoped.scope.name.decode(errors="replace"))
            yield from zip(repeat(Origin(service, version, scope, resource_tags, splicer)), scoped.items)


def _inherit(spans: Sequence[Span], own: dict[Span, Tags]) -> dict[Span, tuple[Tags, bool]]:
    """Each span's tags with those of its ancestors and resource, and whether it is part of a replay."""
    by_id = {(span.trace_id, span.id): span for span in spans}
    known: dict[Span, tuple[Tags, bool]] = {}
    for span in spans:
        span.parent = by_id.get((span.trace_id, span.parent_id))
        if span.parent is None:
            known[span] = own[span], marks.is_replay(span.trace_id, span.attributes)
    for span in spans:
        if span in known:
            continue
        path: dict[Span, None] = {}  # Ordered, and quick to search: a sender can make parents go in a circle.
        above = span
        while above.parent and above not in known and above not in path:
            path[above] = None
            above = above.parent
        run_tags, is_replay = known.get(above, (tags.NO_TAGS, False))
        for link in reversed(path):
            run_tags = tags.inherit(own[link], run_tags)
            is_replay = is_replay or marks.is_replay(link.trace_id, link.attributes)
            known[link] = run_tags, is_replay
    return {span: (tags.inherit(found, span.origin.tags), replay) for span, (found, replay) in known.items()}
