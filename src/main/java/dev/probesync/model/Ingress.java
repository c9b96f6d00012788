package dev.probesync.model;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An Ingress.
 *
 * @param fallback its default backend, which is GKE's own unless it names one; null if that is no Service
 * @param health the controller's {@code backends} annotation, by backend service name; up to 10 minutes old
 */
public record Ingress(
        Meta meta,
        Map<String, String> annotations,
        @Nullable String className,
        List<Rule> rules,
        @Nullable PortOf fallback,
        List<PortOf> backends,
        Set<String> addresses,
        Map<String, Health> health)
        implements Resource {

    public record Rule(String host, boolean http, List<Path> paths) {}

    /** {@code backend} is null if it is no Service. */
    public record Path(String type, String path, @Nullable PortOf backend) {}

    /** The load balancer that GKE builds for it, if any. GKE reads the annotation, never {@code ingressClassName}. */
    public @Nullable Balancer balancer() {
        String name = annotations.getOrDefault(Names.INGRESS_CLASS, "");
        if (name.isEmpty()) {
            return className == null ? Balancer.GLOBAL : null;
        }
        return Balancer.ofClass(name);
    }

    public boolean regional() {
        return balancer() == Balancer.INTERNAL || balancer() == Balancer.REGIONAL;
    }

    /** Whether it asks for GKE by {@code ingressClassName} alone, and so gets nothing. */
    public boolean misclassed() {
        return className != null
                && Balancer.ofClass(className) != null
                && annotations.getOrDefault(Names.INGRESS_CLASS, "").isEmpty();
    }
}
