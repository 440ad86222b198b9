"""The watch's metrics. They come from the store, so every replica shows the same."""

from collections.abc import Collection, Iterator

from ..metrics import Reading
from ..metrics import watch as metrics
from ..store import Transaction
from ..store.tables import changes, probes, releases
from ..store.tables.labels import label_text
from ..store.tables.probes import WatchState


def readings(tx: Transaction, *, probe_interval: float, endpoints: Collection[str]) -> Iterator[Reading]:
    yield Reading(metrics.PROBE_INTERVAL, (), probe_interval)
    for state in probes.states(tx):
        # A watch that nothing runs any more would look stale for ever. Its open change still counts.
        is_run = probe_interval and state.watch.endpoint in endpoints
        if is_run or state.open_change:
            yield from _of_watch(tx, state)
    for service, agent, what, at in releases.latest(tx):
        yield Reading(metrics.RELEASED, (label_text(service), label_text(agent), what), at)


def _of_watch(tx: Transaction, state: WatchState) -> Iterator[Reading]:
    watch = state.watch
    labels = (watch.endpoint, label_text(watch.model))
    latest = changes.latest_of(tx, watch.endpoint, watch.model)
    values = {
        metrics.PROVIDER_CHANGED: state.open_change is not None,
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
    for period, rate in (("baseline", watch.flip_baseline), ("recent", watch.flip_recent)):
        if rate is not None and state.usable:
            yield Reading(metrics.PROBE_FLIP, (*labels, period), rate)
