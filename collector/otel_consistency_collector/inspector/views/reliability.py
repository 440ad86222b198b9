"""Pass^k and its kin, for each agent."""

from dataclasses import dataclass, field

from ...estimate import Reliability
from ...guidelines.statistics.trial import Arms
from ...store.queries.browsing import is_named
from ..context import ViewContext
from ..queries import OfAgent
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


async def reliability(context: ViewContext, query: OfAgent) -> ReliabilityView:
    reports = await context.figures.reports.get()
    agents = [
        AgentReport(service, agent, report, reports.trials[service, agent])
        for (service, agent), report in reports.by_agent.items()
        if is_named(service, query.service) and is_named(agent, query.agent)
    ]
    agents.sort(key=lambda each: (each.report.mean_at_k is None, -each.report.runs))
    days = context.settings.reliability_window_days
    return ReliabilityView(reports.as_of, days, *page_of(agents, query.page, AGENTS_PER_PAGE))
