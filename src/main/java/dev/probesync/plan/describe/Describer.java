package dev.probesync.plan.describe;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Health;
import dev.probesync.model.Names;
import dev.probesync.model.Reason;
import dev.probesync.model.State;
import dev.probesync.plan.deliver.Next;
import dev.probesync.plan.deliver.Next.Action;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.lint.Fault;
import dev.probesync.plan.lint.ServiceLints;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.observe.Snapshot;
import dev.probesync.plan.select.BackendState;
import dev.probesync.plan.select.Decision;
import dev.probesync.plan.select.Decision.Basis;
import dev.probesync.plan.select.Gate;
import dev.probesync.plan.select.Move;
import dev.probesync.plan.select.Reachability;
import dev.probesync.plan.select.Rule;
import dev.probesync.plan.select.Survey;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;

/** Puts a decision and its next write into a state and words. What is being done comes before what is wrong. */
public record Describer(Survey survey, Decision decision, Next next) {
    public Description describe() {
        BackendState s = survey.state();
        Optional<Description> lint = lint(
                s.snapshot(),
                s.backend(),
                fault -> fault.effect() == Fault.Effect.LIKELY_WRONG
                        && s.live().equals(s.declared())
                        && !s.snapshot().files()
                        && s.evidence()
                                        .health(requireNonNull(s.backend().backendService()))
                                        .summary()
                                == Health.HEALTHY);
        PodsDiagnosis pods = new PodsDiagnosis(s.snapshot(), s.evidence(), s.backend());
        return DeliveryDiagnosis.upkeep(s.snapshot(), s.backend(), next)
                .or(() -> leftOut(s.backend()))
                .or(this::isolated)
                .or(() -> next.writes().isEmpty() ? Optional.empty() : Optional.of(writing(lint)))
                .or(this::undoing)
                .or(() -> pods.none()
                        .filter(none -> lint.isEmpty() || !none.state().settled())
                        .map(none -> lint.map(other -> none.caution(other.diagnosis()))
                                .orElse(none)))
                .or(() -> decision.awaitsPods() ? Optional.empty() : confirming())
                .or(() -> lint)
                .orElseGet(() -> serving(standing(), pods));
    }

    /** A backend whose check needs nothing is fine only if it serves. */
    private Description serving(Description ofCheck, PodsDiagnosis pods) {
        EndpointsDiagnosis endpoints = new EndpointsDiagnosis(survey);
        if (!ofCheck.state().settled()) {
            return ofCheck.state() == State.BLOCKED ? endpoints.cannotConnect().orElse(ofCheck) : ofCheck;
        }
        Description description = endpoints.unless(ofCheck);
        return description.state().settled() ? pods.some(description) : description;
    }

    /** In a cluster, the load balancer shows whether a NetworkPolicy is enforced. Manifests have only the policy. */
    private Optional<Description> isolated() {
        BackendState s = survey.state();
        return s.snapshot().files()
                ? Reachability.obstacle(s, decision.target())
                        .map(obstacle -> Description.blocked(FailureDiagnosis.of(obstacle, s)))
                : Optional.empty();
    }

    public static Description otherWriter(Check to) {
        return Description.pending(
                new Diagnosis(Reason.OTHER_WRITER, "Another probesync process is changing this check to " + to + "."),
                1);
    }

    static Optional<Description> leftOut(Backend backend) {
        return Optional.of(backend)
                .filter(Backend::leftOut)
                .map(out -> out.flag("ignore")
                        ? Description.skipped(Reason.IGNORED, "The Service is annotated " + Names.PREFIX + "ignore.")
                        : Description.skipped(Reason.MANAGED_BY_GKE, "This is GKE's own default backend."));
    }

    static Optional<Description> lint(Snapshot snapshot, Backend backend, Predicate<Fault> worksAnyway) {
        return ServiceLints.of(snapshot, backend)
                .filter(fault -> !backend.leftOut() && !worksAnyway.test(fault))
                .map(fault -> fault.diagnosis().reason() == Reason.NOT_IN_INPUT
                        ? Description.uncertain(fault.diagnosis())
                        : Description.blocked(
                                fault.effect() == Fault.Effect.STOPS_INGRESS
                                        ? fault.diagnosis().and("That stops the whole Ingress from syncing.")
                                        : fault.diagnosis()));
    }

