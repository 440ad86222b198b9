"""An OTLP/HTTP exporter bounded in bytes. The stock one counts spans, and needs protobuf."""

from .exporter import Exporter
from .record import Content, Record

__all__ = ["Content", "Exporter", "Record"]
