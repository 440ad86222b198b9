"""Patterns, their causes, and the rules that were made on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ... import patterns
from ...estimate import Figure
from ...model import Mode
from ...patterns import Pattern, Rule, Scope, diffs
from ...patterns.causes import Breakdown, By, Cause, Suspect
from ...patterns.costs import Cost, by_cost
from ...patterns.setups import Part
from ...store import Transaction
from ...store.queries import browsing
from ...store.queries.browsing import is_named
from ...store.queries.patterns import places
from ...store.tables import scores, steps
from ...store.tables.patterns import count_unfiled
from ...store.tables.steps import STEPS
from ..context import ViewContext
from ..marking import Marked, marked
from ..queries import WINDOWS, NotFound, OfAgent, PatternQuery, PatternsQuery
from .absence import unmatched
from .content import CandidateGroup, grouped
from .paging import Paging, page_of
from .steps import StepRow, rows_of

PAGE_SIZE = 20
_EXAMPLES = 2
_TRIED_FOR_EXAMPLES = 30


@dataclass(frozen=True, slots=True)
class Edit:
    part: Part
    before: Marked
    after: Marked


@dataclass(frozen=True, slots=True)
class Diff:
    by: By
    before: str
    after: str
    is_kept: bool  # False once either release has no stored request left.
    edits: list[Edit]
    left_out: int  # Further edits.


@dataclass(frozen=True, slots=True)
class CauseView:
    """Over several sites, only the version is broken down."""

    steps: int
    is_cut: bool  # There were more steps, and only the latest count.
    flip_rate: Figure | None
    suspects: list[Suspect]  # The likeliest first.
    breakdowns: list[Breakdown]
    diffs: list[Diff]  # The suspects' first.


@dataclass(frozen=True, slots=True)
class PatternRow:
    pattern: Pattern
    cost: Cost | None  # Over the reliability window and all models. None in stress mode.
    example: list[str]  # What differs in its latest step, unless that has expired.


@dataclass(frozen=True, slots=True)
class PatternList:
    patterns: list[PatternRow]
    paging: Paging
    dismissed: list[Pattern]  # Those whose every step a rule has taken out.
    cause: CauseView | None  # Where the names leave one agent.
    sites: int  # That have a scored step with these names, whatever the window.
    unfiled: int  # Scores of an earlier release that are still being filed.
    absence: str  # Why it is empty, where the filters are to blame.


@dataclass(frozen=True, slots=True)
class Example:
    step: int
    groups: list[CandidateGroup]


@dataclass(frozen=True, slots=True)
class PatternDetail:
    pattern: Pattern
    cost: Cost | None
    cause: CauseView  # Of this pattern's flips alone, among all its site's steps.
    examples: list[Example]
    steps: list[StepRow]  # The latest first, with those that a rule has taken out.
    paging: Paging
    rules: list[Rule]  # Those in force.


@dataclass(frozen=True, slots=True)
class RuleList:
    rules: list[Rule]  # The newest first, with those that were undone.
    paging: Paging


async def pattern_list(context: ViewContext, query: PatternsQuery) -> PatternList:
    scope = Scope(**query.model_dump(include={*query.names, "mode"}))
    found, sites, unfiled = await context.store.reading(
        lambda tx: (
            patterns.listed(tx, _within(tx, scope, query)),
            places(tx, scope.names),
            count_unfiled(tx),
        )
    )
    costs = await _costs(context, found, query.mode)
    active = [each for each in found if each.steps]
    shown, paging = page_of(
        by_cost(active, costs) if query.order == "cost" else active, query.page, PAGE_SIZE
    )
    cause = None
    if len(owners := {(service, agent) for service, agent, _ in sites}) == 1:
        own = scope.at(*sites[0]) if len(sites) == 1 else scope.at(*owners.pop())
        cause = await context.figures.cause(own, WINDOWS[query.window]).get()

    def view(tx: Transaction) -> PatternList:
        rows = [
            PatternRow(one, costs.get(one.id), patterns.example(tx, one, _within(tx, scope, query)))
            for one in shown
        ]
        dismissed = [each for each in found if not each.steps][:PAGE_SIZE]
        absence = "" if sites else unmatched(tx, query.names)
        why = _cause_view(tx, cause) if cause else None
        return PatternList(rows, paging, dismissed, why, len(sites), unfiled, absence)

    return await context.store.reading(view)


async def pattern_detail(context: ViewContext, query: PatternQuery) -> PatternDetail:
    scope = Scope(model=query.model, mode=query.mode)
    pattern = await context.store.reading(lambda tx: require(tx, query.id, _within(tx, scope, query)))
    scope = scope.at(*pattern.place)
    cause = await context.figures.cause(scope, WINDOWS[query.window], pattern.id).get()
    cost = (await _costs(context, [pattern], query.mode)).get(pattern.id)

    def view(tx: Transaction) -> PatternDetail:
        ids = patterns.step_ids(tx, pattern.id, _within(tx, scope, query), dismissed=not pattern.steps)
        shown, paging = page_of(ids, query.page, PAGE_SIZE)
        rows = {row.id: row for row in rows_of(tx, STEPS.get_many(tx, shown))}
        return PatternDetail(
            pattern=pattern,
            cost=cost,
            cause=_cause_view(tx, cause),
            examples=_examples(tx, ids, query.mode),
            steps=[rows[id] for id in shown],
            paging=paging,
            rules=[rule for rule in patterns.rules(tx) if rule.pattern == pattern.id and not rule.undone],
        )

    return await context.store.reading(view)


async def rule_list(context: ViewContext, query: OfAgent) -> RuleList:
    rules = await context.store.reading(patterns.rules)
    chosen = [
        each for each in rules if is_named(each.service, query.service) and is_named(each.agent, query.agent)
    ]
    return RuleList(*page_of(chosen, query.page, 50))


def require(tx: Transaction, id: str, scope: Scope | None = None) -> Pattern:
    if (pattern := patterns.get(tx, id, scope or Scope())) is None:
        raise NotFound(f"There is no pattern {id}. Its steps may have expired, or have been deleted.")
    return pattern


def _within(tx: Transaction, scope: Scope, query: PatternsQuery | PatternQuery) -> Scope:
    return replace(scope, since=tx.now - WINDOWS[query.window])


async def _costs(context: ViewContext, found: Sequence[Pattern], mode: Mode) -> dict[str, Cost]:
    if mode is Mode.STRESS:
        return {}
    costs = (await context.figures.costs.get()).by_pattern
    return {each.id: costs[each.id] for each in found if each.steps and each.id in costs}


def _cause_view(tx: Transaction, cause: Cause) -> CauseView:
    """The figures may have been kept for a while. The text never is, since it may have been deleted."""
    shown = [
        Diff(
            *(diff.by, diff.before, diff.after, diff.is_kept),
            [Edit(edit.part, *marked([edit.before, edit.after])) for edit in diff.edits],
            diff.left_out,
        )
        for diff in diffs.diffs(tx, cause)
    ]
    return CauseView(cause.steps, cause.is_cut, cause.flip_rate, cause.suspects, cause.breakdowns, shown)


def _examples(tx: Transaction, ids: Sequence[int], mode: Mode) -> list[Example]:
    """The latest steps, but no two with the same answers."""
    found: dict[frozenset[object], Example] = {}
    for id in ids[:_TRIED_FOR_EXAMPLES]:
        score, step = browsing.scores_of(tx, [id]).get((id, mode.value)), STEPS.get(tx, id)
        if score and step and (stored := scores.load_candidates(tx, score)):
            if (key := frozenset(each.essence() for each in stored[0])) not in found:
                found[key] = Example(id, grouped(*stored, steps.live_decision(step))[0])
            if len(found) == _EXAMPLES:
                break
    return list(found.values())
