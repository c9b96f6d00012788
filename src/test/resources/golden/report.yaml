schemaVersion: 1
backends:
- namespace: shop
  service: customer-facing-checkout-and-payment-authorisation-frontend
  port: 8443
  frontends:
  - Ingress/shop
  balancer: global
  healthCheck: null
  region: null
  state: Blocked
  reason: ProtocolMismatch
  message: 'The probe speaks HTTPS to port 8443, but the load balancer speaks HTTP to it, so real traffic is likely to fail as well. Name the Service''s port web, and annotate the Service with cloud.google.com/app-protocols: ''{"web":"HTTPS"}''.'
  fix: 'Name the Service''s port web, and annotate the Service with cloud.google.com/app-protocols: ''{"web":"HTTPS"}''.'
  accepted: false
  down: false
  health: UNKNOWN
  verified: false
  current:
    type: HTTP
    port: null
    path: /
    host: null
    intervalSec: 15
    timeoutSec: 15
    healthyThreshold: 1
    unhealthyThreshold: 2
  desired: null
  writes: []
  endpoints: null
  cautions: []
  file: src/test/resources/manifests/shop.yaml
  line: 143
- namespace: shop
  service: grafana
  port: 80
  frontends:
  - Ingress/shop
  balancer: global
  healthCheck: null
  region: null
  state: Drifted
  reason: PortNotDeclared
  message: 'GKE ignores the readiness probe of container grafana, because port 3000 is not declared in its ports. GKE would check / and not /login. Commit what probesync emit prints for the same files.'
  fix: 'Commit what probesync emit prints for the same files.'
  accepted: false
  down: false
  health: UNKNOWN
  verified: false
  current:
    type: HTTP
    port: null
    path: /
    host: null
    intervalSec: 15
    timeoutSec: 15
    healthyThreshold: 1
    unhealthyThreshold: 2
  desired:
    type: HTTP
    port: null
    path: /login
    host: null
    intervalSec: 15
    timeoutSec: 15
    healthyThreshold: 1
    unhealthyThreshold: 2
  writes:
  - kind: PatchHealthCheck
    name: 'shop/grafana:80'
  endpoints: null
  cautions: []
  file: src/test/resources/manifests/shop.yaml
  line: 73
- namespace: shop
  service: orders
  port: 80
  frontends:
  - Ingress/shop
  balancer: global
  healthCheck: null
  region: null
  state: Drifted
  reason: ManagementPort
  message: 'GKE ignores the readiness probe of container orders, because it is on port 9001 and not on the serving port 8080. GKE would check / and not :9001/actuator/health. Commit what probesync emit prints for the same files.'
  fix: 'Commit what probesync emit prints for the same files.'
  accepted: false
  down: false
  health: UNKNOWN
  verified: false
  current:
    type: HTTP
    port: null
    path: /
    host: null
    intervalSec: 15
    timeoutSec: 15
    healthyThreshold: 1
    unhealthyThreshold: 2
  desired:
    type: HTTP
    port: 9001
    path: /actuator/health
    host: null
    intervalSec: 15
    timeoutSec: 15
    healthyThreshold: 1
    unhealthyThreshold: 2
  writes:
  - kind: ApplyBackendConfig
    name: probesync-orders-80
  - kind: AnnotateService
    name: orders
  endpoints: null
  cautions: []
  file: src/test/resources/manifests/shop.yaml
  line: 99
- namespace: shop
  service: cache
  port: 80
  frontends:
  - Ingress/shop
  balancer: global
  healthCheck: null
  region: null
  state: Skipped
  reason: ProbeNotHttp
  message: 'The readiness probe of container cache is tcp, which names no HTTP check. Give container cache an HTTP readiness probe on port 8080, or annotate the Service with probesync.dev/path: /PATH, naming a path that answers 200.'
  fix: 'Give container cache an HTTP readiness probe on port 8080, or annotate the Service with probesync.dev/path: /PATH, naming a path that answers 200.'
  accepted: false
  down: false
  health: UNKNOWN
  verified: false
  current:
    type: HTTP
    port: null
    path: /
    host: null
    intervalSec: 15
    timeoutSec: 15
    healthyThreshold: 1
    unhealthyThreshold: 2
  desired: null
  writes: []
  endpoints: null
  cautions: []
  file: src/test/resources/manifests/shop.yaml
  line: 141
- namespace: shop
  service: legacy
  port: 80
  frontends:
  - Ingress/shop
  balancer: global
  healthCheck: null
  region: null
  state: Skipped
  reason: ProbeNotHttp
  message: 'The readiness probe of container cache is tcp, which names no HTTP check. Give container cache an HTTP readiness probe on port 8080, or annotate the Service with probesync.dev/path: /PATH, naming a path that answers 200.'
  fix: 'Give container cache an HTTP readiness probe on port 8080, or annotate the Service with probesync.dev/path: /PATH, naming a path that answers 200.'
  accepted: false
  down: false
  health: UNKNOWN
  verified: false
  current:
    type: HTTP
    port: null
    path: /status
    host: null
    intervalSec: 15
    timeoutSec: 15
    healthyThreshold: 1
    unhealthyThreshold: 2
  desired: null
  writes: []
  endpoints: null
  cautions: []
  file: src/test/resources/manifests/shop.yaml
  line: 141
- namespace: shop
  service: web
  port: 80
  frontends:
  - Ingress/shop
  balancer: global
  healthCheck: null
  region: null
  state: InSync
  reason: Matches
  message: 'The check matches the readiness probe.'
  fix: null
  accepted: false
  down: false
  health: UNKNOWN
  verified: false
  current:
    type: HTTP
    port: null
    path: /healthz
    host: null
    intervalSec: 10
    timeoutSec: 1
    healthyThreshold: 1
    unhealthyThreshold: 2
  desired:
    type: HTTP
    port: null
    path: /healthz
    host: null
    intervalSec: 10
    timeoutSec: 1
    healthyThreshold: 1
    unhealthyThreshold: 2
  writes: []
  endpoints: null
  cautions: []
  file: src/test/resources/manifests/shop.yaml
  line: 49
frontends:
- kind: Ingress
  namespace: shop
  name: shop
  ready: 'False'
  reason: ProtocolMismatch
  message: 'shop/customer-facing-checkout-and-payment-authorisation-frontend:8443: The probe speaks HTTPS to port 8443, but the load balancer speaks HTTP to it, so real traffic is likely to fail as well. Name the Service''s port web, and annotate the Service with cloud.google.com/app-protocols: ''{"web":"HTTPS"}''.'
  problems:
  - reason: RuleWithoutHttp
    message: 'The rule for host old.example.com has no http block, so GKE skips it. Give it one. Often a stray dash before http: has split one rule in two.'
    file: src/test/resources/manifests/shop.yaml
    line: 2
notExamined: []
summary:
  Unknown: 0
  Blocked: 1
  Drifted: 2
  Pending: 0
  Skipped: 2
  InSync: 1
