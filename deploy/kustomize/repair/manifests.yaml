# Generated from the Helm chart by: mvn test -Dtest=ChartTest -Dupdate
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: probesync-repair
  namespace: "probesync"
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync-repair"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesync:probesync-repair
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync-repair"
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
  - apiGroups: [probesync.dev]
    resources: [healthchecksyncs]
    verbs: [get, create]
  - apiGroups: [probesync.dev]
    resources: [healthchecksyncs/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, patch]
  - apiGroups: [cloud.google.com]
    resources: [backendconfigs]
    verbs: [get, create, patch, delete]
  - apiGroups: [networking.gke.io]
    resources: [healthcheckpolicies]
    verbs: [get, create, patch, delete]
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
  name: probesync:probesync-repair
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync-repair"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: probesync:probesync-repair
subjects:
  - kind: ServiceAccount
    name: probesync-repair
    namespace: "probesync"
---
apiVersion: batch/v1
kind: Job
metadata:
  name: probesync-repair-1
  namespace: "probesync"
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync-repair"
    app.kubernetes.io/version: "0.1.0"
spec:
  backoffLimit: 3
  podFailurePolicy:
    rules:
      - action: FailJob
        onExitCodes: {containerName: probesync, operator: In, values: [1]}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: probesync
        app.kubernetes.io/instance: "probesync-repair"
        app.kubernetes.io/version: "0.1.0"
        sidecar.istio.io/inject: "false"
    spec:
      serviceAccountName: probesync-repair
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
            - repair
            - --timeout=15m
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