    private Description writing(Optional<Description> lint) {
        BackendState s = survey.state();
        Check to = decision.target();
        Diagnosis why = switch (decision.basis()) {
            case PROBE -> following(s, to);
            case PIN ->
                contested()
                        ? new Diagnosis(
                                Reason.PATH_STRANDED,
                                "Something keeps taking back probesync's change, so the check goes back to " + to
                                        + ", which it had before.")
                        : new Diagnosis(Reason.UNDONE, "The check goes back to " + to + ".");
            case BRIDGE -> RolloutDiagnosis.bridging(s, to);
            case ABANDONED ->
                new Diagnosis(
                        Reason.RESTORED,
                        "This run is ending before the change is confirmed, so the check goes back to " + to + ".");
            default -> fallingBack(s, to);
        };
        if (next.writesObject() && to.port() != null && !s.backend().neg()) {
            why = why.and(RefusalDiagnosis.NODE_PORT_CAVEAT);
        }
        return Description.drifted(lint.map(other -> other.diagnosis().message())
                .map(why::and)
                .orElse(why)
                .withFix(
                        s.snapshot().files()
                                ? "Commit what probesync emit prints for the same files."
                                : "Run probesync repair " + s.backend().ref() + "."));
    }

    private static Diagnosis following(BackendState s, Check to) {
        Diagnosis why = ProbeDiagnosis.of(s);
        if (to.equals(s.live())) {
            why = new Diagnosis(
                    why.reason(), "The check is right for now, but GKE is about to change it to " + s.declared() + ".");
        } else if (to.withTimings(s.live().timings()).equals(s.live())) {
            why = new Diagnosis(
                    Reason.TIMINGS_DIFFER,
                    "The probe's timings are %s; the check's are %s."
                            .formatted(to.timings(), s.live().timings()));
        }
        if (s.liveResults().anyFailed()) {
            why = why.and(
                    "Asked for %s, %s.".formatted(s.live(), s.liveResults().failure()));
        } else if (s.snapshot().files() && !to.sameTarget(s.live())) {
            why = why.and("GKE would check %s and not %s.".formatted(s.live(), to));
        }
        return s.snapshot().files() || s.ask(to).verified()
                ? why
                : why.and("No pod could be asked for " + to + ", so it is not verified.");
    }

    private Diagnosis fallingBack(BackendState s, Check to) {
        if (to.equals(s.live())) {
            return new Diagnosis(
                    Reason.FALLBACK,
                    "GKE is about to change the check to %s, under which fewer pods would serve, so it stays at %s."
                            .formatted(s.declared(), to));
        }
        if (s.history().entry(s.live()).failed(CheckHistory.Setback.Cause.UNHEALTHY) && s.changed()) {
            return new Diagnosis(
                    Reason.RESTORED,
                    "The load balancer finds endpoints unhealthy under %s, so the check goes back to %s."
                            .formatted(s.live(), to));
        }
        String trouble = s.liveResults().anyFailed()
                ? "Asked for %s, %s.".formatted(s.live(), s.liveResults().failure())
                : survey.cannotServe().isEmpty()
                        ? "The check cannot stay at " + s.live() + "."
                        : s.live() + " sends traffic to pods that cannot serve.";
        boolean stranded = s.live().port() == null
                && s.history().entries().stream()
                        .anyMatch(e -> e.check().port() != null
                                && e.check().path().equals(s.live().path()));
        return stranded
                ? new Diagnosis(
                        Reason.PATH_STRANDED,
                        "GKE has left a management path on the serving port. " + trouble + " The check goes back to "
                                + to + ".")
                : new Diagnosis(
                        Reason.FALLBACK,
                        trouble
                                + (decision.basis() == Basis.LAST_RESORT
                                        ? " No check is known to work, so " + to + " is tried."
                                        : " The check falls back to " + to + "."));
    }

    private boolean contested() {
        return survey.state()
                .history()
                .pin()
                .filter(pin -> pin.cause() == CheckHistory.Pin.By.CONTESTED)
                .isPresent();
    }

    private Optional<Description> undoing() {
        BackendState s = survey.state();
        if (s.settings().task() != Settings.Task.UNDO) {
            return Optional.empty();
        }
        return Optional.of(decision.refusal()
                .map(refusal -> refusal.rule() == Rule.ONLY_FAILING
                        ? Description.skipped(Reason.NOT_FAILING, "The backend works, and --only-failing is set.")
                        : Description.blocked(undoRefused(refusal)))
                .orElseGet(() -> {
                    if (decision.basis() != Basis.PIN) {
                        return Description.skipped(Reason.NOTHING_TO_UNDO, "No change to this check is on record.");
                    }
                    return next.action() == Action.WAIT
                            ? awaitCheck()
                            : Description.skipped(
                                    Reason.UNDONE,
                                    "The check is back at %s, and stays until the probe changes."
                                            .formatted(decision.target()));
                }));
    }

    private static Diagnosis undoRefused(Gate.Refusal refusal) {
        Move move = refusal.move();
        String problem = switch (refusal.rule()) {
            case UNVERIFIED -> "cannot be shown to work: the pods cannot be asked";
            case PODS_FAIL -> "fails: " + move.state().ask(move.to()).failure();
            default -> "would leave the backend worse off";
        };
        return refusal.rule() == Rule.UNWRITABLE
                ? RefusalDiagnosis.unwritable(move)
                : new Diagnosis(
                        Reason.UNDO_REFUSED,
                        "The earlier check, %s, %s.".formatted(move.to(), problem),
                        "Add --force to restore it all the same.");
    }

