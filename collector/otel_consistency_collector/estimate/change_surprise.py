"""Whether the latest answers to some prompts are unlike their earlier ones, from a few of each.

This only raises suspicion, so it aims at sensitivity, and a confirmation decides. Answers are tested by the
Bayes factor of two Dirichlet processes against one, which learns how often each prompt's answer varies.
Log probabilities are tested against their own noise.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from math import exp, log
from statistics import median

import numpy as np

from .uncertainty import Floats, Ints

Passes = Sequence[Sequence[Hashable]]  # One prompt's answers in each pass, oldest first.
Logprobs = Mapping[str, float]  # Of one reply, by the text up to and with a token.

LONGEST_WINDOW = 5  # Passes.

_CONCENTRATIONS = np.array(
    [0.03, 0.3, 1.5, 6, 100]
)  # From an answer that never varies to one that always does.
_CONCENTRATION_WEIGHTS = np.array([0.4, 0.25, 0.15, 0.1, 0.1])
_BASE_CHANCE = 0.001  # Of any one answer, before any is seen.
_SHARES = np.array([0.1, 0.3, 0.7, 0.95])  # Of the prompts, that a change moves.
_MOST = 2000.0  # For one prompt, which alone shows little.
_REPEATING = 0.1  # The share of equal pairs from which a prompt's answers can show a change.
# Of a log probability. Replies from one warm prompt cache can agree to the last digit, so a baseline may show
# no noise. On llama.cpp, a cold cache then puts them 0.1 away with the same weights.
_LEAST_NOISE = 0.08
_MOST_NOISE = 0.5


def log_evidence(factors: Sequence[float]) -> float:
    """That a share of the prompts moved, from each one's Bayes factor."""
    logs = np.log(1 - _SHARES + _SHARES * np.minimum(factors, _MOST)[:, None]).sum(axis=0)
    return float(np.logaddexp.reduce(logs) - log(len(_SHARES)))


def strongest(factors_in: Callable[[int], Sequence[float]], longest: int) -> tuple[float, int]:
    """The most evidence of a move in any number of latest passes, and that number."""
    windows = range(1, min(longest, LONGEST_WINDOW) + 1)
    found = ((log_evidence(factors_in(window)), -window) for window in windows)
    evidence, window = max(found, default=(0, 0))
    return exp(min(evidence, 700)), -window


def answers_factor(passes: Passes, window: int) -> float:
    """For one prompt's answers in the latest `window` passes, against those before."""
    before, after = (
        Counter(a for each in part for a in each) for part in (passes[:-window], passes[-window:])
    )
    if not before or not after:
        return 1
    counts = tuple(sorted((before[answer], after[answer]) for answer in before.keys() | after.keys()))
    # A provider may go back and forth. An answer that prevailed in an earlier pass is no news.
    commonest = after.most_common(1)[0][0]
    known = any(len(each) > 2 and 2 * each.count(commonest) > len(each) for each in passes[:-window])
    return min(_bayes_factor(counts), 1 if known else _MOST)


def repeats(answers: Sequence[Hashable]) -> bool:
    """Whether a prompt's answers agree often enough to show a change."""
    equal = sum(count * (count - 1) for count in Counter(answers).values())
    return equal > 0 and equal >= _REPEATING * len(answers) * (len(answers) - 1)


def noise(replies: Sequence[Logprobs]) -> float | None:
    """The standard deviation of one prompt's log probabilities. None where they can show no change."""
    tokens = _shared(replies)
    if len(replies) < 2 or not tokens:
        return None
    values = np.array([[reply[token] for token in tokens] for reply in replies])
    deviation = float(np.sqrt(values.var(axis=0, ddof=1).mean()))
    return max(deviation, _LEAST_NOISE) if deviation <= _MOST_NOISE else None


def logprobs_factor(before: Sequence[Logprobs], after: Sequence[Logprobs], deviation: float) -> float:
    """A score on the scale of a Bayes factor, which is 1 at a distance of two deviations."""
    tokens = _shared(before)
    means = {token: sum(reply[token] for reply in before) / len(before) for token in tokens}
    distances = []
    for reply in after:
        squares = [(reply[token] - means[token]) ** 2 for token in tokens if token in reply]
        distances.append((sum(squares) / len(squares)) ** 0.5 if squares else 100 * deviation)
    # One reply may come from a stray server, so it takes several to count in full.
    return min(max((median(distances) / deviation / 2) ** 6, 0.05), _MOST, 10.0 ** len(after))


def _shared(replies: Sequence[Logprobs]) -> list[str]:
    return [token for token in replies[0] if all(token in reply for reply in replies)] if replies else []


@lru_cache(4096)
def _bayes_factor(counts: tuple[tuple[int, int], ...]) -> float:
    """From each answer's count before and after. A move brings new answers, or new odds for the old ones."""
    before, after = np.array(counts).T
    earlier = _log_chances(before, _BASE_CHANCE)
    learned = np.exp(earlier - earlier.max()) * _CONCENTRATION_WEIGHTS
    learned /= learned.sum()
    unmoved = learned @ np.exp(_log_chances(before + after, _BASE_CHANCE) - earlier)
    reshuffled = np.where(before, 0.9 / np.count_nonzero(before), 0.1 * _BASE_CHANCE)
    moved = np.exp([_log_chances(after, base) for base in (_BASE_CHANCE, reshuffled)]).mean(axis=0)
    return float(moved @ (0.8 * learned + 0.2 * _CONCENTRATION_WEIGHTS) / unmoved)


def _log_chances(counts: Ints, base: Floats | float) -> Floats:
    """Of a sequence with these counts, at each concentration. `base` is each answer's chance at first."""
    seen = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    fresh = np.repeat(np.broadcast_to(base, counts.shape), counts) * _CONCENTRATIONS[:, None]
    return np.asarray(np.log((seen + fresh) / (np.arange(len(seen)) + _CONCENTRATIONS[:, None])).sum(axis=1))
