"""Breaks a flip rate down by version, prompt, tool set and served model, and says which stands out.

Every step counts under what it had itself, never by its time, so two releases may run side by side.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from ..estimate import Figure
from ..estimate.uncertainty import Floats, Ints, Mask, Z, ratio
from ..store import Transaction
from ..store.queries import patterns as queries
from ..store.queries.patterns import ScoredStep
from ..store.tables import setups
from ..store.tables.labels import OTHER, UNKNOWN
from .listing import Scope
from .rises import LEAST_TASKS, Rise, latest_rise, margin
from .setups import Part, releases

MOST_VALUES = 8  # In one breakdown. The rest share a row.
MOST_BYTES = 8 * 2**20  # Of prompts' digests: two million sentences. Further prompts count as `other`.
_RECENT_RUNS = 10  # Of a release, which tell its own lines from what a template fills in.


class By(StrEnum):
    VERSION = "version"
    PROMPT = "prompt"
    TOOLS = "tools"
    SERVED_MODEL = "served_model"

    @property
    def noun(self) -> str:
        return {By.PROMPT: "system prompt", By.TOOLS: "tool set"}.get(self, self.replace("_", " "))


@dataclass(frozen=True, slots=True)
class Row:
    value: str  # A prompt or tool set is named by a digest.
    steps: int
    flagged: int
    flip_rate: Figure  # The best estimate.
    sure_flip_rate: Figure | None  # Not known for a single pattern.
    first: float  # When its first step in the window was scored.
    last: float
    example: int | None  # Its latest step that still has its request.

    @property
    def is_named(self) -> bool:
        return self.value not in (UNKNOWN, OTHER)


@dataclass(frozen=True, slots=True)
class Breakdown:
    by: By
    rows: list[Row]  # The newest first.


@dataclass(frozen=True, slots=True)
class Suspect:
    """A value whose interval lies wholly above that of the steady values before it, or else of all others."""

    by: By
    row: Row
    others: Row
    against: Row  # The one of those to compare its requests with.
    explained_by: By | None = None  # Another suspect, which parts this one's steps into steady and unsteady.
    came_with: By | None = None  # An earlier suspect that has the very same steps.


@dataclass(frozen=True, slots=True)
class Cause:
    steps: int = 0
    is_cut: bool = False  # There were more steps, and only the latest count.
    flip_rate: Figure | None = None
    breakdowns: list[Breakdown] = field(default_factory=list)
    suspects: list[Suspect] = field(default_factory=list)  # The likeliest first.
    lasting: Mapping[Part, frozenset[int]] = field(default_factory=dict)  # The lines that many runs share.
    setups: Mapping[tuple[By, str], set[int]] = field(default_factory=dict)  # Of each row's latest runs.


def cause(tx: Transaction, scope: Scope, pattern: str = "") -> Cause:
    """Of all flips in the scope, or only of one pattern's."""
    steps = queries.scored_steps(tx, scope.names, scope.mode, scope.since)
    if not pattern:
        return cause_among(tx, steps)
    members = queries.members(tx, pattern, scope.mode, scope.model, scope.since)
    return cause_among(tx, steps, {score: share for _, score, share in members})


