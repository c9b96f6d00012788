package dev.probesync.kube;

import dev.probesync.model.Ref;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The kinds of object that probesync touches. */
public enum Kind {
    POD("v1", "Pod", "pods"),
    SERVICE("v1", "Service", "services"),
    INGRESS("networking.k8s.io/v1", "Ingress", "ingresses"),
    NETWORK_POLICY("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"),
    EVENT("v1", "Event", "events"),
    BACKEND_CONFIG("cloud.google.com/v1", "BackendConfig", "backendconfigs"),
    FRONTEND_CONFIG("networking.gke.io/v1beta1", "FrontendConfig", "frontendconfigs"),
    GATEWAY("gateway.networking.k8s.io/v1", "Gateway", "gateways"),
    HTTP_ROUTE("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes"),
    REFERENCE_GRANT("gateway.networking.k8s.io/v1beta1", "ReferenceGrant", "referencegrants"),
    HEALTH_CHECK_POLICY("networking.gke.io/v1", "HealthCheckPolicy", "healthcheckpolicies"),
    HEALTH_CHECK_SYNC("probesync.dev/v1alpha1", "HealthCheckSync", "healthchecksyncs"),
    DEPLOYMENT("apps/v1", "Deployment", "deployments"),
    STATEFUL_SET("apps/v1", "StatefulSet", "statefulsets"),
    DAEMON_SET("apps/v1", "DaemonSet", "daemonsets"),
    REPLICA_SET("apps/v1", "ReplicaSet", "replicasets"),
    ROLLOUT("argoproj.io/v1alpha1", "Rollout", "rollouts"),
    CONFIG_MAP("v1", "ConfigMap", "configmaps"),
    LEASE("coordination.k8s.io/v1", "Lease", "leases"),
    NODE("v1", "Node", "nodes"),
    NAMESPACE("v1", "Namespace", "namespaces");

    /** Those that are listed and watched. The others are fetched when a decision needs one. */
    static final Set<Kind> MIRRORED = Collections.unmodifiableSet(EnumSet.range(POD, HEALTH_CHECK_SYNC));

    private final String apiVersion;
    private final String kind;
    private final String plural;

    Kind(String apiVersion, String kind, String plural) {
        this.apiVersion = apiVersion;
        this.kind = kind;
        this.plural = plural;
    }

    /** By group and kind, in any version. Istio, for one, has a Gateway of its own. */
    static @Nullable Kind of(String apiVersion, String name) {
        return Arrays.stream(values())
                .filter(k -> k.kind.equals(name)
                        && (k.group().equals(group(apiVersion)) || apiVersion.startsWith("extensions/")))
                .findFirst()
                .orElse(null);
    }

    static Stream<Kind> rollingOut() {
        return Stream.of(DEPLOYMENT, STATEFUL_SET, DAEMON_SET, ROLLOUT);
    }

    static @Nullable Kind rollingOut(String name) {
        return rollingOut().filter(k -> k.kind.equals(name)).findFirst().orElse(null);
    }

    public String apiVersion() {
        return apiVersion;
    }

    public String kind() {
        return kind;
    }

    String group() {
        return group(apiVersion);
    }

    private static String group(String apiVersion) {
        return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    }

    /** As RBAC rules and kubectl spell it. */
    String resource() {
        return group().isEmpty() ? plural : plural + "." + group();
    }

    /** Whether a cluster may lack it altogether. */
    boolean custom() {
        return compareTo(BACKEND_CONFIG) >= 0 && compareTo(HEALTH_CHECK_SYNC) <= 0;
    }

    boolean workload() {
        return compareTo(DEPLOYMENT) >= 0 && compareTo(ROLLOUT) <= 0;
    }

    String path(@Nullable String namespace) {
        return (group().isEmpty() ? "api/" : "apis/") + apiVersion
                + (namespace == null || this == NAMESPACE ? "" : "/namespaces/" + namespace) + "/" + plural;
    }

    ObjectNode object(Ref ref) {
        ObjectNode object = Json.object().put("apiVersion", apiVersion).put("kind", kind);
        object.putObject("metadata").put("name", ref.name()).put("namespace", ref.namespace());
        return object;
    }
}
