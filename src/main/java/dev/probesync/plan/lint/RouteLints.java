package dev.probesync.plan.lint;

import dev.probesync.model.Cluster;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Gateway;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.plan.resolve.Frontends;
import dev.probesync.plan.resolve.Routes;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Why GKE sends nothing along an HTTPRoute to a Service. */
public final class RouteLints {
    private RouteLints() {}

    public static Optional<Diagnosis> of(Cluster cluster, HttpRoute route, Ref service) {
        if (Frontends.gkeParents(cluster, route).findAny().isEmpty()) {
            return route.parents().stream()
                    .filter(parent -> Routes.admission(cluster, route, parent).rejects())
                    .findFirst()
                    .map(parent -> rejected(cluster, route, parent));
        }
        return Routes.granted(cluster, route, service)
                ? Optional.empty()
                : Optional.of(new Diagnosis(
                        Reason.REFERENCE_GRANT_MISSING,
                        "HTTPRoute %s leads to a Service in namespace %s, and no ReferenceGrant in view allows that."
                                .formatted(route.ref(), service.namespace()),
                        "Create a ReferenceGrant in namespace %s with from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: %s}] and to: [{group: '', kind: Service}]."
                                .formatted(service.namespace(), route.ref().namespace())));
    }

    private static Diagnosis rejected(Cluster cluster, HttpRoute route, HttpRoute.Parent parent) {
        List<Gateway.Listener> listeners = Optional.ofNullable(cluster.get(Gateway.class, parent.gateway()))
                .map(Gateway::listeners)
                .orElse(List.of());
        BiFunction<String, String, Diagnosis> because = (cause, fix) -> new Diagnosis(
                Reason.ROUTE_NOT_ACCEPTED,
                "Gateway %s does not accept HTTPRoute %s: %s".formatted(parent.gateway(), route.ref(), cause),
                fix);
        return switch (Routes.admission(cluster, route, parent)) {
            case NO_SUCH_LISTENER ->
                because.apply(
                        "it has no listener for HTTPRoutes with the sectionName and port that the route asks for.",
                        listeners.isEmpty()
                                ? "Add a listener whose allowedRoutes.kinds has HTTPRoute."
                                : "Name one of its listeners in parentRefs: %s."
                                        .formatted(listeners.stream()
                                                .map(l -> l.name() + " (" + l.port() + ")")
                                                .collect(Collectors.joining(", "))));
            case NAMESPACE_NOT_ALLOWED ->
                because.apply(
                        "no listener admits routes from namespace %s."
                                .formatted(route.ref().namespace()),
                        "Set allowedRoutes.namespaces.from to All or Selector on the listener.");
            case NO_HOSTNAME_MATCHES ->
                because.apply(
                        "its hostnames (%s) match no listener that admits it."
                                .formatted(String.join(", ", route.hostnames())),
                        "Use a hostname under %s, or add a listener."
                                .formatted(listeners.stream()
                                        .map(Gateway.Listener::hostname)
                                        .filter(name -> !name.isEmpty())
                                        .distinct()
                                        .collect(Collectors.joining(" or "))));
            default -> because.apply(parent.refusal(), "Remove that cause.");
        };
    }
}
