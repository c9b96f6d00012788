package dev.probesync.plan.desired;

import static java.util.Objects.requireNonNullElse;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendConfig;
import dev.probesync.model.Check;
import dev.probesync.model.Cluster;
import dev.probesync.model.Container;
import dev.probesync.model.Ownership;
import dev.probesync.model.Pod;
import dev.probesync.model.PortRef;
import dev.probesync.model.Probe;
import dev.probesync.model.Protocol;
import dev.probesync.model.Timings;
import dev.probesync.plan.desired.DesiredCheck.Source;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.Frontends;
import dev.probesync.plan.resolve.GkeDefaults;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the right check off a pod: which container, which probe, which port, and what the annotations override. */
public final class ProbeTranslator {
    private static final Set<String> LOCAL = Set.of("", "127.0.0.1", "localhost", "::1");

    /** What a probe or the annotations name. What they leave null, the check keeps. */
    private record Named(
            Probe.Kind kind,
            int podPort,
            @Nullable String path,
            @Nullable String host) {}

    private final Cluster cluster;
    private final Backend backend;
    private final Check base;
    private final Pod pod;
    private final int serving;
    private final Optional<Container> container;
    private final Optional<Probe> probe;

    private ProbeTranslator(Cluster cluster, Backend backend, Check base, Pod pod, int serving) {
        this.cluster = cluster;
        this.backend = backend;
        this.base = base;
        this.pod = pod;
        this.serving = serving;
        container = servingContainer(backend, pod);
        probe = container.map(Container::readiness);
    }

    /** {@code base} supplies what the probe does not name. */
    static DesiredCheck of(Cluster cluster, Backend backend, Check base, Pod pod) {
        Integer serving = pod.resolve(backend.port().target());
        return serving == null
                ? new DesiredCheck(Source.TARGET_PORT_UNKNOWN, Optional.empty(), "none", pod, Optional.empty())
                : new ProbeTranslator(cluster, backend, base, pod, serving).translate();
    }

    /** The container that serves the port. It need not declare it. */
    public static Optional<Container> servingContainer(Backend backend, Pod pod) {
        Integer port = pod.resolve(backend.port().target());
        if (port == null) {
            return Optional.empty();
        }
        List<Container> apps =
                pod.containers().stream().filter(c -> !c.meshProxy()).toList();
        List<Container> candidates = apps.isEmpty() ? pod.containers() : apps;
        List<Container> silent =
                candidates.stream().filter(c -> c.ports().isEmpty()).toList();
        return pod.containers().stream()
                .filter(c -> c.declares(port))
                .findFirst()
                .or(() -> candidates.stream()
                        .filter(c -> c.probes().anyMatch(p -> port.equals(c.resolve(p.port()))))
                        .findFirst())
                .or(() -> Stream.of(candidates, silent)
                        .filter(only -> only.size() == 1)
                        .map(only -> only.getFirst())
                        .findFirst());
    }

    private DesiredCheck translate() {
        String path = backend.setting("path");
        String port = backend.setting("port");
        String host = backend.setting("host");
        Source source = source();
        if (path == null && port == null && host == null) {
            return leftBehind(source)
                    .orElseGet(() -> source == Source.PROBE
                            ? desired(named(probe.orElseThrow()), source)
                            : none(source, Optional.empty()));
        }
        Named probed = probe.filter(p -> source == Source.PROBE && p.http())
                .map(this::named)
                .orElse(new Named(kind(backend.protocol().tls()), serving, null, null));
        Integer podPort = port == null ? Integer.valueOf(probed.podPort()) : pod.resolve(PortRef.of(port.strip()));
        if (podPort == null || podPort < 1 || podPort > 65535) {
            return none(Source.OVERRIDE_PORT_UNKNOWN, Optional.empty());
        }
        // A probe's scheme says nothing about another port than its own.
        boolean tls = podPort == probed.podPort()
                ? probed.kind() == Probe.Kind.HTTPS
                : podPort == serving && backend.protocol().tls();
        // A template that renders to nothing gives an empty path, which nobody means as the root.
        String overridden = path == null || path.isEmpty() ? path : Probe.absolute(path);
        return desired(
                new Named(
                        kind(tls),
                        podPort,
                        path == null ? probed.path() : overridden,
                        host == null ? probed.host() : host),
                Source.OVERRIDES);
    }

