"""Pass^k and its kin, for each agent."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...estimate import Reliability
from ...guidelines.statistics.trial import Arms
from ...store import Transaction
from ...store.queries.browsing import is_named
from ..context import ViewContext
from ..figures import Reports
from ..queries import OfAgent
from .absence import handoff, unmatched
from .paging import Paging, page_of

AGENTS_PER_PAGE = 10


@dataclass(frozen=True, slots=True)
class AgentReport:
    """Of all the agent's models. It rests on outcomes and faithful replays."""

    service: str
    agent: str
    report: Reliability
    trial: list[Arms] = field(default_factory=list)  # Of guidelines, by the task's relation to their sources.


@dataclass(frozen=True, slots=True)
class ReliabilityView:
    as_of: float | None
    window_days: float | None
    agents: list[AgentReport]  # Those with outcomes first, and of those the busiest.
    paging: Paging
    absence: str = ""  # Why no agent is listed, where the filters are to blame.


async def reliability(context: ViewContext, query: OfAgent) -> ReliabilityView:
    reports = await context.figures.reports.get()
    agents, days = reports_of(reports, query), context.settings.reliability_window_days
    absence = "" if agents else await context.store.reading(_absence, query)
    return ReliabilityView(reports.as_of, days, *page_of(agents, query.page, AGENTS_PER_PAGE), absence)


def reports_of(reports: Reports, query: OfAgent) -> list[AgentReport]:
    return in_order(
        AgentReport(service, agent, report, reports.trials[service, agent])
        for (service, agent), report in reports.by_agent.items()
        if is_named(service, query.service) and is_named(agent, query.agent)
    )


def in_order(agents: Iterable[AgentReport]) -> list[AgentReport]:
    return sorted(agents, key=lambda each: (each.report.mean_at_k is None, -each.report.runs))


def _absence(tx: Transaction, query: OfAgent) -> str:
    return unmatched(tx, query.names) or handoff(tx, query.names)
