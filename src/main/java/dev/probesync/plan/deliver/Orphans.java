package dev.probesync.plan.deliver;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.Cluster;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Names;
import dev.probesync.model.Ownership;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import dev.probesync.model.Write;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Finds generated objects whose backend is gone. They have no owner reference, which a restored backup would break. */
public final class Orphans {
    /** Whoever has just created a BackendConfig is about to name it. */
    private static final Duration GRACE = Duration.ofMinutes(1);

    public record Orphan(Resource object, Write write) {}

    private Orphans() {}

    public static List<Orphan> of(Snapshot snapshot, Ref ref, List<Backend> backends) {
        Cluster cluster = snapshot.cluster();
        Service service = cluster.get(Service.class, ref);
        List<Orphan> found = new ArrayList<>();
        for (BackendConfig config : cluster.referringTo(BackendConfig.class, ref)) {
            if (young(snapshot, config)
                    || backends.stream().anyMatch(b -> !b.gateway() && ConfigObjects.generated(b, config))) {
                continue;
            }
            if (cluster.referringTo(Service.class, config.ref()).isEmpty()) {
                found.add(new Orphan(config, new Write.DeleteBackendConfig(config.meta())));
            } else if (service != null && namesItForNoPort(service, config)) {
                found.add(new Orphan(
                        config,
                        new ServiceAnnotations(service).keep(port -> true).write()));
            }
        }
        for (HealthCheckPolicy policy : cluster.referringTo(HealthCheckPolicy.class, ref)) {
            if (policy.ownership() == Ownership.GENERATED && service == null) {
                found.add(new Orphan(policy, new Write.DeleteHealthCheckPolicy(policy.meta())));
            }
        }
        return found;
    }

    /** A port that is only unrouted keeps its object, since its Ingress may be back in a moment. */
    private static boolean namesItForNoPort(Service service, BackendConfig config) {
        return ConfigObjects.annotatedByUs(service)
                && service.configNames().anyMatch(config.name()::equals)
                && service.port(requireNonNull(Names.generatedFor(config.ref())).port()) == null;
    }

    static boolean young(Snapshot snapshot, BackendConfig config) {
        return snapshot.within(config.marks().stamp(), GRACE);
    }
}
