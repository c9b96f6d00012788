package dev.probesync.plan.resolve;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.Cluster;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Container;
import dev.probesync.model.Health;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Names;
import dev.probesync.model.Pod;
import dev.probesync.model.PortRef;
import dev.probesync.model.Probe;
import dev.probesync.model.Protocol;
import dev.probesync.model.Timings;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What GKE makes of a probe when it creates a check, and why it so often makes nothing of it. */
public final class GkeDefaults {
    public static final Timings NEG = new Timings(15, 15, 1, 2);
    private static final Timings INSTANCE_GROUPS = new Timings(60, 60, 1, 10);

    /** Why GKE passes over an HTTP probe without a word. */
    public enum Ignored {
        REWRITTEN,
        NATIVE_SIDECAR,
        SETS_HOST,
        HAS_HEADERS,
        PORT_NOT_DECLARED
    }

    private GkeDefaults() {}

    /** The check that GKE would create now, under the backend's BackendConfig or policy. */
    public static Check declared(Cluster cluster, Backend backend) {
        return backend.normal(ConfigObjects.spec(cluster, backend).over(created(backend)));
    }

    /** The backend with the check that GKE would create for it, or none if Compute would refuse that. */
    static Backend provisioned(Cluster cluster, Backend backend) {
        Check check = declared(cluster, backend);
        if (!check.timings().valid()
                || check.type() == Protocol.OTHER
                || (!backend.gateway() && !check.type().http())) {
            return backend;
        }
        ComputeId id = new ComputeId(
                backend.balancer().name(), backend.ref() + ":" + backend.port().number());
        return backend.with(
                null,
                new HealthCheck(
                        id,
                        "",
                        Instant.EPOCH,
                        check.type().http()
                                ? check
                                : check.withPath(check.path().equals("/") ? "" : check.path()),
                        false,
                        false,
                        backend.gateway()),
                Health.UNKNOWN);
    }

    /** The check that GKE would create now, before any BackendConfig or policy. */
    public static Check created(Backend backend) {
        Timings defaults = backend.neg() ? NEG : INSTANCE_GROUPS;
        Check plain = new Check(
                backend.protocol(),
                null,
                backend.ref().equals(Names.DEFAULT_BACKEND) ? "/healthz" : "/",
                null,
                defaults);
        if (backend.gateway()) {
            return plain;
        }
        for (Pod pod : backend.pods()) {
            for (Container container : pod.containers()) {
                Probe probe = container.readiness();
                if (probe != null
                        && probe.http()
                        && (probe.kind() == Probe.Kind.HTTPS)
                                == backend.protocol().tls()
                        && ignored(backend, container, probe).isEmpty()) {
                    Timings timings = new Timings(
                            interval(backend, probe),
                            probe.timings().timeout(),
                            defaults.healthy(),
                            defaults.unhealthy());
                    return new Check(plain.type(), null, probe.absolutePath(), probe.host(), timings);
                }
            }
        }
        return plain;
    }

    /** Every node is probed behind instance groups, so GKE adds a minute there. */
    public static int interval(Backend backend, Probe probe) {
        return probe.timings().interval() + (backend.neg() ? 0 : 60);
    }

    public static Optional<Ignored> ignored(Backend backend, Container container, Probe probe) {
        if (probe.rewritten()) {
            return Optional.of(Ignored.REWRITTEN);
        } else if (container.sidecar()) {
            return Optional.of(Ignored.NATIVE_SIDECAR);
        } else if (!probe.address().isEmpty()) {
            return Optional.of(Ignored.SETS_HOST);
        } else if (!probe.headers().isEmpty() && !probe.headers().equals(List.of("Host"))) {
            return Optional.of(Ignored.HAS_HEADERS);
        }
        boolean declared = container.ports().stream()
                .anyMatch(port -> is(port, backend.port().target()) && is(port, probe.port()));
        return declared ? Optional.empty() : Optional.of(Ignored.PORT_NOT_DECLARED);
    }

    private static boolean is(PortRef declared, PortRef wanted) {
        return wanted.name() == null
                ? wanted.number() == declared.number()
                : wanted.name().equals(declared.name());
    }
}
