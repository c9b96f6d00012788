# promtool test rules deploy/observability/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a leader, a standby, a short rollout, an accepted reason and one failed write raise nothing
    interval: 1m
    input_series:
      - {series: 'probesync_leader{job="p", pod="a"}', values: 1x90}
      - {series: 'probesync_leader{job="p", pod="b"}', values: 0x90}
      - {series: 'probesync_last_good_pass_age_seconds{job="p"}', values: 55x90}
      - {series: 'probesync_backends{job="p", state="InSync", reason="Matches"}', values: 40x90}
      - {series: 'probesync_backends_accepted{job="p", state="InSync", reason="Matches"}', values: 0x90}
      - {series: 'probesync_backends{job="p", state="Blocked", reason="CheckFailing"}', values: 1x5 0x85}
      - {series: 'probesync_backends_accepted{job="p", state="Blocked", reason="CheckFailing"}', values: 0x90}
      - {series: 'probesync_backends{job="p", state="Pending", reason="WaitingForGke"}', values: 1x40 0x50}
      - {series: 'probesync_backends_accepted{job="p", state="Pending", reason="WaitingForGke"}', values: 0x90}
      - {series: 'probesync_backends{job="p", state="Blocked", reason="NoProbe"}', values: 1x90}
      - {series: 'probesync_backends_accepted{job="p", state="Blocked", reason="NoProbe"}', values: 1x90}
      - {series: 'probesync_backends_down{job="p"}', values: 1x3 0x87}
      - {series: 'probesync_backends_unverifiable{job="p"}', values: 1x5 0x85}
      - {series: 'probesync_restores_total{job="p"}', values: 3x90}
      - {series: 'probesync_writes_total{job="p", kind="AnnotateService", result="ok"}', values: 0+1x90}
      - {series: 'probesync_writes_total{job="p", kind="AnnotateService", result="error"}', values: 0x10 1x80}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[90m])', eval_time: 90m, exp_samples: []}

  - name: gone
    interval: 1m
    input_series:
      - {series: 'probesync_leader{job="p"}', values: 1x5}
    alert_rule_test:
      - alertname: ProbesyncAbsent
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "No probesync is being scraped, so checks may be drifting."}

  - name: everything else wrong
    interval: 1m
    input_series:
      - {series: 'probesync_leader{job="p"}', values: 0x90}
      - {series: 'probesync_last_good_pass_age_seconds{job="p"}', values: 0+60x90}
      - {series: 'probesync_backends{job="p", state="Blocked", reason="FirewallClosed"}', values: 2x90}
      - {series: 'probesync_backends_accepted{job="p", state="Blocked", reason="FirewallClosed"}', values: 0x90}
      - {series: 'probesync_backends{job="p", state="Drifted", reason="ProbeChanged"}', values: 1x90}
      - {series: 'probesync_backends_accepted{job="p", state="Drifted", reason="ProbeChanged"}', values: 0x90}
      - {series: 'probesync_backends_down{job="p"}', values: 2x90}
      - {series: 'probesync_backends_unverifiable{job="p"}', values: 1x90}
      - {series: 'probesync_restores_total{job="p"}', values: 0x10 1x80}
      - {series: 'probesync_writes_total{job="p", kind="PatchHealthCheck", result="error"}', values: 0+1x90}
    alert_rule_test:
      - alertname: ProbesyncNoLeader
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: p}
            exp_annotations: {summary: "probesync is running, but no replica is syncing."}
      - alertname: ProbesyncStale
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, job: p}
            exp_annotations: {summary: "probesync cannot read Kubernetes or Compute whole, and writes nothing meanwhile."}
      - alertname: ProbesyncBackendDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: p}
            exp_annotations: {summary: "Backends cannot serve, so their requests fail."}
      - alertname: ProbesyncBackendBlocked
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: p, reason: FirewallClosed}
            exp_annotations: {summary: "Backends need a person: FirewallClosed."}
      - alertname: ProbesyncBackendUnsettled
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, job: p}
            exp_annotations: {summary: Backends have been out of step for an hour.}
      - alertname: ProbesyncCheckRestored
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: p}
            exp_annotations: {summary: "A backend did not end healthy under a new check, and probesync put the old one back."}
      - {alertname: ProbesyncCheckRestored, eval_time: 45m, exp_alerts: []}
      - alertname: ProbesyncWritesFailing
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, job: p, kind: PatchHealthCheck}
            exp_annotations: {summary: PatchHealthCheck keeps failing.}
      - alertname: ProbesyncCannotVerify
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: info, job: p}
            exp_annotations: {summary: "probesync cannot reach some pods, so it would not change their checks until they were down."}
