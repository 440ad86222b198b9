rule_files: [../rules.yml]
evaluation_interval: 5m
tests:
  - name: down fires when the last replica has gone, though another installation is up
    interval: 5m
    input_series:
      - series: agent_consistency_replay_endpoints{job="c", instance="a"}
        values: 1 stale
      - series: agent_consistency_replay_endpoints{job="c", instance="b"}
        values: 1x5 stale
      - series: agent_consistency_replay_endpoints{job="staging", instance="c"}
        values: "0x12"
    alert_rule_test:
      - {eval_time: 35m, alertname: AgentConsistencyDown}
      - eval_time: 40m
        alertname: AgentConsistencyDown
        exp_alerts:
          - exp_labels: {severity: critical, job: c}
            exp_annotations: &down
              summary: The monitor is down.
              description: Prometheus gets metrics from no replica of otel-consistency, so no other alert can fire.
              runbook: docs/runbook.md#agentconsistencydown

  - name: down fires where nothing was ever scraped
    interval: 5m
    alert_rule_test:
      - {eval_time: 5m, alertname: AgentConsistencyDown}
      - eval_time: 10m
        alertname: AgentConsistencyDown
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: *down}]

  - name: no spans fires after an hour, and an idle replica alone does not
    interval: 5m
    input_series:
      - series: agent_consistency_spans_received_total{job="c", instance="a"}
        values: 0+10x24 240x14
      - series: agent_consistency_spans_received_total{job="c", instance="idle"}
        values: 500x39
    alert_rule_test:
      - {eval_time: 2h50m, alertname: AgentConsistencyNoSpans}
      - eval_time: 3h
        alertname: AgentConsistencyNoSpans
        exp_alerts:
          - exp_labels: {severity: warning, job: c}
            exp_annotations:
              summary: No spans arrive.
              description: otel-consistency is up, but has accepted no span for an hour, or since it started.
              runbook: docs/runbook.md#agentconsistencynospans

  - name: replay failing needs most requests to fail, for long, and more than a few
    interval: 1m
    input_series:
      - series: agent_consistency_replay_requests_total{job="c", instance="a", endpoint="broken", result="ok"}
        values: 0+1x40
      - series: agent_consistency_replay_requests_total{job="c", instance="a", endpoint="broken", result="auth"}
        values: 0+3x40
      - series: agent_consistency_replay_requests_total{job="c", instance="a", endpoint="busy", result="ok"}
        values: 0+80x40
      - series: agent_consistency_replay_requests_total{job="c", instance="a", endpoint="busy", result="rate_limit"}
        values: 0+20x40
      - series: agent_consistency_replay_requests_total{job="c", instance="a", endpoint="burst", result="server_error"}
        values: 0x4 64x35
      - series: agent_consistency_replay_requests_total{job="c", instance="a", endpoint="few", result="refused"}
        values: 0+0.3x40
    alert_rule_test:
      - {eval_time: 15m, alertname: AgentConsistencyReplayFailing}
      - eval_time: 20m
        alertname: AgentConsistencyReplayFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: c, endpoint: broken}
            exp_annotations:
              summary: Most replays fail.
              description: 75% of the requests to replay endpoint broken fail.
              runbook: docs/runbook.md#agentconsistencyreplayfailing

  - name: a queue is stuck when it is old and nothing is scored, not when it is merely behind
    interval: 5m
    input_series:
      - series: agent_consistency_queue_oldest_timestamp_seconds{job="c", instance="a"}
        values: "0x30"
      - series: agent_consistency_queue_oldest_timestamp_seconds{job="behind", instance="b"}
        values: "0x30"
      - series: agent_consistency_steps_scored_total{job="behind", instance="b", service_name="shop", agent="support", mode="faithful"}
        values: 0+1x30
    alert_rule_test:
      - {eval_time: 2h15m, alertname: AgentConsistencyQueueStuck}
      - eval_time: 2h20m
        alertname: AgentConsistencyQueueStuck
        exp_alerts:
          - exp_labels: {severity: warning, job: c}
            exp_annotations:
              summary: Steps wait, and none is scored.
              description: The oldest step has waited 2h 20m 0s, and none was scored in the last hour.
              runbook: docs/runbook.md#agentconsistencyqueuestuck

  - name: probes are stale after three missed passes, unless the budget slows them or none is left
    interval: 5m
    input_series:
      - &hourly
        series: agent_consistency_probe_interval_seconds{job="c", instance="a"}
        values: 3600x48
      - &probes
        series: agent_consistency_probes{job="c", instance="a", endpoint="default", model="m"}
        values: 40x48
      - &stopped
        series: agent_consistency_probe_last_pass_timestamp_seconds{job="c", instance="a", endpoint="default", model="m"}
        values: "0x48"
      - series: agent_consistency_probes{job="c", instance="a", endpoint="default", model="on-time"}
        values: 40x48
      - series: agent_consistency_probe_last_pass_timestamp_seconds{job="c", instance="a", endpoint="default", model="on-time"}
        values: 0x11 3600x11 7200x11 10800x12
      - series: agent_consistency_probes{job="c", instance="a", endpoint="default", model="slowed"}
        values: 40x48
      - series: agent_consistency_probe_last_pass_timestamp_seconds{job="c", instance="a", endpoint="default", model="slowed"}
        values: "0x48"
      - series: agent_consistency_probe_affordable_interval_seconds{job="c", instance="a", endpoint="default", model="slowed"}
        values: 14400x48
      - series: agent_consistency_probes{job="c", instance="a", endpoint="default", model="retired"}
        values: "0x48"
      - series: agent_consistency_probe_last_pass_timestamp_seconds{job="c", instance="a", endpoint="default", model="retired"}
        values: "0x48"
    alert_rule_test:
      - {eval_time: 3h30m, alertname: AgentConsistencyProbesStale}
      - &stale
        eval_time: 3h35m
        alertname: AgentConsistencyProbesStale
        exp_alerts:
          - exp_labels: {severity: warning, job: c, endpoint: default, model: m}
            exp_annotations:
              summary: The provider watch has stopped.
              description: >-
                The probes of m at endpoint default have missed three passes, or have never had one.
                A provider change would go unseen.
              runbook: docs/runbook.md#agentconsistencyprobesstale

  - name: a watch that can afford no probe is stale
    interval: 5m
    input_series:
      - *hourly
      - series: agent_consistency_probes{job="c", instance="a", endpoint="default", model="m"}
        values: "0x6"
      - series: agent_consistency_probes_unaffordable{job="c", instance="a", endpoint="default", model="m"}
        values: 40x6
    alert_rule_test:
      - {eval_time: 25m, alertname: AgentConsistencyProbesStale}
      - {<<: *stale, eval_time: 30m}

  - name: probes that are switched off are not stale
    interval: 5m
    input_series:
      - *probes
      - *stopped
      - series: agent_consistency_probe_interval_seconds{job="c", instance="a"}
        values: "0x48"
    alert_rule_test:
      - {eval_time: 4h, alertname: AgentConsistencyProbesStale}
