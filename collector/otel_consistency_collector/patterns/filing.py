"""Files each score under its patterns, and keeps the stored scores in line with the rules."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from .. import providers
from ..compare.forks import Fork, partings
from ..comparison_workers import ComparisonInput, ComparisonWorkers
from ..model import Comparison, Content, Decision, Json
from ..providers.turn import question
from ..store import Store, Transaction
from ..store.tables import patterns, scores, setups, steps
from ..store.tables.messages import Parsed
from ..store.tables.patterns import Member, Place, StoredPattern
from ..store.tables.scores import SCORES, Score
from ..store.tables.setups import Setup
from ..store.tables.steps import STEPS, Step
from .setups import setup_of
from .splits import SameDecisions, Split, digest, fork_key, is_split

_log = logging.getLogger(__name__)

_AT_A_TIME = 200  # Scores in one transaction, for which ingest waits.
_READ_AT_ONCE = 20  # Requests.


@dataclass(frozen=True, slots=True)
class Description:
    """What filing needs to know of a step's content."""

    setup: Setup
    split: Split | None = None  # None where all agree.
    forks: Sequence[Fork] = ()


def pattern_id(place: Place, fork: str) -> str:
    return digest(*place, fork)


def same_decisions(tx: Transaction, service: str, agent: str, site: str) -> SameDecisions:
    """The rules in force at a site."""
    rules = patterns.rules_at(tx, (service, agent, site))
    whole = patterns.get_many(tx, {rule.pattern for rule in rules if not rule.answers})
    return SameDecisions(
        frozenset(pattern.fork for pattern in whole.values()),
        tuple(frozenset(rule.answers.split()) for rule in rules if rule.answers),
    )


class Filer:
    def __init__(self, store: Store, workers: ComparisonWorkers, flag_below: float) -> None:
        self._store, self._workers, self._flag_below = store, workers, flag_below

    async def describe(
        self,
        content: Content,
        candidates: Sequence[Decision],
        comparison: Comparison,
        setup: Setup | None = None,
    ) -> Description | None:
        """None for content that we fail on, which must cost neither its score nor the steps after it."""
        try:
            return await self._describe(content, candidates, comparison, setup)
        except Exception:
            _log.exception("A step is in no pattern, by a fault of ours. Please report this.")
            return None

    async def _describe(
        self, content: Content, candidates: Sequence[Decision], comparison: Comparison, setup: Setup | None
    ) -> Description:
        request, live = content.request, content.decision
        setup = setup or await asyncio.to_thread(setup_of, request)
        if not is_split(comparison, live):
            return Description(setup)
        tools, asked = providers.tools(request), question(providers.turns(request))
        given = ComparisonInput(candidates=tuple(candidates), tools=tools, live=live, question=asked)
        found = await self._workers.run(partial(partings, comparison=comparison, tools=tools), given)
        return Description(setup, Split.of(candidates, live, comparison, found), [x.fork for x in found])

    def file(
        self, tx: Transaction, step: Step, score: Score, described: Description | None
    ) -> Comparison | None:
        """File a stored score. Where a rule regroups it, correct `score` and return the new comparison."""
        if described and described.split:
            tx.lock(patterns.LOCK)
        score.setup = setups.add(tx, described.setup) if described else 0
        if not (patterns.claim(tx, score) and described and (split := described.split)):
            return None
        place = step.service, step.agent, step.site
        forks = {fork_key(fork): fork for fork in described.forks}
        patterns.save(tx, [_stored(place, key, fork) for key, fork in forks.items()])
        shares = _shares(place, split, SameDecisions(), flagged=score.flagged)
        members = [
            Member(name, score.id, step.id, score.mode, score.at, step.model, share, share)
            for name, share in shares.items()
        ]
        was = {"flagged": bool(score.flagged), "diverged": bool(score.diverged), "below": self._flag_below}
        patterns.add_split(tx, score.id, stored := split.to_json() | was, members)
        rules = same_decisions(tx, *place)
        return _correct(tx, place, score, stored, rules) if rules else None

    async def catch_up(self) -> None:
        """File the scores of an earlier release, and finish what a rule's maker could not."""
        await apply_rules(self._store)
        while found := await self._store.reading(_unfiled):
            described = [
                (step, score, await self.describe(content, *stored) if content and stored else None)
                for step, score, content, stored in found
            ]
            await self._store.writing(self._file_all, described)

    def _file_all(self, tx: Transaction, described: list[tuple[Step, Score, Description | None]]) -> None:
        tx.lock(patterns.LOCK)
        for step, score, description in described:
            # Its content may have been deleted since it was read, and must not come back in a title.
            self.file(tx, step, score, description if scores.load_candidates(tx, score) else None)


async def apply_rules(store: Store) -> None:
    """Bring stored scores in line with rules that were made or undone. It is safe to repeat."""
    for rule in await store.reading(patterns.pending_rules):
        for pattern in (await store.reading(patterns.get_many, [rule.pattern])).values():
            ids = await store.reading(patterns.scores_at, pattern.place)
            for start in range(0, len(ids), _AT_A_TIME):
                await store.writing(_correct_all, pattern.place, ids[start : start + _AT_A_TIME])
        await store.writing(patterns.mark_applied, rule)


def _unfiled(
    tx: Transaction,
) -> list[tuple[Step, Score, Content | None, tuple[list[Decision], Comparison] | None]]:
    found = patterns.unfiled(tx, _AT_A_TIME)
    by_id = {step.id: step for step in STEPS.get_many(tx, [score.step for score in found])}
    loaded, messages, read = [], Parsed(), 0
    for score in found:
        if (step := by_id.get(score.step)) and read < _READ_AT_ONCE:
            content = steps.content(tx, step, messages)
            loaded.append((step, score, content, scores.load_candidates(tx, score)))
            read += content is not None
    return loaded


def _stored(place: Place, key: str, fork: Fork) -> StoredPattern:
    options = "\n".join(fork.options)
    return StoredPattern(pattern_id(place, key), *place, key, fork.title, fork.outline, options)


def _shares(place: Place, split: Split, rules: SameDecisions, *, flagged: bool) -> dict[str, float]:
    return {pattern_id(place, key): share * bool(flagged) for key, share in split.shares(rules).items()}


def _correct_all(tx: Transaction, place: Place, ids: list[int]) -> None:
    tx.lock(patterns.LOCK)
    rules, stored = same_decisions(tx, *place), patterns.splits(tx, ids)
    for score in SCORES.get_many(tx, stored):
        _correct(tx, place, score, stored[score.id], rules)


def _correct(
    tx: Transaction, place: Place, score: Score, stored: Json, rules: SameDecisions
) -> Comparison | None:
    """Work a score out afresh from its split, so that undoing a rule restores it."""
    split = Split.from_json(stored)
    comparison = split.corrected(rules)
    is_ruled = comparison.groups != split.comparison.groups
    flagged = stored["flagged"] and (not is_ruled or comparison.flagged(stored["below"]))
    patterns.set_remaining(tx, score.id, _shares(place, split, rules, flagged=flagged))
    before = replace(score)
    score.classes = " ".join(map(str, comparison.groups))
    if score.live_matches is not None:
        score.live_matches = comparison.live_matches
    if score == before:
        return None
    assert comparison.stability is not None
    score.stability, score.flagged = comparison.stability, flagged
    score.diverged = stored["diverged"] and not comparison.live_matches
    if score.sure_flips is not None:
        score.sure_flips, score.unsure = comparison.sure_flip_rate, comparison.unsure_share
    scores.regroup(tx, score, comparison)
    return comparison
