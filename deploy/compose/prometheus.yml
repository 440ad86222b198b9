global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [/etc/prometheus/rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: otel-consistency
    static_configs:
      - targets: ["processor:9464"]
