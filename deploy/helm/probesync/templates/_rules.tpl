{{/* What a run does in the namespaces that it covers. PermissionsIT fails on a verb that is missing or never used. */}}
{{- define "probesync.rules" -}}
{{- $daemon := eq .Values.use "daemon" -}}
{{- $writes := and (ne .Values.use "report") (not .Values.dryRun) -}}
{{- $read := $daemon | ternary "[list, watch]" "[list]" -}}
- apiGroups: [""]
  resources: [events, pods, services]
  verbs: {{ $read }}
- apiGroups: [networking.k8s.io]
  resources: [ingresses, networkpolicies]
  verbs: {{ $read }}
- apiGroups: [gateway.networking.k8s.io]
  resources: [gateways, httproutes, referencegrants]
  verbs: {{ $read }}
- apiGroups: [cloud.google.com]
  resources: [backendconfigs]
  verbs: {{ $read }}
- apiGroups: [networking.gke.io]
  resources: [frontendconfigs, healthcheckpolicies]
  verbs: {{ $read }}
- apiGroups: [probesync.dev]
  resources: [healthchecksyncs]
  verbs: {{ $read }}
{{- /* When pods disagree, their workload shows which revision is the newest. When there are none, whether that is on purpose. */}}
- apiGroups: [apps]
  resources: [daemonsets, deployments, statefulsets]
  verbs: [get, list]
- apiGroups: [argoproj.io]
  resources: [rollouts]
  verbs: [get, list]
{{- if ne .Values.use "report" }}
- apiGroups: [probesync.dev]
  resources: [healthchecksyncs]
  verbs: [{{ if $writes }}get, {{ end }}create{{ if $daemon }}, delete{{ end }}]
- apiGroups: [probesync.dev]
  resources: [healthchecksyncs/status]
  verbs: [update]
{{- end }}
{{- if $writes }}
{{- /* Every mode reads these afresh before a write. An apply that creates needs create as well as patch. */}}
{{- $objects := ne .Values.mode "compute" }}
- apiGroups: [""]
  resources: [services]
  verbs: [get{{ if $objects }}, patch{{ end }}]
- apiGroups: [cloud.google.com]
  resources: [backendconfigs]
  verbs: [get{{ if $objects }}, create, patch, delete{{ end }}]
- apiGroups: [networking.gke.io]
  resources: [healthcheckpolicies]
  verbs: [get{{ if $objects }}, create, patch, delete{{ end }}]
{{- if $daemon }}
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}
{{- end }}
{{- if include "probesync.surges" . }}
- apiGroups: [apps]
  resources: [deployments]
  verbs: [patch]
{{- end }}
{{- end }}

{{/* Empty unless the run may surge. The flag and the right both follow this, so that neither comes without the other. */}}
{{- define "probesync.surges" -}}
{{- if and .Values.surge (ne .Values.use "report") (not .Values.dryRun) }}true{{ end }}
{{- end }}

{{/* A role and its binding. Takes root, name, rules, and a namespace unless it is for the whole cluster. */}}
{{- define "probesync.grant" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "probesync.grantMetadata" . | nindent 2 }}
rules:
  {{- .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include "probesync.grantMetadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "probesync.account" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{- define "probesync.grantMetadata" -}}
name: {{ .name }}
{{- with .namespace }}
namespace: {{ quote . }}
{{- end }}
labels:
  {{- include "probesync.labels" .root | nindent 2 }}
{{- end }}

{{- define "probesync.clusterRules" -}}
{{ include "probesync.rules" . }}
{{- /* Not a Role in kube-system, where Autopilot allows no writes. */}}
{{- if not .Values.clusterId }}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [ingress-uid]
  verbs: [get]
{{- end }}
{{- if not .Values.project }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [list]
{{- end }}
{{- end }}

{{/* RBAC cannot narrow a create to one name. */}}
{{- define "probesync.leaseRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "probesync.name" . }}]
  verbs: [get, patch]
{{- end }}
