package dev.probesync.plan.describe;

import dev.probesync.model.Backend;
import dev.probesync.model.Cluster;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Gateway;
import dev.probesync.model.HttpRoute;
import dev.probesync.model.Names;
import dev.probesync.model.Pod;
import dev.probesync.model.PortRef;
import dev.probesync.model.Probe;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.Service;
import dev.probesync.model.State;
import dev.probesync.model.Text;
import dev.probesync.model.Typos;
import dev.probesync.plan.lint.Fixes;
import dev.probesync.plan.lint.IngressSyncErrors;
import dev.probesync.plan.lint.ServiceLints;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.resolve.Frontends;
import dev.probesync.plan.resolve.GkeDefaults;
import dev.probesync.plan.resolve.Selectors;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is likely to be wrong with a backend, but depends on something that probesync cannot see. */
final class Cautions {
    /** These stand whoever's Gateway it is. */
    private static final Set<Reason> UNDER_ANY_GATEWAY = EnumSet.of(
            Reason.SELECTOR_MISMATCH,
            Reason.PODS_NOT_READY,
            Reason.TARGET_PORT_CLOSED,
            Reason.TARGET_PORT_UNKNOWN,
            Reason.OVERRIDE_INVALID);

    private final Snapshot snapshot;
    private final Backend backend;

    private Cautions(Snapshot snapshot, Backend backend) {
        this.snapshot = snapshot;
        this.backend = backend;
    }

    /** Takes the certainty out of a description that rests on a guess, and adds the other cautions. */
    static Description of(Snapshot snapshot, Backend backend, Description description) {
        if (backend.leftOut()) {
            return description;
        }
        Cautions cautions = new Cautions(snapshot, backend);
        Description result = cautions.gatewayAssumed(description)
                .or(() -> cautions.negAssumedAbsent(description))
                .orElse(description);
        boolean fine = result.state() != State.BLOCKED;
        for (Diagnosis caution : Stream.of(
                        Optional.of(result.diagnosis()).filter(why -> fine && why.reason() == Reason.PINNED_BY_USER),
                        cautions.stalled().filter(_ -> description.state().settled()),
                        cautions.negAssumed(),
                        cautions.runTimeLabels(),
                        cautions.checkPortUndeclared().filter(_ -> fine),
                        cautions.targetPortUndeclared().filter(_ -> fine),
                        cautions.appProtocol(),
                        cautions.bridge(),
                        cautions.accepted())
                .flatMap(Optional::stream)
                .toList()) {
            result = result.caution(caution);
        }
        return result;
    }

    private Optional<Description> gatewayAssumed(Description description) {
        List<Ref> gateways = Frontends.gkeParents(snapshot.cluster(), backend)
                .map(HttpRoute.Parent::gateway)
                .toList();
        Cluster cluster = snapshot.cluster();
        if (!snapshot.files()
                || !backend.gateway()
                || gateways.stream().anyMatch(ref -> cluster.get(Gateway.class, ref) != null)) {
            return Optional.empty();
        }
        String absent = "Gateway " + gateways.getFirst() + " is not in the input.";
        Diagnosis why = description.diagnosis();
        // A HealthCheckPolicy shows that the Gateway is GKE's.
        boolean stands = description.state().settled()
                || UNDER_ANY_GATEWAY.contains(why.reason())
                || ConfigObjects.of(cluster, backend).isPresent();
        return Optional.of(
                stands
                        ? description.caution(new Diagnosis(
                                Reason.NOT_IN_INPUT,
                                absent + " It is taken to be GKE's, and to admit the route.",
                                "Add its manifest. If it is in another namespace, name that in parentRefs."))
                        : Description.uncertain(new Diagnosis(
                                Reason.NOT_IN_INPUT,
                                "%s If it is GKE's, this is %s: %s".formatted(absent, description.state(), why.cause()),
                                why.fix())));
    }

    private Optional<Description> negAssumedAbsent(Description description) {
        Diagnosis why = description.diagnosis();
        Integer port = ConfigObjects.spec(snapshot.cluster(), backend).port();
        boolean rightBehindNeg = why.reason() == Reason.NO_NODE_PORT
                || (why.reason() == Reason.BACKEND_CONFIG_WRONG_PORT
                        && port != null
                        && backend.pods().stream().noneMatch(pod -> ServiceLints.undeclared(pod, port)));
        return snapshot.files() && !backend.neg() && backend.service().neg() == Service.Neg.UNSET && rightBehindNeg
                ? Optional.of(Description.uncertain(why.and(
                                "That holds only if the cluster does not add the NEG annotation by itself, as Autopilot and most VPC-native clusters do.")
                        .withFix(ServiceLints.ADD_NEG + " Or: " + why.fix())))
                : Optional.empty();
    }

    private Optional<Diagnosis> negAssumed() {
        return new ServiceLints(snapshot, backend).negAssumed()
                ? Optional.of(new Diagnosis(
                        Reason.NEG_REQUIRED,
                        "GKE will not serve this ClusterIP Service unless the cluster adds the NEG annotation by itself, which it does not on Shared VPC or with network policies.",
                        ServiceLints.ADD_NEG))
                : Optional.empty();
    }

