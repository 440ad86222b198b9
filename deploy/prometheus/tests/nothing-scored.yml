rule_files: [../rules.yml]
evaluation_interval: 15m
tests:
  - name: an agent that sends no content from the start fires
    interval: 15m
    input_series:
      - &seen
        series: agent_consistency_steps_seen_total{job="c", instance="a", service_name="shop", agent="support"}
        values: 0+100x120
      - series: agent_consistency_steps_skipped_total{job="c", instance="a", service_name="shop", agent="support", reason="no_content"}
        values: 0+100x8
    alert_rule_test:
      - {eval_time: 1h15m, alertname: AgentConsistencyNothingScored}
      - &blind
        eval_time: 1h30m
        alertname: AgentConsistencyNothingScored
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support}
            exp_annotations:
              summary: An agent's steps arrive, and none is scored.
              description: No step of shop/support is being scored. Look at its skips by reason.
              runbook: docs/runbook.md#agentconsistencynothingscored

  - name: a release that turns capture off fires, whatever stress replays do
    interval: 15m
    input_series:
      - *seen
      - series: agent_consistency_steps_scored_total{job="c", instance="a", service_name="shop", agent="support", mode="faithful"}
        values: 0+100x16 1600x8
      - series: agent_consistency_steps_scored_total{job="c", instance="a", service_name="shop", agent="support", mode="stress"}
        values: 0+10x24
      - series: agent_consistency_steps_skipped_total{job="c", instance="a", service_name="shop", agent="support", reason="no_content"}
        values: 0x16 100+100x8
    alert_rule_test:
      - {eval_time: 5h, alertname: AgentConsistencyNothingScored}
      - {<<: *blind, eval_time: 5h30m}

  - name: sampled steps that are all lost in replay fire
    interval: 15m
    input_series:
      - *seen
      - series: agent_consistency_steps_skipped_total{job="c", instance="a", service_name="shop", agent="support", reason="not_sampled"}
        values: 0+90x24
      - series: agent_consistency_steps_scored_total{job="c", instance="a", service_name="shop", agent="support", mode="faithful"}
        values: 0+10x16 160x8
      - series: agent_consistency_steps_skipped_total{job="c", instance="a", service_name="shop", agent="support", reason="refused"}
        values: 0x16 10+10x8
    alert_rule_test:
      - {eval_time: 5h, alertname: AgentConsistencyNothingScored}
      - {<<: *blind, eval_time: 5h30m}

  - name: hours between runs are silent on a small budget, and a whole day is not
    interval: 15m
    input_series:
      - *seen
      - &budget
        series: agent_consistency_steps_skipped_total{job="c", instance="a", service_name="shop", agent="support", reason="budget"}
        values: 0+100x120
      - series: agent_consistency_steps_scored_total{job="c", instance="a", service_name="shop", agent="support", mode="faithful"}
        values: 0 15x120
    alert_rule_test:
      - {eval_time: 6h, alertname: AgentConsistencyNothingScored}
      - {eval_time: 23h, alertname: AgentConsistencyNothingScored}
      - {<<: *blind, eval_time: 26h}

  - name: steps that were scored before the first scrape count
    interval: 15m
    input_series:
      - *seen
      - *budget
      - series: agent_consistency_steps_scored_total{job="c", instance="a", service_name="shop", agent="support", mode="faithful"}
        values: _ 15x24
    alert_rule_test: &silent
      - {eval_time: 6h, alertname: AgentConsistencyNothingScored}

  - name: a low capture rate is silent
    interval: 15m
    input_series:
      - *seen
      - series: agent_consistency_steps_skipped_total{job="c", instance="a", service_name="shop", agent="support", reason="no_content"}
        values: 0+100x24
      - series: agent_consistency_steps_scored_total{job="c", instance="a", service_name="shop", agent="support", mode="faithful"}
        values: 0 15x24
    alert_rule_test: *silent

  - name: a few steps are silent
    interval: 15m
    input_series:
      - series: agent_consistency_steps_seen_total{job="c", instance="a", service_name="shop", agent="support"}
        values: 0+2x24
      - series: agent_consistency_steps_skipped_total{job="c", instance="a", service_name="shop", agent="support", reason="refused"}
        values: 0+2x24
    alert_rule_test: *silent

  - name: a gateway that traces only our replays is silent
    interval: 15m
    input_series:
      - *seen
      - series: agent_consistency_steps_skipped_total{job="c", instance="a", service_name="shop", agent="support", reason="own_replay"}
        values: 0+100x24
    alert_rule_test: *silent
