# A stock OpenTelemetry Collector (contrib, 0.146 or later) in front of `otel-consistency serve`.
# The other files here are laid over this one, in any combination:
#
#   otelcol-contrib --config base.yaml --config filter.yaml --config persistent-queue.yaml
#
# CONSISTENCY_URL is the OTLP/HTTP address of `serve`, and CONSISTENCY_TOKEN its ingest token.
# Whoever reaches these receivers can spend the token budget, so widen COLLECTOR_HOST only on a trusted network.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4317
        # SDKs batch by count, and 512 spans with prompts pass the usual 4 MiB.
        max_recv_msg_size_mib: 64
      http:
        endpoint: ${env:COLLECTOR_HOST:-127.0.0.1}:4318
        max_request_body_size: 67108864

processors:
  memory_limiter:
    check_interval: 1s
    limit_percentage: 80
    spike_limit_percentage: 20

exporters:
  otlp_http/consistency:
    endpoint: ${env:CONSISTENCY_URL}
    headers:
      Authorization: Bearer ${env:CONSISTENCY_TOKEN:-none}
    timeout: 30s
    sending_queue:
      num_consumers: 2
      sizer: bytes
      queue_size: 134217728
      # A span over max_size can't be split, and is dropped.
      batch:
        flush_timeout: 1s
        sizer: bytes
        min_size: 524288
        max_size: 33554432

service:
  pipelines:
    # No sampler belongs here: `serve` needs whole runs, and every outcome.
    traces/consistency:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http/consistency]
    # Some libraries put a call's messages or tools in log events.
    logs/consistency:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http/consistency]
