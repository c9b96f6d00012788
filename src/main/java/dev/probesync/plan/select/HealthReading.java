package dev.probesync.plan.select;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Health;
import dev.probesync.model.Pod;
import dev.probesync.model.Ref;
import dev.probesync.model.Timings;
import dev.probesync.plan.select.Survey.Verdict;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tells health that the live check has earned from health that is left over, or has yet to show.
 *
 * @param opening whether GKE has yet to open the firewall for the check's port
 */
record HealthReading(BackendState state, List<Pod> pods, EndpointHealth health, boolean opening) {
    /** A probe and the read of its result take a moment. */
    private static final Duration SLACK = Duration.ofSeconds(5);

    Map<Ref, Verdict> verdicts() {
        Map<Ref, Verdict> verdicts = new HashMap<>();
        Map<String, List<Pod>> revisions = pods.stream().collect(Collectors.groupingBy(Pod::revision));
        revisions.forEach((revision, own) -> {
            boolean neverHealthy = own.stream().noneMatch(this::healthy)
                    && !CheckHistory.Observation.HEALTHY.equals(
                            state.history().entry(state.live()).health().get(revision));
            // The shadow check needs no quick way back, and late probers may still be on the check that it replaced.
            boolean lost = state.changed() && lost(revision, own);
            // A node is healthy as long as some pod passes, so it says nothing of any one revision.
            boolean attributable = state.backend().neg()
                    || state.pods().stream().allMatch(pod -> pod.revision().equals(revision));
            for (Pod pod : own) {
                if (healthy(pod)) {
                    verdicts.put(pod.ref(), attributable && earned(pod) ? Verdict.HEALTHY : Verdict.HEALTHY_SO_FAR);
                } else if (unhealthy(pod)) {
                    boolean failed = !justReady(pod)
                            && ((lost && wasThere(pod) && !failsEarlierCheck(pod))
                                    || overdue(pod, neverHealthy, attributable));
                    verdicts.put(pod.ref(), failed ? Verdict.UNHEALTHY : Verdict.UNHEALTHY_SO_FAR);
                } else {
                    verdicts.put(pod.ref(), Verdict.NONE);
                }
            }
        });
        return verdicts;
    }

    private boolean healthy(Pod pod) {
        return state.backend().neg() ? health.healthy().contains(pod.ip()) : health.summary() == Health.HEALTHY;
    }

    private boolean unhealthy(Pod pod) {
        return state.backend().neg() ? health.unhealthy().contains(pod.ip()) : health.summary() == Health.UNHEALTHY;
    }

    private Timings timings() {
        return state.live().timings().legal();
    }

    private boolean liveFor(Duration span) {
        return !state.snapshot().within(state.history().seen().since(), span);
    }

    /** A failure would have shown by now, or the endpoint's health cannot have come from the check before. */
    private boolean earned(Pod pod) {
        // A node keeps the health that other pods earned until its threshold is reached.
        boolean ownHealth = state.backend().neg()
                || !state.snapshot()
                        .within(
                                pod.meta().created(),
                                timings().toFail().plusSeconds(timings().timeout()));
        return (ownHealth && liveFor(state.settings().timeToConfirm(timings())))
                || state.trialOf(state.live())
                        .filter(w -> w.healthy().getOrDefault(pod.revision(), -1) == 0)
                        .filter(w -> foundUnhealthy(w.from(), pod) || failsEarlierCheck(pod))
                        .isPresent();
    }

    private boolean foundUnhealthy(Check check, Pod pod) {
        return Optional.ofNullable(state.history().entry(check).health().get(pod.revision()))
                .filter(observation -> observation.healthyPercent() == 0)
                .isPresent();
    }

    /** Whether endpoints that were healthy before our write are not any more. That needs no margin for blips. */
    private boolean lost(String revision, List<Pod> own) {
        List<Pod> older = own.stream().filter(this::wasThere).toList();
        int before = state.trialOf(state.live())
                .map(w -> w.healthy().getOrDefault(revision, 0))
                .orElse(0);
        return older.stream().filter(this::healthy).count() < Math.min(before, older.size());
    }

    /** Then the probers may only be late, and still on that one. */
    private boolean failsEarlierCheck(Pod pod) {
        return state.ask(state.history().write().orElseThrow().from(), List.of(pod))
                .allFailForAll();
    }

    private boolean wasThere(Pod pod) {
        return state.trialOf(state.live())
                .filter(w -> !pod.meta()
                        .created()
                        .isAfter(Collections.max(
                                List.of(w.at(), state.history().seen().since()))))
                .isPresent();
    }

    /** It was rightly unhealthy a moment ago, and the probers may be about to find it healthy again. */
    private boolean justReady(Pod pod) {
        return state.backend().neg()
                && Optional.ofNullable(pod.readySince())
                        .filter(since -> state.snapshot()
                                .within(since, timings().toPass().plus(SLACK)))
                        .isPresent();
    }

    /**
     * Our own clock counts, since a node's may be ahead and readiness may blink, and since endpoints that have been
     * healthy may only be having a bad moment. For a revision that never was, the time since it became ready will do.
     */
    private boolean overdue(Pod pod, boolean neverHealthy, boolean attributable) {
        // A node's probe reaches one pod at a time, and may take all its tries to reach one that passes.
        Duration patience = attributable
                ? state.settings().timeToPass(timings())
                : state.settings().timeToConfirm(timings());
        boolean longReady = Optional.ofNullable(pod.readySince())
                .filter(since -> !since.plus(patience).isAfter(state.snapshot().now()))
                .isPresent();
        return !opening
                && liveFor(patience)
                && ((neverHealthy && longReady) || unhealthyFor(pod).compareTo(patience) >= 0);
    }

    private Duration unhealthyFor(Pod pod) {
        BackendService service = requireNonNull(state.backend().backendService());
        return (state.backend().neg() ? Stream.of(pod.ip()) : health.unhealthy().stream())
                .map(address -> state.evidence().unhealthyFor(service, address))
                .min(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }
}
