"""Canaries: tiny prompts of our own, which show cheaply that a model has moved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from ..estimate import change_surprise
from ..estimate.change import PASSES_A_DAY
from ..store.tables.canaries import CanaryHistory, CanaryPass, Reply

BASELINE_REPLIES = 4  # Of each canary, all drawn in the first pass.
_VARIED_REPLIES = 10  # The same, where they vary and have no log probabilities.
_UNUSUAL_REPLIES = 5  # Of one canary in one pass, while it looks unusual.
_DOUBTFUL, _MOVED = 3, 1000  # Evidence.


@dataclass(frozen=True, slots=True)
class Move:
    calm_until: float  # The last pass before it.
    began: float


class Canaries:
    """One pass over a watch's canaries, which adds to their history. No I/O.

    Ask those that are `wanted` and `add` their replies, until none is. Then `conclude`.
    """

    def __init__(self, history: CanaryHistory, at: float) -> None:
        self._history = history
        self._replies: list[list[Reply]] = [[] for _ in range(history.count)]
        self._given_up: set[int] = set()
        self._baselines = [
            _Baseline([each.replies[n] for each in history.passes]) for n in range(history.count)
        ]
        noises = [baseline.noise for baseline in self._baselines if baseline.noise]
        # A few replies may happen to agree closely, so no canary counts as steadier than most.
        self._usual_noise = median(noises) if noises else 0
        self._pass = CanaryPass(at, self._replies)

    @property
    def answered(self) -> bool:
        return any(self._replies)

    def add(self, canary: int, reply: Reply | None) -> None:
        if reply is None:
            self._given_up.add(canary)
        else:
            self._replies[canary].append(reply)

    def wanted(self) -> list[int]:
        """Each once, and again while it looks unusual or all leave doubt. A move needs a baseline too."""
        evidence, _ = self._evidence()
        least = BASELINE_REPLIES if evidence >= _MOVED else 1
        if _DOUBTFUL <= evidence < _MOVED:
            least = _VARIED_REPLIES
        return [
            canary
            for canary, (baseline, replies) in enumerate(zip(self._baselines, self._replies, strict=True))
            if canary not in self._given_up
            and (
                len(replies) < max(least, baseline.lacks(replies))
                or (len(replies) < _UNUSUAL_REPLIES and baseline.is_unusual(replies, self._usual_noise))
            )
        ]

    def conclude(self) -> Move | None:
        history, (evidence, window) = self._history, self._evidence()
        window *= evidence >= _MOVED
        if not self.answered:
            return None
        history.passes.append(self._pass)
        move, dropped = None, len(history.passes) - PASSES_A_DAY
        if window:
            move = Move(history.passes[-window - 1].at, history.passes[-window].at)
            # A move starts a new baseline. Those that soon follow it are this model's noise, and widen it.
            if not (history.has_moved and history.settled):
                dropped = len(history.passes) - window
            history.has_moved = True
        if window or len(history.passes) == 1:
            history.settled = len(history.passes)
        if dropped > 0:
            del history.passes[:dropped]
            history.settled = max(history.settled - dropped, 0)
        return move

    def _evidence(self) -> tuple[float, int]:
        """That the canaries have moved, and in how many of the latest passes, this one included."""
        fresh = len(self._history.passes) - self._history.settled + 1
        both = list(zip(self._baselines, self._replies, strict=True))
        return change_surprise.strongest(
            lambda window: [
                baseline.factor(replies, window, self._usual_noise) for baseline, replies in both
            ],
            fresh,
        )


def count_steady(history: CanaryHistory) -> int:
    """The canaries that could show a change."""
    baselines = (_Baseline([each.replies[n] for each in history.passes]) for n in range(history.count))
    return sum(baseline.repeats or bool(baseline.noise) for baseline in baselines)


class _Baseline:
    """One canary's replies in the earlier passes."""

    def __init__(self, passes: Sequence[Sequence[Reply]]) -> None:
        self._passes = [[reply.text for reply in replies] for replies in passes]
        self.texts = [text for texts in self._passes for text in texts]
        self._logprobs = [reply.logprobs for replies in passes for reply in replies if reply.logprobs]
        self.repeats = len(self.texts) >= BASELINE_REPLIES - 1 and change_surprise.repeats(self.texts)
        enough = len(self._logprobs) >= BASELINE_REPLIES - 1
        self.noise = change_surprise.noise(self._logprobs) if enough else None

    def lacks(self, replies: Sequence[Reply]) -> int:
        """How many replies this pass needs to complete the baseline."""
        varies = len({*self.texts, *(reply.text for reply in replies)}) > 1
        has_logprobs = self._logprobs or any(reply.logprobs for reply in replies)
        return (_VARIED_REPLIES if varies and not has_logprobs else BASELINE_REPLIES) - len(self.texts)

    def factor(self, replies: Sequence[Reply], window: int, usual_noise: float) -> float:
        if self.noise and (logprobs := self._logprobs_of(replies)):
            deviation = max(self.noise, usual_noise)
            return change_surprise.logprobs_factor(self._logprobs, logprobs, deviation) if window == 1 else 1
        if self.repeats:
            return change_surprise.answers_factor([*self._passes, [r.text for r in replies]], window)
        return 1

    def is_unusual(self, replies: Sequence[Reply], usual_noise: float) -> bool:
        by_text = self.repeats and not self._logprobs_of(replies)
        if by_text and Counter(self.texts).most_common(1)[0][0] not in (reply.text for reply in replies):
            return True
        return self.factor(replies, 1, usual_noise) > 1

    def _logprobs_of(self, replies: Sequence[Reply]) -> list[change_surprise.Logprobs]:
        """Those that can be tested. They overrule the text, which mere rounding turns at a near-tie."""
        return [reply.logprobs for reply in replies if reply.logprobs and self.noise]
