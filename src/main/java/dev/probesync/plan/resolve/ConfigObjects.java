package dev.probesync.plan.resolve;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Cluster;
import dev.probesync.model.HealthCheckPolicy;
import dev.probesync.model.Names;
import dev.probesync.model.Ownership;
import dev.probesync.model.Ref;
import dev.probesync.model.Resource;
import dev.probesync.model.Service;
import java.util.Comparator;
import java.util.Optional;

/** The BackendConfig or HealthCheckPolicy that governs a backend's check, and whose it is. */
public final class ConfigObjects {
    private ConfigObjects() {}

    public static Optional<Resource> of(Cluster cluster, Backend backend) {
        return backend.gateway()
                ? policy(cluster, backend).map(p -> p)
                : backendConfig(cluster, backend).map(c -> c);
    }

    /** Its health-check block. */
    public static CheckSpec spec(Cluster cluster, Backend backend) {
        return (backend.gateway()
                        ? policy(cluster, backend).map(HealthCheckPolicy::check)
                        : backendConfig(cluster, backend).map(BackendConfig::check))
                .orElse(CheckSpec.NONE);
    }

    /** GKE attaches the oldest policy, and a generated one makes way for any other. */
    public static Optional<HealthCheckPolicy> policy(Cluster cluster, Backend backend) {
        return cluster.referringTo(HealthCheckPolicy.class, backend.ref()).stream()
                .min(Comparator.comparing((HealthCheckPolicy p) -> p.ownership() == Ownership.GENERATED)
                        .thenComparing(Resource.OLDEST_FIRST));
    }

    public static Optional<BackendConfig> backendConfig(Cluster cluster, Backend backend) {
        return name(backend.service(), backend.port()).map(ref -> cluster.get(BackendConfig.class, ref));
    }

    /** The BackendConfig that GKE looks for. It need not exist. */
    public static Optional<Ref> name(Service service, Service.Port port) {
        return Optional.ofNullable(service.effectiveNaming())
                .map(naming -> naming.configFor(port))
                .map(service.ref()::sibling);
    }

    public static Ref generatedName(Backend backend) {
        return backend.ref()
                .sibling(Names.config(backend.ref().name(), backend.port().number()));
    }

    public static boolean generated(Backend backend, BackendConfig config) {
        return config.ownership() == Ownership.GENERATED && config.ref().equals(generatedName(backend));
    }

    public static boolean writable(Backend backend, BackendConfig config) {
        return config.ownership() == Ownership.ADOPTED || generated(backend, config);
    }

    /** Whether a backend other than this Service port is governed by it. */
    public static boolean shared(Cluster cluster, Backend backend, BackendConfig config) {
        return cluster.referringTo(Service.class, config.ref()).stream()
                .anyMatch(service -> service.ports().stream()
                        .filter(port -> !(service.ref().equals(backend.ref()) && port.equals(backend.port())))
                        .filter(port -> name(service, port).equals(Optional.of(config.ref())))
                        .anyMatch(port -> Frontends.behindIngress(cluster, service, port)));
    }

    /** Whether the Service's BackendConfig annotation is there and wholly of our making. */
    public static boolean annotatedByUs(Service service) {
        Service.BackendConfigAnnotation naming = service.naming();
        return naming != null
                && naming.valid()
                && !service.namedByOthers()
                && naming.fallback() == null
                && naming.ports().entrySet().stream()
                        .allMatch(e -> e.getKey().matches("[0-9]{1,5}")
                                && e.getValue().equals(Names.config(service.name(), Integer.parseInt(e.getKey()))));
    }
}
