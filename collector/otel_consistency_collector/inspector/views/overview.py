"""The first page: where decisions flip, since when, and what keeps steps from being scored."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...estimate.report import AtK, Figure, Summary
from ...judge.status import JudgeStatus, stored_results, who_judges
from ...metrics import steps as metrics
from ...model import Mode, Skip
from ...store import Transaction
from ...store.queries import browsing
from ...store.queries.browsing import ScoreSums, is_named
from ...store.tables import changes, releases
from ..context import ViewContext
from ..figures import Sums
from ..queries import OfAgent, OverviewQuery, StepsQuery
from ..skips import SkipAdvice
from .absence import unmatched
from .changes import WatchRow, watch_rows
from .paging import Paging, page_of
from .reliability import AgentReport, ReliabilityView, reliability, reports_of
from .steps import StepRow, worst

SITES_PER_PAGE = 12
WORST_STEPS = 6
MOST_AGENTS = 20
_MOST_CHOICES = 200


@dataclass(frozen=True, slots=True)
class Totals:
    scored: int
    flagged: int
    diverged: int | None  # Known only for faithful replays of exact requests.
    flip_rate: float | None  # The best estimate.
    sure_flip_rate: float | None
    unsure_share: float | None


@dataclass(frozen=True, slots=True)
class Site:
    service: str
    agent: str
    model: str
    site: str
    totals: Totals


@dataclass(frozen=True, slots=True)
class Agent:
    service: str
    agent: str
    totals: Totals
    mean_at_k: Figure | None  # Like `passes`, of its whole runs, over the window of Pass^k.
    passes: AtK | None  # At the largest k that has a Pass^k.


@dataclass(frozen=True, slots=True)
class Point:
    at: float  # The start of its period.
    value: float
    count: int  # The steps or runs behind it.


@dataclass(frozen=True, slots=True)
class Event:
    at: float
    side: Literal["provider", "release"]
    text: str


@dataclass(frozen=True, slots=True)
class Trend:
    """A period with no data has no point. Success is of all the agents' models."""

    period: int  # Seconds.
    until: float
    flip_rate: list[Point]
    success: list[Point]
    events: list[Event]


@dataclass(frozen=True, slots=True)
class Skipped:
    reason: Skip
    steps: int
    advice: str
    is_recent: bool = True  # One was skipped for it since this process started.


@dataclass(frozen=True, slots=True)
class Coverage:
    """Since the store began, whatever the window."""

    seen: int
    skips: list[Skipped]  # The commonest first.


@dataclass(frozen=True, slots=True)
class BudgetNote:
    text: str
    fix: str
    is_gap: bool


@dataclass(frozen=True, slots=True)
class Overview:
    as_of: float | None  # Of `totals`, `sites` and `trend`, which on a large store are kept for a while.
    totals: Totals
    sites: list[Site]  # The highest flip rate first.
    paging: Paging
    worst: list[StepRow]
    trend: Trend | None
    reliability: ReliabilityView | None  # None in stress mode.
    coverage: Coverage
    watches: list[WatchRow]
    judges: list[JudgeStatus]
    advice: list[str]  # What to turn on.
    choices: dict[str, list[str]]  # The services, agents and models that have scores.
    agents: Sequence[Agent] = ()  # The highest flip rate first. Past `MOST_AGENTS`, use the filters.
    budget: Sequence[BudgetNote] = ()  # What it buys, whatever the filters.


def totals_of(rows: Sequence[ScoreSums]) -> Totals:
    scored = sum(row.scored for row in rows)
    flip_rate = max(0.0, round(1 - sum(row.stability for row in rows) / scored, 12)) if scored else None
    diverged = sum(row.diverged for row in rows) if any(row.exact for row in rows) else None
    compared = sum(row.compared for row in rows)
    return Totals(
        scored=scored,
        flagged=sum(row.flagged for row in rows),
        diverged=diverged,
        flip_rate=flip_rate,
        sure_flip_rate=sum(row.sure_flips for row in rows) / compared if compared else None,
        unsure_share=sum(row.unsure for row in rows) / compared if compared else None,
    )


def sites_of(rows: Iterable[ScoreSums]) -> list[Site]:
    by_site: dict[tuple[str, str, str, str], list[ScoreSums]] = defaultdict(list)
    for row in rows:
        by_site[row[:4]].append(row)
    sites = (Site(*place, totals_of(own)) for place, own in sorted(by_site.items()))
    return sorted(sites, key=lambda site: (-(site.totals.flip_rate or 0), -site.totals.scored))


def agents_of(rows: Iterable[ScoreSums], reports: Iterable[AgentReport]) -> list[Agent]:
    by_agent: dict[tuple[str, str], list[ScoreSums]] = defaultdict(list)
    for row in rows:
        by_agent[row[:2]].append(row)
    known, agents = {(each.service, each.agent): each.report for each in reports}, []
    for owner, own in sorted(by_agent.items()):
        report = known.get(owner, Summary())
        passes = next((at for at in reversed(report.by_k) if at.headline and at.k > 1), None)
        agents.append(Agent(*owner, totals_of(own), report.mean_at_k, passes))
    return sorted(agents, key=lambda agent: -(agent.totals.flip_rate or 0))


async def overview(context: ViewContext, query: OverviewQuery) -> Overview:
    sums = await context.figures.sums[query.window].get()
    owner = OfAgent(service=query.service, agent=query.agent)
    reports = await reliability(context, owner) if query.mode is Mode.FAITHFUL else None
    of_agents = reports.agents if reports else []
    if reports and reports.paging.more:
        of_agents = reports_of(await context.figures.reports.get(), owner)
    view = await context.store.reading(_overview, context, query, sums, reports, of_agents)
    said = await context.outlook.get()
    return replace(view, budget=[BudgetNote(each.text, each.fix, each.is_gap) for each in said])


