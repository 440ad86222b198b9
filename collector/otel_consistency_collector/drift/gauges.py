"""The watch's metrics. They come from the store, so every replica shows the same."""

from collections.abc import Collection, Iterator

from ..metrics import Reading
from ..metrics import watch as metrics
from ..store import Transaction
from ..store.tables import changes, probes, releases
from ..store.tables.labels import AGENT, agent_place, label_text, values_in
from ..store.tables.probes import WatchState


def readings(tx: Transaction, *, probe_interval: float, endpoints: Collection[str]) -> Iterator[Reading]:
    yield Reading(metrics.PROBE_INTERVAL, (), probe_interval)
    for state in probes.states(tx):
        # A watch that nothing runs any more would look stale for ever. Its open change still counts.
        is_run = probe_interval > 0 and state.watch.endpoint in endpoints
        if is_run or state.open_change:
            yield from _of_watch(tx, state, is_run)
    named = values_in(tx, [AGENT])[AGENT]
    for service, agent, what, at in releases.latest(tx):
        owner = label_text(service), label_text(agent)
        if agent_place(*owner).value in named:
            yield Reading(metrics.RELEASED, (*owner, what), at)


def _of_watch(tx: Transaction, state: WatchState, is_run: bool) -> Iterator[Reading]:
    watch = state.watch
    labels = (watch.endpoint, label_text(watch.model))
    latest = changes.latest_of(tx, watch.endpoint, watch.model)
    values = {
        metrics.PROVIDER_CHANGED: state.open_change is not None,
        metrics.WATCH_ARMED: is_run and not state.blindness,
        metrics.WATCH_FUNDED: watch.funded,
        metrics.WATCH_CHANGED_SHARE: watch.changed_share,
        metrics.WATCH_DOUBLING_PASSES: watch.doubling_passes,
        metrics.CANARIES: state.check.canaries if state.check else 0,
        metrics.CANARIES_MOVED: state.canaries_moved,
        metrics.CANARIES_MOVED_AT: state.check.canaries_moved if state.check else None,
        metrics.CHANGE_RAISED_FLIPS: bool(state.open_change and latest and latest.raised_flips),
        metrics.CHANGE_BEGAN: latest.began if latest else None,
        metrics.PROBES: state.usable,
        metrics.PROBES_LEARNING: state.learning,
        metrics.PROBES_UNAFFORDABLE: watch.unaffordable,
        metrics.PROBE_AFFORDABLE_INTERVAL: watch.affordable_interval,
        metrics.PROBE_LAST_PASS: watch.last_pass,
    }
    yield from (
        Reading(metric, labels, float(value)) for metric, value in values.items() if value is not None
    )
    if is_run and state.blindness:
        yield Reading(metrics.WATCH_BLIND, (*labels, state.blindness.value), 1)
    for period, rate in (("baseline", watch.flip_baseline), ("recent", watch.flip_recent)):
        if rate is not None and state.usable:
            yield Reading(metrics.PROBE_FLIP, (*labels, period), rate)
