package dev.probesync.model;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One Service port behind one health check.
 *
 * @param frontends the Ingresses or HTTPRoutes that lead here
 * @param pods all that the Service selects, oldest first
 * @param hint what the Ingress's annotation says of its health
 */
public record Backend(
        Service service,
        Service.Port port,
        Balancer balancer,
        List<Resource> frontends,
        boolean neg,
        List<Pod> pods,
        @Nullable BackendService backendService,
        @Nullable HealthCheck healthCheck,
        Health hint) {

    public Ref ref() {
        return service.ref();
    }

    /** The check as Compute has it. */
    public Check live() {
        return requireNonNull(healthCheck).check();
    }

    public boolean flag(String name) {
        return service.flag(name, port);
    }

    public @Nullable String setting(String name) {
        return service.setting(name, port);
    }

    /** Whether the user has opted out, or it is GKE's own default backend. */
    public boolean leftOut() {
        return flag("ignore") || ref().equals(Names.DEFAULT_BACKEND);
    }

    /** Whether the pod is meant to get traffic. */
    public boolean takesTraffic(Pod pod) {
        return pod.containersReady() || (service.publishesUnready() && !pod.ip().isEmpty());
    }

    /** The revisions of the pods that take traffic. */
    public String revisions() {
        return pods.stream()
                .filter(this::takesTraffic)
                .map(Pod::revision)
                .distinct()
                .sorted()
                .collect(Collectors.joining(","));
    }

    /** Whether one BackendConfig or policy would govern both checks. */
    public boolean sharesObjectWith(Backend other) {
        return gateway() == other.gateway() && (gateway() || port.equals(other.port));
    }

    public boolean gateway() {
        return balancer == Balancer.GATEWAY;
    }

    /** What the load balancer speaks to the serving port. */
    public Protocol protocol() {
        if (gateway()) {
            Protocol declared = Protocol.of(port.appProtocol().toUpperCase(Locale.ROOT));
            return declared.http() ? declared : Protocol.HTTP;
        }
        Map<String, Protocol> protocols = service.protocols();
        return protocols == null ? Protocol.HTTP : protocols.getOrDefault(port.name(), Protocol.HTTP);
    }

    /** Spells a fixed port that is the serving port as such. */
    public Check normal(Check check) {
        Integer fixed = check.port();
        if (fixed == null) {
            return check;
        }
        PortRef target = port.target();
        boolean serving = !neg
                ? fixed.equals(port.nodePort())
                : target.name() == null
                        ? fixed == target.number()
                        : !pods.isEmpty() && pods.stream().allMatch(pod -> fixed.equals(pod.resolve(target)));
        return serving ? check.on(check.type(), null) : check;
    }

    /** The port of the pod at which the check arrives, if it arrives at all. */
    public @Nullable Integer podPort(Check check, Pod pod) {
        Integer fixed = check.port();
        if (fixed == null) {
            return pod.resolve(port.target());
        }
        if (neg) {
            return fixed;
        }
        for (Service.Port other : service.ports()) {
            if (fixed.equals(other.nodePort())) {
                return pod.resolve(other.target());
            }
        }
        return null;
    }

    public Backend withPods(Predicate<Pod> which) {
        return new Backend(
                service,
                port,
                balancer,
                frontends,
                neg,
                pods.stream().filter(which).toList(),
                backendService,
                healthCheck,
                hint);
    }

    public Backend with(@Nullable BackendService otherService, @Nullable HealthCheck otherCheck, Health otherHint) {
        return new Backend(service, port, balancer, frontends, neg, pods, otherService, otherCheck, otherHint);
    }
}
