"""What each watch has to spend, and what it can see with that."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low

from ..estimate import change_confirmation
from ..estimate.change import PASSES_A_DAY
from ..estimate.change_confirmation import RESTED
from ..estimate.watch_outlook import CANARY_TOKENS, Funding, outlook, probe_choices
from ..settings import Settings
from ..store.tables.canaries import Check
from ..store.tables.probes import Probe, Watch
from .choosing import Offer

_log = logging.getLogger(__name__)

_CHEAPEST = 40  # Steps. Where tokens are short, probes and confirmations take these.
_STEADY = 0.6  # The stability of a step that has an answer to lose.


def funding_of(
    watch: Watch, check: Check | None, settings: Settings, capacity: float, watches: int
) -> Funding:
    """Watches share the refill. A change seldom comes to two at once, so each counts on the whole reserve."""
    usual = CANARY_TOKENS if settings.canaries else 0
    return Funding(
        prompt_tokens=watch.prompt_tokens,
        output_tokens=watch.output_tokens,
        k=settings.k,
        honours_n=bool(watch.honours_n),
        tokens_per_hour=capacity / 24 / max(watches, 1),
        capacity=capacity,
        probe_interval=settings.probe_interval,
        probes=settings.probes,
        canary_tokens=check.canary_tokens if check and settings.canaries else usual,
        is_daily=settings.spend_per_day is not None,
    )


def choices_of(probe: Probe, funding: Funding, held: int) -> int:
    """How many to ask of a probe at each pass, where the watch holds that many probes."""
    prompt_tokens = probe.cost - probe.output_tokens
    most = (
        change_confirmation.choices(prompt_tokens, probe.output_tokens, funding.k) if funding.honours_n else 1
    )
    return probe_choices(most, held)


def pass_cost(probe: Probe, choices: int) -> int:
    return probe.cost + (choices - 1) * probe.output_tokens


def passes_since_confirmation(watch: Watch, check: Check | None) -> int:
    return (
        RESTED if check is None or check.confirmation_pass is None else watch.passes - check.confirmation_pass
    )


def tokens_to_confirm(funding: Funding, passes_since_last: int) -> float:
    """Restless canaries must not fritter the reserve away on confirmations too small to show anything."""
    least = funding.reserve / 2 if passes_since_last < PASSES_A_DAY else 0
    return max(least, funding.least_to_confirm(passes_since_last))


def note_traffic(watch: Watch, offers: Sequence[Offer], *, avoids_n: bool) -> None:
    """Bring the watch's typical step up to date."""
    watch.steps = len(offers)
    if not offers:
        return
    latest = max((offer.step for offer in offers), key=lambda step: step.scored)
    watch.api, watch.upstream, watch.service = latest.api, latest.upstream, latest.service
    watch.scored = latest.scored
    cheapest = sorted(offers, key=lambda offer: offer.probe.cost)[:_CHEAPEST]
    watch.output_tokens = median_low(offer.probe.output_tokens for offer in cheapest)
    watch.prompt_tokens = median_low(offer.probe.cost - offer.probe.output_tokens for offer in cheapest)
    watch.largest_tokens = max(offer.probe.cost for offer in offers)
    watch.honours_n = not avoids_n and 2 * sum(offer.may_use_n for offer in cheapest) > len(cheapest)


def note_outlook(
    watch: Watch, check: Check | None, funding: Funding, offers: Sequence[Offer], held: Sequence[Probe]
) -> None:
    """Bring up to date what the watch needs to confirm a change, and what it can see."""
    rested = passes_since_confirmation(watch, check)
    steady = {
        o.probe.digest for o in offers if o.step.scored > watch.baseline_since and o.step.stability >= _STEADY
    }
    steady |= {
        probe.digest for probe in held if probe.draws >= funding.k or (probe.draws and funding.choices > 1)
    }
    watch.can_confirm = len(steady) >= max(change_confirmation.fewest_steps(funding.k, rested), 2)
    watch.least_tokens, watch.reserve = tokens_to_confirm(funding, rested), funding.probe_floor
    was_funded = watch.funded >= 1
    note_sight(watch, funding, steps=max(watch.steps, len(held)))
    if was_funded and watch.funded < 1:
        _log.warning("The watch of %r is underfunded. %s", watch.model[:80], watch.outlook)


def note_sight(watch: Watch, funding: Funding, *, steps: int) -> None:
    """Bring up to date what the watch can see, where it has that many steps to take probes from."""
    needed = outlook(funding).tokens_per_hour_needed
    found = outlook(replace(funding, steps=steps))
    watch.funded = float(f"{funding.tokens_per_hour / needed:.2g}") if needed else 1
    watch.changed_share, watch.doubling_passes = found.changed_share, found.doubling_passes
