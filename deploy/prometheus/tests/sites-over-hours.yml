rule_files: [../rules.yml]
evaluation_interval: 15m
tests:
  # 800 steps an hour flip at 5% for 6 hours, at 30% for 2, and at 5% again.
  - name: a rise fires one alert within half an hour, which ends within an hour of the fix
    interval: 15m
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x24 5000+200x7 6600+200x7
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+10x24 300+60x7 730+10x7
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+20x24 600+120x7 1460+20x7
    alert_rule_test:
      - {eval_time: 6h15m, alertname: AgentConsistencyFlipRateRegressed}
      - {eval_time: 6h15m, alertname: AgentConsistencyFlaggedStepsRegressed}
      - eval_time: 7h30m
        alertname: AgentConsistencyFlipRateRegressed
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support, site: start}
            exp_annotations:
              summary: A site flips more than it did in the week before.
              description: The live flip rate of shop/support at start has risen to 30%.
              runbook: docs/runbook.md#agentconsistencyfliprateregressed
              inspector_url: http://localhost:9464/patterns?service=shop&agent=support&site=start
      - {eval_time: 7h30m, alertname: AgentConsistencyFlaggedStepsRegressed}
      - {eval_time: 9h, alertname: AgentConsistencyFlipRateRegressed}
      - {eval_time: 9h, alertname: AgentConsistencyFlaggedStepsRegressed}

  # The flagged share goes from 10% to 18%, and the flip rate only from 5% to 8%.
  - name: flagged steps can regress alone
    interval: 15m
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+1000x24 25000+1000x7
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+50x24 1280+80x7
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+100x24 2580+180x7
    alert_rule_test:
      - {eval_time: 6h, alertname: AgentConsistencyFlipRateRegressed}
      - {eval_time: 6h, alertname: AgentConsistencyFlaggedStepsRegressed}
      - eval_time: 7h30m
        alertname: AgentConsistencyFlaggedStepsRegressed
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support, site: start}
            exp_annotations:
              summary: More of a site's steps are flagged than in the week before.
              description: The flagged share of shop/support at start has risen to 18%.
              runbook: docs/runbook.md#agentconsistencyflaggedstepsregressed
              inspector_url: http://localhost:9464/patterns?service=shop&agent=support&site=start
      - {eval_time: 7h30m, alertname: AgentConsistencyFlipRateRegressed}

  # The flip rate is 5% on the old model and 30% on the new.
  - name: a site that moves to another model is held to its past
    interval: 15m
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="old", site="start", mode="faithful"}
        values: 0+200x24 4800+0x7
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="old", site="start", mode="faithful"}
        values: 0+10x24 240+0x7
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="old", site="start", mode="faithful"}
        values: 0+20x24 480+0x7
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="new", site="start", mode="faithful"}
        values: _x24 0+200x8
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="new", site="start", mode="faithful"}
        values: _x24 0+60x8
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="new", site="start", mode="faithful"}
        values: _x24 0+120x8
    alert_rule_test:
      - eval_time: 7h30m
        alertname: AgentConsistencyFlipRateRegressed
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support, site: start}
            exp_annotations:
              summary: A site flips more than it did in the week before.
              description: The live flip rate of shop/support at start has risen to 30%.
              runbook: docs/runbook.md#agentconsistencyfliprateregressed
              inspector_url: http://localhost:9464/patterns?service=shop&agent=support&site=start

  # From 5% to 7%, on 40,000 steps an hour.
  - name: a small drift is silent however many steps show it
    interval: 15m
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+10000x24 250000+10000x7
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+500x24 12700+700x7
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+1000x24 25400+1400x7
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~".*Regressed"}[8h])
        eval_time: 8h

  # 40% throughout, and from 30% to 5%.
  - name: a site that always flips is silent, and so is one that improves
    interval: 15m
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x32
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+80x32
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+160x32
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="after:user", mode="faithful"}
        values: 0+200x24 5000+200x7
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="after:user", mode="faithful"}
        values: 0+60x24 1450+10x7
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="after:user", mode="faithful"}
        values: 0+120x24 2900+20x7
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~".*Regressed"}[8h])
        eval_time: 8h

  # Faithful replays flip at 5% throughout, and stress replays go to 50%.
  - name: stress replays count for nothing
    interval: 15m
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x32
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+10x32
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+20x32
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="stress"}
        values: 0+200x24 5000+200x7
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="stress"}
        values: 0+10x24 340+100x7
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="stress"}
        values: 0+20x24 680+200x7
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~".*Regressed"}[8h])
        eval_time: 8h

  # It starts with 90,000 old steps, half of them flips. New steps flip at 5% throughout.
  - name: the counts that a new pod inherits are no increase
    interval: 15m
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x24
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+10x24
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+20x24
      - series: agent_consistency_steps_compared_total{job="c", instance="b", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: _x25 90000+200x8
      - series: agent_consistency_sure_flips_total{job="c", instance="b", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: _x25 45000+10x8
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="b", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: _x25 80000+20x8
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~".*Regressed"}[8h])
        eval_time: 8h

  # The release before found 5% flips. This one finds 30%, and is sure of them.
  - name: an upgrade that changes the method fires nothing
    interval: 15m
    input_series:
      - series: agent_consistency_step_stability_count{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x40
      - series: agent_consistency_step_stability_sum{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+190x24 4700+140x15
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: _x25 200+200x15
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: _x25 60+60x15
    alert_rule_test:
      - {eval_time: 7h30m, alertname: AgentConsistencyFlipRateRegressed}
      - {eval_time: 9h, alertname: AgentConsistencyFlipRateRegressed}

  - name: a rise that nobody is sure of fires nothing
    interval: 15m
    input_series:
      - series: agent_consistency_step_stability_count{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x32
      - series: agent_consistency_step_stability_sum{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+190x24 4700+140x7
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x32
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+10x32
    alert_rule_test:
      - {eval_time: 7h30m, alertname: AgentConsistencyFlipRateRegressed}

  # Four steps an hour come from sampled runs, too few for any window. Forty more are extra.
  - name: a rare site alerts on its extra steps
    interval: 15m
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="rare", mode="faithful"}
        values: 0+1x32
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="rare", mode="faithful"}
        values: 0+0x24 0.6+0.6x7
      - series: agent_consistency_extra_steps_scored_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="rare"}
        values: 0+10x32
      - series: agent_consistency_extra_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="rare"}
        values: 0+0x24 6+6x7
    alert_rule_test:
      - {eval_time: 6h, alertname: AgentConsistencyFlipRateRegressed}
      - eval_time: 7h30m
        alertname: AgentConsistencyFlipRateRegressed
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support, site: rare}
            exp_annotations:
              summary: A site flips more than it did in the week before.
              description: The live flip rate of shop/support at rare has risen to 60%.
              runbook: docs/runbook.md#agentconsistencyfliprateregressed
              inspector_url: http://localhost:9464/patterns?service=shop&agent=support&site=rare
