"""How a watch shares out its tokens, and what it can see with them.

The figures are those that four trials in five reach in benchmarks/watch.py, at a flip rate of 0.10.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, floor, log10

from . import change_confirmation as confirmation
from .change_confirmation import ENOUGH, FIRST_LOOK, MOST_STEPS, RESTED, Tally

CANARY_TOKENS = 500  # For a pass, until a model's own are known.
FEWEST_PROBES = 10  # A small budget takes probes away down to this number. Then they take turns.
WANTED_SHARE = 0.25  # A funded watch pages when this share of the decisions change,
WANTED_PASSES = 48  # and sees a doubling of flips in this many passes.

_RESERVED_REQUESTS = 70  # For a confirmation.
_MOST_RESERVED = 0.9  # Of the capacity, so that a full bucket's refill still goes to probes.
_ANSWERS_A_PASS = 80  # Of all probes. More would show a rise no sooner, since load varies by the day.
_SHARES = (0.1, WANTED_SHARE, 0.5, 0.75, 1.0)
_POWER = 0.8
_CLEAR = 0.8  # The share of changed decisions that are steady enough to show it.
_ANSWERS_FOR_DOUBLING = 1000
_DOUBLING_PASSES = (24, 96)  # At best, and the longest window.
_OUTPUT_CAP = 1024  # A replay's, by default.
_RUNWAY_PASSES = 200
_HOUR = 3600


@dataclass(frozen=True, slots=True, kw_only=True)
class Funding:
    """What one watch has to work with."""

    prompt_tokens: float  # Of a typical step.
    output_tokens: float
    k: int
    honours_n: bool  # False also where the steps are greedy or seeded, since `n` is then not used.
    tokens_per_hour: float  # The watch's own, not the whole budget.
    capacity: float
    probe_interval: float
    probes: int = 40
    steps: int = 500  # Distinct requests that have been scored.
    canary_tokens: float = CANARY_TOKENS
    is_daily: bool = False  # The limit is on any 24 hours, as one in money is. Its reserve is never spent.

    @property
    def choices(self) -> int:
        """In each request of a confirmation."""
        return confirmation.choices(self.prompt_tokens, self.output_tokens, self.k) if self.honours_n else 1

    @property
    def request_tokens(self) -> float:
        return max(self.prompt_tokens + self.choices * self.output_tokens, 1)

    def least_to_confirm(self, passes_since_last: int = RESTED) -> float:
        """The tokens with which a change of every decision would page."""
        requests = confirmation.fewest_steps(self.k, passes_since_last) * ceil(ENOUGH / self.choices)
        return requests * self.request_tokens + self.headroom

    @property
    def headroom(self) -> float:
        """By how much the reservation of a request passes its cost."""
        return self.prompt_tokens + self.choices * _OUTPUT_CAP

    @property
    def reserve(self) -> float:
        """The tokens that are kept for a confirmation."""
        return min(_RESERVED_REQUESTS * self.request_tokens + self.headroom, _MOST_RESERVED * self.capacity)

    @property
    def probe_floor(self) -> float:
        """The tokens that probes leave: the reserve, and more where the canaries outrun the refill."""
        runway = min(_RUNWAY_PASSES * max(self.canary_tokens - self.refill, 0), self.capacity / 7)
        return min(self.reserve + runway, _MOST_RESERVED * self.capacity)

    @property
    def refill(self) -> float:
        """The tokens that a pass can spend for ever."""
        held_back = self.reserve / max(self.capacity, 1) if self.is_daily else 0
        return self.tokens_per_hour * (1 - held_back) * self.probe_interval / _HOUR

    @property
    def allowance(self) -> float:
        """The tokens for one pass. A short interval is paid from what the bucket holds."""
        return self.refill * max(_HOUR / self.probe_interval, 1) if self.probe_interval else 0

    @property
    def probe_allowance(self) -> float:
        return max(self.allowance - self.canary_tokens, 0)

    def interval_at(self, level: float) -> float:
        """Seconds between passes. Canaries that outrun the refill slow down to spare the reserve."""
        if level >= max(self.reserve / 2, self.least_to_confirm()) + self.canary_tokens:
            return self.probe_interval
        return max(self.probe_interval, 2 * self.canary_tokens / max(self.tokens_per_hour, 1) * _HOUR)

    @property
    def runs_probes(self) -> bool:
        """Less than a request a pass would show nothing, and would take from the confirmation."""
        return self.probe_allowance >= self.prompt_tokens + self.output_tokens


@dataclass(frozen=True, slots=True, kw_only=True)
class Outlook:
    """Each `tokens_per_hour` is the watch's own that would mend a gap, and None where there is no gap."""

    can_be_armed: bool
    changed_share: float | None  # The least share of decisions that new weights must change to page.
    weights_passes: int | None  # In how many passes they then do.
    doubling_passes: int | None  # In how many a doubling of flips is seen. None where it is not.
    tokens_per_hour_to_arm: float | None = None
    tokens_per_hour_for_weights: float | None = None  # To page at WANTED_SHARE.
    tokens_per_hour_for_doubling: float | None = None  # To see it in WANTED_PASSES.

    @property
    def tokens_per_hour_needed(self) -> float | None:
        """What would mend every gap that tokens can. A watch is underfunded unless this is None."""
        gaps = (
            self.tokens_per_hour_to_arm,
            self.tokens_per_hour_for_weights,
            self.tokens_per_hour_for_doubling,
        )
        return max(filter(None, gaps), default=None)


