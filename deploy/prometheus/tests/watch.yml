rule_files: [../rules.yml]
evaluation_interval: 5m
tests:
  - name: a watch that stays unarmed for 90 minutes is blind, until it is armed
    interval: 5m
    input_series:
      - series: agent_consistency_watch_armed{job="c", instance="a", endpoint="default", model="m"}
        values: 0x20 1x3
      - &steady
        series: agent_consistency_provider_changed{job="c", instance="a", endpoint="default", model="m"}
        values: "0x30"
    alert_rule_test:
      - {eval_time: 85m, alertname: AgentConsistencyWatchBlind}
      - eval_time: 90m
        alertname: AgentConsistencyWatchBlind
        exp_alerts:
          - exp_labels: {severity: warning, job: c, endpoint: default, model: m}
            exp_annotations:
              summary: The provider watch is not armed.
              description: >-
                New weights for m at endpoint default would not page. `otel-consistency changes list` says why.
              runbook: docs/runbook.md#agentconsistencywatchblind
      - {eval_time: 105m, alertname: AgentConsistencyWatchBlind}

  - name: one pass without an answer is not blindness
    interval: 5m
    input_series:
      - series: agent_consistency_watch_armed{job="c", instance="a", endpoint="default", model="m"}
        values: 1x5 0x12 1x10
      - *steady
    alert_rule_test:
      - {eval_time: 90m, alertname: AgentConsistencyWatchBlind}
      - {eval_time: 2h, alertname: AgentConsistencyWatchBlind}

  - name: a watch that spent its reserve on an open change is not blind
    interval: 5m
    input_series:
      - series: agent_consistency_watch_armed{job="c", instance="a", endpoint="default", model="m"}
        values: "0x24"
      - series: agent_consistency_provider_changed{job="c", instance="a", endpoint="default", model="m"}
        values: 1x24
    alert_rule_test:
      - {eval_time: 2h, alertname: AgentConsistencyWatchBlind}

  - name: a watch is underfunded while it has less than it needs, armed or not
    interval: 5m
    input_series:
      - series: agent_consistency_watch_funded_ratio{job="c", instance="a", endpoint="default", model="m"}
        values: 0.25x20 1x3
      - series: agent_consistency_watch_armed{job="c", instance="a", endpoint="default", model="m"}
        values: 1x24
    alert_rule_test:
      - {eval_time: 85m, alertname: AgentConsistencyWatchUnderfunded}
      - eval_time: 90m
        alertname: AgentConsistencyWatchUnderfunded
        exp_alerts:
          - exp_labels: {severity: warning, job: c, endpoint: default, model: m}
            exp_annotations:
              summary: The provider watch can't see all that it should on this budget.
              description: >-
                The watch of m at endpoint default has 25% of the budget that it needs.
                `otel-consistency changes list` says what it misses.
              runbook: docs/runbook.md#agentconsistencywatchunderfunded
      - {eval_time: 105m, alertname: AgentConsistencyWatchUnderfunded}
