"""When to try an endpoint again, when to give up on one step, and when to give up altogether."""

from collections import Counter
from time import monotonic

from ..model import Skip, Unavailable
from ..replay import Wait, WaitCause
from .plan import Place

_TRIES = 3
_SECONDS_IF_NEVER_REACHED = 3.0  # Most likely the URL is wrong.
_SECONDS_OF_OUTAGE = 20.0
_SECONDS_OF_RATE_LIMIT = 300.0


class Patience:
    """Of one endpoint, which has `owed` replays to make and made `answered` in an earlier attempt."""

    def __init__(self, name: str, *, owed: int, answered: int) -> None:
        self._name, self._owed, self._answered = name, owed, answered
        self._last_answer = monotonic()
        self._failing_since: float | None = None
        self._failures: Counter[Place] = Counter()

    def answered(self) -> None:
        self._answered += 1
        self._owed -= 1
        self._last_answer, self._failing_since = monotonic(), None

    def failed(self, place: Place, wait: Wait, started: float) -> Skip | None:
        """None means try again after the wait. Raises Unavailable where that would be in vain."""
        cause = wait.cause
        if cause is WaitCause.BUDGET:  # A command's budget never refills.
            return Skip.BUDGET
        if self._failing_since is None:
            # Time spent on requests that timed out counts. A moment spent loading the client does not.
            silent_since = max(started, self._last_answer)
            timed_out = cause is WaitCause.UNREACHABLE and monotonic() - silent_since > _SECONDS_OF_OUTAGE
            self._failing_since = silent_since if timed_out else monotonic()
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
        never_reached = cause is WaitCause.UNREACHABLE and not self._answered
        return _SECONDS_IF_NEVER_REACHED if never_reached else _SECONDS_OF_OUTAGE
