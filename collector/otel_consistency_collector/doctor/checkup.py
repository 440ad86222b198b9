"""Runs the checks in order. One that can't be made says so, and the rest go on."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack

from ..budget import Budget, MemoryBucket, StoredBucket, as_served
from ..judge.status import stored_results
from ..metrics import operations
from ..model import InputError, Unavailable
from ..outlook import Stored
from ..replay import Replayer, routing
from ..settings import ReplaySettings, Settings
from ..store import Store, open_store
from ..store.engines.sqlite import FILE_NAME
from ..store.tables.labels import Labels
from . import calls, cost, judges, listening, server, spans, traffic
from .agent import AgentRun
from .counts import Counts
from .endpoints import EndpointCheck
from .finding import Finding, Status


async def examine(
    settings: Settings,
    *,
    models: Sequence[str] = (),
    listen: float = 0,
    command: Sequence[str] = (),
    steps_per_day: float | None = None,
    exam: bool = False,
    announce: Callable[[str], None] = lambda text: None,
) -> list[Finding]:
    """With `listen`, spans are checked as they arrive in that many seconds, and not from the past.

    With `command`, they are those of that agent, which is run for at most so long.
    With `exam`, each judge sits its exam now.
    """
    findings = list(server.start_up(settings))
    page: Counts | None = None
    agent = AgentRun(command, listen or None, announce) if command else None
    if not (listen or agent):
        page, visited = await asyncio.to_thread(server.visit, settings)
        settings, differences = _as_served(settings, page)
        findings += [*visited, *differences]
    async with AsyncExitStack() as stack:
        store = _open(settings, findings)
        if store:
            stack.callback(store.close)
            settings = await store.reading(as_served, settings)
        seen = traffic.of_counts(page) if page else None
        if agent:
            seen = await listening.listen_to(settings, agent)
        elif listen:
            seen = await listening.listen(settings, listen, announce)
        elif store:
            seen = await store.reading(traffic.of_store)
        if not agent:
            findings += spans.findings(seen, settings) if seen else [spans.unknown()]
        place = len(findings)

        try:
            replayer = await stack.enter_async_context(Replayer(settings))
        except InputError as error:
            findings.append(Finding("endpoint", Status.FAIL, "The endpoints can't be used.", str(error)))
            replayer = Replayer(ReplaySettings())
        else:
            budget = _budget(settings, store)
            check = EndpointCheck(replayer, budget, settings.k)
            findings += (
                await check.findings(seen, models) if replayer.endpoints else [_no_endpoint(page, seen)]
            )
            if exam:
                tried = [(to, each.request) for to, each in check.targets(seen, models)]
                results = await judges.examine_judges(
                    settings, tried, replayer=replayer, budget=budget, store=store
                )
            else:
                results = await store.reading(stored_results) if store else []
            findings += judges.findings(settings, results) if replayer.endpoints or exam else []
        if agent and seen:
            findings[place:place] = calls.findings(agent, seen, replayer)
        stored = await store.reading(Stored.read, settings.k) if store and not (listen or agent) else None
        findings += cost.findings(
            settings, replayer, traffic=seen, stored=stored, steps_per_day=steps_per_day
        )
        return findings


def _as_served(settings: Settings, page: Counts | None) -> tuple[Settings, list[Finding]]:
    """The running server's budget wins. Reserving under a smaller one would drain its bucket."""
    rate = page.gauge(operations.BUDGET_RATE) if page else None
    if page is None or rate is None:
        return settings, []
    if (money := page.gauge(operations.SPEND_LIMIT)) is not None:
        # The rate in tokens may then stand for the money, so it says nothing of the option.
        served, text = {"spend_per_day": money}, f"{money:g} a day"
        is_same = money == settings.spend_per_day
    else:
        served, text = {"tokens_per_hour": rate}, f"{rate:,.0f} tokens an hour"
        is_same = math.isclose(rate, settings.tokens_per_hour) and settings.spend_per_day is None
    if is_same:
        return settings, []
    message = f"The server's budget of {text} differs from these options, and is used."
    fix = "Give `doctor` the options, variables or --config that `serve` has."
    served_settings = settings.model_copy(update={"spend_per_day": None, **served})
    return served_settings, [Finding("options", Status.WARN, message, fix)]


def _open(settings: Settings, findings: list[Finding]) -> Store | None:
    if not settings.database_url and not (settings.data_dir / FILE_NAME).exists():
        return None
    try:
        return open_store(settings, create=False)
    except (InputError, Unavailable) as error:
        fix = "Check --data-dir or --database-url, and that the database is up."
        findings.append(Finding("store", Status.FAIL, f"The store can't be used. {error}", fix))
        return None


def _budget(settings: Settings, store: Store | None) -> Budget:
    if store is None:
        return Budget(MemoryBucket(24 * settings.tokens_per_hour if settings.limits_tokens else None))
    labels, replica = Labels(settings.max_label_values), settings.replica if store.shared else ""
    return Budget(StoredBucket(store, settings, purpose="doctor", labels=labels, replica=replica))


def _no_endpoint(page: Counts | None, seen: traffic.Traffic | None) -> Finding:
    if page and page.gauge(operations.ENDPOINTS):
        fix = "Give `doctor` the --provider, --replay-url or --config, and the key, that `serve` has."
        return Finding("endpoint", Status.WARN, "The server's replay endpoints were not checked.", fix)
    needed = dict.fromkeys(routing.advice(sample.request) for sample in (seen.samples if seen else ()))
    fix = " ".join(needed) or routing.GENERAL_ADVICE
    return Finding("endpoint", Status.FAIL, "No replay endpoint is set, so nothing is scored.", fix)
