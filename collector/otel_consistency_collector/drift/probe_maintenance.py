"""Keeps each watch's probes in place: fills, balances and renews them within the budget."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..budget import StoredBucket
from ..estimate.change import PASSES_A_DAY
from ..estimate.watch_outlook import Funding
from ..replay import Replayer
from ..settings import Settings
from ..store import Transaction
from ..store.tables import canaries, changes, probes, runs
from ..store.tables.labels import Labels, label_text
from ..store.tables.probes import WATCHES, Watch
from .choosing import Offer, choose
from .funding import choices_of, funding_of, note_outlook, note_traffic, pass_cost
from .offers import Key, request_of

MOST_WATCHES = 20
_HOUR = 3600


def max_age(settings: Settings) -> float:
    return settings.probe_max_age_days * 24 * _HOUR


def refresh_probes(
    tx: Transaction,
    offers: Mapping[Key, Sequence[Offer]],
    *,
    settings: Settings,
    replayer: Replayer,
    bucket: StoredBucket,
    labels: Labels,
) -> list[int]:
    """Fill and renew each model's probes within the budget, and return the watches to run."""
    # Deletion on request works alone, so a run can't become a probe behind its back.
    runs.work_beside_others(tx)
    tx.lock(probes.LOCK)
    watches = {}
    for state in probes.states(tx):
        watch = state.watch
        if replayer.endpoint(watch.endpoint):
            watches[watch.endpoint, watch.model] = watch
    bucket.level(tx)  # Under a limit in money, this brings its figures in tokens up to date.
    for key in offers:
        is_wanted = key not in watches and replayer.endpoint(key[0]) and bucket.capacity
        if is_wanted and len(watches) < MOST_WATCHES and _has_own_label(tx, labels, key[1]):
            new = Watch(endpoint=key[0], model=key[1], renewed=tx.now)
            watches[key] = probes.find_watch(tx, *key) or WATCHES.insert(tx, new)
    for key, watch in watches.items():
        before, endpoint, own = replace(watch), replayer.endpoint(watch.endpoint), offers.get(key, ())
        note_traffic(watch, own, avoids_n=not endpoint or replayer.avoids_n(endpoint, watch.model))
        check = canaries.check_of(tx, watch.id)
        funding = funding_of(watch, check, settings, bucket.capacity, len(watches))
        _refresh(tx, settings, watch, own, funding)
        note_outlook(watch, check, funding, own, probes.of_watch(tx, watch.id))
        if watch != before:
            WATCHES.update(tx, [watch])
    return [watch.id for watch in watches.values()]


def _has_own_label(tx: Transaction, labels: Labels, model: str) -> bool:
    """Whether the model is within the limit of label values. Two watches can't share a series."""
    return labels.value(tx, "model", model) == label_text(model)


def _refresh(
    tx: Transaction, settings: Settings, watch: Watch, offers: Sequence[Offer], funding: Funding
) -> None:
    held = probes.of_watch(tx, watch.id)
    # A probe that has stopped answering gives way to another, if there is one.
    silent = [probe for probe in held if probe.misses >= PASSES_A_DAY]
    digests = {probe.digest for probe in silent}
    offers = [offer for offer in offers if offer.probe.digest not in digests]
    if not {offer.probe.digest for offer in offers} - {probe.digest for probe in held}:
        silent = []
    held = [probe for probe in held if probe not in silent]
    # Renewal starts at half of the age limit and takes a quarter. A new baseline would absorb a change
    # that is building up, so suspicion puts it off for as long as the limit allows.
    calm = not watch.suspicious and changes.open_of(tx, watch.endpoint, watch.model) is None
    quarter = max_age(settings) / 4
    is_due = tx.now - watch.renewed >= quarter / max(len(held), 1)
    choice = choose(
        held,
        offers,
        places=settings.probes,
        allowance=funding.probe_allowance,
        calm=calm,
        renew_before=tx.now - (2 if calm else 3) * quarter if is_due else None,
    )
    probes.remove(tx, [probe.id for probe in silent + choice.removed])
    for probe in choice.added:
        if request := request_of(tx, probe.step):
            probes.add(tx, replace(probe, watch=watch.id), request)

    held = probes.of_watch(tx, watch.id)
    cost = funding.canary_tokens + sum(pass_cost(p, choices_of(p, funding, len(held))) for p in held)
    watch.affordable_interval = round(cost / max(funding.refill, 1e-9) * settings.probe_interval)
    watch.unaffordable = choice.unaffordable
    watch.renewed = tx.now if choice.renewed else watch.renewed
    watch.revision += bool(silent or choice.removed)
