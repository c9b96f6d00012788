package dev.probesync.plan.deliver;

import dev.probesync.model.Backend;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Cluster;
import dev.probesync.model.Timings;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.GkeDefaults;
import java.util.List;
import java.util.Optional;

/** A probe whose timeout exceeds its period gives a check that Compute refuses. A BackendConfig with both values cures it. */
public final class Provisioning {
    private Provisioning() {}

    public static CheckSpec block(Cluster cluster, Backend backend) {
        CheckSpec spec = ConfigObjects.spec(cluster, backend);
        Timings legal = GkeDefaults.declared(cluster, backend).timings().legal();
        return new CheckSpec(
                spec.type(),
                spec.port(),
                spec.path(),
                null,
                legal.interval(),
                legal.timeout(),
                spec.healthy(),
                spec.unhealthy(),
                false);
    }

    /** For a backend that has no check yet. */
    public static Next next(Snapshot snapshot, Backend backend, List<Backend> siblings) {
        return Delivery.of(snapshot, backend, siblings, Optional.empty())
                .urgent(Optional.empty())
                .orElseGet(() -> {
                    boolean curable = !backend.gateway()
                            && !backend.leftOut()
                            && backend.backendService() == null
                            && !GkeDefaults.declared(snapshot.cluster(), backend)
                                    .timings()
                                    .valid();
                    List<Backend> group =
                            siblings.stream().filter(backend::sharesObjectWith).toList();
                    return curable
                            ? new BackendConfigLifecycle(snapshot, backend, group, Optional.empty())
                                    .write(block(snapshot.cluster(), backend), false)
                            : Next.of(Next.Action.WAIT);
                });
    }
}
