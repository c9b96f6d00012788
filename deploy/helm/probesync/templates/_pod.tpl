{{- define "probesync.args" -}}
{{- if eq .Values.use "daemon" -}}
- run
{{- if .Values.dryRun }}
- --dry-run
{{- end }}
- --lease={{ .Release.Namespace }}/{{ include "probesync.name" . }}
- --http-port={{ .Values.daemon.httpPort }}
- --log-format=json
{{- else if eq .Values.use "repair" -}}
- repair
{{- range .Values.repair.services }}
- {{ . }}
{{- end }}
- --timeout={{ .Values.repair.timeout }}
{{- else -}}
- report
- --fail-on={{ .Values.report.failOn }}
- --output={{ .Values.report.output }}
{{- end }}
{{- if include "probesync.surges" . }}
- --surge
{{- end }}
- --mode={{ .Values.mode }}
- --journal=/var/lib/probesync
{{- range .Values.namespaces }}
- --namespace={{ . }}
{{- end }}
{{- with .Values.selector }}
- {{ printf "--selector=%s" . | quote }}
{{- end }}
{{- if .Values.onlyFailing }}
- --only-failing
{{- end }}
{{- with .Values.clusterId }}
- --cluster-id={{ . }}
{{- end }}
{{- with .Values.project }}
- --project={{ . }}
{{- end }}
{{- with .Values.networkProject }}
- --network-project={{ . }}
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- define "probesync.pod" -}}
{{- $daemon := eq .Values.use "daemon" -}}
{{- $image := .Values.image -}}
metadata:
  labels:
    {{- include "probesync.labels" . | nindent 4 }}
    {{- /* Inside a mesh, probesync's requests would pass the mutual TLS that refuses Google's probers. */}}
    {{- merge (dict) .Values.podLabels (dict "sidecar.istio.io/inject" "false") | toYaml | nindent 4 }}
  {{- with .Values.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "probesync.account" . }}
  {{- /* A Service named probesync would set PROBESYNC_* variables, which are read as options. */}}
  enableServiceLinks: false
  restartPolicy: {{ $daemon | ternary "Always" "Never" }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: probesync
      image: "{{ $image.repository }}:{{ $image.tag | default .Chart.AppVersion }}{{ with $image.digest }}@{{ . }}{{ end }}"
      imagePullPolicy: {{ $image.pullPolicy }}
      args:
        {{- include "probesync.args" . | nindent 8 }}
      {{- with .Values.env }}
      env:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if $daemon }}
      ports:
        - name: http
          containerPort: {{ .Values.daemon.httpPort }}
      {{- /* Five minutes, because a JVM that is held to its CPU request starts slowly. */}}
      startupProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 5
        timeoutSeconds: 5
        failureThreshold: 60
      livenessProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 30
        timeoutSeconds: 10
      readinessProbe:
        httpGet: {path: /readyz, port: http}
        timeoutSeconds: 5
      {{- end }}
      resources:
        {{- toYaml .Values.resources | nindent 8 }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        - name: journal
          mountPath: /var/lib/probesync
  volumes:
    - name: journal
      emptyDir:
        sizeLimit: 64Mi
  {{- with $image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $.Values $field }}
  {{- dict $field . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
{{- end }}

{{/* Exit code 1 is a finding, which a second run would only repeat. Errors, such as a role not yet in effect, are retried. */}}
{{- define "probesync.job" -}}
backoffLimit: 3
podFailurePolicy:
  rules:
    - action: FailJob
      onExitCodes: {containerName: probesync, operator: In, values: [1]}
template:
  {{- include "probesync.pod" . | nindent 2 }}
{{- end }}
