rule_files: [../rules.yml]
evaluation_interval: 1m
tests:
  - name: a change pages at once and once, holds through a restart, and ends when it is accepted
    interval: 1m
    input_series:
      - series: agent_consistency_provider_changed{job="c", instance="a", endpoint="default", model="m"}
        values: 0x4 1x4 stale
      - series: agent_consistency_provider_changed{job="c", instance="b", endpoint="default", model="m"}
        values: _x13 1 1 0x5
      - series: agent_consistency_provider_changed{job="c", instance="a", endpoint="default", model="steady"}
        values: "0x20"
      - series: agent_consistency_provider_change_raised_flips{job="c", instance="a", endpoint="default", model="m"}
        values: "0x20"
    alert_rule_test:
      - {eval_time: 4m, alertname: AgentConsistencyProviderChanged}
      - &changed
        eval_time: 5m
        alertname: AgentConsistencyProviderChanged
        exp_alerts:
          - exp_labels: {severity: critical, job: c, endpoint: default, model: m}
            exp_annotations:
              summary: The provider answers the same requests differently.
              description: >-
                m at endpoint default no longer decides as it did.
                Run `otel-consistency changes show`.
              runbook: docs/runbook.md#agentconsistencyproviderchanged
      - {<<: *changed, eval_time: 12m}
      - {<<: *changed, eval_time: 14m}
      - {eval_time: 15m, alertname: AgentConsistencyProviderChanged}
      - {eval_time: 5m, alertname: AgentConsistencyProviderRaisedFlipRate}

  - name: a raised flip rate pages on the watch's verdict, not on the probes' noisy rate, and for its own namespace
    interval: 1m
    input_series:
      - series: agent_consistency_provider_change_raised_flips{namespace="prod", job="c", instance="a", endpoint="default", model="m"}
        values: 0x4 1x4 0x4
      - series: agent_consistency_provider_change_raised_flips{namespace="staging", job="c", instance="b", endpoint="default", model="m"}
        values: "0x14"
      - series: agent_consistency_probe_flip_ratio{namespace="prod", job="c", instance="a", endpoint="default", model="m", period="baseline"}
        values: 0.1x14
      - series: agent_consistency_probe_flip_ratio{namespace="prod", job="c", instance="a", endpoint="default", model="m", period="recent"}
        values: 0.3x14
    alert_rule_test:
      - {eval_time: 4m, alertname: AgentConsistencyProviderRaisedFlipRate}
      - eval_time: 5m
        alertname: AgentConsistencyProviderRaisedFlipRate
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, job: c, endpoint: default, model: m}
            exp_annotations:
              summary: A provider change has raised the flip rate.
              description: Since m changed at endpoint default, its probes flip more often than chance explains.
              runbook: docs/runbook.md#agentconsistencyproviderraisedfliprate
      - {eval_time: 10m, alertname: AgentConsistencyProviderRaisedFlipRate}

  - name: canaries that move give a notice, which gives way to the page
    interval: 1m
    input_series:
      - series: agent_consistency_canaries_moved{job="c", instance="a", endpoint="default", model="m"}
        values: 0x4 1x15
      - series: agent_consistency_provider_changed{job="c", instance="a", endpoint="default", model="m"}
        values: 0x14 1x5
    alert_rule_test:
      - {eval_time: 4m, alertname: AgentConsistencyCanariesMoved}
      - eval_time: 5m
        alertname: AgentConsistencyCanariesMoved
        exp_alerts:
          - exp_labels: {severity: info, job: c, endpoint: default, model: m}
            exp_annotations:
              summary: A model has moved, and no change of your decisions is confirmed.
              description: The canaries of m at endpoint default get other answers than before.
              runbook: docs/runbook.md#agentconsistencycanariesmoved
      - {eval_time: 14m, alertname: AgentConsistencyProviderChanged}
      - {eval_time: 15m, alertname: AgentConsistencyCanariesMoved}
