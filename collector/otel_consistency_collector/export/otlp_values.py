"""What our OTLP events and metrics have in common."""

from collections.abc import Mapping
from importlib.metadata import version

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, InstrumentationScope, KeyValue

Value = str | bool | int | float

SCOPE = InstrumentationScope(name="otel_consistency_collector", version=version("otel-consistency"))


def attributes(values: Mapping[str, Value | None]) -> list[KeyValue]:
    """Encode attributes, leaving out those that are None or empty."""
    return [KeyValue(key=key, value=_any(value)) for key, value in values.items() if value not in (None, "")]


def _any(value: Value | None) -> AnyValue:
    match value:
        case bool():
            return AnyValue(bool_value=value)
        case int():
            return AnyValue(int_value=value)
        case float():
            return AnyValue(double_value=value)
    return AnyValue(string_value=value or "")
