"""The collector side of otel-consistency. Only the names in `__all__` are public."""

__all__: list[str] = []
