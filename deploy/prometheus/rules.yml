# Recording rules and alerts for otel-consistency. docs/runbook.md has an entry for each alert.
#
# An installation is one cluster, namespace and job; any of these labels may be missing. Each of its replicas
# has counters of its own, which are summed, and the same gauges, of which the largest is taken.
# Counters outlive restarts, so a new pod's series may start far above 0: only increase() reads them.
# With prometheus-operator, set honorLabels, or its `endpoint` label displaces ours.
# In `inspector_url`, put the address at which a browser reaches the inspector. The Helm chart does so.
groups:
  - name: agent-consistency-provider
    interval: 15s
    rules:
      # No `for`: the test behind the gauge is sequential already. The last value stands in during a restart,
      # which would otherwise resolve the page and send it again.
      - alert: AgentConsistencyProviderChanged
        expr: |
          (
            max by (cluster, namespace, job, endpoint, model) (agent_consistency_provider_changed)
            or
            max by (cluster, namespace, job, endpoint, model) (last_over_time(agent_consistency_provider_changed[10m]))
          ) == 1
        labels:
          severity: critical
        annotations:
          summary: The provider answers the same requests differently.
          description: >-
            {{ $labels.model }} at endpoint {{ $labels.endpoint }} no longer decides as it did.
            Run `otel-consistency changes show`.
          runbook: docs/runbook.md#agentconsistencyproviderchanged

      - alert: AgentConsistencyProviderRaisedFlipRate
        expr: |
          (
            max by (cluster, namespace, job, endpoint, model) (agent_consistency_provider_change_raised_flips)
            or
            max by (cluster, namespace, job, endpoint, model) (last_over_time(agent_consistency_provider_change_raised_flips[10m]))
          ) == 1
        labels:
          severity: critical
        annotations:
          summary: A provider change has raised the flip rate.
          description: >-
            Since {{ $labels.model }} changed at endpoint {{ $labels.endpoint }}, its probes flip more often
            than chance explains.
          runbook: docs/runbook.md#agentconsistencyproviderraisedfliprate

      # A notice, and no page: canaries move for changes that leave an agent's decisions alone.
      - alert: AgentConsistencyCanariesMoved
        expr: |
          max by (cluster, namespace, job, endpoint, model) (max_over_time(agent_consistency_canaries_moved[10m])) == 1
          unless
          max by (cluster, namespace, job, endpoint, model) (max_over_time(agent_consistency_provider_changed[10m])) == 1
        labels:
          severity: info
        annotations:
          summary: A model has moved, and no change of your decisions is confirmed.
          description: >-
            The canaries of {{ $labels.model }} at endpoint {{ $labels.endpoint }} get other answers than before.
          runbook: docs/runbook.md#agentconsistencycanariesmoved

  - name: agent-consistency-sites
    interval: 1m
    rules:
      # Only sure flips count. They have a past of their own, so the best estimate is never their baseline.
      # Models are pooled, so that a site which moves to another model is still held to its past.
      # A rare site's extra steps have fewer labels, so `or` keeps both kinds.
      - record: site:agent_consistency_sure_steps:increase1h
        labels: {count: scored}
        expr: |
          sum by (cluster, namespace, job, service_name, agent, site) (
            increase(agent_consistency_steps_compared_total{mode="faithful"}[1h]) or increase(agent_consistency_extra_steps_scored_total[1h])
          )
      - record: site:agent_consistency_sure_steps:increase1h
        labels: {count: flipped}
        expr: |
          sum by (cluster, namespace, job, service_name, agent, site) (
            increase(agent_consistency_sure_flips_total{mode="faithful"}[1h]) or increase(agent_consistency_extra_sure_flips_total[1h])
          )
      - record: site:agent_consistency_sure_steps:increase1h
        labels: {count: flagged}
        expr: |
          sum by (cluster, namespace, job, service_name, agent, site) (
            increase(agent_consistency_steps_surely_flagged_total{mode="faithful"}[1h]) or increase(agent_consistency_extra_steps_surely_flagged_total[1h])
          )

      # The same by the best estimate, for your own queries. No alert reads these.
      - record: site:agent_consistency_steps:increase1h
        labels: {count: scored}
        expr: |
          sum by (cluster, namespace, job, service_name, agent, site) (increase(agent_consistency_step_stability_count{mode="faithful"}[1h]))
      # A step adds 1 - stability. increase() extrapolates each series apart, which can leave a little below 0.
      - record: site:agent_consistency_steps:increase1h
        labels: {count: flipped}
        expr: |
          clamp_min(
            sum by (cluster, namespace, job, service_name, agent, site) (increase(agent_consistency_step_stability_count{mode="faithful"}[1h]))
            -
            sum by (cluster, namespace, job, service_name, agent, site) (increase(agent_consistency_step_stability_sum{mode="faithful"}[1h])),
            0
          )
      - record: site:agent_consistency_steps:increase1h
        labels: {count: flagged}
        expr: |
          sum by (cluster, namespace, job, service_name, agent, site) (increase(agent_consistency_steps_flagged_total{mode="faithful"}[1h]))
      - record: site:agent_consistency_steps:squared1h
        expr: |
          site:agent_consistency_steps:increase1h ^ 2
          / ignoring (count) group_left ()
          (site:agent_consistency_steps:increase1h{count="scored"} > 0)

      # Three windows, each with the week before it. Adding up whole hours spares reading ten days of raw samples.
      - record: site:agent_consistency_steps:recent
        labels: {window: 1h}
        expr: site:agent_consistency_sure_steps:increase1h
      - record: site:agent_consistency_steps:recent
        labels: {window: 1d}
        expr: sum_over_time(site:agent_consistency_sure_steps:increase1h[1d:1h])
      - record: site:agent_consistency_steps:recent
        labels: {window: 3d}
        expr: sum_over_time(site:agent_consistency_sure_steps:increase1h[3d:1h])
      - record: site:agent_consistency_steps:baseline
        labels: {window: 1h}
        expr: sum_over_time(site:agent_consistency_sure_steps:increase1h[7d:1h] offset 1h)
      - record: site:agent_consistency_steps:baseline
        labels: {window: 1d}
        expr: sum_over_time(site:agent_consistency_sure_steps:increase1h[7d:1h] offset 1d)
      - record: site:agent_consistency_steps:baseline
        labels: {window: 3d}
        expr: sum_over_time(site:agent_consistency_sure_steps:increase1h[7d:1h] offset 3d)

      # Shares of the scored steps. With too few steps there is none, and so no alert.
      - record: site:agent_consistency_share:recent
        expr: |
          site:agent_consistency_steps:recent{count!="scored"}
          / ignoring (count) group_left ()
          (site:agent_consistency_steps:recent{count="scored"} >= 30)
      - record: site:agent_consistency_share:baseline
        expr: |
          site:agent_consistency_steps:baseline{count!="scored"}
          / ignoring (count) group_left ()
          (site:agent_consistency_steps:baseline{count="scored"} >= 100)

      # Steps of one run flip together, and traffic differs by the hour. Pearson's dispersion says how many times
      # the binomial variance that came to, hour by hour, in the week before the last day. It is 3 where unknown.
      # It is capped, or a lasting regression would soon pass for noise.
      - record: site:agent_consistency_sure_steps:squared1h
        expr: |
          site:agent_consistency_sure_steps:increase1h ^ 2
          / ignoring (count) group_left ()
          (site:agent_consistency_sure_steps:increase1h{count="scored"} > 0)
      - record: site:agent_consistency_share:dispersion
        expr: |
          clamp(
            (
              sum_over_time(site:agent_consistency_sure_steps:squared1h[7d:1h] offset 1d)
              - ignoring (window) site:agent_consistency_steps:baseline{window="1d"} * site:agent_consistency_share:baseline
            )
            / ignoring (window)
            (site:agent_consistency_share:baseline{window="1d"} * (1 - site:agent_consistency_share:baseline) > 0)
            / (count_over_time(site:agent_consistency_sure_steps:squared1h[7d:1h] offset 1d) - 1 > 0),
            1, 10
          )
          or
          3 * group without (window) (site:agent_consistency_share:recent)

      # The rise in standard errors, by a test of two proportions on the arcsine scale, where the
      # variance does not depend on the share. Anscombe's 3/8 and 3/4 keep that true for shares near 0.
      - record: site:agent_consistency_share:z_score
        expr: |
          2 * (
            asin(sqrt(clamp_max(
              (site:agent_consistency_steps:recent{count!="scored"} + 3/8)
              / ignoring (count) group_left () (site:agent_consistency_steps:recent{count="scored"} + 3/4), 1
            )))
            -
            asin(sqrt(clamp_max(
              (site:agent_consistency_steps:baseline{count!="scored"} + 3/8)
              / ignoring (count) group_left () (site:agent_consistency_steps:baseline{count="scored"} + 3/4), 1
            )))
          )
          / ignoring (count) group_left ()
          sqrt(
            1 / (site:agent_consistency_steps:recent{count="scored"} + 1/2)
            + 1 / (site:agent_consistency_steps:baseline{count="scored"} + 1/2)
          )
          / ignoring (window) group_left () sqrt(site:agent_consistency_share:dispersion)

      # The rise must be more than one bad run, beyond chance, and large: at a busy site any drift is beyond chance.
      # A window of 500 steps needs no longer one, which would go on firing for days after a fix.
      - record: site:agent_consistency_share:regressed
        expr: |
          max without (window) (
            site:agent_consistency_share:recent
            and site:agent_consistency_steps:recent >= 8
            and site:agent_consistency_share:z_score >= 4
            and site:agent_consistency_share:recent - site:agent_consistency_share:baseline >= 0.05
            unless (
              site:agent_consistency_share:recent{window=~"1d|3d"}
              and ignoring (count, window) site:agent_consistency_steps:recent{count="scored", window="1h"} >= 500
            )
            unless (
              site:agent_consistency_share:recent{window="3d"}
              and ignoring (count, window) site:agent_consistency_steps:recent{count="scored", window="1d"} >= 500
            )
          )

      - alert: AgentConsistencyFlipRateRegressed
        expr: max without (count) (site:agent_consistency_share:regressed{count="flipped"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A site flips more than it did in the week before.
          description: >-
            The live flip rate of {{ $labels.service_name }}/{{ $labels.agent }} at {{ $labels.site }}
            has risen to {{ $value | humanizePercentage }}.
          runbook: docs/runbook.md#agentconsistencyfliprateregressed
          inspector_url: http://localhost:9464/patterns?service={{ $labels.service_name | urlquery }}&agent={{ $labels.agent | urlquery }}&site={{ $labels.site | urlquery }}

      # The two usually rise together, and one alert is enough.
      - alert: AgentConsistencyFlaggedStepsRegressed
        expr: |
          max without (count) (
            site:agent_consistency_share:regressed{count="flagged"}
            unless ignoring (count) site:agent_consistency_share:regressed{count="flipped"}
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: More of a site's steps are flagged than in the week before.
          description: >-
            The flagged share of {{ $labels.service_name }}/{{ $labels.agent }} at {{ $labels.site }}
            has risen to {{ $value | humanizePercentage }}.
          runbook: docs/runbook.md#agentconsistencyflaggedstepsregressed
          inspector_url: http://localhost:9464/patterns?service={{ $labels.service_name | urlquery }}&agent={{ $labels.agent | urlquery }}&site={{ $labels.site | urlquery }}

  - name: agent-consistency-outcomes
    interval: 1m
    rules:
      # The most that Pass^k can be, by methods that need no model. `strict` is far too low, and the interval
      # of `estimated` leaves out the error of its model.
      - record: agent:agent_consistency_pass_hat_k_ratio:upper
        expr: |
          min by (cluster, namespace, job, service_name, agent, k) (
            max by (cluster, namespace, job, service_name, agent, k, method) (
              agent_consistency_pass_hat_k_interval_ratio{method="measured", bound="upper"}
              and ignoring (bound) agent_consistency_pass_hat_k_tasks{method="measured"} >= 20
            )
            or
            max by (cluster, namespace, job, service_name, agent, k) (
              agent_consistency_pass_hat_k_range_ratio{bound="upper"}
              and ignoring (k, bound) agent_consistency_mean_at_k_tasks >= 20
            )
          )

      - alert: AgentConsistencyPassKBelowObjective
        expr: |
          agent:agent_consistency_pass_hat_k_ratio:upper
          < on (cluster, namespace, job, k) group_left ()
          max by (cluster, namespace, job, k) (agent_consistency_pass_hat_k_objective_ratio)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Pass^k is under its objective.
          description: >-
            Pass^{{ $labels.k }} of {{ $labels.service_name }}/{{ $labels.agent }} is at most
            {{ $value | humanizePercentage }}, allowing for sampling error.
          runbook: docs/runbook.md#agentconsistencypasskbelowobjective

      # A 95% interval that is looked at every minute will leave out 0 now and then, so it is widened by half.
      # Unrelated tasks get no guideline in either arm.
      - alert: AgentConsistencyGuidelinesLowerMeanAtK
        expr: |
          min by (cluster, namespace, job, service_name, agent) (
            -agent_consistency_guideline_mean_at_k_change_ratio{relation="related"}
            and
            1.5 * agent_consistency_guideline_mean_at_k_change_interval_ratio{relation="related", bound="upper"}
            < ignoring (bound) 0.5 * agent_consistency_guideline_mean_at_k_change_ratio{relation="related"}
            and
            agent_consistency_guideline_mean_at_k_change_tasks{relation="related"} >= 20
          )
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: Runs with guidelines succeed less often than runs without.
          description: >-
            Guidelines lower Mean@k of {{ $labels.service_name }}/{{ $labels.agent }} by
            {{ $value | humanizePercentage }} of its runs.
          runbook: docs/runbook.md#agentconsistencyguidelineslowermeanatk

  - name: agent-consistency-blind
    interval: 1m
    rules:
      # Every replica exports replay_endpoints at every scrape, so this needs no job name. One replica is enough.
      - alert: AgentConsistencyDown
        expr: |
          (
            group by (cluster, namespace, job) (last_over_time(agent_consistency_replay_endpoints[1d]))
            unless
            group by (cluster, namespace, job) (agent_consistency_replay_endpoints)
          )
          or
          absent_over_time(agent_consistency_replay_endpoints[1d])
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: The monitor is down.
          description: Prometheus gets metrics from no replica of otel-consistency, so no other alert can fire.
          runbook: docs/runbook.md#agentconsistencydown

      - alert: AgentConsistencyNoSpans
        expr: |
          sum by (cluster, namespace, job) (increase(agent_consistency_spans_received_total[30m])) == 0
          and
          group by (cluster, namespace, job) (agent_consistency_spans_received_total)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: No spans arrive.
          description: otel-consistency is up, but has accepted no span for an hour, or since it started.
          runbook: docs/runbook.md#agentconsistencynospans

      # The window is shorter than `for`, so that one burst of failures can't fire it.
      - alert: AgentConsistencyReplayFailing
        expr: |
          (sum by (cluster, namespace, job, endpoint) (increase(agent_consistency_replay_requests_total{result!="ok"}[10m])) >= 5)
          /
          sum by (cluster, namespace, job, endpoint) (increase(agent_consistency_replay_requests_total[10m]))
          > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Most replays fail.
          description: >-
            {{ $value | humanizePercentage }} of the requests to replay endpoint {{ $labels.endpoint }} fail.
          runbook: docs/runbook.md#agentconsistencyreplayfailing

      - record: agent:agent_consistency_steps:increase1h
        labels: {count: seen}
        expr: |
          sum by (cluster, namespace, job, service_name, agent) (increase(agent_consistency_steps_seen_total[1h]))
      - record: agent:agent_consistency_steps:increase1h
        labels: {count: scored}
        expr: |
          sum by (cluster, namespace, job, service_name, agent) (increase(agent_consistency_steps_scored_total{mode="faithful"}[1h]))
      - record: agent:agent_consistency_steps:increase1h
        labels: {count: sampled_out}
        expr: |
          sum by (cluster, namespace, job, service_name, agent) (increase(agent_consistency_steps_skipped_total{reason=~"not_sampled|budget"}[1h]))
      - record: agent:agent_consistency_steps:increase1h
        labels: {count: lost_in_replay}
        expr: |
          sum by (cluster, namespace, job, service_name, agent) (increase(agent_consistency_steps_skipped_total{reason=~"no_endpoint|too_costly|refused|cached|too_few_candidates|replay_failed|expired"}[1h]))
      # A gateway's spans of our own replays are seen, and are nobody's steps.
      - record: agent:agent_consistency_steps:increase1h
        labels: {count: own_replay}
        expr: |
          sum by (cluster, namespace, job, service_name, agent) (increase(agent_consistency_steps_skipped_total{reason="own_replay"}[1h]))
      - record: agent:agent_consistency_steps:sum1d
        expr: sum_over_time(agent:agent_consistency_steps:increase1h[1d:1h])

      # A small budget may score one run in hours, so an hour without a score proves nothing alone. Three cases do:
      # steps were chosen and lost in replay; the usual share of steps fit for replay has vanished; or a whole
      # day has passed. An agent first scored within that day is let off, as increase() misses first values.
      - alert: AgentConsistencyNothingScored
        expr: |
          max without (count) (agent:agent_consistency_steps:increase1h{count="seen"})
          and (
            max without (count) (agent:agent_consistency_steps:increase1h{count="lost_in_replay"}) >= 20
            or (
              max without (count) (agent:agent_consistency_steps:increase1h{count="seen"})
              * sum without (count) (agent:agent_consistency_steps:sum1d{count=~"scored|sampled_out"})
              / (max without (count) (agent:agent_consistency_steps:sum1d{count="seen"}) > 0) >= 50
              unless ignoring (count) agent:agent_consistency_steps:increase1h{count="sampled_out"} > 0
            )
            or (
              (
                max without (count) (agent:agent_consistency_steps:sum1d{count="seen"})
                - max without (count) (agent:agent_consistency_steps:sum1d{count="own_replay"})
                or max without (count) (agent:agent_consistency_steps:sum1d{count="seen"})
              ) >= 200
              unless ignoring (count) agent:agent_consistency_steps:sum1d{count="scored"} > 0
              unless (
                sum by (cluster, namespace, job, service_name, agent) (agent_consistency_steps_scored_total{mode="faithful"}) > 0
                unless
                sum by (cluster, namespace, job, service_name, agent) (agent_consistency_steps_scored_total{mode="faithful"} offset 1d) > 0
              )
            )
          )
          unless ignoring (count) agent:agent_consistency_steps:increase1h{count="scored"} > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: An agent's steps arrive, and none is scored.
          description: >-
            No step of {{ $labels.service_name }}/{{ $labels.agent }} is being scored. Look at its skips by reason.
          runbook: docs/runbook.md#agentconsistencynothingscored

      - alert: AgentConsistencyQueueStuck
        expr: |
          time() - max by (cluster, namespace, job) (agent_consistency_queue_oldest_timestamp_seconds) > 2 * 3600
          unless on (cluster, namespace, job) agent:agent_consistency_steps:increase1h{count="scored"} > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Steps wait, and none is scored.
          description: The oldest step has waited {{ $value | humanizeDuration }}, and none was scored in the last hour.
          runbook: docs/runbook.md#agentconsistencyqueuestuck

      # Passes slow to what the budget can keep up, which is no fault.
      - record: model:agent_consistency_probe_interval_seconds:max
        expr: |
          max by (cluster, namespace, job, endpoint, model) (
            agent_consistency_probe_affordable_interval_seconds
            > ignoring (endpoint, model) group_left () agent_consistency_probe_interval_seconds
            or
            0 * agent_consistency_probes + ignoring (endpoint, model) group_left () agent_consistency_probe_interval_seconds
          )

      # A watch that has probes, or can't afford any, should have made a pass within three intervals.
      - alert: AgentConsistencyProbesStale
        expr: |
          max by (cluster, namespace, job, endpoint, model) (
            agent_consistency_probes > 0 or agent_consistency_probes_learning > 0 or agent_consistency_probes_unaffordable > 0
          )
          and on (cluster, namespace, job) agent_consistency_probe_interval_seconds > 0
          unless
          time() - max by (cluster, namespace, job, endpoint, model) (agent_consistency_probe_last_pass_timestamp_seconds)
          <= 3 * clamp_min(model:agent_consistency_probe_interval_seconds:max, 300)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The provider watch has stopped.
          description: >-
            The probes of {{ $labels.model }} at endpoint {{ $labels.endpoint }} have missed three passes,
            or have never had one. A provider change would go unseen.
          runbook: docs/runbook.md#agentconsistencyprobesstale

      # A confirmation may leave the budget too low for another, which is no news while its page is open.
      - alert: AgentConsistencyWatchBlind
        expr: |
          max by (cluster, namespace, job, endpoint, model) (agent_consistency_watch_armed) == 0
          unless
          max by (cluster, namespace, job, endpoint, model) (agent_consistency_provider_changed) == 1
        for: 90m
        labels:
          severity: warning
        annotations:
          summary: The provider watch is not armed.
          description: >-
            New weights for {{ $labels.model }} at endpoint {{ $labels.endpoint }} would not page.
            `otel-consistency changes list` says why.
          runbook: docs/runbook.md#agentconsistencywatchblind

      - alert: AgentConsistencyWatchUnderfunded
        expr: max by (cluster, namespace, job, endpoint, model) (agent_consistency_watch_funded_ratio) < 1
        for: 90m
        labels:
          severity: warning
        annotations:
          summary: The provider watch can't see all that it should on this budget.
          description: >-
            The watch of {{ $labels.model }} at endpoint {{ $labels.endpoint }} has {{ $value | humanizePercentage }}
            of the budget that it needs. `otel-consistency changes list` says what it misses.
          runbook: docs/runbook.md#agentconsistencywatchunderfunded
