"""When a failed replay is tried again: one policy, and its limits for each kind of work."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from time import monotonic

from ..model import Skip, Unavailable
from .results import Wait, WaitCause


@dataclass(frozen=True, slots=True, kw_only=True)
class RetryPolicy:
    """Limits on trying again. A bad key, a spent quota and a spent budget are never tried again."""

    attempts: float = math.inf  # The first included.
    longest_pause: float = math.inf  # Seconds that one wait may take.
    deadline: float = math.inf  # Seconds from the first failure.

    def allows(self, wait: Wait, *, failures: int = 0, elapsed: float = 0) -> bool:
        """Whether to sit out `wait` and try again, after that many failures and seconds."""
        return (
            wait.cause.is_transient
            and failures < self.attempts
            and wait.seconds <= self.longest_pause
            and elapsed + wait.seconds <= self.deadline
        )


NO_RETRY = RetryPolicy(attempts=1)

# The requests within one replay. Once some candidates are paid for, the rest are worth more patience.
FIRST_REQUEST = RetryPolicy(attempts=3, longest_pause=1)
LATER_REQUEST = RetryPolicy(attempts=4, longest_pause=10)
RATE_LIMITED_LATER_REQUEST = RetryPolicy(attempts=10, longest_pause=10)

# Whole replays.
FAULTY_STEP = RetryPolicy(attempts=3)  # One that fails while others at its endpoint succeed.
JUDGE_CALL = RetryPolicy(attempts=2, longest_pause=10)  # Without it a step is still scored, with doubt.
INTERACTIVE = RetryPolicy(attempts=4, longest_pause=30)  # Part of a job that a person waits for.

# An endpoint that fails for every step of a command. The service waits out any outage.
_NEVER_REACHED = RetryPolicy(deadline=3)  # Most likely the URL is wrong.
_OUTAGE = RetryPolicy(deadline=20)
_RATE_LIMITED = RetryPolicy(deadline=300)


class OutageTracker:
    """Decides, for a command's many replays at one endpoint, when to skip a step and when to stop.

    The endpoint has `pending` replays to make, and made `answered` in an earlier attempt.
    """

    def __init__(self, endpoint: str, *, pending: int, answered: int) -> None:
        self._endpoint, self._pending, self._answered = endpoint, pending, answered
        self._last_answer = monotonic()
        self._failing_since: float | None = None
        self._failures: Counter[Hashable] = Counter()

    def answered(self) -> None:
        self._answered += 1
        self._pending -= 1
        self._last_answer, self._failing_since = monotonic(), None

    def failed(self, step: Hashable, wait: Wait, started: float) -> Skip | None:
        """Return why the step is skipped, or None to try again. Raise Unavailable where that is in vain."""
        cause = wait.cause
        if cause is WaitCause.BUDGET:  # A command's budget never refills.
            return Skip.BUDGET
        if self._failing_since is None:
            # Time spent on requests that timed out counts. A moment spent loading the client does not.
            silent_since = max(started, self._last_answer)
            timed_out = cause is WaitCause.UNREACHABLE and monotonic() - silent_since > _OUTAGE.deadline
            self._failing_since = silent_since if timed_out else monotonic()
        if cause in (WaitCause.SERVER_ERROR, WaitCause.GARBAGE):
            self._failures[step] += 1
            others_succeed = self._pending <= self._answered
            if others_succeed and not FAULTY_STEP.allows(wait, failures=self._failures[step]):
                return Skip.REPLAY_FAILED
        if not self._policy(cause).allows(wait, elapsed=monotonic() - self._failing_since):
            raise Unavailable(f"Replay stopped at endpoint `{self._endpoint}`: {cause}. {cause.advice}")
        return None

    def _policy(self, cause: WaitCause) -> RetryPolicy:
        if cause is WaitCause.RATE_LIMIT:
            return _RATE_LIMITED
        return _NEVER_REACHED if cause is WaitCause.UNREACHABLE and not self._answered else _OUTAGE
