"""When to try an endpoint again, when to give up on one step, and when to give up altogether."""

from collections import Counter
from time import monotonic

from ..model import Skip, Unavailable
from ..replay import Wait, WaitCause
from .plan import Place

_TRIES = 3
_SECONDS_IF_NEVER_ANSWERED = 3.0
_SECONDS_OF_OUTAGE = 30.0
_SECONDS_OF_RATE_LIMIT = 300.0


class Patience:
    """Of one endpoint, which has `owed` replays to make and made `answered` in an earlier attempt."""

    def __init__(self, name: str, *, owed: int, answered: int) -> None:
        self._name, self._owed, self._answered = name, owed, answered
        self._failing_since: float | None = None
        self._failures: Counter[Place] = Counter()

    def answered(self) -> None:
        self._answered += 1
        self._owed -= 1
        self._failing_since = None

    def failed(self, place: Place, wait: Wait) -> Skip | None:
        """None means try again after the wait. Raises Unavailable where that would be in vain."""
        cause = wait.cause
        if cause is WaitCause.BUDGET:  # A command's budget never refills.
            return Skip.BUDGET
        if self._failing_since is None:
            self._failing_since = monotonic()
        if cause in (WaitCause.SERVER_ERROR, WaitCause.GARBAGE):
            self._failures[place] += 1
            if self._failures[place] >= _TRIES and self._owed <= self._answered:  # The fault is this step's.
                return Skip.REPLAY_FAILED
        if monotonic() - self._failing_since + wait.seconds > self._seconds(cause):
            raise Unavailable(f"Replay stopped at endpoint `{self._name}`: {cause}. {cause.advice}")
        return None

    def _seconds(self, cause: WaitCause) -> float:
        if cause in (WaitCause.AUTH, WaitCause.QUOTA):
            return -1
        if cause is WaitCause.RATE_LIMIT:
            return _SECONDS_OF_RATE_LIMIT
        return _SECONDS_OF_OUTAGE if self._answered else _SECONDS_IF_NEVER_ANSWERED
