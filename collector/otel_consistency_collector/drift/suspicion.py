"""From canaries to a page: asks them, raises suspicion, has it confirmed, and stores what came of it."""

import asyncio
import logging

from ..compare import Comparer
from ..estimate import change_confirmation
from ..estimate.change import PASSES_A_DAY
from ..estimate.watch_outlook import Funding
from ..store import Store, Transaction
from ..store.tables import canaries, changes, probes, runs
from ..store.tables.canaries import CHECKS, Check
from ..store.tables.changes import Change, ChangedProbe
from ..store.tables.probes import PROBES, WATCHES, Watch
from ..store.tables.steps import runs_by_step
from .baseline_steps import baseline_steps
from .canaries import Move, count_steady
from .canary_requests import CanaryRequests
from .confirmation import Confirmation
from .funding import passes_since_confirmation, tokens_to_confirm
from .watch_replayer import WatchReplayer

_log = logging.getLogger(__name__)

_ATTEMPTS = 2  # To settle one suspicion. The second waits until the reserve is there again.


def log_change(change: Change) -> None:
    message = "The provider of %r has changed. See `otel-consistency changes show %d`."
    _log.warning(message, change.model, change.id)


class Suspicion:
    """Serves one pass. It saves apart from the probes, whose pass is dropped when one of them is replaced."""

    def __init__(
        self,
        watch: Watch,
        check: Check,
        *,
        store: Store,
        funding: Funding,
        replayer: WatchReplayer,
        comparer: Comparer,
    ) -> None:
        self.check, self.canaries_answered = check, False
        check.canaries = 0
        self._watch, self._store, self._funding = watch, store, funding
        self._replayer, self._comparer = replayer, comparer
        self._has_confirmed = False
        self._history: bytes | None = None

    async def ask_canaries(self) -> None:
        watch, check = self._watch, self.check
        history = await self._store.reading(canaries.history, watch.id)
        requests = CanaryRequests(watch, history, self._replayer)
        move = await requests.run(allowance=self._funding.allowance)
        self.canaries_answered, check.canaries = requests.answered, count_steady(history)
        check.answered |= requests.answered
        check.canary_tokens = requests.tokens_per_pass or check.canary_tokens
        self._history = canaries.pack_history(history)
        if move:
            check.canaries_moved, check.notice_until = move.began, watch.passes + 1 + PASSES_A_DAY
            _log.warning(
                "The canaries of %r have moved. Scored steps will show whether that matters.", watch.model
            )
            self.raise_for(move)

    def note_probes(self, *, answered: bool, asked: bool) -> None:
        self.check.answered = answered or self.canaries_answered or not (asked or self.check.canaries)
        if answered:
            self.check.probed_pass = self._watch.passes

    def raise_for(self, move: Move) -> None:
        check = self.check
        if check.suspected is None:  # Else the steps since the earlier move are in doubt too.
            check.calm_until, check.suspected = move.calm_until, move.began
        check.attempts = check.replayed = check.switched = 0

    async def settle(self) -> None:
        """Run a confirmation if one is due and can be paid for. Then store all that this pass has found."""
        watch, check = self._watch, self.check
        change, compared = None, list[ChangedProbe]()
        if await self._store.reading(changes.open_of, watch.endpoint, watch.model):
            check.suspected = None
        tokens = await self._replayer.available()
        least = 0.9 * self._funding.reserve if check.attempts else 0
        least = max(least, tokens_to_confirm(self._funding, passes_since_confirmation(watch, check)))
        if check.suspected and not self._has_confirmed and tokens >= least:
            change, compared = await self._confirm(check.suspected, tokens)
        check.tokens_left = await self._replayer.available()
        if await self._store.writing(self._save, change, compared) and change:
            log_change(change)

    async def _confirm(self, began: float, tokens: float) -> tuple[Change | None, list[ChangedProbe]]:
        watch, check, self._has_confirmed = self._watch, self.check, True
        threshold = change_confirmation.threshold(passes_since_confirmation(watch, check))
        confirmation = Confirmation(self._replayer, self._comparer, k=self._funding.k, threshold=threshold)
        steps = await self._store.reading(lambda tx: list(baseline_steps(tx, watch, check, tokens)))
        await confirmation.run(steps)
        tallies = confirmation.tallies
        if not tallies:  # With steps to replay, the endpoint is down, and the next pass tries again.
            check.suspected = check.suspected if steps else None
            return None, []
        check.confirmation_pass, check.attempts = watch.passes, check.attempts + 1
        check.replayed, check.switched = len(tallies), sum(tally.switched for tally in tallies)
        is_clear = change_confirmation.rules_out_a_change(tallies) or len(tallies) == len(steps)
        if confirmation.confirms or is_clear or check.attempts >= _ATTEMPTS:
            check.suspected, check.attempts = None, 0
        if not confirmation.confirms:
            message = "No change of %r was confirmed: %d of %d steps that were replayed again had switched."
            _log.info(message, watch.model, check.switched, check.replayed)
            return None, []
        change = Change(endpoint=watch.endpoint, model=watch.model, began=began, detected=0)
        return change, await asyncio.to_thread(confirmation.describe, change)

    def _save(self, tx: Transaction, change: Change | None, compared: list[ChangedProbe]) -> bool:
        """False where the pass was overtaken, by another replica's or by an acceptance."""
        if change:
            tx.lock(runs.LOCK)
        tx.lock(probes.LOCK)
        check, watch = self.check, WATCHES.get(tx, self._watch.id)
        stored = canaries.check_of(tx, self._watch.id) or Check(watch=self._watch.id)
        if (
            not watch
            or watch.baseline_since != self._watch.baseline_since
            or stored.revision != check.revision
        ):
            return False
        check.revision += 1
        if check.id:
            CHECKS.update(tx, [check])
        else:
            CHECKS.insert(tx, check)
        if self._history:
            canaries.save_history(tx, watch.id, self._history)
            self._history = None
        if change is None or changes.open_of(tx, watch.endpoint, watch.model):
            return False
        # The text of a run that was deleted meanwhile must not come back.
        kept = runs_by_step(tx, [each.step for each in compared]).keys() | {
            probe.step for probe in PROBES.get_many(tx, [each.probe for each in compared])
        }
        change.detected = tx.now
        changes.save(tx, change, [each for each in compared if each.step in kept])
        return True