    /** A backend that worked may only not have noticed yet. One that was down can be healthy only through the new check. */
    private Optional<Description> confirming() {
        BackendState s = survey.state();
        boolean shown = survey.canServe().isEmpty()
                || (!s.watched() && survey.verdicts().isEmpty())
                || survey.verdicts().containsValue(Survey.Verdict.HEALTHY)
                || survey.canServe().stream()
                        .allMatch(pod -> survey.verdict(pod).settled());
        return s.trialOf(s.live())
                .filter(write -> write.purpose() != CheckHistory.Purpose.UNDO
                        && next.action() != Action.WAIT
                        && !survey.blocked()
                        && (write.atRisk() || !shown))
                .map(write -> Description.pending(
                        new Diagnosis(
                                Reason.CONFIRMING,
                                "The check is now " + write.to() + ". "
                                        + (write.atRisk()
                                                ? "If the backend does not stay healthy under it, " + write.from()
                                                        + " is restored."
                                                : "Waiting for a healthy endpoint.")),
                        write.atRisk() ? 10 : 5));
    }

    /** Polls less often the longer GKE takes: it can be half an hour. */
    private Description awaitCheck() {
        BackendState s = survey.state();
        long waited = s.history()
                .write()
                .map(w -> Duration.between(w.at(), s.snapshot().now()).toSeconds())
                .orElse(100L);
        Diagnosis waiting =
                new Diagnosis(Reason.WAITING_FOR_GKE, "GKE has yet to move the check to " + decision.target() + ".");
        return DeliveryDiagnosis.awaitGke(s.snapshot(), s.backend(), waiting, (int) Math.clamp(waited / 5, 1, 10));
    }

    private Description standing() {
        BackendState s = survey.state();
        if (next.action() == Action.WAIT
                && s.managed()
                && s.history().write().filter(CheckHistory.LastWrite::open).isPresent()) {
            return awaitCheck();
        }
        if (s.desired().isEmpty()) {
            return FailureDiagnosis.leave(
                    survey,
                    new Diagnosis(Reason.NO_PODS, "The Service has no selector, so there is no probe to follow."));
        }
        if (!s.managed()) {
            return FailureDiagnosis.leave(
                    survey,
                    s.ownedByGke()
                            ? new Diagnosis(
                                    Reason.MANAGED_BY_GKE,
                                    "The Service uses GKE's transparent health checker, which owns the check.")
                            : new Diagnosis(
                                    Reason.CHECK_TUNED,
                                    "The check expects a response body or sends a PROXY header, so someone has tuned it.",
                                    "Edit it by hand, or clear those fields to hand it to probesync."));
        }
        if (decision.basis() == Basis.PIN && !s.wanted().equals(Optional.of(s.live()))) {
            return contested()
                    ? Description.blocked(DeliveryDiagnosis.reverted(s.backend()))
                    : FailureDiagnosis.leave(
                            survey,
                            new Diagnosis(
                                    Reason.UNDONE,
                                    "The last change was undone.",
                                    "It stays so until the probe changes, or you run probesync repair --force "
                                            + s.backend().ref() + "."));
        }
        if (decision.basis() == Basis.BRIDGE
                && decision.refusal()
                        .filter(refusal -> refusal.rule() == Rule.DROPS_PODS)
                        .isPresent()) {
            return Description.pending(RolloutDiagnosis.bridging(s, decision.target()), 10);
        }
        return decision.refusal()
                .map(RefusalDiagnosis::of)
                .orElseGet(() -> s.desired()
                        .flatMap(DesiredCheck::check)
                        .map(this::admitted)
                        .orElseGet(() -> FailureDiagnosis.leave(survey, ProbeDiagnosis.of(s))));
    }

    /** The gate has nothing against the probe's check. */
    private Description admitted(Check probed) {
        BackendState s = survey.state();
        if (next.action() == Action.WAIT) {
            return awaitCheck();
        }
        if (!s.wanted().equals(Optional.of(s.live()))) {
            return FailureDiagnosis.leave(
                    survey,
                    new Diagnosis(
                            Reason.FALLBACK,
                            "The probe calls for %s, but more pods serve under %s.".formatted(probed, s.live()),
                            "Make every pod answer the probe's path with 200."));
        }
        return probed.host() == null || s.live().sameHost(probed)
                ? FailureDiagnosis.inSync(survey)
                : FailureDiagnosis.leave(survey, DeliveryDiagnosis.hostNotSettable(s.backend(), probed));
    }
}