def cause_among(
    tx: Transaction, steps: Sequence[ScoredStep], shares: Mapping[int, float] | None = None
) -> Cause:
    """Over several sites only the version is told: their prompts, tools and models differ by design."""
    is_cut, is_one_site = len(steps) == queries.MOST_STEPS, len({step.site for step in steps}) == 1
    if not (steps := steps if is_one_site else [step for step in steps if step.weight]):
        return Cause()
    sample, lasting = _Sample(steps, shares), dict[Part, frozenset[int]]()
    values = {By.VERSION: [step.version for step in steps]}
    if is_one_site:
        # The commonest first, and then in the order of their digests, which is as good as random.
        uses = Counter(step.setup for step in steps if step.setup)
        stored = setups.get_many(tx, sorted(uses, key=lambda digest: (-uses[digest], digest)), MOST_BYTES)
        for by, part in _PARTS.items():
            packed = {digest: setup and getattr(setup, part) for digest, setup in stored.items()}
            values[by], lasting[part] = _release_names(steps, packed)
        values[By.SERVED_MODEL] = [step.served_model for step in steps]
    breakdowns, found, masks, recent = [], [], dict[By, Mask](), dict[tuple[By, str], set[int]]()
    for by, named in values.items():
        shown, suspect = _broken_down(sample, by, [value or UNKNOWN for value in named])
        breakdowns.append(Breakdown(by, [sample.row(value, mask) for value, mask in reversed(shown.items())]))
        recent |= {(by, value): sample.recent_setups(mask) for value, mask in shown.items()}
        if suspect:
            found.append(suspect)
            masks[by] = shown[suspect.row.value]
    overall, found = sample.rate(np.ones(len(steps), bool)), _with_explanations(sample, found, masks)
    return Cause(len(steps), is_cut, overall, breakdowns, found, lasting, recent)


_PARTS: dict[By, Part] = {By.PROMPT: "prompt", By.TOOLS: "tools"}


class _Sample:
    """Scored steps as columns. A task, else a run, is the independent unit."""

    def __init__(self, steps: Sequence[ScoredStep], shares: Mapping[int, float] | None) -> None:
        self._steps = steps
        self._task = _numbered(step.task or step.run for step in steps)
        if shares is None:
            self.flips = np.array([step.flips for step in steps])
            self._sure: Floats | None = np.array([step.sure_flips for step in steps])
            self._flagged = np.array([step.flagged for step in steps], bool)
        else:
            self.flips = np.array([shares.get(step.score, 0.0) for step in steps])
            self._sure, self._flagged = None, self.flips > 0
        self._kept = np.array([step.has_content for step in steps], bool)
        self._weight = np.array([step.weight / (step.rate or 1) for step in steps])
        # A rare site's extra steps have no recorded chance. Each counts as an average sampled step.
        sampled = self._weight > 0
        self._weight[~sampled] = self._weight[sampled].mean() if sampled.any() else 1

    def rate(self, among: Mask, z: float = Z, flips: Floats | None = None) -> Figure | None:
        task, weight = self._task[among], self._weight[among]
        totals = np.bincount(task, weight).astype(np.float64)
        flipped = np.bincount(task, weight * (self.flips if flips is None else flips)[among])
        estimate = ratio(flipped.astype(np.float64), totals)
        return estimate.figure(int(np.count_nonzero(totals)), z) if estimate else None

    def row(self, value: str, among: Mask) -> Row:
        at, kept, rate = np.flatnonzero(among), np.flatnonzero(among & self._kept), self.rate(among)
        assert rate
        return Row(
            value=value,
            steps=len(at),
            flagged=int(self._flagged[among].sum()),
            flip_rate=rate,
            sure_flip_rate=None if self._sure is None else self.rate(among, flips=self._sure),
            first=self._steps[at[0]].at,
            last=self._steps[at[-1]].at,
            example=self._steps[kept[-1]].step if len(kept) else None,
        )

    def recent_setups(self, among: Mask) -> set[int]:
        by_run: dict[int, int] = {}
        for at in np.flatnonzero(among)[::-1].tolist():
            if (step := self._steps[at]).setup and len(by_run) < _RECENT_RUNS:
                by_run.setdefault(step.run, step.setup)
            elif len(by_run) == _RECENT_RUNS:
                break
        return set(by_run.values())


