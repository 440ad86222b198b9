"""Are spans arriving, with content, and whole?"""

from collections.abc import Iterator

from ..metrics import operations
from ..model import Fidelity, Skip
from ..reports.terminal import counted, duration
from ..settings import Settings
from .finding import Finding, Status
from .traffic import Traffic

_STALE_SECONDS = 3600
_MOST_SERVICES = 20
# A step that is skipped for one of these had arrived whole.
_IN_REPLAY = frozenset(
    {Skip.NO_ENDPOINT, Skip.TOO_COSTLY, Skip.REFUSED, Skip.CACHED, Skip.TOO_FEW_CANDIDATES}
    | {Skip.REPLAY_FAILED, Skip.EXPIRED, Skip.DELETED}
)

# By the label of `batches_rejected_total`.
_REFUSALS = {
    "unauthenticated": "Give senders the token: OTEL_CONSISTENCY_INGEST_TOKEN for our instrumentor, "
    "else the header `Authorization: Bearer TOKEN`.",
    "browser": "Send spans from a server, or through a Collector. A web page may not.",
    "undecodable": "Check that the sender speaks OTLP, and that its Content-Type matches its body.",
    "too_large": "Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE in the agent, or raise --max-batch-bytes.",
    "unsupported_media": "Send protobuf or JSON, plain or with gzip.",
    "unavailable": "Senders retry these. If they go on, check the store's disk and the replay queue.",
}
_EXPORT_OPTIONS = {"traces": "forward", "results": "results", "metrics": "results"}
_INEXACT = {
    Fidelity.REBUILT: "They may lack parameters such as tool_choice, or with ADK the temperature. "
    "Our instrumentor records them all.",
    Fidelity.REDACTED: "Their replays measure prompts that production never sent. Redact less, if you may.",
}


def unknown() -> Finding:
    fix = "Give the --data-dir, --database-url or --http of `serve`. Or add --listen 60 and run the agent."
    return Finding("spans", Status.WARN, "Spans were not checked: there is no store and no server.", fix)


def findings(traffic: Traffic, settings: Settings) -> Iterator[Finding]:
    yield _arrival(traffic, settings)
    yield from _losses(traffic)
    if traffic.steps and not traffic.read:
        fix = "Raise --sample-rate or --tokens-per-hour."
        yield Finding("content", Status.FAIL, "No step was sampled, so none will be scored.", fix)
    for service, _ in traffic.read.most_common(_MOST_SERVICES):
        yield from _content(traffic, service)


def _arrival(traffic: Traffic, settings: Settings) -> Finding:
    spans = traffic.counts.total(operations.SPANS_RECEIVED)
    data = {"spans": spans, "steps": traffic.steps, "seconds_since_last": traffic.age}
    address = f"{'https' if settings.tls_cert else 'http'}://{settings.otlp_http}"
    if not traffic.steps and not spans:
        fix = f"Run the agent with OTEL_CONSISTENCY_ENDPOINT={address}, or point its OTLP exporter there."
        return Finding("spans", Status.FAIL, "No spans have arrived.", fix, data)
    if not traffic.steps:
        message = f"{counted(spans, 'span')} arrived, but none is a model call of an agent."
        fix = "Start the agent with `opentelemetry-instrument`, or use a library in docs/telemetry.md."
        return Finding("spans", Status.FAIL, message, fix, data)
    message = f"{counted(traffic.steps, 'step')} arrived"
    if traffic.age is None:
        return Finding("spans", Status.OK, f"{message} since the server's store was made.", data=data)
    message += f", the last {duration(traffic.age)} ago."
    if traffic.age > _STALE_SECONDS:
        return Finding(
            "spans", Status.WARN, message, f"Check that the agent runs, and can reach {address}.", data
        )
    return Finding("spans", Status.OK, message, data=data)


def _losses(traffic: Traffic) -> Iterator[Finding]:
    counts = traffic.counts
    for (reason,), count in counts.by(operations.BATCHES_REJECTED, "reason").most_common():
        message = f"So far, {counted(count, 'OTLP request')} had to be refused as {reason}."
        fix = _REFUSALS.get(reason, "See the statuses in docs/telemetry.md.")
        yield Finding("spans", Status.WARN, message, fix, {"reason": reason, "requests": count})
    if count := counts.total(operations.SPANS_REJECTED):
        message = f"So far, {counted(count, 'span')} could not be decoded, or had no valid ids."
        fix = "Check the sender: in OTLP/JSON, ids are hex and not base64."
        yield Finding("spans", Status.WARN, message, fix, {"rejected": count})
    for (signal,), count in counts.by(operations.EXPORTS, "signal", result="dropped").most_common():
        option = _EXPORT_OPTIONS.get(signal, "results")
        message = f"So far, {counted(count, 'export')} of {signal} never reached {option}_endpoint."
        fix = f"Check --{option}-endpoint, its protocol and its headers. The server's log has the cause."
        yield Finding("export", Status.WARN, message, fix, {"signal": signal, "dropped": count})


def _content(traffic: Traffic, service: str) -> Iterator[Finding]:
    read = traffic.read[service]
    skips = {skip: count for (owner, skip), count in traffic.skips.most_common() if owner == service}
    status = Status.WARN if read > sum(skips.values()) else Status.FAIL
    if whole := read - sum(count for skip, count in skips.items() if skip not in _IN_REPLAY):
        message = f"{service}: {whole:,} of {counted(read, 'sampled step')} came whole, with content."
        yield Finding("content", Status.OK, message, data={"service": service, "steps": whole, "of": read})
    for skip, count in skips.items():
        message = f"{service}: {count:,} of {counted(read, 'sampled step')} skipped as {skip}"
        age = traffic.skip_ages.get((service, skip))
        message += "." if age is None else f", the last {duration(age)} ago."
        data: dict[str, object] = {"service": service, "reason": skip.value, "steps": count, "of": read}
        fix = fix_for(skip, traffic)
        if skip is Skip.UNSAFE_FIELD:
            data["fields"] = sorted(traffic.unsafe_fields)
        yield Finding("replay" if skip in _IN_REPLAY else "content", status, message, fix, data)
    for fidelity, fix in _INEXACT.items():
        if count := traffic.fidelities[service, fidelity]:
            message = f"{service}: the request is {fidelity} in {counted(count, 'step')}."
            data = {"service": service, "fidelity": fidelity.value, "steps": count}
            yield Finding("content", Status.WARN, message, fix, data)


def fix_for(skip: Skip, traffic: Traffic) -> str:
    if skip is Skip.MALFORMED:  # Its usual advice is to run this command.
        return (
            "The request is not in its API's shape. Check `agent_consistency.api`, or use our instrumentor."
        )
    if skip is not Skip.UNSAFE_FIELD:
        return skip.advice
    if fields := sorted(traffic.unsafe_fields):
        return f"If a replay with these fields has no side effects, pass --allowed-fields {','.join(fields)}"
    return f"{skip.advice} Such requests are not stored; `doctor --listen 60` names their top-level fields."
