"""Turns recording on in a Python that `doctor -- COMMAND` starts, which finds this folder on its path."""

from contextlib import suppress
from typing import Any


def _instrument() -> None:
    from otel_consistency import ConsistencyInstrumentor

    instrumentor = ConsistencyInstrumentor()
    instrumentor.instrument()

    def instrument_as_the_agent_asks(**options: Any) -> None:
        del vars(instrumentor)["instrument"]
        instrumentor.uninstrument()
        instrumentor.instrument(**options)

    # A second call would be ignored, and with it the agent's redaction hook.
    vars(instrumentor)["instrument"] = instrument_as_the_agent_asks


with suppress(ImportError):  # `doctor` reports that nothing was recorded, and why.
    _instrument()
