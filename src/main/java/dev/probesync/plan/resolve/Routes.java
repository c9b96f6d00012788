package dev.probesync.plan.resolve;

import dev.probesync.model.Cluster;
import dev.probesync.model.Gateway;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ref;
import dev.probesync.model.ReferenceGrant;
import java.util.stream.Stream;

/** Whether a Gateway of GKE's takes an HTTPRoute, and through which listeners. */
public final class Routes {
    /** What a Gateway makes of a route that asks for it. */
    public enum Admission {
        ADMITTED,
        /** The Gateway is not among the manifests, and is taken to be GKE's. */
        ASSUMED,
        /** The Gateway does not exist, or is in a namespace that this run does not read. */
        UNSEEN,
        /** It is another controller's Gateway, or a multi-cluster one. */
        OTHER_CLASS,
        NO_SUCH_LISTENER,
        NAMESPACE_NOT_ALLOWED,
        NO_HOSTNAME_MATCHES,
        /** For a cause that only the route's status shows. */
        REFUSED;

        public boolean serves() {
            return this == ADMITTED || this == ASSUMED;
        }

        public boolean rejects() {
            return !serves() && this != UNSEEN && this != OTHER_CLASS;
        }
    }

    private Routes() {}

    public static Admission admission(Cluster cluster, HttpRoute route, HttpRoute.Parent parent) {
        Gateway gateway = cluster.get(Gateway.class, parent.gateway());
        if (gateway != null && !gateway.singleClusterGke()) {
            return Admission.OTHER_CLASS;
        } else if (parent.acceptedByGke()) {
            return Admission.ADMITTED;
        }
        Admission byStatus = parent.refusal().isEmpty() ? Admission.ADMITTED : Admission.REFUSED;
        if (gateway == null) {
            boolean manifest =
                    route.meta().source() != null && parent.controller().isEmpty();
            return byStatus.rejects() ? byStatus : manifest ? Admission.ASSUMED : Admission.UNSEEN;
        } else if (named(gateway, parent).findAny().isEmpty()) {
            return Admission.NO_SUCH_LISTENER;
        } else if (allowing(gateway, route, parent).findAny().isEmpty()) {
            return Admission.NAMESPACE_NOT_ALLOWED;
        }
        return listeners(gateway, route, parent).findAny().isEmpty() ? Admission.NO_HOSTNAME_MATCHES : byStatus;
    }

    private static Stream<Gateway.Listener> named(Gateway gateway, HttpRoute.Parent parent) {
        return gateway.listeners().stream()
                .filter(listener ->
                        parent.section().isEmpty() || parent.section().equals(listener.name()))
                .filter(listener -> parent.port() == 0 || parent.port() == listener.port());
    }

    private static Stream<Gateway.Listener> allowing(Gateway gateway, HttpRoute route, HttpRoute.Parent parent) {
        return named(gateway, parent)
                .filter(listener -> listener.shared()
                        || gateway.ref().namespace().equals(route.ref().namespace()));
    }

    static Stream<Gateway.Listener> listeners(Gateway gateway, HttpRoute route, HttpRoute.Parent parent) {
        return allowing(gateway, route, parent)
                .filter(listener -> route.hostnames().isEmpty()
                        || route.hostnames().stream()
                                .anyMatch(name ->
                                        covers(listener.hostname(), name) || covers(name, listener.hostname())));
    }

    /** An empty pattern covers every host, and a wildcard one or more labels. */
    static boolean covers(String pattern, String host) {
        return pattern.isEmpty()
                || pattern.equalsIgnoreCase(host)
                || (pattern.startsWith("*.") && host.endsWith(pattern.substring(1)));
    }

    public static boolean granted(Cluster cluster, HttpRoute route, Ref service) {
        String from = route.ref().namespace();
        return from.equals(service.namespace())
                || cluster.inNamespace(ReferenceGrant.class, service.namespace()).stream()
                        .anyMatch(grant -> grant.allows(from, service.name()));
    }
}
