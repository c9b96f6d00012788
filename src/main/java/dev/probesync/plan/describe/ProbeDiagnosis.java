package dev.probesync.plan.describe;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.Cluster;
import dev.probesync.model.Container;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Names;
import dev.probesync.model.Pod;
import dev.probesync.model.Probe;
import dev.probesync.model.Reason;
import dev.probesync.model.Text;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.lint.Fixes;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.GkeDefaults;
import dev.probesync.plan.select.BackendState;
import java.util.Locale;

/** Why a probe gives no check, or why GKE's check differs from the one that it gives. */
public final class ProbeDiagnosis {
    private final Backend backend;
    private final DesiredCheck desired;

    private ProbeDiagnosis(Backend backend, DesiredCheck desired) {
        this.backend = backend;
        this.desired = desired;
    }

    public static Diagnosis of(BackendState state) {
        return new ProbeDiagnosis(state.backend(), state.desired().orElseThrow())
                .describe(state.snapshot().cluster());
    }

    static Diagnosis notHttp(BackendState state) {
        return new ProbeDiagnosis(state.backend(), state.desired().orElseThrow()).notHttp();
    }

    private Diagnosis describe(Cluster cluster) {
        Pod.Owner owner = desired.pod().owner();
        return switch (desired.source()) {
            case PROBE -> backend.gateway() ? behindGateway(cluster) : behindIngress();
            case BACKEND_CONFIG ->
                new Diagnosis(
                        Reason.GATEWAY_DEFAULT,
                        "A Gateway ignores BackendConfig %s, which names %s. It checks / until a HealthCheckPolicy says otherwise."
                                .formatted(
                                        ConfigObjects.backendConfig(cluster, backend)
                                                .orElseThrow()
                                                .name(),
                                        candidate().path()));
            case OVERRIDES ->
                new Diagnosis(
                        Reason.OVERRIDDEN, "The Service's " + Names.PREFIX + " annotations ask for another check.");
            case TARGET_PORT_UNKNOWN ->
                new Diagnosis(
                        Reason.TARGET_PORT_UNKNOWN,
                        "No container of %s has a port named %s, which is the Service's targetPort."
                                .formatted(owner, backend.port().target()),
                        "Give the container port that name, or set targetPort to its number.");
            case CONTAINER_UNKNOWN ->
                new Diagnosis(
                        Reason.PROBE_ELSEWHERE,
                        "No container of %s declares port %d, so it is unclear whose probe speaks for it."
                                .formatted(owner, serving()),
                        "Declare the port in the container that serves it.");
            case NO_PROBE -> noProbe();
            case PROBE_NOT_HTTP -> notHttp();
            case PROBE_PORT_UNDECLARED ->
                new Diagnosis(
                        Reason.PROBE_INVALID,
                        "The readiness probe names port %s, which container %s does not declare."
                                .formatted(probe().port(), container().name()),
                        "Declare the port under that name, or give its number.");
            case PROBE_ON_OTHER_HOST ->
                new Diagnosis(
                        Reason.PROBE_ELSEWHERE,
                        "The readiness probe sets httpGet.host, so it asks another machine.",
                        suggestion());
            case PROBE_ON_OTHER_BACKEND ->
                new Diagnosis(
                        Reason.PROBE_ELSEWHERE,
                        "The readiness probe is on port %d, which is a backend of its own and says nothing about port %d."
                                .formatted(container().resolve(probe().port()), serving()),
                        suggestion());
            case PROBE_MALFORMED -> malformed(Reason.PROBE_INVALID, "The probe has");
            case OVERRIDE_MALFORMED -> malformed(Reason.OVERRIDE_INVALID, "The annotations give");
            case OVERRIDE_PORT_UNKNOWN ->
                new Diagnosis(
                        Reason.OVERRIDE_INVALID,
                        "%sport is \"%s\", which is no port of %s."
                                .formatted(Names.PREFIX, backend.setting("port"), owner),
                        "Set it to a container port's number or name.");
            case NO_NODE_PORT ->
                new Diagnosis(
                        Reason.NO_NODE_PORT,
                        "The check belongs on port %d, but behind instance groups it can only reach a nodePort, and the Service has none for that port."
                                .formatted(candidate().port()),
                        "Add a port with targetPort %d to the Service, or move it to a NEG with the annotation %s: '{\"ingress\": true}'."
                                .formatted(candidate().port(), Names.NEG));
            case PROTOCOL_MISMATCH ->
                new Diagnosis(
                        Reason.PROTOCOL_MISMATCH,
                        "The probe speaks %s to port %d, but the load balancer speaks %s to it, so real traffic is likely to fail as well."
                                .formatted(candidate().type(), serving(), backend.protocol()),
                        Fixes.speak(backend, candidate().type().name()));
        };
    }

    private Diagnosis behindGateway(Cluster cluster) {
        return ConfigObjects.of(cluster, backend).isEmpty()
                ? new Diagnosis(
                        Reason.GATEWAY_DEFAULT,
                        "A Gateway never looks at a probe: it checks / until a HealthCheckPolicy says otherwise.")
                : new Diagnosis(Reason.PROBE_CHANGED, "The probe no longer matches the HealthCheckPolicy.");
    }

    private Diagnosis behindIngress() {
        String ignores =
                "GKE ignores the readiness probe of container " + container().name() + ", because ";
        if (candidate().port() != null) {
            return new Diagnosis(
                    Reason.MANAGEMENT_PORT,
                    ignores
                            + "it is on port %s and not on the serving port %d."
                                    .formatted(container().resolve(probe().port()), serving()));
        }
        return GkeDefaults.ignored(backend, container(), probe())
                .map(why -> switch (why) {
                    case REWRITTEN ->
                        new Diagnosis(Reason.PROBE_REWRITTEN, ignores + "Istio has pointed it at its agent.");
                    case NATIVE_SIDECAR -> new Diagnosis(Reason.NATIVE_SIDECAR, ignores + "that is a native sidecar.");
                    case SETS_HOST -> new Diagnosis(Reason.PROBE_SETS_HOST, ignores + "it sets httpGet.host.");
                    case HAS_HEADERS ->
                        new Diagnosis(
                                Reason.PROBE_HAS_HEADERS,
                                ignores + "it has a header other than one spelled Host ("
                                        + String.join(", ", probe().headers()) + ").");
                    case PORT_NOT_DECLARED ->
                        new Diagnosis(
                                Reason.PORT_NOT_DECLARED,
                                ignores + "port " + backend.port().target() + " is not declared in its ports.");
                })
                .orElse(
                        new Diagnosis(
                                Reason.PROBE_CHANGED,
                                "GKE copies a probe only when it creates the check. The probe came or changed later, or the check was edited."));
    }

    private Diagnosis noProbe() {
        return desired.pod().containers().stream()
                .filter(c -> c.readiness() != null && !c.meshProxy())
                .findFirst()
                .map(other -> new Diagnosis(
                        Reason.PROBE_ELSEWHERE,
                        "Container %s serves port %d and has no readiness probe. That of container %s does not speak for it."
                                .formatted(container().name(), serving(), other.name()),
                        suggestion()))
                .orElseGet(() -> new Diagnosis(
                        Reason.NO_PROBE, "Container " + container().name() + " has no readiness probe.", suggestion()));
    }

    private Diagnosis notHttp() {
        return new Diagnosis(
                Reason.PROBE_NOT_HTTP,
                "The readiness probe of container %s is %s, which names no HTTP check."
                        .formatted(container().name(), probe().kind().name().toLowerCase(Locale.ROOT)),
                suggestion());
    }

    private Diagnosis malformed(Reason reason, String subject) {
        return new Diagnosis(
                reason,
                "%s a path or Host that a health check cannot carry: %s."
                        .formatted(
                                subject,
                                candidate().path().isEmpty()
                                        ? "an empty path"
                                        : "".equals(candidate().host())
                                                ? "an empty Host"
                                                : Text.shorten(candidate().toString(), 120)),
                "Use a plain host name, and a path that starts with one slash and no @. Percent-encode what RFC 3986 does not allow in it, such as a space, # or [.");
    }

    private String suggestion() {
        return Advice.override(backend, desired.pod(), container(), serving());
    }

    private int serving() {
        return requireNonNull(desired.pod().resolve(backend.port().target()));
    }

    private Container container() {
        return desired.container().orElseThrow();
    }

    private Probe probe() {
        return desired.probe().orElseThrow();
    }

    private Check candidate() {
        return desired.candidate().orElseThrow();
    }
}
