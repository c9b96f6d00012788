package dev.probesync.plan.select;

import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Pod;
import dev.probesync.model.Probe;
import dev.probesync.plan.observe.Evidence;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks on the serving port that might pass on both revisions of a rollout, so that it need never stall or switch. */
public final class Bridges {
    /** A pod that is not ready by now is not warming up, and is not worth asking every second. */
    private static final Duration LONGEST_WARM_UP = Duration.ofMinutes(10);

    private Bridges() {}

    /** In order of preference: the backend's first check, its other earlier ones, the liveness and startup paths, the root. */
    static List<Check> candidates(BackendState state) {
        String setting = state.backend().setting("bridge");
        Check base = state.live().on(state.backend().protocol(), null);
        if (setting != null) {
            return Stream.of(base.withPath(setting.strip()))
                    .filter(Check::wellFormed)
                    .toList();
        }
        List<Check> earlier = new ArrayList<>(state.history().entries().stream()
                .map(CheckHistory.Entry::check)
                .toList());
        Collections.rotate(earlier, 1);
        Stream<String> paths = state.rollout().byRevision().values().stream()
                .flatMap(desired -> desired.container().stream()
                        .flatMap(container -> container.others().stream()
                                .filter(probe -> probe.http()
                                        && Objects.equals(
                                                container.resolve(probe.port()),
                                                state.backend().podPort(base, desired.pod())))))
                .map(Probe::absolutePath)
                .sorted();
        return Stream.concat(
                        earlier.stream(), Stream.concat(paths, Stream.of("/")).map(base::withPath))
                .filter(check -> check.port() == null && check.type().http() && check.wellFormed())
                .map(state.delivery()::writable)
                .distinct()
                .toList();
    }

    /** Whether two revisions of a workload with different probes are running, and the check is neither's, nor the shadow check. */
    public static boolean isBridge(BackendState state, Check check) {
        return state.pods().stream().anyMatch(state.rollout()::outdated)
                && !check.equals(state.shadow())
                && state.backend().pods().stream().noneMatch(pod -> state.probedBy(pod, check));
    }

    /** The user answers for a bridge that they name. */
    static boolean named(BackendState state, Check check) {
        return state.backend().setting("bridge") != null && candidates(state).contains(check);
    }

    /**
     * Only the check keeps traffic from a pod that is not ready, so a bridge must have failed on a new pod for as long
     * as that pod's own probe did. A revision without a probe to follow gives nothing to compare with.
     */
    static boolean faithful(BackendState state, Check check) {
        boolean allowed = state.backend().setting("bridge") == null
                && check.port() == null
                && check.type().http();
        Map<String, List<Pod>> newRevisions = state.pods().stream()
                .filter(pod -> !state.rollout().outdated(pod)
                        && state.rollout().of(pod).check().isPresent())
                .filter(pod -> state.pods().stream()
                        .anyMatch(old -> old.owner().equals(pod.owner())
                                && state.rollout().outdated(old)))
                .collect(Collectors.groupingBy(Pod::revision));
        boolean seen = newRevisions.values().stream()
                .allMatch(pods -> pods.stream().anyMatch(pod -> state.evidence().faithful(check, pod)));
        return named(state, check) || (allowed && (seen || !state.backend().neg()));
    }

    /** The pods that are starting with another probe than their workload's ready pods have. */
    private static List<Pod> warmingUp(BackendState state) {
        Set<String> seen = new HashSet<>();
        return starting(state)
                .filter(pod -> state.rollout().of(pod).check().isPresent())
                .filter(pod -> state.pods().stream()
                        .anyMatch(old -> old.owner().equals(pod.owner())
                                && !state.rollout().of(old).same(state.rollout().of(pod))))
                .filter(pod -> seen.add(pod.revision()))
                .toList();
    }

    /**
     * How soon to ask again a pod that is warming up, or is starting under a check of ours that is not its probe. No
     * event tells when it begins to answer. The longer it has taken, the less a second matters.
     */
    public static Optional<Duration> nextLook(BackendState state) {
        Stream<Pod> exposed = starting(state).filter(pod -> state.changed() && !state.probedBy(pod, state.live()));
        return Stream.concat(warmingUp(state).stream(), exposed)
                .filter(pod -> !pod.ip().isEmpty())
                .map(pod -> Duration.between(
                                pod.meta().created(), state.snapshot().now())
                        .dividedBy(30)
                        .toSeconds())
                .min(Comparator.naturalOrder())
                .map(seconds -> Duration.ofSeconds(Math.max(1, seconds)));
    }

    private static Stream<Pod> starting(BackendState state) {
        return state.backend().pods().stream()
                .filter(pod -> state.managed()
                        && state.backend().neg()
                        && !state.backend().takesTraffic(pod)
                        && !pod.terminating())
                .filter(pod -> state.snapshot().within(pod.meta().created(), LONGEST_WARM_UP));
    }

    /** Compares each candidate with the probe of a pod that is warming up. */
    static void watch(BackendState state) {
        for (Pod pod : state.evidence().probePath() == Evidence.ProbePath.DIRECT
                        && state.backend().setting("bridge") == null
                ? warmingUp(state)
                : List.<Pod>of()) {
            // A command looks too seldom to be sure that it will see the pod again before it is ready.
            if (pod.ip().isEmpty() && !state.snapshot().deadline().equals(Instant.MAX)) {
                continue;
            }
            List<Pod> running = pod.ip().isEmpty() ? List.of() : List.of(pod);
            // The probe is asked last, so that a pod which turns ready in between does not count against a candidate.
            Map<Check, Boolean> passed = candidates(state).stream()
                    .collect(Collectors.toMap(
                            check -> check, check -> state.ask(check, running).anyPassed()));
            boolean ready = state.ask(state.rollout().of(pod).check().orElseThrow(), running)
                    .anyPassed();
            if (!ready) {
                passed.forEach((check, passes) -> state.evidence().compared(check, pod, !passes));
            }
        }
    }
}
