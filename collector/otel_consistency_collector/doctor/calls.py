"""What became of each model call of an agent that `doctor` ran."""

from collections.abc import Iterator

from ..model import Request, Skip
from ..replay import Replayer, routing
from ..reports.terminal import counted
from ..store.tables.steps import Step
from . import spans
from .agent import AgentRun, LogEntry
from .finding import Finding, Status
from .traffic import Traffic

_NOTHING_SEEN = (
    "Give the agent a task that reaches its model, with any response cache off. If it made a call, its SDK "
    "is not among those in docs/instrumentation.md."
)


def findings(agent: AgentRun, traffic: Traffic, replayer: Replayer) -> Iterator[Finding]:
    yield from _of_process(agent, traffic)
    steps = sorted(traffic.calls, key=lambda call: call[0].started)
    numbers = {run: number for number, run in enumerate(dict.fromkeys(step.run for step, _ in steps), 1)}
    calls = [
        *(
            (step.started, _recorded(step, request, numbers[step.run], traffic, replayer))
            for step, request in steps
        ),
        *((entry.time, _missed(entry)) for entry in agent.log if entry.missed),
    ]
    yield from (finding for _, finding in sorted(calls, key=lambda call: call[0]))
    if steps:
        message = f"{counted(len(steps), 'model call')} in {counted(len(numbers), 'run')}"
        message += f", the last of {traffic.steps:,}." if traffic.steps > len(steps) else "."
        message += " In production, start it with `opentelemetry-instrument` and OTEL_CONSISTENCY_ENDPOINT."
        yield Finding("agent", Status.OK, message, data={"calls": traffic.steps, "runs": len(numbers)})


def _of_process(agent: AgentRun, traffic: Traffic) -> Iterator[Finding]:
    if agent.status and not agent.was_interrupted:
        message, fix = f"The command ended with status {agent.status}.", "Its own output, above, says why."
        yield Finding("agent", Status.FAIL, message, fix, {"exit_status": agent.status})
    if not agent.log:
        fix = (
            "Install otel-consistency in the agent's own Python, and run it without -I, -E or -S. "
            "For another language or a container, use `doctor --listen 60`."
        )
        yield Finding("agent", Status.FAIL, "The command did not load otel-consistency.", fix)
        return
    missed = {entry.message for entry in agent.log if entry.missed}
    for warning in dict.fromkeys(
        e.message for e in agent.log if e.level != "INFO" and e.message not in missed
    ):
        problem, _, fix = warning.partition(". ")
        message = f"The agent logged: {problem.removesuffix('.')}."
        yield Finding("agent", Status.WARN, message, fix or "See docs/instrumentation.md.")
    if not traffic.steps and not missed:
        yield Finding("agent", Status.FAIL, "No model call was seen.", _NOTHING_SEEN)


def _missed(entry: LogEntry) -> Finding:
    problem, _, fix = entry.message.rpartition("not recorded: ")[2].partition(". ")
    data = {"recorded": False, "address": entry.missed}
    return Finding("call", Status.FAIL, f"Not recorded: {entry.missed}, as {problem}.", fix, data)


def _recorded(step: Step, request: Request | None, run: int, traffic: Traffic, replayer: Replayer) -> Finding:
    endpoint = replayer.route(step.service, request) if request else None
    data = {
        "recorded": True,
        "run": run,
        "agent": step.agent or None,
        "site": step.site,
        "model": step.model,
        "api": step.api or None,
        "endpoint": endpoint and endpoint.name,
        "skip": step.skip or (None if endpoint else Skip.NO_ENDPOINT.value),
    }
    agent = f", agent {step.agent}" if step.agent else ""
    message = f"Recorded: run {run}{agent}, site {step.site}, model {step.model}"
    if step.skip or not request:
        skip = Skip(step.skip or Skip.NO_CONTENT)
        return Finding(
            "call", Status.WARN, f"{message}, skipped as {skip}.", spans.fix_for(skip, traffic), data
        )
    if not endpoint:
        return Finding("call", Status.FAIL, f"{message}, no endpoint.", routing.advice(request), data)
    return Finding("call", Status.OK, f"{message}, endpoint {endpoint.name}.", data=data)
