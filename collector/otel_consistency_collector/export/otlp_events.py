"""A score as the GenAI conventions' evaluation event. It holds numbers and names, never content."""

from collections import Counter
from collections.abc import Mapping, Sequence

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.logs.v1.logs_pb2 import SEVERITY_NUMBER_INFO, LogRecord

from ..model import Comparison, Mode, diverged
from ..store.tables.scores import Score
from ..store.tables.steps import Step
from .otlp_values import SCOPE, Value, attributes

EVENT = "gen_ai.evaluation.result"

# Back ends average by name, and the two modes must never share a figure.
_NAMES = {Mode.FAITHFUL: "decision_stability", Mode.STRESS: "decision_stability_under_stress"}


def event(step: Step, score: Score, comparison: Comparison) -> LogRecord:
    mode, at = Mode(score.mode), int(score.at * 1e9)
    values: dict[str, Value | None] = {
        "event.name": EVENT,  # For receivers that are older than the record's own field.
        "gen_ai.evaluation.name": _NAMES[mode],
        "gen_ai.evaluation.score.value": float(score.stability),
        "gen_ai.evaluation.score.label": "flagged" if score.flagged else "stable",
        "gen_ai.evaluation.explanation": _explanation(comparison),
        "gen_ai.agent.name": step.agent,
        "gen_ai.request.model": step.model,
        "agent_consistency.site": step.site,
        "agent_consistency.kind": step.kind,
        "agent_consistency.mode": mode.value,
        "agent_consistency.fidelity": step.fidelity,
        "agent_consistency.candidates": len(comparison.groups),
        "agent_consistency.sure_flip_rate": score.sure_flips,
        "agent_consistency.unsure_share": score.unsure,
        "agent_consistency.decided_by": comparison.decided_by.value,
        "agent_consistency.diverged": diverged(mode, step.fidelity, score.live_matches),
    }
    return LogRecord(
        event_name=EVENT,
        time_unix_nano=at,
        observed_time_unix_nano=at,
        severity_number=SEVERITY_NUMBER_INFO,
        trace_id=step.trace,
        span_id=step.span,
        attributes=attributes(values),
    )


def request(events: Mapping[str, Sequence[LogRecord]]) -> ExportLogsServiceRequest:
    """Build the request. Events go under the service of the agent, where its traces are."""
    message = ExportLogsServiceRequest()
    for service, records in events.items():
        group = message.resource_logs.add()
        group.resource.attributes.extend(attributes({"service.name": service}))
        group.scope_logs.add(scope=SCOPE, log_records=records)
    return message


def _explanation(comparison: Comparison) -> str:
    """Describe the split in numbers, since `comparison.differences` quote the answers."""
    sizes = [size for _, size in Counter(comparison.groups).most_common()]
    if len(sizes) == 1:
        return f"All {sizes[0]} replays made the same decision."
    return f"{sum(sizes)} replays made {len(sizes)} different decisions, split {'-'.join(map(str, sizes))}."
