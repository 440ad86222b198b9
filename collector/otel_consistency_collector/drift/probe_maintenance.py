"""Keeps each watch's probes in place: fills, balances and renews them within the budget."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ..budget import WATCH_SHARE, balance
from ..estimate.change import PASSES_A_DAY
from ..settings import Settings
from ..store import Transaction
from ..store.tables import changes, probes, runs
from ..store.tables.labels import Labels, label_text
from ..store.tables.probes import WATCHES, Watch
from .choosing import Offer, choose
from .offers import Key, request_of

_log = logging.getLogger(__name__)

MOST_WATCHES = 20
SCHEDULED_SHARE = 0.9  # Of the probes' tokens. The rest is for extra passes.
_HOUR = 3600


def max_age(settings: Settings) -> float:
    return settings.probe_max_age_days * 24 * _HOUR


def refresh_probes(
    tx: Transaction,
    offers: Mapping[Key, Sequence[Offer]],
    *,
    settings: Settings,
    endpoints: Collection[str],
    labels: Labels,
) -> list[int]:
    """Fill and renew each model's probes within the budget, and return the watches to run."""
    tx.lock(runs.LOCK)  # A run that is being deleted must not become a probe behind the deletion's back.
    tx.lock(probes.LOCK)
    watches = {}
    for state in probes.states(tx):
        watch = state.watch
        if watch.endpoint in endpoints:
            watches[watch.endpoint, watch.model] = watch
    hourly = balance(tx, settings).tokens_per_hour
    for key in offers:
        is_wanted = key not in watches and key[0] in endpoints and hourly
        if is_wanted and len(watches) < MOST_WATCHES and _has_own_label(tx, labels, key[1]):
            new = Watch(endpoint=key[0], model=key[1], renewed=tx.now)
            watches[key] = probes.find_watch(tx, *key) or WATCHES.insert(tx, new)
    for key, watch in watches.items():
        per_hour = hourly * WATCH_SHARE * SCHEDULED_SHARE / len(watches)
        _refresh(tx, settings, watch, offers.get(key, ()), per_hour)
    return [watch.id for watch in watches.values()]


def _has_own_label(tx: Transaction, labels: Labels, model: str) -> bool:
    """Whether the model is within the limit of label values. Two watches can't share a series."""
    return labels.value(tx, "model", model) == label_text(model)


def _refresh(
    tx: Transaction, settings: Settings, watch: Watch, offers: Sequence[Offer], per_hour: float
) -> None:
    before, held = replace(watch), probes.of_watch(tx, watch.id)
    # A probe that has stopped answering gives way to another, if there is one.
    silent = [probe for probe in held if probe.misses >= PASSES_A_DAY]
    digests = {probe.digest for probe in silent}
    offers = [offer for offer in offers if offer.probe.digest not in digests]
    if not {offer.probe.digest for offer in offers} - {probe.digest for probe in held}:
        silent = []
    held = [probe for probe in held if probe not in silent]
    # Renewal starts at a third of the age limit and takes another third. A new baseline would absorb a change
    # that is building up, so suspicion puts it off for as long as the limit allows.
    calm = not watch.suspicious and changes.open_of(tx, watch.endpoint, watch.model) is None
    third = max_age(settings) / 3
    is_due = tx.now - watch.renewed >= third / max(len(held), 1)
    choice = choose(
        held,
        offers,
        places=settings.probes,
        # A short interval is paid from what the bucket holds, and must not leave the watch with few probes.
        allowance=per_hour * max(settings.probe_interval / _HOUR, 1),
        calm=calm,
        renew_before=tx.now - (third if calm else 2 * third) if is_due else None,
    )
    probes.remove(tx, [probe.id for probe in silent + choice.removed])
    for probe in choice.added:
        if request := request_of(tx, probe.step):
            probes.add(tx, replace(probe, watch=watch.id), request)

    cost = sum(probe.cost for probe in probes.of_watch(tx, watch.id))
    watch.affordable_interval = cost / per_hour * _HOUR if per_hour else 0
    watch.unaffordable = choice.unaffordable
    watch.renewed = tx.now if choice.renewed else watch.renewed
    watch.revision += bool(silent or choice.removed)
    if watch != before:
        WATCHES.update(tx, [watch])
    if _is_short(watch, settings) and not _is_short(before, settings):
        _log.warning(
            "30%% of the token budget can't pay for %d probes of %r at every pass for long. With fewer "
            "probes or passes, a change is seen later. A tokens_per_hour of about %.0f would do.",
            *(settings.probes, watch.model, _budget_for(settings, watch, len(probes.of_watch(tx, watch.id)))),
        )


def _is_short(watch: Watch, settings: Settings) -> bool:
    return bool(watch.unaffordable) or watch.affordable_interval > settings.probe_interval


def _budget_for(settings: Settings, watch: Watch, held: int) -> float:
    shortfall = watch.affordable_interval / settings.probe_interval * settings.probes / max(held, 1)
    return round(settings.tokens_per_hour * shortfall, -3)
