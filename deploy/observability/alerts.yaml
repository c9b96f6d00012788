# Prometheus rules. docs/observability.md says what to do about each.
groups:
  - name: probesync
    rules:
      - alert: ProbesyncAbsent
        expr: absent(probesync_leader)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No probesync is being scraped, so checks may be drifting.

      - alert: ProbesyncNoLeader
        expr: max by (cluster, job) (probesync_leader) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: probesync is running, but no replica is syncing.

      - alert: ProbesyncStale
        expr: max by (cluster, job) (probesync_last_good_pass_age_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: probesync cannot read Kubernetes or Compute whole, and writes nothing meanwhile.

      - alert: ProbesyncBackendDown
        expr: sum by (cluster, job) (probesync_backends_down) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Backends cannot serve, so their requests fail.

      - alert: ProbesyncBackendBlocked
        expr: sum by (cluster, job, reason) (probesync_backends{state="Blocked"} - probesync_backends_accepted) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Backends need a person: {{ $labels.reason }}."

      # GKE itself can take half an hour to apply a change.
      - alert: ProbesyncBackendUnsettled
        expr: sum by (cluster, job) (probesync_backends{state=~"Drifted|Pending|Unknown"} - probesync_backends_accepted) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Backends have been out of step for an hour.

      - alert: ProbesyncCheckRestored
        expr: sum by (cluster, job) (increase(probesync_restores_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A backend did not end healthy under a new check, and probesync put the old one back.

      # Longer than the window, so that one conflict with another writer stays quiet.
      - alert: ProbesyncWritesFailing
        expr: sum by (cluster, job, kind) (increase(probesync_writes_total{result="error"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} keeps failing."

      - alert: ProbesyncCannotVerify
        expr: sum by (cluster, job) (probesync_backends_unverifiable) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: probesync cannot reach some pods, so it would not change their checks until they were down.
