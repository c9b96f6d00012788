package dev.probesync.plan.resolve;

import dev.probesync.model.Backend;
import dev.probesync.model.Balancer;
import dev.probesync.model.Cluster;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Ingress;
import dev.probesync.model.Names;
import dev.probesync.model.PortOf;
import dev.probesync.model.PortRef;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which Ingresses and HTTPRoutes lead to a Service. */
public final class Frontends {
    public record Use(PortRef port, Balancer balancer) {}

    private Frontends() {}

    /** GKE's frontends, by port and kind of load balancer. */
    public static Map<Use, List<Resource>> of(Cluster cluster, Ref ref) {
        Service service = cluster.get(Service.class, ref);
        Map<Use, List<Resource>> uses = new LinkedHashMap<>();
        if (service == null && ref.equals(Names.DEFAULT_BACKEND)) {
            return uses;
        }
        for (Ingress ingress : cluster.referringTo(Ingress.class, ref)) {
            Balancer balancer = ingress.balancer();
            if (balancer != null) {
                ports(ingress.backends(), ref, service)
                        .forEach(port -> uses.computeIfAbsent(new Use(port, balancer), k -> new ArrayList<>())
                                .add(ingress));
            }
        }
        for (HttpRoute route : cluster.referringTo(HttpRoute.class, ref)) {
            if (Routes.granted(cluster, route, ref)
                    && gkeParents(cluster, route).findAny().isPresent()) {
                ports(route.backends(), ref, service)
                        .forEach(port -> uses.computeIfAbsent(new Use(port, Balancer.GATEWAY), k -> new ArrayList<>())
                                .add(route));
            }
        }
        return uses;
    }

    /** The kinds of load balancer that send traffic to this port. */
    public static Stream<Balancer> balancers(Cluster cluster, Service service, Service.Port port) {
        return of(cluster, service.ref()).keySet().stream()
                .filter(use -> use.port().equals(PortRef.of(port.number())))
                .map(Use::balancer);
    }

    public static boolean behindIngress(Cluster cluster, Service service, Service.Port port) {
        return balancers(cluster, service, port).anyMatch(balancer -> balancer != Balancer.GATEWAY);
    }

    /** By number where the port exists, so that two spellings of one port are one backend. */
    public static List<PortRef> ports(List<PortOf> named, Ref ref, @Nullable Service service) {
        return named.stream()
                .filter(p -> p.service().equals(ref))
                .map(p -> {
                    Service.Port port = service == null ? null : service.port(p.port());
                    return port == null ? p.port() : PortRef.of(port.number());
                })
                .distinct()
                .toList();
    }

    /** The route's parents that are single-cluster Gateways of GKE's, and admit it. */
    public static Stream<HttpRoute.Parent> gkeParents(Cluster cluster, HttpRoute route) {
        return route.parents().stream()
                .filter(parent -> Routes.admission(cluster, route, parent).serves());
    }

    /** Those of every route that leads to the backend; none behind an Ingress. */
    public static Stream<HttpRoute.Parent> gkeParents(Cluster cluster, Backend backend) {
        return backend.frontends().stream()
                .flatMap(frontend -> frontend instanceof HttpRoute route ? gkeParents(cluster, route) : Stream.empty());
    }
}
