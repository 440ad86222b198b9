"""One pass over a watch's probes. What it found is stored all at once, or not at all."""

import asyncio
import logging
from dataclasses import dataclass, field

from .. import providers
from ..budget import Bucket
from ..compare import Comparer
from ..estimate.change import EXTRA, USABLE, Assessment, keep
from ..replay import Replayer
from ..settings import Settings
from ..store import Store, Transaction
from ..store.tables import changes, probes
from ..store.tables.changes import Change, ChangedProbe
from ..store.tables.probes import PROBES, WATCHES, ProbeHistory, Watch
from .answers import Sorter, rules_of
from .findings import Findings, Track
from .probe_replayer import ProbeReplayer

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Pass:
    watch: Watch
    began: float
    tracks: list[Track]
    change: Change | None  # The open one, or with id 0 the one that this pass found.
    answered: list[Track] = field(default_factory=list)
    compared: list[ChangedProbe] = field(default_factory=list)


class Prober:
    """Runs the passes of one watch."""

    def __init__(
        self, watch: int, *, store: Store, settings: Settings, replayer: Replayer, bucket: Bucket
    ) -> None:
        self._store, self._replayer, self._bucket = store, replayer, bucket
        self._interval = settings.probe_interval
        self._watch = watch
        self._comparer = Comparer(settings)
        self._rules = rules_of(settings)

    async def run_pass(self) -> None:
        store = self._store
        if (this := await store.reading(self._load)) is None:
            return
        was_open = this.change is not None
        replayer = ProbeReplayer(
            self._replayer,
            self._bucket,
            endpoint=this.watch.endpoint,
            began=this.began,
            interval=self._interval,
        )
        drawn = await replayer.draw(this.tracks, 1)
        this.answered = [track for track in this.tracks if drawn.get(track.probe.id)]
        for track in this.answered:
            keep(track.history, drawn[track.probe.id][0])
        histories = {}
        if this.answered:
            findings, found = await asyncio.to_thread(_assess, this)
            if found.calls_for_extras(this.watch.suspicious):
                await _add_extras(this, replayer)
                findings, found = await asyncio.to_thread(_assess, this)
            histories = await asyncio.to_thread(_conclude, this, findings, found)
        if await store.writing(_save, this, histories) and this.change and not was_open:
            message = "The provider of %r has changed. See `otel-consistency changes show %d`."
            _log.warning(message, this.watch.model, this.change.id)

    def _load(self, tx: Transaction) -> _Pass | None:
        if (watch := WATCHES.get(tx, self._watch)) is None:
            return None
        tracks = []
        for probe in probes.of_watch(tx, watch.id):
            if request := probes.request(tx, probe.id):
                draws, comparisons = probes.history(tx, probe.id)
                sorter = Sorter(self._comparer, self._rules, providers.tools(request), comparisons)
                tracks.append(Track(probe, request, draws, sorter))
        # Those that went without an answer go first, in case the tokens run out again.
        tracks.sort(key=lambda track: track.history[-1].at if track.history else 0)
        return _Pass(watch, tx.now, tracks, changes.open_of(tx, watch.endpoint, watch.model))


def _assess(this: _Pass) -> tuple[Findings, Assessment]:
    findings = Findings(this.tracks)
    return findings, Assessment() if this.change else findings.assess()


async def _add_extras(this: _Pass, replayer: ProbeReplayer) -> None:
    tested = [track for track in this.answered if len(track.history) > USABLE]
    drawn = await replayer.draw(tested, EXTRA)
    for track in tested:
        track.extras = drawn.get(track.probe.id, [])
        if drawn.get(track.probe.id) == []:  # Several replies in a row can show a cache that one did not.
            track.history.pop()
            this.answered.remove(track)


def _conclude(this: _Pass, findings: Findings, found: Assessment) -> dict[int, bytes]:
    """Brings the rows up to date, in memory. Returns the histories to store."""
    watch = this.watch
    if found.changed and this.answered:
        this.change = Change(
            endpoint=watch.endpoint, model=watch.model, began=findings.began(), detected=this.began
        )
    if this.change:
        this.compared = findings.describe(this.change)
    watch.suspicious = found.suspicious and not this.change
    watch.flip_baseline, watch.flip_recent = findings.flip_rates(this.change)
    answered = {
        track.probe.id: ProbeHistory(track.history, track.sorter.comparisons) for track in this.answered
    }
    for track in this.tracks:
        probe = track.probe
        probe.misses = 0 if probe.id in answered else probe.misses + 1
        probe.draws, probe.usable = len(track.history), len(track.history) >= USABLE
    return {probe: probes.pack_history(history) for probe, history in answered.items()}


def _save(tx: Transaction, this: _Pass, histories: dict[int, bytes]) -> bool:
    """False where the pass was overtaken: by another replica's, an acceptance or a deletion."""
    tx.lock(probes.LOCK)
    watch = WATCHES.get(tx, this.watch.id)
    if watch is None or watch.revision != this.watch.revision:
        return False
    watch.revision, watch.pass_began = watch.revision + 1, this.began
    if histories:
        watch.passes, watch.last_pass, watch.suspicious = watch.passes + 1, tx.now, this.watch.suspicious
        watch.flip_baseline, watch.flip_recent = this.watch.flip_baseline, this.watch.flip_recent
        PROBES.update(tx, [track.probe for track in this.tracks])
        probes.save_histories(tx, histories)
    if this.change and (this.compared or not this.change.id):
        this.change.detected = this.change.detected if this.change.id else tx.now
        changes.save(tx, this.change, this.compared)
    WATCHES.update(tx, [watch])
    return True
