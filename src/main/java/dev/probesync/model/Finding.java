package dev.probesync.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result for one Service port and health check.
 *
 * @param port null if an Ingress names a port that does not exist
 * @param backend null if the Service or its port is missing
 * @param recheck how soon it is worth looking again although nothing in the cluster changes
 */
public record Finding(
        Ref service,
        @Nullable Integer port,
        List<Resource> frontends,
        @Nullable Backend backend,
        State state,
        Diagnosis diagnosis,
        List<Write> writes,
        Facts facts,
        @Nullable Duration recheck) {

    public static final Comparator<Finding> PROBLEMS_FIRST = Comparator.comparing(Finding::state)
            .thenComparing(f -> f.facts.health() != Health.UNHEALTHY)
            .thenComparing(Finding::service)
            .thenComparing(f -> requireNonNullElse(f.port, 0));

    /**
     * What was seen on the way to the result.
     *
     * @param config the BackendConfig or HealthCheckPolicy that governs the check
     * @param container the one that serves the port
     * @param reach what the firewall and the NetworkPolicies do to the probers; empty unless {@code explain} asked
     */
    public record Facts(
            @Nullable Check current,
            @Nullable Check desired,
            Health health,
            ProbeResults toCurrent,
            ProbeResults toDesired,
            @Nullable Resource config,
            @Nullable Container container,

            String reach) {
        public static final Facts NONE =
                new Facts(null, null, Health.UNKNOWN, ProbeResults.NONE, ProbeResults.NONE, null, null, "");

        /** Whether the pods were asked and reached. */
        public boolean verified() {
            return toDesired.all().isEmpty() ? toCurrent.verified() : toDesired.verified();
        }

        /** Whether the pods were asked and not reached. */
        public boolean blind() {
            return !verified() && !(toCurrent.all().isEmpty() && toDesired.all().isEmpty());
        }
    }

    /** For a Service port that leads to no backend. */
    public static Finding without(
            Ref service, @Nullable Integer port, List<Resource> frontends, State state, Diagnosis diagnosis) {
        return new Finding(service, port, frontends, null, state, diagnosis, List.of(), Facts.NONE, null);
    }

    public Reason reason() {
        return diagnosis.reason();
    }

    public Finding instead(State otherState, Diagnosis other, @Nullable Duration otherRecheck) {
        return new Finding(service, port, frontends, backend, otherState, other, writes, facts, otherRecheck);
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
        if (facts.health() == Health.UNHEALTHY || (state == State.BLOCKED && failsThoughSynced())) {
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
                        || reason() == Reason.CHECK_FAILING
                        || reason() == Reason.TARGET_PORT_CLOSED
                        || reason() == Reason.PROBE_REJECTED
                        || reason() == Reason.MESH_REFUSES);
    }

    private Condition because(String type, Condition.Status status) {
        return new Condition(type, status, reason().toString(), label() + ": " + diagnosis.message(), null);
    }
}
