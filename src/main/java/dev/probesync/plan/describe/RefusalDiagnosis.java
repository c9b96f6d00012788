package dev.probesync.plan.describe;

import dev.probesync.model.Check;
import dev.probesync.model.CheckSpec;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Health;
import dev.probesync.model.Names;
import dev.probesync.model.Reason;
import dev.probesync.model.State;
import dev.probesync.model.Text;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.lint.IngressSyncErrors;
import dev.probesync.plan.lint.ServiceLints;
import dev.probesync.plan.resolve.ConfigObjects;
import dev.probesync.plan.select.BackendState;
import dev.probesync.plan.select.Gate;
import dev.probesync.plan.select.Move;
import dev.probesync.plan.select.Reachability;
import java.time.Duration;
import java.util.function.Function;

/** Why the gate refuses a check. */
public final class RefusalDiagnosis {
    public static final String NODE_PORT_CAVEAT =
            "That port is a nodePort: it must change if the Service moves to a NEG, which the daemon does by itself.";

    private RefusalDiagnosis() {}

    public static Description of(Gate.Refusal refusal) {
        Move move = refusal.move();
        BackendState s = move.state();
        Check to = move.to();
        String force = "run probesync repair --force " + s.backend().ref() + ".";
        String should = "The check should be " + to;
        Function<Diagnosis, Description> leave = why -> FailureDiagnosis.leave(move.survey(), why);
        return switch (refusal.rule()) {
            // An edit is only worth printing if it would help.
            case UNWRITABLE -> leave.apply(s.failing() && s.ask(to).allFailed() ? rejection(s, to) : unwritable(move));
            case REFUSED_BY_API ->
                Description.blocked(new Diagnosis(
                        Reason.WRITE_REFUSED,
                        "The write of %s was refused: %s"
                                .formatted(
                                        to,
                                        s.history()
                                                .entry(to)
                                                .setback()
                                                .orElseThrow()
                                                .message()),
                        "Change the probe or override it, or remove the cause and " + force));
            case SERVING_PORT_CLOSED -> FailureDiagnosis.closedPort(move.survey());
            case PASSES_UNREADY_PODS ->
                !move.survey().refusing().isEmpty()
                        ? FailureDiagnosis.closedPort(move.survey())
                        : leave.apply(new Diagnosis(
                                Reason.PASSES_UNREADY_PODS,
                                "The probe calls for %s, which has passed on pods that were not ready, and would send them traffic."
                                        .formatted(to),
                                "Make that path fail in every revision while a pod is not ready."));
            case FAILED_BEFORE ->
                Description.blocked(new Diagnosis(
                        Reason.RESTORED,
                        "The load balancer found endpoints unhealthy under %s, although probesync did not see them fail it. The check is %s."
                                .formatted(to, s.declared()),
                        "Find what keeps Google's probers from a 200 there, and then " + force));
            case UNFAITHFUL_BRIDGE ->
                Description.of(
                        State.PENDING,
                        new Diagnosis(
                                Reason.ROLLOUT_IN_PROGRESS,
                                to + " has not been seen to fail while a pod is not ready."));
            case NOT_HTTP -> leave.apply(ProbeDiagnosis.notHttp(s));
            case PODS_FAIL ->
                s.ask(to).anyFailed()
                        ? leave.apply(rejection(s, to))
                        : FailureDiagnosis.leave(move.survey(), Advice.cannotVerify(s, to));
            case CHECK_SHARED ->
                leave.apply(new Diagnosis(
                        Reason.CHECK_SHARED,
                        should
                                + ", but backend service %s uses it too, for endpoints that probesync cannot ask."
                                        .formatted(move.otherUsers()
                                                .getFirst()
                                                .id()
                                                .name()),
                        "Give that backend service a health check of its own."));
            case ONLY_FAILING ->
                Description.skipped(
                        Reason.NOT_FAILING, "The check differs from the probe, but works, and --only-failing is set.");
            case PORT_NOT_FOLLOWED ->
                leave.apply(new Diagnosis(
                        Reason.PORT_NOT_FOLLOWED,
                        "The probe is on another port (%s). The check on the serving port is not seen to fail, and moving it would make the backend depend on a generated object."
                                .formatted(to),
                        "To follow the probe anyway, annotate the Service with " + Names.PREFIX
                                + "follow-port: \"true\"."));
            case LINT ->
                Description.blocked(
                        ServiceLints.of(s.snapshot(), s.backend()).orElseThrow().diagnosis());
            case DROPS_PODS ->
                s.snapshot().files()
                        ? leave.apply(conflict(s, "No one check suits them all."))
                        : dropsPods(move, force);
            case UNVERIFIED ->
                s.health() == Health.UNHEALTHY && move.survey().starting()
                        ? FailureDiagnosis.starting()
                        : Description.blocked(Advice.cannotVerify(s, to));
            case UNSTEADY ->
                leave.apply(new Diagnosis(
                        Reason.PROBE_UNSTEADY,
                        should
                                + ", but the pods do not answer it with 200 every time. It is written once it has been clean for ten minutes.",
                        "Make it answer 200 whenever the pod is ready."));
            case UNREACHABLE ->
                Description.blocked(
                        FailureDiagnosis.of(Reachability.obstacle(s, to).orElseThrow(), s)
                                .and("The check should move there, and stays until it can."));
            case CLOSES_OLD_PORT ->
                leave.apply(new Diagnosis(
                        Reason.PORT_IN_USE,
                        should
                                + ", but GKE may close port %d in the firewall before it moves the check, and no check on the serving port works meanwhile."
                                        .formatted(s.live().port()),
                        "To accept a short outage, " + force));
            case INGRESS_STALLED ->
                Description.blocked(IngressSyncErrors.of(s.snapshot(), s.backend())
                                .orElseThrow()
                                .and(should + "."))
                        .again(Duration.ofSeconds(30));
            case UNWATCHED -> Description.blocked(unwatched(s, should + ". It works as it is, and ", to));
            case OTHER_CHECK_DISAGREES -> leave.apply(DeliveryDiagnosis.disagreement(s.backend()));
        };
    }

