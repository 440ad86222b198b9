"""Advice on skips. Those from before this process started may be of settings that have since changed."""

from ..metrics import steps as metrics
from ..model import Skip
from ..store import Transaction
from ..store.queries import browsing

_HAS_ENDPOINT = "No endpoint took it when it arrived, before `serve` last started. One is set now."


class SkipAdvice:
    def __init__(self, tx: Transaction, *, has_endpoints: bool) -> None:
        self.started = tx.now
        self._has_endpoints = has_endpoints
        self._at_start = {tuple(labels): count for labels, count in browsing.counted(tx, metrics.SKIPPED)}

    def has_grown(self, labels: list[str], count: int) -> bool:
        """Whether this series of the skip counter has counted since the start."""
        return count != self._at_start.get(tuple(labels), 0)

    def of(self, reason: Skip, *, is_recent: bool) -> str:
        is_mended = reason is Skip.NO_ENDPOINT and self._has_endpoints and not is_recent
        return _HAS_ENDPOINT if is_mended else reason.advice
