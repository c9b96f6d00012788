# Generated from the Helm chart by: mvn test -Dtest=ChartTest -Dupdate
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: probesync
  namespace: "probesync"
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: probesync:probesync
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [events, pods, services]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, httproutes, referencegrants]
    verbs: [list, watch]
  - apiGroups: [cloud.google.com]
    resources: [backendconfigs]
    verbs: [list, watch]
  - apiGroups: [networking.gke.io]
    resources: [frontendconfigs, healthcheckpolicies]
    verbs: [list, watch]
  - apiGroups: [probesync.dev]
    resources: [healthchecksyncs]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [get, list]
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [get, list]
  - apiGroups: [probesync.dev]
    resources: [healthchecksyncs]
    verbs: [get, create, delete]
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
    resources: [events]
    verbs: [create]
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
  name: probesync:probesync
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: probesync:probesync
subjects:
  - kind: ServiceAccount
    name: probesync
    namespace: "probesync"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: probesync-lease
  namespace: "probesync"
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [probesync]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: probesync-lease
  namespace: "probesync"
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync"
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: probesync-lease
subjects:
  - kind: ServiceAccount
    name: probesync
    namespace: "probesync"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: probesync
  namespace: "probesync"
  labels:
    app.kubernetes.io/name: probesync
    app.kubernetes.io/instance: "probesync"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: probesync
      app.kubernetes.io/instance: "probesync"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: probesync
        app.kubernetes.io/instance: "probesync"
        app.kubernetes.io/version: "0.1.0"
        sidecar.istio.io/inject: "false"
    spec:
      serviceAccountName: probesync
      enableServiceLinks: false
      restartPolicy: Always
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
            - run
            - --lease=probesync/probesync
            - --http-port=8080
            - --log-format=json
            - --mode=auto
            - --journal=/var/lib/probesync
          ports:
            - name: http
              containerPort: 8080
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
