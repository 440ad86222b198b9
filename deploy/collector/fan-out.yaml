# Laid over base.yaml: your own back end, at the OTLP/HTTP address BACKEND_URL, gets the same telemetry
# without prompts and answers. `$$` is how a Collector's configuration writes `$`.
processors:
  transform/no_content:
    # Where a statement fails, the batch is dropped and not passed on as it is.
    error_mode: propagate
    trace_statements:
      # Libraries add attributes faster than a list could follow. So every namespace that holds content is
      # emptied, and what is known to be harmless is put back.
      - context: span
        statements:
          - set(span.cache["harmless"], span.attributes)
          - keep_matching_keys(span.cache["harmless"], "^(agent_consistency[.](decision|site|api|outcome|task[.]id|run[.](id|tier|scenario))|gen_ai[.](system|(operation|provider|agent|tool)[.]name|conversation[.]id|usage[.].+|request[.](model|temperature|top_p|max_tokens|seed)|response[.](id|model|finish_reasons))|llm[.](system|provider|model_name|(token_count|usage)[.].+)|ai[.](operationId|model[.](id|provider)|usage[.].+)|traceloop[.](span[.]kind|entity[.]name)|tool[.]name)$$")
          - delete_matching_keys(span.attributes, "^(agent_consistency|gen_ai|llm|ai|openai|anthropic|openlit|traceloop|pydantic_ai|input|output|tool|embedding|retrieval|reranker|decision|metadata|mcp|logfire|langfuse|langsmith|mlflow|braintrust|crewai|request_data|response_data|model_request_parameters|final_result|all_messages_events|events|system_instructions|tool_arguments|tool_response|gcp[.]vertex[.]agent|http[.](request|response)[.](body|header))([.]|$$)")
          - merge_maps(span.attributes, span.cache["harmless"], "upsert")
          # A provider's error may quote the prompt, and each span above repeats it.
          - delete_matching_keys(span.attributes, "^(exception[.](message|stacktrace)|error[.]message)$$")
          - set(span.status.message, "")
      # Events keep their names and times.
      - context: spanevent
        statements:
          - keep_matching_keys(spanevent.attributes, "^exception[.]type$$")

  filter/no_content:
    error_mode: propagate
    # Our own results hold no content, and are meant for this back end.
    log_conditions:
      - >-
        (IsMatch(log.event_name, "^gen_ai[.]") or IsMatch(log.attributes["event.name"], "^gen_ai[.]"))
        and scope.name != "otel_consistency_collector"

exporters:
  otlp_http/backend:
    endpoint: ${env:BACKEND_URL}

service:
  pipelines:
    traces/backend:
      receivers: [otlp]
      processors: [memory_limiter, transform/no_content]
      exporters: [otlp_http/backend]
    logs/backend:
      receivers: [otlp]
      processors: [memory_limiter, filter/no_content]
      exporters: [otlp_http/backend]
    metrics/backend:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http/backend]
