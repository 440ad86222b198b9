# Laid over base.yaml: what `serve` has not yet taken outlives a restart of either process.
# Prompts then sit on disk in QUEUE_DIR, unencrypted and before `serve` has redacted them.
extensions:
  file_storage/consistency:
    directory: ${env:QUEUE_DIR:-/var/lib/otelcol/consistency}
    create_directory: true
    fsync: true
    compaction:
      on_start: true
      on_rebound: true
      directory: ${env:QUEUE_DIR:-/var/lib/otelcol/consistency}

exporters:
  otlp_http/consistency:
    sending_queue:
      storage: file_storage/consistency
      queue_size: 2147483648
    # By default a batch is given up after five minutes.
    retry_on_failure:
      max_elapsed_time: 0

service:
  # A list replaces the one below it, so add any extensions of your own here.
  extensions: [file_storage/consistency]
