package dev.probesync.plan.resolve;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendService;
import dev.probesync.model.Balancer;
import dev.probesync.model.Cloud;
import dev.probesync.model.ComputeId;
import dev.probesync.model.HealthCheck;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which Compute resources are a backend's. Only the cluster's id and Compute's own fields count as proof: a
 * project holds several clusters with the same namespaces, and tenants can write any annotation.
 */
final class ComputeNames {
    private ComputeNames() {}

    static List<BackendService> backendServices(Cloud cloud, Backend backend) {
        String uid = cloud.clusterId();
        String shortUid = uid.substring(0, Math.min(8, uid.length()));
        // The middle of a long name is truncated, the port too; only the prefix and the hash are reliable.
        String prefix = "k8s1-" + shortUid + "-";
        String hash = hash(String.join(
                ";",
                shortUid,
                backend.ref().namespace(),
                backend.ref().name(),
                Integer.toString(backend.port().number())));
        if (backend.gateway()) {
            Stream<BackendService> namedByGke = cloud.withNeg(hash).stream()
                    .filter(s -> s.groups().stream().anyMatch(g -> g.contains("/" + prefix)));
            return Stream.concat(namedByGke, withCustomNeg(cloud, backend))
                    .filter(s -> s.id().name().startsWith("gkegw"))
                    .distinct()
                    .toList();
        }
        String instanceGroups = "k8s-be-" + backend.port().nodePort() + "--" + uid;
        return cloud.describing(backend.ref()).stream()
                .filter(s -> backend.balancer()
                        == (s.id().region() == null
                                ? Balancer.GLOBAL
                                : s.internal() ? Balancer.INTERNAL : Balancer.REGIONAL))
                .filter(s -> backend.neg()
                        ? s.id().name().startsWith(prefix) && s.id().name().endsWith("-" + hash)
                        : s.id().name().equals(instanceGroups))
                .toList();
    }

    /**
     * Only the Service's annotation tells a custom name. It is trusted because nothing behind a Gateway is written but
     * a policy for that same Service.
     */
    private static Stream<BackendService> withCustomNeg(Cloud cloud, Backend backend) {
        return backend.service().customNegs().getOrDefault(backend.port().number(), List.of()).stream()
                .flatMap(neg -> cloud.withNeg(neg.substring(neg.lastIndexOf('-') + 1)).stream()
                        .filter(s -> s.groups().stream().anyMatch(group -> group.endsWith(neg))));
    }

    /** GKE gives a check its backend service's name. Any other check is someone else's, and may be shared. */
    static @Nullable HealthCheck ownCheck(Cloud cloud, Backend backend, BackendService service) {
        ComputeId id = service.check();
        HealthCheck check = id != null && (backend.gateway() || id.equals(service.id())) ? cloud.check(id) : null;
        return check == null ? null : check.with(backend.normal(check.check()));
    }

    private static String hash(String text) {
        try {
            return HexFormat.of()
                    .formatHex(
                            MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)), 0, 4);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
