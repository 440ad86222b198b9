"""An OTLP/HTTP exporter that weighs what it holds. The stock one counts spans, and needs protobuf."""

from .exporter import Exporter
from .record import Content, Record

__all__ = ["Content", "Exporter", "Record"]