def _numbered(values: Iterable[Hashable]) -> Ints:
    """In order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


def _release_names(
    steps: Sequence[ScoredStep], packed: Mapping[int, bytes | None]
) -> tuple[list[str], frozenset[int]]:
    read = {at: own for at, step in enumerate(steps) if (own := packed.get(step.setup)) is not None}
    names = [OTHER if step.setup in packed else UNKNOWN for step in steps]
    if not read:
        return names, frozenset()
    known, lines = list(read), list(read.values())
    variant = _numbered(lines)
    run, version = _numbered(steps[at].run for at in known), _numbered(steps[at].version for at in known)
    found = releases(list(dict.fromkeys(lines)), variant, run, version)
    for at, number, own in zip(known, variant.tolist(), lines, strict=True):
        names[at] = found.names[number] if own else "none"
    return names, frozenset(found.lasting.tolist())


def _broken_down(sample: _Sample, by: By, values: Sequence[str]) -> tuple[dict[str, Mask], Suspect | None]:
    """The steps of each row, the oldest first. All values are compared, also those that share a row."""
    names, number = list(dict.fromkeys(values)), _numbered(values)
    # Steps without a version are a release too. Those whose prompt is not known may have had any.
    unnamed = {OTHER} if by is By.VERSION else {OTHER, UNKNOWN}
    compared = np.array([name not in unnamed for name in names])[number]
    if not (rise := latest_rise(sample.rate, number, sample.flips, compared)):
        return _masks(names, number, sample.flips, []), None
    others = [names[at] for at in np.unique(number[rise.others])[::-1]]
    listed = ", ".join(others[:3]) + f" and {len(others) - 3:,} more" * (len(others) > 3)
    row, pooled = sample.row(names[rise.release], number == rise.release), sample.row(listed, rise.others)
    against = _predecessor(rise, number, sample.flips, (row.flip_rate.value + pooled.flip_rate.value) / 2)
    suspect = Suspect(by, row, pooled, sample.row(names[against], number == against))
    return _masks(names, number, sample.flips, [rise.release, against]), suspect


def _predecessor(rise: Rise, number: Ints, flips: Floats, below: float) -> int:
    """The latest of the others that is steady, and if possible has steps enough to show it."""
    steps, flipped = np.bincount(number, rise.others), np.bincount(number, flips)
    return max(
        np.flatnonzero(steps).tolist(),
        key=lambda at: (flipped[at] < below * steps[at], min(steps[at], LEAST_TASKS), at),
    )


def _masks(names: Sequence[str], number: Ints, flips: Floats, pinned: list[int]) -> dict[str, Mask]:
    """Where there are too many, the newest stay, and those with the most steps and the most flips."""
    newest = list(range(len(names)))[::-1]
    by_steps, by_flips = (
        sorted(newest, key=(-np.bincount(number, each)).tolist().__getitem__)[:2] for each in (None, flips)
    )
    kept = list(dict.fromkeys(pinned + newest[:2] + by_steps + by_flips + newest))[:MOST_VALUES]
    masks = {names[at]: number == at for at in sorted(kept) if names[at] != OTHER}
    rest = ~np.any([np.zeros(len(number), bool), *masks.values()], axis=0)
    return {OTHER: rest} | masks if rest.any() else masks


def _margin(suspect: Suspect) -> float:
    return suspect.row.flip_rate.low - suspect.others.flip_rate.high


def _with_explanations(sample: _Sample, suspects: list[Suspect], masks: Mapping[By, Mask]) -> list[Suspect]:
    """A version looks bad if the provider changed during its time. Its own steps then tell the two apart."""

    def parts(by: By, within: By) -> bool:
        return bool(margin(sample.rate, masks[within] & masks[by], masks[within] & ~masks[by]))

    def explanation(own: By) -> By | None:
        return next((by for by in masks if parts(by, own) and not parts(own, by)), None)

    def twin(own: By) -> By | None:
        first = next(by for by in masks if np.array_equal(masks[by], masks[own]))
        return None if first is own else first

    marked = (replace(each, explained_by=explanation(each.by), came_with=twin(each.by)) for each in suspects)
    return sorted(marked, key=lambda each: (each.explained_by is not None, -round(_margin(each), 9)))
