# The whole flow on one machine, with a simulated provider and no key:
#
#   docker compose -f deploy/compose/compose.yaml up --build
#
# Grafana is at http://localhost:3000 and the inspector at http://localhost:9464. This is for looking around:
# nothing asks for a password, so every port is published on loopback alone.
name: otel-consistency

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-ours: &ours
  <<: *confined
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  read_only: true
  tmpfs: [/tmp]

services:
  # A shop's agent, and the provider that it calls. The provider changes after 10 minutes.
  agent:
    <<: *ours
    command: [demo, --agent-only, --otlp-url, "http://collector:4318", --provider, "0.0.0.0:8000"]
    depends_on: [collector]

  collector:
    <<: *confined
    image: otel/opentelemetry-collector-contrib:0.164.0
    command: [--config, /etc/otelcol/base.yaml]
    environment:
      COLLECTOR_HOST: 0.0.0.0
      CONSISTENCY_URL: http://processor:4318
    volumes:
      - ../collector:/etc/otelcol:ro
    mem_limit: 512m
    depends_on:
      processor:
        condition: service_healthy

  processor:
    <<: *ours
    command: [serve]
    environment:
      OTEL_CONSISTENCY_ALLOW_UNAUTHENTICATED: "true"
      OTEL_CONSISTENCY_REPLAY_URL: http://agent:8000/v1
      OTEL_CONSISTENCY_RUN_IDLE: "2"
      OTEL_CONSISTENCY_PRICES: '{"simulated": {"input": 2.5, "output": 10}}'
      OTEL_CONSISTENCY_PASS_OBJECTIVE: "0.8"
      # Simulated tokens are free. Probes need 24 passes for a baseline, and must have one before the change.
      OTEL_CONSISTENCY_TOKENS_PER_HOUR: "100000000"
      OTEL_CONSISTENCY_PROBE_INTERVAL: "10"
    ports: ["127.0.0.1:9464:9464"]
    volumes:
      - store:/data
    stop_grace_period: 40s
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:9464/readyz')"]
      interval: 5s
      timeout: 5s
      start_period: 30s

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.15.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.external-url=http://localhost:9090
      - --enable-feature=exemplar-storage
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *confined
    image: prom/alertmanager:v0.34.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro

  grafana:
    <<: *confined
    image: grafana/grafana:13.2.3
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/reliability.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_FEEDBACK_LINKS_ENABLED: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_PLUGINS_PREINSTALL_AUTO_UPDATE: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/otel-consistency.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/otel-consistency.yaml:ro
      - ../../dashboards/json:/etc/grafana/dashboards:ro
    depends_on: [prometheus]

volumes:
  store:
  prometheus:
