package dev.probesync.plan.lint;

import dev.probesync.model.Backend;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Finding;
import dev.probesync.model.Ingress;
import dev.probesync.model.IngressEvent;
import dev.probesync.model.PortOf;
import dev.probesync.model.Reason;
import dev.probesync.model.State;
import dev.probesync.model.Text;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.Backends;
import dev.probesync.plan.resolve.GkeDefaults;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Whether GKE is failing to sync an Ingress, in which case it applies nothing that we write for it. */
public final class IngressSyncErrors {
    /** GKE retries, and repeats its warning, at least every ten minutes. It never says that it has recovered. */
    private static final Duration WARNING_LIFE = Duration.ofMinutes(11);
    /** Causes that the objects themselves show, and so also show to be over. */
    private static final Pattern SEEN_DIRECTLY = Pattern.compile(
            "error getting BackendConfig|could not find (service|port)|expected \"NodePort\"|could not parse|timeoutSec|Protocol \".*\" is not valid|FrontendConfig");

    /** Backends are synced before the rest of the load balancer, and a NEG that is not found is there within seconds. */
    private static final Pattern HARMLESS =
            Pattern.compile("load balancer syncing routine|networkEndpointGroups/.* was not found");

    private IngressSyncErrors() {}

    public static boolean stalled(Snapshot snapshot, Backend backend) {
        return !snapshot.files() && of(snapshot, backend).isPresent();
    }

    /** Behind a Gateway, the same of the Gateway. */
    public static Optional<Diagnosis> of(Snapshot snapshot, Backend backend) {
        if (backend.gateway()) {
            return GatewaySyncErrors.of(snapshot.cluster(), backend);
        }
        return backend.frontends().stream()
                .flatMap(ingress -> cause(snapshot, backend, (Ingress) ingress).stream()
                        .map(cause -> new Diagnosis(
                                Reason.INGRESS_STALLED,
                                "GKE is not syncing %s, and applies nothing for it meanwhile. %s"
                                        .formatted(Finding.label(ingress), cause.cause()),
                                cause.fix())))
                .findFirst();
    }

    public static boolean cannotWriteFirewall(Snapshot snapshot, Backend backend) {
        return backend.frontends().stream()
                .flatMap(f -> snapshot.cluster().referringTo(IngressEvent.class, f.ref()).stream())
                .anyMatch(w -> w.reason().equals("XPN"));
    }

    private static Optional<Diagnosis> cause(Snapshot snapshot, Backend own, Ingress ingress) {
        return ingress.backends().stream()
                .map(PortOf::service)
                .distinct()
                .flatMap(ref -> Stream.concat(
                        DeadEnds.of(snapshot, ref).stream()
                                .filter(end -> end.state() == State.BLOCKED
                                        && end.frontends().contains(ingress))
                                .map(Finding::diagnosis),
                        Backends.of(snapshot, ref).stream()
                                .filter(other -> other.frontends().contains(ingress))
                                .flatMap(other -> inObjects(snapshot, own, other).stream())))
                .findFirst()
                .or(() -> snapshot.cluster().referringTo(IngressEvent.class, ingress.ref()).stream()
                        .filter(w -> !w.reason().equals("XPN") && snapshot.within(w.last(), WARNING_LIFE))
                        .filter(w -> !SEEN_DIRECTLY.matcher(w.message()).find()
                                && !HARMLESS.matcher(w.message()).find())
                        .max(Comparator.comparing(IngressEvent::last))
                        .map(w -> new Diagnosis(
                                Reason.INGRESS_STALLED,
                                "Its last warning: " + Text.shorten(w.message(), 300),
                                "Remove that cause.")));
    }

    private static Optional<Diagnosis> inObjects(Snapshot snapshot, Backend own, Backend other) {
        // Our write to this very port is the cure for a fault in a block of ours.
        boolean samePort = other.ref().equals(own.ref()) && other.port().equals(own.port());
        boolean refused = other.healthCheck() == null
                && other.backendService() == null
                && !GkeDefaults.declared(snapshot.cluster(), other).timings().valid();
        return ServiceLints.of(snapshot, other)
                .filter(fault -> fault.effect() == Fault.Effect.STOPS_INGRESS && !(fault.curable() && samePort))
                .map(fault -> new Diagnosis(
                        fault.diagnosis().reason(),
                        "Service " + other.ref() + ": " + fault.diagnosis().cause(),
                        fault.diagnosis().fix()))
                .or(() -> Optional.of(new Diagnosis(
                                Reason.TIMEOUT_EXCEEDS_PERIOD,
                                "Compute refuses the timings of the probe behind Service " + other.ref() + ".",
                                "Run probesync explain " + other.ref() + "."))
                        .filter(diagnosis -> refused));
    }
}
