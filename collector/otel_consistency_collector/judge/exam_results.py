"""Where exam results are kept: in the store for `serve`, and in memory for a command."""

import math
import time
from typing import Protocol

from ..store import Store, Transaction
from ..store.tables import exams, leases
from ..store.tables.exams import ExamResult, Grade
from .exam import VERSION

_LEASE_SECONDS = 120


class ExamResults(Protocol):
    async def get(self, url: str, model: str) -> ExamResult | None:
        """Return the result that holds now, if there is one."""

    async def claim(self, url: str, model: str) -> bool:
        """Whether this process may examine the model now. Another replica may be doing so."""

    async def put(self, result: ExamResult) -> None:
        """Keep a result, and give it its time."""


class ExamResultsInMemory:
    """Nothing here learns of a provider change, so whoever keeps it long gives it `seconds`."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds = seconds
        self._results: dict[tuple[str, str], ExamResult] = {}

    async def get(self, url: str, model: str) -> ExamResult | None:
        result = self._results.get((url, model))
        return result if result and time.time() < result.at + self._seconds else None

    async def claim(self, url: str, model: str) -> bool:
        return True

    async def put(self, result: ExamResult) -> None:
        result.at = time.time()
        self._results[result.url, result.model] = result


class StoredExamResults:
    """Shared by all replicas. A result is void once the provider watch finds that its model has changed."""

    def __init__(self, store: Store, process: str) -> None:
        self._store, self._process = store, process

    async def get(self, url: str, model: str) -> ExamResult | None:
        return await self._store.reading(exams.current, VERSION, url, model)

    async def claim(self, url: str, model: str) -> bool:
        def claim(tx: Transaction) -> bool:
            is_ours = leases.acquire(tx, f"exam of {model} at {url}", self._process, _LEASE_SECONDS)
            meanwhile = exams.current(tx, VERSION, url, model)
            return is_ours and (meanwhile is None or meanwhile.grade == Grade.UNFINISHED)

        return await self._store.writing(claim)

    async def put(self, result: ExamResult) -> None:
        await self._store.writing(exams.save, result)