@lru_cache(256)
def outlook(funding: Funding) -> Outlook:
    """What the watch can see. With an interval of 0 it is off, which no tokens mend."""
    if not funding.probe_interval:
        return Outlook(can_be_armed=False, changed_share=None, weights_passes=None, doubling_passes=None)
    share = _changed_share(funding)
    return Outlook(
        can_be_armed=_can_be_armed(funding),
        changed_share=share,
        weights_passes=None if share is None else 2,  # The first may hold answers of both weights.
        doubling_passes=_doubling_passes(funding),
        tokens_per_hour_to_arm=_to_mend(funding, _can_be_armed),
        tokens_per_hour_for_weights=_to_mend(funding, lambda f: (_changed_share(f) or 1) <= WANTED_SHARE),
        tokens_per_hour_for_doubling=_to_mend(
            funding, lambda f: 0 < (_doubling_passes(f) or 0) <= WANTED_PASSES
        ),
    )


def probe_choices(choices: int, probes: int) -> int:
    """How many to ask of a probe that could give `choices`, where a watch holds that many probes."""
    return min(choices, ceil(_ANSWERS_A_PASS / max(probes, 1)))


def _for_confirmation(funding: Funding) -> float:
    held = funding.reserve if funding.runs_probes else funding.capacity
    return min(held, funding.capacity - 8 * funding.canary_tokens)


def _can_be_armed(funding: Funding) -> bool:
    return _for_confirmation(funding) >= funding.least_to_confirm()


def _changed_share(funding: Funding) -> float | None:
    if not _can_be_armed(funding):
        return None
    requests = floor((_for_confirmation(funding) - funding.headroom) / funding.request_tokens + 1e-9)
    steps = min(funding.steps, MOST_STEPS)
    return next((s for s in _SHARES if _power(s, requests, funding.choices, funding.k, steps) >= _POWER), 1.0)


@lru_cache(4096)
def _power(share: float, requests: int, choices: int, k: int, most_steps: int) -> float:
    """The chance that a confirmation pages before it has sent that many requests."""
    for_a_switch = ceil(ENOUGH / choices)
    switch, stay = Tally(k, k, for_a_switch * choices, 0), Tally(k, k, choices, choices)
    needed, paged, undecided = confirmation.threshold(RESTED), 0.0, {0: 1.0}  # By number of switches.
    for steps in range(most_steps):
        following: dict[int, float] = defaultdict(float)
        for switches, chance in undecided.items():
            left = requests - steps - switches * (for_a_switch - 1)
            if left < for_a_switch or (steps >= FIRST_LOOK and not switches):
                continue
            following[switches] += chance * (1 - share * _CLEAR)
            if confirmation.log_evidence([switch] * (switches + 1) + [stay] * (steps - switches)) >= needed:
                paged += chance * share * _CLEAR
            else:
                following[switches + 1] += chance * share * _CLEAR
        undecided = following
    return paged


def _doubling_passes(funding: Funding) -> int | None:
    if not funding.runs_probes:
        return None
    one = max(funding.prompt_tokens + funding.output_tokens, 1)
    held = min(funding.probes, funding.steps, max(FEWEST_PROBES, floor(funding.probe_allowance / one)))
    choices = probe_choices(funding.choices, held)
    refill = funding.refill - funding.canary_tokens
    answers = choices * min(held, refill / (one + (choices - 1) * funding.output_tokens))
    soonest, longest = _DOUBLING_PASSES
    return (
        max(soonest, ceil(_ANSWERS_FOR_DOUBLING / answers))
        if answers * longest >= _ANSWERS_FOR_DOUBLING
        else None
    )


def _to_mend(funding: Funding, is_met: Callable[[Funding], bool]) -> float | None:
    """The least round number of tokens an hour with which the aim is met. None if it is, or never can be."""
    if is_met(funding):
        return None
    hours = funding.capacity / funding.tokens_per_hour if funding.tokens_per_hour else 24
    rate: float = max(funding.tokens_per_hour, 100)
    while rate < 1e12:
        unit = 10.0 ** (floor(log10(rate)) - 1)
        rate = ceil(1.05 * rate / unit) * unit
        if is_met(replace(funding, tokens_per_hour=rate, capacity=hours * rate)):
            return rate
    return None
