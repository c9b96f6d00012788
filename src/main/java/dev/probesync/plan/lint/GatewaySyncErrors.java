package dev.probesync.plan.lint;

import dev.probesync.model.Backend;
import dev.probesync.model.Cluster;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Gateway;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Reason;
import dev.probesync.plan.resolve.Frontends;
import java.util.Optional;

/** Whether GKE is failing to sync a Gateway. One invalid route stops all of it, and no policy is applied meanwhile. */
final class GatewaySyncErrors {
    private GatewaySyncErrors() {}

    static Optional<Diagnosis> of(Cluster cluster, Backend backend) {
        // Our write to an invalid policy of ours may be the cure.
        if (PolicyLints.of(cluster, backend).filter(Fault::curable).isPresent()) {
            return Optional.empty();
        }
        return Frontends.gkeParents(cluster, backend)
                .flatMap(parent -> condition(cluster, parent).stream()
                        .map(condition -> new Diagnosis(
                                Reason.INGRESS_STALLED,
                                "GKE is not syncing Gateway %s, and applies nothing for it meanwhile. It reports %s"
                                        .formatted(parent.gateway(), condition),
                                "Remove that cause, which may be in any route of the Gateway.")))
                .findFirst();
    }

    /** The route's own condition tells of a Gateway in a namespace that this run does not read. */
    private static Optional<String> condition(Cluster cluster, HttpRoute.Parent parent) {
        Gateway gateway = cluster.get(Gateway.class, parent.gateway());
        return Optional.of(gateway == null || gateway.stall().isEmpty() ? parent.stall() : gateway.stall())
                .filter(stall -> !stall.isEmpty());
    }
}
