"""OTLP as the Collector's file exporter writes it. From here on, the service's own code does the work."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest

from ...files import MAX_BYTES, Contents, Problem, Record, records_of
from ...ingest import Reader, decode_json
from ...ingest.reader import CountedBatch
from ...model import Content, InputError, RunRecord
from ...pipeline import RecordedRun, RecordedStep, group_runs
from ...settings import Settings
from ..recorded import Run, Step

_LENGTH_BYTES = 4


class Telemetry:
    """Collects traces and logs across files, since a run may span several."""

    def __init__(self, settings: Settings, problems: list[Problem]) -> None:
        self._reader = Reader(settings)
        self._allowed_fields = settings.allowed_fields
        self._problems = problems
        self._batches: list[CountedBatch] = []

    def add_json(self, record: Record) -> None:
        if record.value.keys() & {"resourceMetrics", "resource_metrics"}:  # The exporter may share one file.
            return
        try:
            request = decode_json(record.value)
            read = self._reader.logs if isinstance(request, ExportLogsServiceRequest) else self._reader.traces
            self._keep(read(request), record)
        except InputError as error:
            self._problems.append(record.problem(str(error)))

    def add_binary(self, contents: Contents) -> None:
        """Each message follows its length. With `compression: zstd` each is compressed, JSON or not."""
        size = 0
        for number, message in enumerate(_messages(contents), 1):
            place = Record(contents.name, 0, None, item=number)
            size += len(message.data)
            if size > MAX_BYTES:
                self._problems.append(
                    place.problem("the file is over the size limit from here on. Split it.")
                )
                return
            if message.damage:
                self._problems.append(place.problem(message.damage))
            elif message.data.startswith(b"{"):
                for found in records_of(message):
                    if isinstance(found, Record) and isinstance(found.value, dict):
                        self.add_json(Record(contents.name, 0, found.value, item=number))
                    else:
                        self._problems.append(place.problem("it is not OTLP/JSON. Copy the file again."))
            elif message.data:
                self._add_protobuf(message.data, place)
        if contents.damage:
            self._problems.append(Problem(contents.name, 0, contents.damage))

    def runs(self) -> list[Run]:
        return [_run(run) for run in group_runs(self._batches, self._reader, self._allowed_fields)]

    def _add_protobuf(self, data: bytes, place: Record) -> None:
        # Nothing in the file says which signal a message holds. Only a span has ids where a span has them.
        spans = None
        with suppress(InputError):
            spans = self._reader.traces(data)
        if spans and (spans.received or not spans.rejected):
            self._keep(spans, place)
        elif _holds_logs(data):
            self._keep(self._reader.logs(data), place)
        elif not _holds_metrics(data):
            self._problems.append(place.problem("it is not OTLP protobuf. Copy the file again."))

    def _keep(self, batch: CountedBatch, place: Record) -> None:
        self._batches.append(batch)
        if rejected := batch.rejected.total():
            cause = (
                f"{rejected:,} of its spans or log records can't be decoded or lack ids, and are left out."
            )
            self._problems.append(place.problem(cause))


def _messages(contents: Contents) -> Iterator[Contents]:
    data, start = contents.data, 0
    end = len(data.rstrip(b"\0"))  # A crash can leave a long tail of zeros.
    while start < end:
        length = int.from_bytes(data[start : start + _LENGTH_BYTES])
        start += _LENGTH_BYTES + length
        if start > len(data):
            yield Contents(contents.name, b"", "the file ends inside it. Was it copied while being written?")
        else:
            yield Contents(contents.name, data[start - length : start]).decompressed()


def _holds_logs(data: bytes) -> bool:
    return any(
        record.time_unix_nano or record.observed_time_unix_nano or record.trace_id
        for resource in _parsed(ExportLogsServiceRequest, data).resource_logs
        for scope in resource.scope_logs
        for record in scope.log_records
    )


def _holds_metrics(data: bytes) -> bool:
    resources = _parsed(ExportMetricsServiceRequest, data).resource_metrics
    return any(metric.name for each in resources for scope in each.scope_metrics for metric in scope.metrics)


def _parsed(kind: Any, data: bytes) -> Any:
    try:
        return kind.FromString(data)
    except DecodeError:
        return kind()


def _run(run: RecordedRun) -> Run:
    tags = run.tags
    facts = RunRecord(
        task_id=tags.task_id,
        outcome=tags.outcome,
        started=run.started,
        tier=tags.tier,
        scenario=tags.scenario,
        arm=tags.arm,
        relation=tags.relation,
        had_error=run.had_error,
        tool_errors=int(run.tool_error),
        repeated_call=run.repeated_call,
    )
    return Run(run.id, tuple(map(_step, run.steps)), facts, run.service, tags.agent)


def _step(step: RecordedStep) -> Step:
    content, trace, span = step.content, step.trace_id.hex(), step.span_id.hex()
    if not isinstance(content, Content):
        return Step(step.site, skip=content, trace_id=trace, span_id=span)
    return Step(
        step.site, content.request, content.decision, content.fidelity, None, step.output_tokens, trace, span
    )
