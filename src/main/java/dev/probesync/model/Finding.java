package dev.probesync.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The result for one Service port and health check.
 *
 * @param port null if an Ingress names a port that does not exist
 * @param backend null if the Service or its port is missing
 * @param cautions what is likely, but not certain, to be wrong
 * @param accepted the reasons that the Service says need no attention
 * @param recheck how soon it is worth looking again although nothing in the cluster changes
 */
public record Finding(
        Ref service,
        @Nullable Integer port,
        List<Resource> frontends,
        @Nullable Backend backend,
        State state,
        Diagnosis diagnosis,
        List<Diagnosis> cautions,
        Set<String> accepted,
        List<Write> writes,
        Facts facts,
        @Nullable Duration recheck) {

    public static final Comparator<Finding> PROBLEMS_FIRST = Comparator.comparing((Finding f) -> !f.down())
            .thenComparing(Finding::state)
            .thenComparing(Finding::service)
            .thenComparing(f -> requireNonNullElse(f.port, 0));

    /**
     * What was seen on the way to the result.
     *
     * @param config the BackendConfig or HealthCheckPolicy that governs the check
     * @param container the one that serves the port
     * @param endpoints null unless the load balancer was asked
     */
    public record Facts(
            @Nullable Check current,
            @Nullable Check desired,
            Health health,
            @Nullable EndpointHealth endpoints,
            ProbeResults toCurrent,
            ProbeResults toDesired,
            @Nullable Resource config,
            @Nullable Container container,
            Detail detail) {
        public static final Facts NONE = new Facts(
                null, null, Health.UNKNOWN, null, ProbeResults.NONE, ProbeResults.NONE, null, null, Detail.NONE);

        /** Whether the pods were asked and reached. */
        public boolean verified() {
            return toDesired.all().isEmpty() ? toCurrent.verified() : toDesired.verified();
        }

        /** Whether the pods were asked and not reached. */
        public boolean blind() {
            return !verified() && !(toCurrent.all().isEmpty() && toDesired.all().isEmpty());
        }
    }

    /** How many endpoints are healthy, of those that there should be. */
    public record Count(int healthy, int total) {
        @Override
        public String toString() {
            return healthy + "/" + total;
        }
    }

    /** For a Service port that leads to no backend. */
    public static Finding without(
            Ref service, @Nullable Integer port, List<Resource> frontends, State state, Diagnosis diagnosis) {
        return new Finding(
                service, port, frontends, null, state, diagnosis, List.of(), Set.of(), List.of(), Facts.NONE, null);
    }

    public Reason reason() {
        return diagnosis.reason();
    }

    public Finding instead(State otherState, Diagnosis other, @Nullable Duration otherRecheck) {
        return new Finding(
                service, port, frontends, backend, otherState, other, cautions, accepted, writes, facts, otherRecheck);
    }

    public Finding with(List<Diagnosis> otherCautions, Set<String> otherAccepted, List<Write> otherWrites) {
        return new Finding(
                service,
                port,
                frontends,
                backend,
                state,
                diagnosis,
                otherCautions,
                otherAccepted,
                otherWrites,
                facts,
                recheck);
    }

    /** Whether requests for it fail, and nobody has asked for that. */
    public boolean down() {
        return !state.settled()
                && (facts.health() == Health.UNHEALTHY
                        || reason() == Reason.TARGET_PORT_CLOSED
                        || (backend == null && state == State.BLOCKED));
    }

    /** A read that failed shows nothing that could be accepted. */
    public boolean accepts(Diagnosis which) {
        return state != State.UNKNOWN && accepted.contains(which.reason().toString());
    }

    /** Behind a NEG it counts pods, also those that have no address yet. Behind instance groups it counts nodes. */
    public Optional<Count> count() {
        EndpointHealth endpoints = facts.endpoints();
        if (backend == null || endpoints == null) {
            return Optional.empty();
        }
        List<Pod> pods =
                backend.pods().stream().filter(pod -> !pod.terminating()).toList();
        return Optional.of(
                backend.neg() && !backend.service().selector().isEmpty()
                        ? new Count(
                                (int) pods.stream()
                                        .filter(pod -> endpoints.healthy().contains(pod.ip()))
                                        .count(),
                                pods.size())
                        : new Count(
                                endpoints.healthy().size(),
                                endpoints.healthy().size()
                                        + endpoints.unhealthy().size()));
    }

    public @Nullable HealthCheck healthCheck() {
        return backend == null ? null : backend.healthCheck();
    }

    /** Such as "shop/web:80". */
    public String label() {
        return Text.plain(service + (port == null ? "" : ":" + port));
    }

    public static String label(Resource frontend) {
        return (frontend instanceof Ingress ? "Ingress/" : "HTTPRoute/") + frontend.name();
    }

    /** The place in the manifests to edit. */
    public @Nullable Source source() {
        Source frontend =
                frontends.isEmpty() ? null : frontends.getFirst().meta().source();
        if (backend == null || reason().link() == Link.FRONTEND) {
            return frontend;
        }
        if (reason().link() == Link.CONFIG && facts.config() != null) {
            return facts.config().meta().source();
        }
        boolean aboutProbe = reason().link() == Link.PROBE || reason().link() == Link.CHECK;
        return aboutProbe && facts.container() != null
                ? facts.container().source()
                : backend.service().meta().source();
    }

    public Condition synced() {
        Condition.Status status = switch (state) {
            case IN_SYNC, SKIPPED -> Condition.Status.TRUE;
            case DRIFTED -> Condition.Status.FALSE;
            case BLOCKED -> failsThoughSynced() ? Condition.Status.TRUE : Condition.Status.FALSE;
            case PENDING -> reason() == Reason.CONFIRMING ? Condition.Status.TRUE : Condition.Status.UNKNOWN;
            case UNKNOWN -> Condition.Status.UNKNOWN;
        };
        return because("Synced", status);
    }

    public Condition healthy() {
        if (reason() == Reason.CONFIRMING || state == State.UNKNOWN) {
            return because("Healthy", Condition.Status.UNKNOWN);
        }
        if (down() || facts.health() == Health.UNHEALTHY || (state == State.BLOCKED && failsThoughSynced())) {
            return because("Healthy", Condition.Status.FALSE);
        }
        if (facts.health() == Health.HEALTHY && reason() != Reason.NO_PODS) {
            return new Condition(
                    "Healthy", Condition.Status.TRUE, "Healthy", "The load balancer has a healthy endpoint.", null);
        }
        return reason() == Reason.NO_PODS
                ? because("Healthy", Condition.Status.UNKNOWN)
                : new Condition(
                        "Healthy",
                        Condition.Status.UNKNOWN,
                        "HealthUnknown",
                        "The load balancer has not reported on " + label() + ".",
                        null);
    }

    private boolean failsThoughSynced() {
        return facts.current() != null
                && facts.current().equals(facts.desired())
                && (reason().link() == Link.FIREWALL
                        || reason() == Reason.PODS_NOT_READY
                        || reason() == Reason.NO_ENDPOINTS
                        || reason() == Reason.CHECK_FAILING
                        || reason() == Reason.TARGET_PORT_CLOSED
                        || reason() == Reason.PROBE_REJECTED
                        || reason() == Reason.MESH_REFUSES);
    }

    private Condition because(String type, Condition.Status status) {
        return new Condition(type, status, reason().toString(), label() + ": " + diagnosis.message(), null);
    }
}
