"""Results back out over OTLP."""

from collections.abc import Awaitable, Callable
from typing import Self

from ..catalogue import Meter
from ..model import Comparison
from ..settings import Settings
from ..store.scores import Score
from ..store.steps import Step
from .snapshot import Snapshot


class Results:
    def __init__(self, settings: Settings, meter: Meter) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None: ...

    def scored(self, step: Step, score: Score, comparison: Comparison) -> None: ...

    async def run(self, snapshot: Callable[[], Awaitable[Snapshot]]) -> None: ...
