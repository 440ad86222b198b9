"""Runs the default comparison."""

from collections.abc import Mapping, Sequence

from ..catalogue import Meter
from ..compare import Comparer
from ..model import Budget, Comparison, Decision, Json
from ..settings import Settings


class Judge:
    def __init__(self, settings: Settings, meter: Meter | None = None) -> None:
        self._comparer = Comparer(settings)

    async def compare(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
        budget: Budget | None = None,
    ) -> Comparison:
        return self._comparer.compare(candidates, tools=tools, live=live)

    async def close(self) -> None:
        pass
