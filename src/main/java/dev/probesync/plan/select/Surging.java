package dev.probesync.plan.select;

import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Pod;
import dev.probesync.model.Ref;
import dev.probesync.model.Workload;
import dev.probesync.model.Write;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Under {@code maxSurge: 100%} the readiness gate holds a whole new set of pods, and the check can switch to it without
 * losing an endpoint.
 */
public final class Surging {
    public static final String WHOLE_SET = "100%";

    /** A GitOps tool that takes the patch back this often has won. */
    private static final int MOST_ATTEMPTS = 3;

    /** A pod that is not ready by now may be unschedulable or broken, and the rollout cannot wait for it. */
    private static final Duration ON_ITS_WAY = Duration.ofMinutes(5);

    /** For the Deployment's controller to create the pods. */
    private static final Duration CREATION = Duration.ofSeconds(20);

    /** The record to save, and the write that follows it, if any. */
    public record Progress(Optional<CheckHistory.Surge> surge, Optional<Write.PatchDeployment> write) {}

    private Surging() {}

    /** Whether more pods that call for the check are starting. */
    static boolean morePodsComing(BackendState state, Check check) {
        return state.backend().pods().stream()
                .anyMatch(pod -> !state.backend().takesTraffic(pod)
                        && !pod.terminating()
                        && state.probedBy(pod, check)
                        && state.snapshot().within(pod.meta().created(), ON_ITS_WAY));
    }

    /** The Deployment whose rollout waits for the check, if a larger surge would give it more new pods. */
    public static Optional<Pod> stalled(BackendState state) {
        return state.pods().stream()
                .filter(pod -> state.backend().neg() && state.rollout().outgoing(pod))
                .map(Pod::owner)
                .filter(owner -> owner.kind().equals("Deployment"))
                .distinct()
                .flatMap(owner -> newPodOfTooFew(state, owner).stream())
                .findFirst();
    }

    private static Optional<Pod> newPodOfTooFew(BackendState state, Pod.Owner owner) {
        List<Pod> newer = state.backend().pods().stream()
                .filter(pod -> pod.owner().equals(owner)
                        && !pod.terminating()
                        && !state.rollout().outdated(pod))
                .toList();
        return state.evidence()
                .workload(state.backend().ref().namespace(), owner)
                .filter(workload -> !workload.maxSurge().isEmpty() && newer.size() < workload.replicas())
                .flatMap(_ -> newer.stream().findFirst());
    }

    /** Whether a surge is about to bring more pods, so that a switch would lose endpoints for nothing. */
    static boolean expected(BackendState state) {
        return begun(state).isPresent()
                || state.history()
                        .surge()
                        .filter(surge -> surge.active() && state.snapshot().within(surge.at(), CREATION))
                        .isPresent();
    }

    private static Optional<Progress> begun(BackendState state) {
        Snapshot snapshot = state.snapshot();
        boolean allowed =
                state.settings().surge() && snapshot.durable() && snapshot.now().isBefore(snapshot.deadline());
        return (allowed ? stalled(state) : Optional.<Pod>empty()).flatMap(pod -> {
            String before = state.evidence()
                    .workload(pod.ref().namespace(), pod.owner())
                    .orElseThrow()
                    .maxSurge();
            int attempts = state.history()
                    .surge()
                    .filter(surge -> surge.revision().equals(pod.revision()))
                    .map(CheckHistory.Surge::attempts)
                    .orElse(0);
            return Optional.of(new Progress(
                            Optional.of(new CheckHistory.Surge(
                                    pod.owner().name(), before, pod.revision(), snapshot.now(), attempts + 1, true)),
                            Optional.of(new Write.PatchDeployment(
                                    pod.ref().sibling(pod.owner().name()), WHOLE_SET))))
                    .filter(progress -> attempts < MOST_ATTEMPTS && !before.equals(WHOLE_SET));
        });
    }

    /** {@code waiting}: the probe's check is held back only for more new pods, and no bridge carries the rollout. */
    public static Progress next(BackendState state, boolean waiting) {
        Optional<CheckHistory.Surge> surge = state.history().surge();
        // Pods that have been created stay, so several Deployments can take turns.
        boolean othersTurn = waiting
                && surge.flatMap(s ->
                                stalled(state).filter(pod -> !pod.owner().name().equals(s.deployment())))
                        .isPresent();
        boolean needed = waiting
                && !othersTurn
                && state.snapshot().now().isBefore(state.snapshot().deadline());
        Progress ending =
                end(state.snapshot(), state.evidence(), state.backend().ref(), surge, needed);
        boolean running = state.backend().pods().stream()
                        .anyMatch(pod -> surge.filter(s -> s.revision().equals(pod.revision()))
                                .isPresent())
                && state.pods().stream().anyMatch(state.rollout()::outdated);
        return (waiting && ending.surge().filter(CheckHistory.Surge::active).isEmpty()
                        ? begun(state)
                        : Optional.<Progress>empty())
                .orElse(new Progress(ending.surge().filter(s -> s.active() || running), ending.write()));
    }

    /** Puts the strategy back once it is not needed, whichever process raised it, unless someone else has changed it since. */
    public static Progress end(
            Snapshot snapshot, Evidence evidence, Ref service, Optional<CheckHistory.Surge> surge, boolean needed) {
        return surge.filter(CheckHistory.Surge::active)
                .map(active -> {
                    Optional<Workload> raised = evidence.workload(
                                    service.namespace(), new Pod.Owner("Deployment", active.deployment()))
                            .filter(workload -> workload.maxSurge().equals(WHOLE_SET));
                    if (raised.isEmpty() || !active.maxSurge().matches("[0-9]{1,9}%?")) {
                        return new Progress(Optional.of(active.with(active.attempts(), false)), Optional.empty());
                    }
                    return needed && snapshot.within(active.at(), ON_ITS_WAY.plus(CREATION))
                            ? new Progress(surge, Optional.empty())
                            : new Progress(
                                    Optional.of(active.with(needed ? MOST_ATTEMPTS : active.attempts(), true)),
                                    Optional.of(new Write.PatchDeployment(
                                            service.sibling(active.deployment()), active.maxSurge())));
                })
                .orElse(new Progress(surge, Optional.empty()));
    }
}
