package dev.probesync.plan.select;

import dev.probesync.model.Pod;
import dev.probesync.plan.desired.RolloutTarget;
import java.util.List;

/**
 * When a check may cost working pods. Waiting for a rollout to end would deadlock: new pods are not Ready until the
 * check passes on them, and when the readiness gate gives up, it lets the outage in.
 */
public enum RolloutRule {
    KEEPS_PODS,
    /** The pods that it drops are being replaced, and it passes on at least half as many. */
    SWITCHES,
    DROPS_OWN_PODS,
    DROPS_OTHER_WORKLOAD,
    HELD,
    /** No readiness gate is waiting for it: the other check passes on the new pods too, or has let them in. */
    NO_HURRY,
    /** A switch would lose fewer pods in a moment. */
    MORE_COMING,
    BELOW_HALF;

    /** Judges a move from the check of {@code from} to that of {@code to}. */
    static RolloutRule of(Survey survey, Forecast from, Forecast to) {
        BackendState state = survey.state();
        RolloutTarget rollout = state.rollout();
        List<Pod> dropped = survey.canServe().stream()
                .filter(pod ->
                        from.passing().contains(pod.ref()) && !to.passing().contains(pod.ref()))
                .toList();
        if (dropped.isEmpty()) {
            return KEEPS_PODS;
        } else if (dropped.stream().anyMatch(pod -> state.probedBy(pod, to.check()))) {
            return DROPS_OWN_PODS;
        } else if (!dropped.stream().allMatch(rollout::outdated)) {
            return DROPS_OTHER_WORKLOAD;
        } else if (!dropped.stream().allMatch(rollout::outgoing)) {
            return HELD;
        } else if (staying(survey, to) <= staying(survey, from)
                || (to.passing().size() < from.passing().size() && !opensGate(survey, to))) {
            return NO_HURRY;
        }
        return 2 * to.passing().size() < from.passing().size() ? BELOW_HALF : SWITCHES;
    }

    /** Whether a pod that it passes on waits for its readiness gate, or may be about to. */
    private static boolean opensGate(Survey survey, Forecast forecast) {
        return !survey.state().backend().neg()
                || Surging.morePodsComing(survey.state(), forecast.check())
                || survey.canServe().stream()
                        .anyMatch(pod -> pod.gated() && forecast.passing().contains(pod.ref()));
    }

    /** How many of the pods that it passes on are not about to go. */
    static long staying(Survey survey, Forecast forecast) {
        return survey.canServe().stream()
                .filter(pod -> forecast.passing().contains(pod.ref())
                        && !survey.state().rollout().outgoing(pod))
                .count();
    }

    boolean allows() {
        return this == KEEPS_PODS || this == SWITCHES;
    }
}
