"""Groups the spans and log records of files into runs, with the code that `serve` uses."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest

from ....files import MAX_BYTES, OnProgress, Problem, Record, UserFile, records_of
from ....ingest import Reader, decode_json
from ....ingest.reader import CountedBatch
from ....model import Content, InputError, Json, OutcomeReport, RunRecord
from ....model.recorded import Run, Step
from ....pipeline import RecordedRun, RecordedStep, RunGrouper
from ....settings import Settings
from ..formats import format_of, otlp
from .outcome_notices import outcome_notices
from .packing import packed

_LENGTH_BYTES = 4
_BATCH_BYTES = 2**23


class Telemetry:
    """Collects traces and logs across files, since a run may span several."""

    def __init__(self, settings: Settings, problems: list[Problem]) -> None:
        self._reader = Reader(settings)
        self._problems = problems
        self.libraries: dict[str, set[str]] = defaultdict(set)  # By file: who reported its model calls.
        self._grouper = RunGrouper(self._reader, settings.allowed_fields)
        self._settings = settings
        self._outcomes: list[OutcomeReport] = []
        self.notices: list[str] = []  # Complete after `runs`.
        self._pieces = bytearray()
        self._place: Record | None = None  # Their file.

    def close(self) -> None:
        self._grouper.close()

    def add_json(self, record: Record, document: Json, *, whole: bool = True) -> None:
        """Adds an OTLP/JSON export request. Raises InputError if it is none.

        Pieces of a download are read together, so that a span inherits its run and agent from its parents.
        """
        request = decode_json(document)
        if isinstance(request, ExportLogsServiceRequest):
            self._keep(self._reader.logs(request), record)
        elif whole:
            self._keep(self._reader.traces(request), record)
        else:
            if self._place and (self._place.file != record.file or len(self._pieces) > _BATCH_BYTES):
                self._read_pieces()
            self._place = self._place or Record(record.file, 0, None)
            self._pieces += request.SerializeToString()  # Joined messages are one message.

    def _read_pieces(self) -> None:
        if self._place:
            self._keep(self._reader.traces(bytes(self._pieces)), self._place)
        self._pieces, self._place = bytearray(), None

    def add_binary(self, file: UserFile) -> None:
        """Adds messages that each follow their length. With `compression: zstd` each is compressed."""
        stream, number, size = file.binary(), 0, 0
        while size <= MAX_BYTES and (prefix := stream.read(_LENGTH_BYTES)):
            if not (length := int.from_bytes(prefix)):  # A crash can leave a long tail of zeros.
                continue
            number += 1
            place, data = Record(file.name, 0, None, item=number), stream.read(min(length, file.size))
            file.report_progress()
            try:
                if len(data) < length:
                    raise InputError("the file ends inside it. Was it copied while being written?")
                with UserFile(data, "utf-8") as message:
                    size += message.size
                    self._add_message(message, place)
            except InputError as error:
                self._problems.append(place.problem(str(error)))
        if cause := "it is over the size limit. Split it." if size > MAX_BYTES else file.damage:
            self._problems.append(Problem(file.name, 0, cause))

    def runs(self, on_progress: OnProgress) -> list[Run]:
        self._read_pieces()
        fates = self._grouper.add_outcomes(self._outcomes)
        self.notices += outcome_notices(self._settings, self._outcomes, fates)
        return [_run(run) for run in self._grouper.runs(partial(on_progress, "Grouping spans into runs"))]

    def _add_message(self, message: UserFile, place: Record) -> None:
        if message.damage:
            raise InputError(message.damage)
        if not (data := message.binary().read()).startswith(b"{"):
            return self._add_protobuf(data, place)
        for found in records_of(message):
            if isinstance(found, Problem) or format_of(found.value) is not otlp.FORMAT:
                raise InputError("it is not OTLP/JSON. Copy the file again.")
            for document in otlp.requests(found.value):
                self.add_json(place, document)
        return None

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
            raise InputError("it is not OTLP protobuf. Copy the file again.")

    def _keep(self, batch: CountedBatch, place: Record) -> None:
        self._grouper.add(batch)
        self._outcomes += batch.outcomes
        self.libraries[place.file] |= {
            seen.call.source.partition("/")[2] for seen in batch.observations if seen.call
        } - {""}
        if rejected := batch.rejected.total():
            cause = (
                f"{rejected:,} of its spans or log records can't be decoded or lack ids, and are left out."
            )
            self._problems.append(place.problem(cause))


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
    return Run(
        id=run.id,
        steps=packed(list(map(_step, run.steps))),
        facts=facts,
        service=run.service,
        agent=tags.agent,
    )


def _step(step: RecordedStep) -> Step:
    place = Step(site=step.site, agent=step.agent, trace_id=step.trace_id.hex(), span_id=step.span_id.hex())
    if not isinstance(content := step.content, Content):
        return replace(place, skip=content)
    return replace(
        place,
        request=content.request,
        live=content.decision,
        fidelity=content.fidelity,
        output_tokens=step.output_tokens,
    )
