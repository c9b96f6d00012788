package dev.probesync.plan.lint;

import dev.probesync.model.Balancer;
import dev.probesync.model.Cluster;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.Names;
import dev.probesync.model.PortRef;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.model.State;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.Frontends;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a frontend asks of a Service and GKE will not serve. */
public final class DeadEnds {
    private DeadEnds() {}

    public static List<Finding> of(Snapshot snapshot, Ref ref) {
        Cluster cluster = snapshot.cluster();
        Service service = cluster.get(Service.class, ref);
        List<Finding> found = new ArrayList<>();
        for (Ingress ingress : cluster.referringTo(Ingress.class, ref)) {
            if (ingress.misclassed() && !ref.equals(Names.DEFAULT_BACKEND)) {
                Frontends.ports(ingress.backends(), ref, service)
                        .forEach(port -> found.add(
                                finding(snapshot, ref, port, List.of(ingress), IngressLints.misclassed(ingress))));
            }
        }
        for (HttpRoute route : cluster.referringTo(HttpRoute.class, ref)) {
            RouteLints.of(cluster, route, ref)
                    .ifPresent(why -> Frontends.ports(route.backends(), ref, service)
                            .forEach(port -> found.add(finding(snapshot, ref, port, List.of(route), why))));
        }
        Frontends.of(cluster, ref).forEach((use, frontends) -> {
            if (service == null || service.port(use.port()) == null) {
                found.add(finding(
                        snapshot,
                        ref,
                        use.port(),
                        frontends,
                        missing(snapshot, ref, service, use, Finding.label(frontends.getFirst()))));
            }
        });
        return found;
    }

    /** An object that the manifests lack may be in the cluster, so that is only a caution. */
    private static Finding finding(Snapshot snapshot, Ref ref, PortRef port, List<Resource> frontends, Diagnosis why) {
        Service service = snapshot.cluster().get(Service.class, ref);
        boolean uncertain = snapshot.files()
                && (why.reason() == Reason.NOT_IN_INPUT || why.reason() == Reason.REFERENCE_GRANT_MISSING);
        return Finding.without(ref, port.numberOrNull(), frontends, uncertain ? State.SKIPPED : State.BLOCKED, why)
                .with(
                        uncertain ? List.of(why) : List.of(),
                        service == null ? Set.of() : service.accepted(service.port(port)),
                        List.of());
    }

    private static Diagnosis missing(
            Snapshot snapshot, Ref ref, @Nullable Service service, Frontends.Use use, String frontend) {
        String effect = use.balancer() == Balancer.GATEWAY
                ? "GKE will not serve that route."
                : "That stops the whole Ingress from syncing.";
        if (service != null) {
            String ports = service.ports().stream()
                    .map(p -> p.number() + (p.name().isEmpty() ? "" : " (" + p.name() + ")"))
                    .collect(Collectors.joining(", "));
            return new Diagnosis(
                    Reason.SERVICE_PORT_MISSING,
                    "%s names port %s, which Service %s does not have. %s".formatted(frontend, use.port(), ref, effect),
                    "Name one of the Service's own ports, not a container port: "
                            + (ports.isEmpty() ? "it has none over TCP" : ports) + ".");
        }
        return snapshot.files()
                ? new Diagnosis(
                        Reason.NOT_IN_INPUT,
                        "Service " + ref + " is not in the input.",
                        "Add its manifest, or correct its name in " + frontend + ".")
                : new Diagnosis(
                        Reason.SERVICE_MISSING,
                        "%s names Service %s, which does not exist. %s".formatted(frontend, ref, effect),
                        "Create the Service, or correct its name in " + frontend + ".");
    }
}
