"""One pass of a watch: the canaries, any confirmation, and the probes that the budget allows.

What the probes found is stored all at once, or not at all.
"""

import asyncio
from dataclasses import dataclass, field

from .. import providers
from ..budget import StoredBucket
from ..compare import Comparer
from ..estimate.change import EXTRA, PASSES_A_DAY, USABLE, Assessment, keep
from ..estimate.watch_outlook import Funding
from ..model import Skip
from ..replay import Replayed, Replayer
from ..settings import Settings
from ..store import Store, Transaction
from ..store.tables import changes, probes
from ..store.tables.canaries import Check
from ..store.tables.changes import Change, ChangedProbe
from ..store.tables.probes import PROBES, WATCHES, Draw, ProbeHistory, Watch
from .answers import Sorter, rules_of
from .canaries import Move
from .findings import Findings, Track
from .funding import choices_of, funding_of, pass_cost, passes_since_confirmation
from .suspicion import Suspicion, log_change
from .watch_replayer import WatchReplayer, each_of


@dataclass(slots=True)
class _Pass:
    watch: Watch
    began: float
    tracks: list[Track]
    change: Change | None  # The open one, or with id 0 the one that this pass found.
    asked: list[Track] = field(default_factory=list)
    answered: list[Track] = field(default_factory=list)
    compared: list[ChangedProbe] = field(default_factory=list)
    surprise: Move | None = None


class Prober:
    """Runs the passes of one watch."""

    def __init__(
        self,
        watch: int,
        *,
        store: Store,
        settings: Settings,
        replayer: Replayer,
        bucket: StoredBucket,
        comparer: Comparer,
    ) -> None:
        self._store, self._settings, self._replayer, self._bucket = store, settings, replayer, bucket
        self._watch = watch
        self._comparer = comparer
        self._rules = rules_of(settings)

    async def run_pass(self) -> None:
        store = self._store
        if (start := await store.reading(self._start)) is None:
            return
        watch, check, funding, began = start
        replayer = WatchReplayer(
            self._replayer,
            self._bucket,
            endpoint=watch.endpoint,
            began=began,
            interval=funding.probe_interval,
        )
        suspicion = Suspicion(
            watch, check, store=store, funding=funding, replayer=replayer, comparer=self._comparer
        )
        if self._settings.canaries and watch.api:
            await suspicion.ask_canaries()
        if suspicion.canaries_answered:
            await suspicion.settle()

        this = await store.reading(self._load, began, funding)
        if this.watch.baseline_since != watch.baseline_since:
            return
        was_open = this.change is not None
        histories = await _replay_probes(this, replayer, funding)
        has_run = bool(histories) or (suspicion.canaries_answered and not this.asked)
        suspicion.note_probes(answered=bool(histories), asked=bool(this.asked))
        if this.surprise and passes_since_confirmation(watch, check) >= PASSES_A_DAY:
            suspicion.raise_for(this.surprise)
        if await store.writing(_save, this, histories, has_run) and this.change and not was_open:
            log_change(this.change)
        await suspicion.settle()

    def _start(self, tx: Transaction) -> tuple[Watch, Check, Funding, float] | None:
        states = probes.states(tx)
        if (state := next((each for each in states if each.watch.id == self._watch), None)) is None:
            return None
        funding = funding_of(state.watch, state.check, self._settings, self._bucket.capacity, len(states))
        return state.watch, state.check or Check(watch=self._watch), funding, tx.now

    def _load(self, tx: Transaction, began: float, funding: Funding) -> _Pass:
        (watch,) = WATCHES.get_many(tx, [self._watch])
        this = _Pass(watch, began, [], changes.open_of(tx, watch.endpoint, watch.model))
        held, states = probes.of_watch(tx, watch.id), probes.states(tx)
        reserve = max((state.watch.reserve for state in states), default=0)
        spare = (self._bucket.level(tx) - reserve) / max(len(states), 1)
        if funding.is_daily:  # What is spent at once comes back at once, a day later.
            spare = min(spare, 1.2 * funding.probe_allowance)
        if not any(probe.cost <= spare for probe in held):
            return this
        for probe in held:
            if request := probes.request(tx, probe.id):
                draws, comparisons = probes.history(tx, probe.id)
                sorter = Sorter(self._comparer, self._rules, providers.tools(request), comparisons)
                this.tracks.append(Track(probe, request, draws, sorter))
        # Where the tokens don't reach, the probes take turns.
        for track in sorted(this.tracks, key=lambda track: track.history[-1].at if track.history else 0):
            if (cost := pass_cost(track.probe, choices_of(track.probe, funding, len(held)))) <= spare:
                this.asked.append(track)
                spare -= cost
        return this