    static Diagnosis unwritable(Move move) {
        BackendState s = move.state();
        CheckSpec aimed =
                ConfigObjects.spec(s.snapshot().cluster(), s.backend()).aimedAt(move.to());
        CheckSpec block = s.backend().gateway()
                ? CheckSpec.of(move.to())
                : move.to().timings().equals(s.declared().timings())
                        ? aimed
                        : aimed.withTimings(move.to().timings());
        return DeliveryDiagnosis.refused(
                s.snapshot(), s.backend(), s.delivery().toward(move.to()).action(), block);
    }

    private static Diagnosis rejection(BackendState s, Check to) {
        return s.desired()
                .flatMap(DesiredCheck::check)
                .filter(wanted -> wanted.host() != null && !wanted.sameHost(to))
                .map(wanted -> DeliveryDiagnosis.hostNotSettable(s.backend(), wanted)
                        .and("Without it, " + s.ask(to).failure() + "."))
                .orElseGet(() -> Advice.rejected(s, to, s.ask(to)));
    }

    private static Diagnosis unwatched(BackendState s, String works, Check to) {
        long minutes = s.settings().timeToConfirm(to.timings()).plusMinutes(2).toMinutes();
        return s.snapshot().durable()
                ? new Diagnosis(
                        Reason.CANNOT_WATCH,
                        works + "this run would end before a failure could show.",
                        "Run probesync repair --timeout %dm %s, or the daemon."
                                .formatted(minutes, s.backend().ref()))
                : new Diagnosis(
                        Reason.CANNOT_WATCH,
                        works + "the record of the old check would be lost with this pod.",
                        "Install the HealthCheckSync CRD.");
    }

    private static Description dropsPods(Move move, String force) {
        BackendState s = move.state();
        String calls = "The newest revision calls for " + move.to();
        String quickWays = "To go faster, serve both paths in the new revision, or " + force;
        long dropped = move.before().passing().stream()
                .filter(pod -> !move.after().passing().contains(pod))
                .count();
        return switch (move.rolloutRule()) {
            case DROPS_OWN_PODS ->
                Description.blocked(new Diagnosis(
                                Reason.PROBE_REJECTED,
                                "The check should be %s, but %s, although they pass the current one."
                                        .formatted(move.to(), s.ask(move.to()).failure()),
                                "Make every pod answer it with 200."))
                        .again(Duration.ofSeconds(15));
            case HELD ->
                Description.pending(
                        new Diagnosis(
                                Reason.ROLLOUT_PAUSED,
                                calls + ", which older pods fail, and the rollout is paused, partitioned or a canary.",
                                "Resume or promote it. " + quickWays),
                        4);
            case NO_HURRY ->
                Description.of(
                        State.PENDING,
                        new Diagnosis(
                                Reason.ROLLOUT_IN_PROGRESS,
                                calls
                                        + ", which older pods fail. No readiness gate is waiting for it, so the check stays while they serve."));
            case MORE_COMING, BELOW_HALF -> RolloutDiagnosis.waiting(move, quickWays);
            default ->
                Description.blocked(
                        conflict(s, "Switching would take " + Text.count(dropped, "working pod") + " out of service."));
        };
    }

    static Diagnosis conflict(BackendState s, String effect) {
        DesiredCheck own = s.desired().orElseThrow();
        String others = s.rollout().usable().stream()
                .filter(other -> !other.same(own))
                .findFirst()
                .flatMap(DesiredCheck::check)
                .map(check -> "call for " + check)
                .orElse("have no probe that says so");
        return new Diagnosis(
                Reason.PODS_DISAGREE,
                "Workloads behind this Service disagree: some call for %s and others %s. %s"
                        .formatted(own.check().orElseThrow(), others, effect),
                "Serve one path in all of them and probe it, or name it in the Service annotation " + Names.PREFIX
                        + "path.");
    }
}