    private Optional<Diagnosis> runTimeLabels() {
        return backend.pods().stream()
                .filter(pod -> snapshot.files() && !backend.service().selects(pod))
                .findFirst()
                .map(pod -> new Diagnosis(
                        Reason.SELECTOR_MISMATCH,
                        "The selector has %s, which the template of %s lacks. That workload is judged, as if the label were set at run time."
                                .formatted(PodsDiagnosis.labels(Selectors.absent(backend.service(), pod)), pod.owner()),
                        "If nothing sets it, add it to the template or remove it from the selector."));
    }

    private Optional<Diagnosis> checkPortUndeclared() {
        Integer port = ConfigObjects.spec(snapshot.cluster(), backend).port();
        if (port == null
                || !backend.neg()
                || !undeclared(port)
                || port == backend.port().target().number()) {
            return Optional.empty();
        }
        String object =
                ConfigObjects.of(snapshot.cluster(), backend).orElseThrow().name();
        return Optional.of(new Diagnosis(
                Reason.BACKEND_CONFIG_WRONG_PORT,
                "%s %s checks port %d, which no container declares."
                        .formatted(backend.gateway() ? "HealthCheckPolicy" : "BackendConfig", object, port),
                "Remove %s, unless something does listen there."
                        .formatted(backend.gateway() ? "its port" : "spec.healthCheck.port")));
    }

    private Optional<Diagnosis> targetPortUndeclared() {
        PortRef target = backend.port().target();
        boolean elsewhere = snapshot.files()
                && target.name() == null
                && !backend.pods().isEmpty()
                && backend.pods().stream()
                        .map(Cautions::mentioned)
                        .allMatch(ports -> !ports.isEmpty() && !ports.contains(target.number()));
        return elsewhere
                ? Optional.of(new Diagnosis(
                        Reason.TARGET_PORT_CLOSED,
                        "The Service's targetPort is %s, and the containers declare and probe only other ports. If nothing listens there, a check on another port is green while every request fails."
                                .formatted(target),
                        "Set targetPort to the port that serves, or declare this one."))
                : Optional.empty();
    }

    /** A container that mentions no port may serve any. */
    private static Set<Integer> mentioned(Pod pod) {
        List<List<Integer>> ports = pod.containers().stream()
                .map(c -> Stream.concat(c.ports().stream(), c.probes().map(Probe::port))
                        .flatMap(port -> Stream.ofNullable(c.resolve(port)))
                        .filter(port -> port > 0)
                        .toList())
                .toList();
        return ports.contains(List.<Integer>of())
                ? Set.of()
                : ports.stream().flatMap(List::stream).collect(Collectors.toSet());
    }

    /** Whoever asks about one backend does not see the row of the other, which stops them both. */
    private Optional<Diagnosis> stalled() {
        return snapshot.settings().task() == Settings.Task.EXPLAIN
                ? IngressSyncErrors.of(snapshot, backend)
                : Optional.empty();
    }

    /** In a cluster the pods are asked instead. A mesh adds its own ports to them later. */
    private boolean undeclared(int port) {
        return snapshot.files()
                && !backend.pods().isEmpty()
                && port != 15020
                && port != 15021
                && backend.pods().stream().allMatch(pod -> ServiceLints.undeclared(pod, port));
    }

    private Optional<Diagnosis> appProtocol() {
        String written = backend.port().appProtocol();
        return backend.gateway()
                        && backend.protocol().tls()
                        && !written.equals(backend.protocol().name())
                ? Optional.of(new Diagnosis(
                        Reason.APP_PROTOCOLS_INVALID,
                        "appProtocol is %s. GKE documents it only in capitals, and may speak plain HTTP to the port."
                                .formatted(written),
                        Fixes.speak(backend, backend.protocol().name())))
                : Optional.empty();
    }

    private Optional<Diagnosis> bridge() {
        return Optional.ofNullable(backend.setting("bridge"))
                .map(String::strip)
                .filter(value -> !value.equalsIgnoreCase("false")
                        && !GkeDefaults.created(backend).withPath(value).wellFormed())
                .map(value -> new Diagnosis(
                        Reason.OVERRIDE_INVALID,
                        "%sbridge is \"%s\", which is no path, so no rollout gets a bridge."
                                .formatted(Names.PREFIX, Text.shorten(value, 60)),
                        "Name a path that starts with a slash, or remove the annotation."));
    }

    private Optional<Diagnosis> accepted() {
        Set<String> named = backend.service().accepted(backend.port());
        List<String> reasons = named.isEmpty()
                ? List.of()
                : Arrays.stream(Reason.values()).map(Reason::toString).toList();
        return named.stream()
                .filter(name -> !reasons.contains(name))
                .sorted()
                .findFirst()
                .map(name -> Text.shorten(name, 60))
                .map(name -> new Diagnosis(
                        Reason.OVERRIDE_INVALID,
                        "%saccept names \"%s\", which is no reason.".formatted(Names.PREFIX, name),
                        Typos.nearest(name, reasons)
                                .map(meant -> "Write " + meant + ".")
                                .orElse("Name reasons as a report spells them.")));
    }
}
