rule_files: [../rules.yml]
evaluation_interval: 1h
tests:
  # 48 steps a day flip at 5% for 7 days, and then at 40%.
  - name: tens of steps a day show a large rise
    interval: 1h
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+2x168 338+2x29
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0.1x168 17.6+0.8x29
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0.2x168 35.2+1.6x29
    alert_rule_test:
      - {eval_time: 7d6h, alertname: AgentConsistencyFlipRateRegressed}
      - {eval_time: 7d6h, alertname: AgentConsistencyFlaggedStepsRegressed}
      - eval_time: 8d6h
        alertname: AgentConsistencyFlipRateRegressed
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support, site: start}
            exp_annotations:
              summary: A site flips more than it did in the week before.
              description: The live flip rate of shop/support at start has risen to 40%.
              runbook: docs/runbook.md#agentconsistencyfliprateregressed
              inspector_url: http://localhost:9464/patterns?service=shop&agent=support&site=start

  # From 10% to 20%, for 3 days.
  - name: the same steps can't tell a doubling from chance
    interval: 1h
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+2x96 194+2x71
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0.2x96 19.6+0.4x71
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0.4x96 39.2+0.8x71
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~".*Regressed"}[7d])
        eval_time: 7d

  # 6 steps a day, after 120 that were steady.
  - name: under 30 steps are silent, even if all of them flip
    interval: 1h
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+10x12 120+0x71 120.25+0.25x47
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0x84 0.25+0.25x47
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0x12 0+0x71 0.25+0.25x47
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~".*Regressed"}[5d12h])
        eval_time: 5d12h

  # 50 steady steps, and then 60 in an hour that all flip.
  - name: a site with under 100 steps of past is silent
    interval: 1h
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+10x5 110+60x0 110+0x2
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0x5 60+0x3
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0x5 60+60x0 60+0x2
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~".*Regressed"}[9h])
        eval_time: 9h

  # 48 steps a day that almost never flip, and one run of 7 flagged steps.
  - name: one bad run is silent
    interval: 1h
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+2x144 295+2x2
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0.002x144 4.288+0x2
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+0.004x144 7.576x2
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname=~".*Regressed"}[6d3h])
        eval_time: 6d3h

  # 200 steps an hour flip at 2% for 18 hours of each day, and at 14% for the other 6.
  - name: a site whose hours have always swung is allowed its swing
    interval: 1h
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x18 3800+200x5 5000+200x17 8600+200x5 9800+200x17 13400+200x5
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+4x18 100+28x5 244+4x17 340+28x5 484+4x17 580+28x5
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+8x18 200+56x5 488+8x17 680+56x5 968+8x17 1160+56x5
    alert_rule_test:
      - {eval_time: 2d20h, alertname: AgentConsistencyFlipRateRegressed}
      - {eval_time: 2d20h, alertname: AgentConsistencyFlaggedStepsRegressed}
      - {eval_time: 2d23h, alertname: AgentConsistencyFlipRateRegressed}
      - {eval_time: 2d23h, alertname: AgentConsistencyFlaggedStepsRegressed}

  # 200 steps an hour flip at 5%, the mean of the last test, and then at 14%.
  - name: the same rise fires where hours have been alike
    interval: 1h
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+200x66 13400+200x5
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+10x66 688+28x5
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+20x66 1376+56x5
    alert_rule_test:
      - eval_time: 2d20h
        alertname: AgentConsistencyFlipRateRegressed
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support, site: start}
            exp_annotations:
              summary: A site flips more than it did in the week before.
              description: The live flip rate of shop/support at start has risen to 14%.
              runbook: docs/runbook.md#agentconsistencyfliprateregressed
              inspector_url: http://localhost:9464/patterns?service=shop&agent=support&site=start

  # 1,000 steps an hour flip at 5% for 2 days, at 30% for 8 hours, and at 5% again.
  - name: the longer windows don't keep a busy site's alert alive after a fix
    interval: 1h
    input_series:
      - series: agent_consistency_steps_compared_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+1000x60
      - series: agent_consistency_sure_flips_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+50x48 2700+300x7 4850+50x3
      - series: agent_consistency_steps_surely_flagged_total{job="c", instance="a", service_name="shop", agent="support", model="m", site="start", mode="faithful"}
        values: 0+100x48 5400+600x7 9700+100x3
    alert_rule_test:
      - eval_time: 2d8h
        alertname: AgentConsistencyFlipRateRegressed
        exp_alerts:
          - exp_labels: {severity: warning, job: c, service_name: shop, agent: support, site: start}
            exp_annotations:
              summary: A site flips more than it did in the week before.
              description: The live flip rate of shop/support at start has risen to 30%.
              runbook: docs/runbook.md#agentconsistencyfliprateregressed
              inspector_url: http://localhost:9464/patterns?service=shop&agent=support&site=start
      - {eval_time: 2d10h, alertname: AgentConsistencyFlipRateRegressed}
