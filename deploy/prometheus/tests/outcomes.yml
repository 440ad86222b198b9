rule_files: [../rules.yml]
evaluation_interval: 1m
tests:
  - name: Pass^k fires once the top of its measured interval is under the objective
    interval: 1m
    input_series:
      - &objective
        series: agent_consistency_pass_hat_k_objective_ratio{job="c", instance="a", k="3"}
        values: 0.7x30
      - &tasks
        series: agent_consistency_mean_at_k_tasks{job="c", instance="a", service_name="shop", agent="support"}
        values: 200x30
      - series: agent_consistency_pass_hat_k_tasks{job="c", instance="a", service_name="shop", agent="support", k="3", method="measured"}
        values: 200x30
      - series: agent_consistency_pass_hat_k_ratio{job="c", instance="a", service_name="shop", agent="support", k="3", method="measured"}
        values: 0.66x9 0.55x20
      - series: agent_consistency_pass_hat_k_interval_ratio{job="c", instance="a", service_name="shop", agent="support", k="3", method="measured", bound="upper"}
        values: 0.72x9 0.62x20
      - &wide_range
        series: agent_consistency_pass_hat_k_range_ratio{job="c", instance="a", service_name="shop", agent="support", k="3", bound="upper"}
        values: 0.75x30
    alert_rule_test:
      - {eval_time: 24m, alertname: AgentConsistencyPassKBelowObjective}
      - &below
        eval_time: 25m
        alertname: AgentConsistencyPassKBelowObjective
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support, k: "3"}
            exp_annotations:
              summary: Pass^k is under its objective.
              description: Pass^3 of shop/support is at most 62%, allowing for sampling error.
              runbook: docs/runbook.md#agentconsistencypasskbelowobjective

  - name: with no repeats, the top of the model-free range fires it
    interval: 1m
    input_series:
      - *objective
      - *tasks
      - &low_range
        series: agent_consistency_pass_hat_k_range_ratio{job="c", instance="a", service_name="shop", agent="support", k="3", bound="upper"}
        values: 0.62x30
    alert_rule_test: [*below]

  - name: strict, estimated, the bottom of the range and another k are silent
    interval: 1m
    input_series:
      - *objective
      - *tasks
      - *wide_range
      - series: agent_consistency_pass_hat_k_range_ratio{job="c", instance="a", service_name="shop", agent="support", k="3", bound="lower"}
        values: 0.3x30
      - series: agent_consistency_pass_hat_k_range_ratio{job="c", instance="a", service_name="shop", agent="support", k="5", bound="upper"}
        values: 0.5x30
      - series: agent_consistency_pass_hat_k_interval_ratio{job="c", instance="a", service_name="shop", agent="support", k="3", method="strict", bound="upper"}
        values: 0.1x30
      - series: agent_consistency_pass_hat_k_tasks{job="c", instance="a", service_name="shop", agent="support", k="3", method="strict"}
        values: 200x30
      - series: agent_consistency_pass_hat_k_interval_ratio{job="c", instance="a", service_name="shop", agent="support", k="3", method="estimated", bound="upper"}
        values: 0.5x30
      - series: agent_consistency_pass_hat_k_tasks{job="c", instance="a", service_name="shop", agent="support", k="3", method="estimated"}
        values: 200x30
    alert_rule_test: &pass_k_is_silent
      - {eval_time: 30m, alertname: AgentConsistencyPassKBelowObjective}

  - name: under 20 tasks are silent
    interval: 1m
    input_series:
      - *objective
      - *low_range
      - series: agent_consistency_mean_at_k_tasks{job="c", instance="a", service_name="shop", agent="support"}
        values: 19x30
      - series: agent_consistency_pass_hat_k_tasks{job="c", instance="a", service_name="shop", agent="support", k="3", method="measured"}
        values: 19x30
      - series: agent_consistency_pass_hat_k_interval_ratio{job="c", instance="a", service_name="shop", agent="support", k="3", method="measured", bound="upper"}
        values: 0.4x30
    alert_rule_test: *pass_k_is_silent

  - name: with no objective there is no alert
    interval: 1m
    input_series: [*tasks, *low_range]
    alert_rule_test: *pass_k_is_silent

  - name: guidelines fire once their harm is well beyond chance
    interval: 1m
    input_series:
      - series: agent_consistency_guideline_mean_at_k_change_tasks{job="c", instance="a", service_name="shop", agent="support", relation="related"}
        values: 300x60
      # They help, then may do harm, then only just leave out 0, and then clearly do harm.
      - &change
        series: agent_consistency_guideline_mean_at_k_change_ratio{job="c", instance="a", service_name="shop", agent="support", relation="related"}
        values: 0.2x9 -0.05x9 -0.11x9 -0.2x30
      - &upper
        series: agent_consistency_guideline_mean_at_k_change_interval_ratio{job="c", instance="a", service_name="shop", agent="support", relation="related", bound="upper"}
        values: 0.3x9 0.05x9 -0.01x9 -0.1x30
    alert_rule_test:
      - {eval_time: 44m, alertname: AgentConsistencyGuidelinesLowerMeanAtK}
      - eval_time: 45m
        alertname: AgentConsistencyGuidelinesLowerMeanAtK
        exp_alerts:
          - exp_labels: {severity: critical, job: c, service_name: shop, agent: support}
            exp_annotations:
              summary: Runs with guidelines succeed less often than runs without.
              description: Guidelines lower Mean@k of shop/support by 20% of its runs.
              runbook: docs/runbook.md#agentconsistencyguidelineslowermeanatk

  - name: few tasks, and unrelated tasks, say nothing about guidelines
    interval: 1m
    input_series:
      - *change
      - *upper
      - series: agent_consistency_guideline_mean_at_k_change_tasks{job="c", instance="a", service_name="shop", agent="support", relation="related"}
        values: 19x60
      - series: agent_consistency_guideline_mean_at_k_change_tasks{job="c", instance="a", service_name="shop", agent="support", relation="unrelated"}
        values: 300x60
      - series: agent_consistency_guideline_mean_at_k_change_ratio{job="c", instance="a", service_name="shop", agent="support", relation="unrelated"}
        values: -0.2x60
      - series: agent_consistency_guideline_mean_at_k_change_interval_ratio{job="c", instance="a", service_name="shop", agent="support", relation="unrelated", bound="upper"}
        values: -0.1x60
    alert_rule_test:
      - {eval_time: 60m, alertname: AgentConsistencyGuidelinesLowerMeanAtK}
