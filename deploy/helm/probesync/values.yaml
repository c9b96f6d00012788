# docs/install.md describes every value.

# daemon (a Deployment), repair (a Job) or report (a CronJob).
use: daemon
# auto, backendconfig (never writes to Compute) or compute (never writes to your Kubernetes objects).
mode: auto
dryRun: false
# Raises a Deployment's maxSurge for a rollout that renames the probe, and grants the right to patch Deployments.
surge: false

# With a list the chart grants Roles only, so it also needs clusterId and project.
namespaces: []
selector: ""
onlyFailing: false
clusterId: ""
project: ""
networkProject: ""
extraArgs: []
env: []

image:
  # A placeholder: push an image, and name it here.
  repository: probesync
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

serviceAccount:
  name: ""
  annotations: {}

daemon:
  replicas: 1
  httpPort: 8080

repair:
  services: []
  # A change behind instance groups takes 13 minutes to confirm.
  timeout: 15m

report:
  schedule: "0 * * * *"
  failOn: drifted
  output: table

# No CPU limit: the JVM needs a burst to start, and little afterwards.
resources:
  requests:
    cpu: 50m
    memory: 256Mi
  limits:
    memory: 384Mi

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

podDisruptionBudget:
  enabled: false

networkPolicy:
  enabled: false
  metricsFrom: []
  # Everything: probesync dials your pods on any port, and the API server's address differs by cluster.
  egress: [{}]

podMonitoring:
  enabled: false
  interval: 30s

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
