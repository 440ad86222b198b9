# Laid over base.yaml: spares `serve` the spans and logs that it has no use for. What matches is dropped.
processors:
  filter/consistency:
    error_mode: ignore
    # A filter for model calls alone would lose the spans above them, which carry the agent's name, the task and
    # the outcome. So this drops only calls out to databases, queues and other services, and only untagged ones.
    trace_conditions:
      - >-
        (span.kind == SPAN_KIND_CLIENT or span.kind == SPAN_KIND_PRODUCER)
        and (span.attributes["db.system.name"] != nil or span.attributes["db.system"] != nil
        or span.attributes["http.request.method"] != nil or span.attributes["http.method"] != nil
        or span.attributes["rpc.system.name"] != nil or span.attributes["rpc.system"] != nil
        or span.attributes["messaging.system"] != nil)
        and not IsMatch(span.attributes,
        "(agent_consistency|gen_ai|llm|openinference|traceloop|ai|session|agent)[.]|agent_name|otel.consistency")
    # Older SDKs name an event in an attribute.
    log_conditions:
      - >-
        not IsMatch(log.event_name, "^gen_ai[.]")
        and not IsMatch(log.attributes["event.name"], "^gen_ai[.]")

service:
  pipelines:
    traces/consistency:
      processors: [memory_limiter, filter/consistency]
    logs/consistency:
      processors: [memory_limiter, filter/consistency]
