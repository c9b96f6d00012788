package dev.probesync.plan.resolve;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendService;
import dev.probesync.model.Balancer;
import dev.probesync.model.Cloud;
import dev.probesync.model.Health;
import dev.probesync.model.Ingress;
import dev.probesync.model.Pod;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.plan.observe.Snapshot;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Resolves a Service to its backends in Compute. */
public final class Backends {
    private Backends() {}

    public static List<Backend> of(Snapshot snapshot, Ref ref) {
        Service service = snapshot.cluster().get(Service.class, ref);
        Map<Frontends.Use, List<Resource>> uses = Frontends.of(snapshot.cluster(), ref);
        if (service == null || uses.isEmpty()) {
            return List.of();
        }
        List<Pod> pods = Selectors.pods(snapshot, service);
        List<Backend> backends = new ArrayList<>();
        uses.forEach((use, frontends) -> {
            Service.Port port = service.port(use.port());
            // Most clusters add the NEG annotation to a Service when it is created, so manifests often lack it.
            boolean neg =
                    use.balancer() != Balancer.GLOBAL || service.neg() == Service.Neg.ON || !service.hasNodePorts();
            if (port != null) {
                List<Pod> reached =
                        neg ? pods : pods.stream().map(Pod::behindNode).toList();
                Backend backend =
                        new Backend(service, port, use.balancer(), frontends, neg, reached, null, null, Health.UNKNOWN);
                backends.addAll(snapshot.cloud()
                        .map(cloud -> inCompute(cloud, backend))
                        .orElseGet(() -> List.of(GkeDefaults.provisioned(snapshot.cluster(), backend))));
            }
        });
        return List.copyOf(backends);
    }

    private static List<Backend> inCompute(Cloud cloud, Backend backend) {
        List<Backend> found = ComputeNames.backendServices(cloud, backend).stream()
                .map(service -> backend.with(
                        service, ComputeNames.ownCheck(cloud, backend, service), hint(backend.frontends(), service)))
                .toList();
        return found.isEmpty() ? List.of(backend) : found;
    }

    private static Health hint(List<Resource> frontends, BackendService backendService) {
        Set<Health> said = EnumSet.noneOf(Health.class);
        for (Resource frontend : frontends) {
            if (frontend instanceof Ingress ingress) {
                said.add(ingress.health().getOrDefault(backendService.id().name(), Health.UNKNOWN));
            }
        }
        return said.contains(Health.UNHEALTHY)
                ? Health.UNHEALTHY
                : said.contains(Health.HEALTHY) ? Health.HEALTHY : Health.UNKNOWN;
    }
}
