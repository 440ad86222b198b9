"""What the demo asks of its agent, and what the agent prints in return."""

from dataclasses import dataclass

from .shop import INSTRUCTIONS

RUN_ENDED, SHIFT_ENDED = "run ended", "shift ended"


@dataclass(frozen=True)
class Shift:
    orders: list[int]  # Of the tickets to handle, in turn.
    endless: bool = False
    pause: float = 0  # Seconds after each run.
    web_search: bool = False
    version: str = "1.0"
    instructions: str = INSTRUCTIONS
    guided: bool = False


@dataclass(frozen=True)
class Wiring:
    otlp_url: str
    provider_url: str
    model: str
    key: str = "none"
    ingest_token: str = ""