def _overview(
    tx: Transaction,
    context: ViewContext,
    query: OverviewQuery,
    sums: Sums,
    reports: ReliabilityView | None,
    of_agents: Sequence[AgentReport],
) -> Overview:
    places = {row[:3] for row in sums.scores}
    chosen = {place for place in places if _is_chosen(place, query)}
    rows = [row for row in sums.scores if row.mode == query.mode and row[:3] in chosen]
    sites, paging = page_of(sites_of(rows), query.page, SITES_PER_PAGE)
    rows = [row for row in rows if not row.is_extra]
    coverage = _coverage(tx, query, context.skips)
    mistaken = "" if rows else unmatched(tx, query.names)
    return Overview(
        as_of=sums.as_of,
        totals=totals_of(rows),
        sites=sites,
        paging=paging,
        agents=agents_of(rows, of_agents)[:MOST_AGENTS],
        worst=[]
        if mistaken
        else worst(tx, StepsQuery(**query.model_dump(exclude={"page"})), WORST_STEPS).steps,
        trend=_trend(tx, query, sums, rows),
        reliability=reports,
        coverage=coverage,
        watches=[watch for watch in watch_rows(tx) if is_named(watch.model, query.model)],
        judges=who_judges(context.settings, stored_results(tx)),
        advice=[] if rows else [mistaken] if mistaken else list(_advice(tx, context, query, coverage)),
        choices={
            name: sorted({place[at] for place in places})[:_MOST_CHOICES]
            for at, name in enumerate(("service", "agent", "model"))
        },
    )


def _is_chosen(place: Sequence[str], query: OverviewQuery) -> bool:
    return all(map(is_named, place, (query.service, query.agent, query.model)))


def _coverage(tx: Transaction, query: OverviewQuery, advice: SkipAdvice) -> Coverage:
    seen = sum(count for labels, count in browsing.counted(tx, metrics.SEEN) if _is_chosen(labels, query))
    skips: Counter[Skip] = Counter()
    recent: dict[Skip, bool] = defaultdict(bool)
    for labels, count in browsing.counted(tx, metrics.SKIPPED):
        if count and _is_chosen(labels, query):
            skips[Skip(labels[-1])] += count
            recent[Skip(labels[-1])] |= advice.has_grown(labels, count)
    return Coverage(
        seen,
        [
            Skipped(why, n, advice.of(why, is_recent=recent[why]), recent[why])
            for why, n in skips.most_common()
        ],
    )


def _trend(tx: Transaction, query: OverviewQuery, sums: Sums, rows: Iterable[ScoreSums]) -> Trend | None:
    by_period: dict[int, list[ScoreSums]] = defaultdict(list)
    for row in rows:
        by_period[row.period].append(row)
    totals = {period: totals_of(own) for period, own in sorted(by_period.items())}
    flips = [Point(period * sums.period, each.flip_rate or 0, each.scored) for period, each in totals.items()]
    runs: Counter[int] = Counter()
    successes: Counter[int] = Counter()
    for outcomes in sums.outcomes:
        if _is_chosen(outcomes[:2], query):
            runs[outcomes.period] += outcomes.runs
            successes[outcomes.period] += outcomes.successes
    success = [Point(period * sums.period, successes[period] / n, n) for period, n in sorted(runs.items())]
    if not (flips or success):
        return None
    events = list(_events(tx, query, since=min(point.at for point in flips + success)))
    return Trend(sums.period, sums.as_of, flips, success, events)


def _events(tx: Transaction, query: OverviewQuery, since: float) -> Iterator[Event]:
    for change in changes.listed(tx):
        if change.began >= since and is_named(change.model, query.model):
            yield Event(change.began, "provider", f"Provider change: {change.model}")
    for release in releases.listed(tx, since=since):
        if _is_chosen((release.service, release.agent), query):
            what = release.what.replace("_", " ")
            yield Event(release.at, "release", f"New {what} of {release.agent or release.service}")


def _advice(tx: Transaction, context: ViewContext, query: OverviewQuery, coverage: Coverage) -> Iterator[str]:
    """Why there is no score."""
    if waiting := browsing.waiting(tx, query.names):
        yield (
            f"Steps waiting: {waiting:,}. A run is replayed once it has been quiet for "
            f"{context.settings.run_idle:g} s (`--run-idle`), as the endpoint and the budget allow."
        )
    elif not coverage.seen and any(query.names.values()):
        yield "No step with these names was scored in this window."
    elif not coverage.seen:
        yield (
            "No step has arrived yet. Set `OTEL_CONSISTENCY_ENDPOINT` in the agent to this processor's "
            "OTLP/HTTP address, and start it with `opentelemetry-instrument python agent.py`."
        )
    elif coverage.seen > sum(skipped.steps for skipped in coverage.skips) and query.mode is Mode.FAITHFUL:
        yield "Steps were scored before this window." + " Choose a longer one." * (query.window != "30d")
    if not context.has_endpoints:
        yield "There is no endpoint to replay to. Set `--provider` or `--replay-url`."
    if query.mode is Mode.STRESS:
        on = context.settings.stress
        yield (
            "Only steps that were recorded below temperature 0.5 are stressed."
            if on
            else "Stress replays are off, since they double the bill. Turn them on with `--stress`."
        )
