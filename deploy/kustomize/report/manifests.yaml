# Generated from the Helm chart by: mvn test -Dtest=ChartTest -Dupdate
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: probesync-report
  namespace: "probesync"
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync-report"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesync:probesync-report
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync-report"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [events, pods, services]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [list]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, httproutes, referencegrants]
    verbs: [list]
  - apiGroups: [cloud.google.com]
    resources: [backendconfigs]
    verbs: [list]
  - apiGroups: [networking.gke.io]
    resources: [frontendconfigs, healthcheckpolicies]
    verbs: [list]
  - apiGroups: [probesync.dev]
    resources: [healthchecksyncs]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [get, list]
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [ingress-uid]
    verbs: [get]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: probesync:probesync-report
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync-report"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: probesync:probesync-report
subjects:
  - kind: ServiceAccount
    name: probesync-report
    namespace: "probesync"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: probesync-report
  namespace: "probesync"
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync-report"
    app.kubernetes.io/version: "0.1.0"
spec:
  schedule: "0 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 1800
      backoffLimit: 3
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {containerName: probesync, operator: In, values: [1]}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: probesync
            app.kubernetes.io/instance: "probesync-report"
            app.kubernetes.io/version: "0.1.0"
            sidecar.istio.io/inject: "false"
        spec:
          serviceAccountName: probesync-report
          enableServiceLinks: false
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: probesync
              image: "probesync:0.1.0"
              imagePullPolicy: IfNotPresent
              args:
                - report
                - --fail-on=drifted
                - --output=table
                - --mode=auto
                - --journal=/var/lib/probesync
              resources:
                limits:
                  memory: 384Mi
                requests:
                  cpu: 50m
                  memory: 256Mi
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
