package dev.probesync.plan.lint;

import dev.probesync.model.Backend;
import dev.probesync.model.Cluster;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Ownership;
import dev.probesync.model.Reason;
import dev.probesync.model.Resource;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.GkeDefaults;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The mistakes that people make in HealthCheckPolicies. */
final class PolicyLints {
    private PolicyLints() {}

    static Optional<Fault> of(Cluster cluster, Backend backend) {
        List<HealthCheckPolicy> policies = cluster.referringTo(HealthCheckPolicy.class, backend.ref());
        return ConfigObjects.policy(cluster, backend).flatMap(policy -> {
            if (policies.size() > 1 || policy.rejection().equals("Conflicted")) {
                return Fault.of(
                        Fault.Effect.WRONG,
                        Reason.POLICY_CONFLICTED,
                        "More than one HealthCheckPolicy targets the Service (%s), and GKE attaches only one. %s"
                                .formatted(
                                        policies.stream().map(Resource::name).collect(Collectors.joining(", ")),
                                        policy.detail())
                                .strip(),
                        "Delete all but one.");
            }
            if (policy.rejection().equals("Invalid")) {
                return Fault.of(
                                Fault.Effect.WRONG,
                                Reason.POLICY_INVALID,
                                "GKE finds HealthCheckPolicy %s invalid: %s".formatted(policy.name(), policy.detail()),
                                "Correct its spec.default.")
                        .map(fault -> fault.curableIf(policy.ownership() != Ownership.USER));
            }
            return backend.healthCheck() != null
                            || GkeDefaults.declared(cluster, backend).timings().valid()
                    ? Optional.empty()
                    : Fault.of(
                            Fault.Effect.WRONG,
                            Reason.POLICY_INVALID,
                            "HealthCheckPolicy " + policy.name()
                                    + " leaves the timeout above the interval, which Compute refuses.",
                            "Set both checkIntervalSec and timeoutSec, the timeout no higher.");
        });
    }
}