    /** After a move from an Ingress, the BackendConfig may be all that says which path works. */
    private Optional<DesiredCheck> leftBehind(Source source) {
        boolean hasPolicy = ConfigObjects.policy(cluster, backend)
                .filter(policy -> policy.ownership() != Ownership.GENERATED)
                .isPresent();
        if (!backend.gateway()
                || hasPolicy
                || (source == Source.PROBE && probe.orElseThrow().http())) {
            return Optional.empty();
        }
        return ConfigObjects.backendConfig(cluster, backend)
                .filter(config -> config.ownership() != Ownership.GENERATED)
                .map(BackendConfig::check)
                .filter(spec -> spec.path() != null && (spec.port() == null || spec.port() == serving))
                .map(spec -> desired(
                        new Named(kind(backend.protocol().tls()), serving, spec.path(), null), Source.BACKEND_CONFIG))
                .filter(desired -> desired.check().isPresent());
    }

    private static Probe.Kind kind(boolean tls) {
        return tls ? Probe.Kind.HTTPS : Probe.Kind.HTTP;
    }

    private Named named(Probe source) {
        return new Named(
                source.kind(),
                probePort().orElseThrow(),
                source.http() ? source.absolutePath() : source.path(),
                source.host());
    }

    private DesiredCheck desired(Named named, Source source) {
        Optional<Timings> timings =
                probe.filter(p -> backend.flag("sync-timings")).map(this::timings);
        Check spelled = new Check(
                Protocol.of(named.kind().name()),
                named.podPort(),
                requireNonNullElse(named.path(), base.type().http() ? base.path() : "/"),
                named.host(),
                timings.orElse(base.timings()));
        boolean http = spelled.type().http();
        Check check;
        if (named.podPort() != serving) {
            Optional<Integer> fixed = backend.neg() ? Optional.of(named.podPort()) : nodePort(named.podPort());
            if (fixed.isEmpty()) {
                return none(Source.NO_NODE_PORT, Optional.of(spelled));
            }
            check = spelled.on(spelled.type(), fixed.get());
        } else if (http && spelled.type().tls() != backend.protocol().tls()) {
            return none(Source.PROTOCOL_MISMATCH, Optional.of(spelled));
        } else {
            check = spelled.on(http ? backend.protocol() : spelled.type(), null);
        }
        if (!check.acceptable() || check.path().matches("/https?://.*")) {
            return none(
                    source == Source.PROBE ? Source.PROBE_MALFORMED : Source.OVERRIDE_MALFORMED, Optional.of(check));
        }
        // Pins in stored records hold this key, so its form must stay.
        String key = Arrays.asList(check.type(), check.port(), named.path(), named.host(), timings.orElse(null))
                .toString();
        return new DesiredCheck(
                source,
                Optional.of(named.host() == null && http ? check.withHost(base.host()) : check),
                key,
                pod,
                container);
    }

    /** Whether the readiness probe can be followed, and if not, why. */
    private Source source() {
        if (probe.isEmpty()) {
            return container.isEmpty() ? Source.CONTAINER_UNKNOWN : Source.NO_PROBE;
        }
        // Only a HealthCheckPolicy can carry a TCP or gRPC check.
        if (!probe.get().http() && (!backend.gateway() || probe.get().kind() == Probe.Kind.EXEC)) {
            return Source.PROBE_NOT_HTTP;
        }
        if (probePort().isEmpty()) {
            return Source.PROBE_PORT_UNDECLARED;
        }
        if (!LOCAL.contains(probe.get().address())) {
            return Source.PROBE_ON_OTHER_HOST;
        }
        return probePort().filter(port -> port != serving && routed(port)).isPresent()
                ? Source.PROBE_ON_OTHER_BACKEND
                : Source.PROBE;
    }

    private boolean routed(int podPort) {
        return cluster.servicesOf(pod).stream()
                .anyMatch(service -> service.ports().stream()
                        .filter(port -> Objects.equals(pod.resolve(port.target()), podPort))
                        .anyMatch(port -> Frontends.balancers(cluster, service, port)
                                .findAny()
                                .isPresent()));
    }

    private Optional<Integer> probePort() {
        return probe.map(p -> container.orElseThrow().resolve(p.port()));
    }

    private Optional<Integer> nodePort(int podPort) {
        return backend.service().ports().stream()
                .filter(port -> Objects.equals(pod.resolve(port.target()), podPort))
                .flatMap(port -> Stream.ofNullable(port.nodePort()))
                .findFirst();
    }

    private Timings timings(Probe source) {
        Timings t = source.timings();
        return new Timings(GkeDefaults.interval(backend, source), t.timeout(), t.healthy(), t.unhealthy()).legal();
    }

    private DesiredCheck none(Source why, Optional<Check> candidate) {
        return new DesiredCheck(why, candidate, "none", pod, container);
    }
}
