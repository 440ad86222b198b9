"""Outcomes in telemetry that was not written for us: evaluations, a named attribute and the root span."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..model import OutcomeReport, OutcomeSource, PassMark, Tags
from ..model.ids import normalize_id
from ..settings import OutcomeSettings
from . import events, tags
from .span import Origin, Span
from .values import Attributes

_EVALUATION = "gen_ai.evaluation.result"
_EVALUATION_IN_BYTES = _EVALUATION.encode()
_NAME, _SCORE, _LABEL = (f"gen_ai.evaluation.{key}" for key in ("name", "score.value", "score.label"))
_MOST_ANCESTORS = 200  # A sender can make parents go in a circle.


class OutcomeReader:
    """Reads what the settings ask for. Where they ask for nothing, it does not look at the spans."""

    def __init__(self, settings: OutcomeSettings) -> None:
        self._evaluation = normalize_id(settings.outcome_evaluation or "")
        self._evaluation_mark = PassMark.parse(settings.outcome_evaluation_pass)
        self._attribute = settings.outcome_attribute
        self._attribute_mark = PassMark.parse(settings.outcome_attribute_pass)
        self._from_roots = settings.outcome_from_root_span

    def of_spans(self, spans: Iterable[Span]) -> list[OutcomeReport]:
        """The spans of a batch, already linked to their parents."""
        if not (self._evaluation or self._attribute or self._from_roots):
            return []
        return [report for span in spans for report in self._of_span(span)]

    def of_record(self, record: Any, origin: Origin) -> OutcomeReport | None:
        if not self._evaluation or events.event_name(record) != _EVALUATION:
            return None
        attributes = Attributes(record.attributes)
        if attributes.label(_NAME) != self._evaluation:
            return None
        ids = tags.inherit(tags.of_span(attributes), origin.tags)
        return OutcomeReport(
            source=OutcomeSource.EVALUATION,
            success=self._verdict(attributes),
            at=(record.time_unix_nano or record.observed_time_unix_nano) / 1e9,
            run_id=ids.run_id,
            trace_id=record.trace_id if len(record.trace_id) == 16 and any(record.trace_id) else b"",
            span_id=record.span_id[:8],
            conversation_id=ids.conversation_id,
            response_id=attributes.label("gen_ai.response.id"),
        )

    def _of_span(self, span: Span) -> Iterator[OutcomeReport]:
        attributes = span.attributes
        if self._evaluation:
            found = [
                (Attributes(event.attributes), event.time_unix_nano)
                for event in span.message.events
                if event.name == _EVALUATION_IN_BYTES
            ]
            if _NAME in attributes:  # Libraries that can't emit an event send a span with its attributes.
                found.append((attributes, 0))
            for said, time in found:
                if said.label(_NAME) == self._evaluation:
                    report = _report(span, OutcomeSource.EVALUATION, self._verdict(said), tags.of_span(said))
                    at = time / 1e9 or report.at
                    yield replace(report, at=at, response_id=said.label("gen_ai.response.id"))
        if self._attribute and self._attribute in attributes:
            success = self._attribute_mark.passes(attributes.label(self._attribute))
            yield _report(span, OutcomeSource.ATTRIBUTE, success)
        if not self._from_roots:
            return
        if (
            "agent_consistency.run.id" in attributes
            and attributes.label("gen_ai.operation.name") == "invoke_agent"
        ):
            yield _report(span, OutcomeSource.RUN_SPAN, not span.failed)
        elif not span.parent_id:
            # By its trace alone: any request may carry a run's ids, such as one that polls for its status.
            success, at = not span.failed, span.message.end_time_unix_nano / 1e9
            yield OutcomeReport(
                source=OutcomeSource.ROOT_SPAN, success=success, at=at, trace_id=span.trace_id
            )

    def _verdict(self, evaluation: Attributes) -> bool | None:
        if "error.type" in evaluation:  # The evaluator failed, and not the run.
            return None
        mark = self._evaluation_mark
        return mark.passes(evaluation.label(_LABEL if mark.bound is None else _SCORE))


def _report(
    span: Span, source: OutcomeSource, success: bool | None, ids: Tags = tags.NO_TAGS
) -> OutcomeReport:
    above: Span | None = span
    for _ in range(_MOST_ANCESTORS):
        if above is None or ids.run_id:
            break
        ids, above = tags.inherit(ids, tags.of_span(above.attributes)), above.parent
    ids = tags.inherit(ids, span.origin.tags)
    return OutcomeReport(
        source=source,
        success=success,
        at=span.message.end_time_unix_nano / 1e9,
        run_id=ids.run_id,
        trace_id=span.trace_id,
        span_id=span.id,
        parent_id=span.parent_id,
        conversation_id=ids.conversation_id,
    )
