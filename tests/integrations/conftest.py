import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest


class Backend(ThreadingHTTPServer):
    """Keeps the OTLP/HTTP requests that it gets."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.logs, self.metrics, self.headers = [], [], []
        self.open = threading.Event()
        self.open.set()

    @staticmethod
    def values(holder):
        return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in holder.attributes}

    @property
    def events(self):
        """Each with its service."""
        return [
            (self.values(group.resource)["service.name"], record)
            for request in list(self.logs)
            for group in request.resource_logs
            for scoped in group.scope_logs
            for record in scoped.log_records
        ]

    def points(self, name):
        """In order of arrival, each with its resource."""
        return [
            (self.values(group.resource), point)
            for request in list(self.metrics)
            for group in request.resource_metrics
            for scoped in group.scope_metrics
            for metric in scoped.metrics
            if metric.name == f"agent_consistency_{name}"
            for point in getattr(metric, metric.WhichOneof("data")).data_points
        ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = gzip.decompress(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.open.wait()
        self.server.headers.append(self.headers)
        if self.path == "/v1/logs":
            self.server.logs.append(ExportLogsServiceRequest.FromString(body))
        elif self.path == "/v1/metrics":
            self.server.metrics.append(ExportMetricsServiceRequest.FromString(body))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def backend():
    with Backend() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.open.set()
        server.shutdown()
