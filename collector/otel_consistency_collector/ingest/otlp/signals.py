"""OTLP's three signals, and how each is addressed and answered."""

from dataclasses import dataclass
from typing import Any

from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse


@dataclass(frozen=True, slots=True)
class Signal:
    path: str
    service: str
    response_type: Any
    rejected_field: str

    def response(self, rejected: int = 0, why: str = "") -> Message:
        partial = {self.rejected_field: rejected, "error_message": why} if rejected else None
        response: Message = self.response_type(partial_success=partial)
        return response

    def rejected(self, response: bytes) -> int:
        """The items that a receiver turned down, though it answered with success."""
        try:
            return int(getattr(self.response_type.FromString(response).partial_success, self.rejected_field))
        except DecodeError:  # Some back ends answer "OK" or "{}", and the status has said the same.
            return 0


_PACKAGE = "opentelemetry.proto.collector"
TRACES = Signal(
    "/v1/traces", f"{_PACKAGE}.trace.v1.TraceService", ExportTraceServiceResponse, "rejected_spans"
)
LOGS = Signal(
    "/v1/logs", f"{_PACKAGE}.logs.v1.LogsService", ExportLogsServiceResponse, "rejected_log_records"
)
METRICS = Signal(
    "/v1/metrics",
    f"{_PACKAGE}.metrics.v1.MetricsService",
    ExportMetricsServiceResponse,
    "rejected_data_points",
)
SIGNALS = (TRACES, LOGS, METRICS)