async def _replay_probes(this: _Pass, replayer: WatchReplayer, funding: Funding) -> dict[int, bytes]:
    """Returns the histories to store."""

    async def replay(track: Track) -> None:
        probe = track.probe
        k = choices_of(probe, funding, len(this.tracks)) if replayer.honours_n(track.request) else 1
        result = await replayer.replay(probe.service, track.request, k=k, output_tokens=probe.output_tokens)
        if isinstance(result, Replayed):
            keep(track.history, replayer.draw_of(result))
            this.answered.append(track)
            usage = result.usage
            probe.cost = round(
                0.75 * probe.cost + 0.25 * (usage.input_tokens / usage.requests + usage.output_tokens / k)
            )

    await each_of(this.asked, replay)
    if not this.answered:
        return {}
    findings, found = await asyncio.to_thread(_assess, this)
    if found.calls_for_extras(this.watch.suspicious):
        await _add_extras(this, replayer)
        findings, found = await asyncio.to_thread(_assess, this)
    return await asyncio.to_thread(_conclude, this, findings, found)


def _assess(this: _Pass) -> tuple[Findings, Assessment]:
    findings = Findings(this.tracks)
    return findings, Assessment() if this.change else findings.assess()


async def _add_extras(this: _Pass, replayer: WatchReplayer) -> None:
    async def replay(track: Track) -> None:
        probe = track.probe
        result = await replayer.replay(
            probe.service, track.request, k=EXTRA, output_tokens=probe.output_tokens, independent=True
        )
        if isinstance(result, Replayed):
            draw = replayer.draw_of(result)
            track.extras = [
                Draw(draw.at, answer, draw.served_model, draw.fingerprint) for answer in draw.answers
            ]
        elif result is Skip.CACHED:  # Several replies in a row can show a cache that one did not.
            track.history.pop()
            this.answered.remove(track)

    await each_of([track for track in this.answered if len(track.history) > USABLE], replay)


def _conclude(this: _Pass, findings: Findings, found: Assessment) -> dict[int, bytes]:
    """Brings the rows up to date, in memory."""
    watch = this.watch
    rise = Assessment() if this.change else findings.assess_rise()
    if (found.changed or rise.changed) and this.answered:
        this.change = Change(
            endpoint=watch.endpoint, model=watch.model, began=findings.began(), detected=this.began
        )
    if this.change:
        this.compared = findings.describe(this.change)
    else:
        this.surprise = findings.surprise()
    watch.suspicious = (found.suspicious or rise.suspicious) and not this.change
    watch.flip_baseline, watch.flip_recent = findings.flip_rates(this.change)
    answered = {
        track.probe.id: ProbeHistory(track.history, track.sorter.comparisons) for track in this.answered
    }
    for track in this.asked:
        probe = track.probe
        probe.misses = 0 if probe.id in answered else probe.misses + 1
        probe.draws, probe.usable = len(track.history), len(track.history) >= USABLE
    return {probe: probes.pack_history(history) for probe, history in answered.items()}


def _save(tx: Transaction, this: _Pass, histories: dict[int, bytes], has_run: bool) -> bool:
    """False where the pass was overtaken: by another replica's, an acceptance or a deletion."""
    tx.lock(probes.LOCK)
    watch = WATCHES.get(tx, this.watch.id)
    if watch is None or watch.revision != this.watch.revision:
        return False
    if this.change and not this.change.id and changes.open_of(tx, watch.endpoint, watch.model):
        return False
    watch.revision, watch.pass_began = watch.revision + 1, this.began
    if has_run:
        watch.passes, watch.last_pass = watch.passes + 1, tx.now
    if histories:
        watch.suspicious = this.watch.suspicious
        watch.flip_baseline, watch.flip_recent = this.watch.flip_baseline, this.watch.flip_recent
        PROBES.update(tx, [track.probe for track in this.asked])
        probes.save_histories(tx, histories)
    if this.change and (this.compared or not this.change.id):
        this.change.detected = this.change.detected if this.change.id else tx.now
        changes.save(tx, this.change, this.compared)
    WATCHES.update(tx, [watch])
    return True
