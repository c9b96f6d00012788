package dev.probesync.plan.select;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Backend;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Health;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Ref;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Snapshot;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which pods can serve, and what the load balancer makes of them under the live check.
 *
 * @param cannotServe endpoints that must get no traffic: they are not ready, or are among {@code refusing}
 * @param refusing ready pods that take no connection on the serving port
 * @param blocked whether the backend is down behind a firewall or NetworkPolicy, which no path can cure
 */
public record Survey(
        BackendState state,
        List<Pod> canServe,
        List<Pod> cannotServe,
        List<Pod> refusing,
        Map<Ref, Verdict> verdicts,
        boolean blocked) {
    /** GKE syncs the firewall at least every ten minutes. */
    private static final Duration FIREWALL_SYNC = Duration.ofMinutes(11);

    /** Health follows a change only after the thresholds and the probers' delay. Until then it is only so far. */
    public enum Verdict {
        HEALTHY,
        HEALTHY_SO_FAR,
        UNHEALTHY_SO_FAR,
        UNHEALTHY,
        NONE;

        boolean healthy() {
            return this == HEALTHY || this == HEALTHY_SO_FAR;
        }

        boolean unhealthy() {
            return this == UNHEALTHY || this == UNHEALTHY_SO_FAR;
        }

        public boolean settled() {
            return this == HEALTHY || this == UNHEALTHY;
        }
    }

    /** Observes each backend that has a check, and learns from it. */
    public static List<Survey> all(
            Snapshot snapshot, Evidence evidence, List<Backend> backends, List<CheckHistory> stored) {
        return backends.stream()
                .filter(backend -> backend.healthCheck() != null)
                .map(backend ->
                        HealthLearning.fromHealth(of(BackendState.of(snapshot, evidence, backend, backends, stored))))
                .toList();
    }

    /** Asks nothing more where the check is in step and a glance shows no trouble. */
    private static Survey of(BackendState state) {
        Bridges.watch(state);
        Optional<EndpointHealth> health = state.endpointHealth();
        boolean inStep = state.live().equals(state.declared())
                && state.wanted().map(state.live()::equals).orElse(true);
        boolean closely = state.managed()
                && (health.isPresent()
                        || !inStep
                        || state.changed()
                        || state.live().port() != null);
        List<Pod> endpoints = state.backend().pods().stream()
                .filter(pod -> (state.backend().takesTraffic(pod)
                                || (closely
                                        && state.backend().neg()
                                        && !pod.ip().isEmpty()))
                        && pod.resolve(state.backend().port().target()) != null)
                .toList();
        List<Pod> ready =
                endpoints.stream().filter(state.backend()::takesTraffic).toList();
        List<Pod> refusing = closely ? refusing(state, ready, health.isPresent() || !inStep) : List.of();
        Set<Ref> out = refusing.stream().map(Pod::ref).collect(Collectors.toCollection(HashSet::new));
        // The kubelet takes its thresholds to agree with a pod that has begun to say that it is not ready.
        for (ProbeResult answer : closely ? state.liveResults().all() : List.<ProbeResult>of()) {
            if (answer.status() == 503
                    && state.probedBy(answer.pod(), state.live())
                    && !state.backend().service().publishesUnready()) {
                out.add(answer.pod().ref());
            }
        }
        Map<Boolean, List<Pod>> able = endpoints.stream()
                .collect(Collectors.partitioningBy(
                        pod -> state.backend().takesTraffic(pod) && !out.contains(pod.ref())));
        List<Pod> canServe = requireNonNull(able.get(true));
        boolean down = health.filter(h -> h.summary() == Health.UNHEALTHY).isPresent();
        Optional<Obstacle> obstacle = down && !state.liveResults().allFailForAll()
                ? Reachability.obstacle(state, state.live()).filter(Obstacle::certain)
                : Optional.empty();
        boolean opening = obstacle.filter(Obstacle::gkeWillOpen).isPresent()
                && state.snapshot().within(state.history().seen().since(), FIREWALL_SYNC);
        return new Survey(
                state,
                canServe,
                requireNonNull(able.get(false)),
                refusing,
                health.map(h -> new HealthReading(state, canServe, h, opening).verdicts())
                        .orElse(Map.of()),
                obstacle.isPresent() && !opening);
    }

    /** Only a check on another port can pass while the serving port is closed. */
    private static List<Pod> refusing(BackendState state, List<Pod> ready, boolean every) {
        Check serving = state.shadow().port() == null && state.shadow().type().http()
                ? state.shadow()
                : new Check(
                        state.backend().protocol(),
                        null,
                        "/",
                        null,
                        state.live().timings());
        Set<Check> elsewhere = Stream.concat(Stream.of(state.live(), state.declared()), state.probed())
                .filter(check -> check.port() != null)
                .collect(Collectors.toSet());
        boolean remembered = state.history().entries().stream()
                .anyMatch(entry -> entry.check().port() != null);
        if (elsewhere.isEmpty() && !(remembered && every)) {
            return List.of();
        }
        // Port-forward does not tell a closed port from its own failure, unless another port answers.
        boolean tunnel = state.evidence().probePath() == Evidence.ProbePath.TUNNEL;
        boolean silenceCounts = tunnel && !state.settings().force();
        if (!every && (tunnel || !state.sample(serving).anyRefused())) {
            return List.of();
        }
        return state.ask(serving, ready).all().stream()
                .filter(answer -> answer.outcome() == ProbeResult.Outcome.REFUSED
                        || (silenceCounts
                                && answer.outcome() == ProbeResult.Outcome.UNREACHABLE
                                && elsewhere.stream()
                                        .anyMatch(check -> state.ask(check, List.of(answer.pod()))
                                                .anyPassed())))
                .map(ProbeResult::pod)
                .toList();
    }

    public Survey with(CheckHistory history) {
        return new Survey(state.with(history), canServe, cannotServe, refusing, verdicts, blocked);
    }

    public Verdict verdict(Pod pod) {
        return verdicts.getOrDefault(pod.ref(), Verdict.NONE);
    }

    /** Whether nothing differs from the probe and nothing fails, so that there is no choice to make. */
    boolean uneventful() {
        return verdicts.isEmpty()
                && cannotServe.isEmpty()
                && state.live().equals(state.declared())
                && state.wanted().map(state.live()::equals).orElse(true)
                && !state.delivery().toward(state.live()).refused();
    }

    /** Whether an endpoint is unhealthy, and may only not have been probed yet. */
    public boolean starting() {
        return verdicts.containsValue(Verdict.UNHEALTHY_SO_FAR);
    }

    /** By revision, how many endpoints are healthy. Left out is a revision that is about to turn unhealthy by itself. */
    Map<String, Integer> healthyByRevision() {
        Map<String, Integer> counts = new TreeMap<>();
        canServe.forEach(pod -> counts.merge(pod.revision(), verdict(pod).healthy() ? 1 : 0, Integer::sum));
        state.ask(state.live(), canServe).all().stream()
                .filter(answer -> answer.failsForAll() && verdict(answer.pod()).healthy())
                .forEach(answer -> counts.remove(answer.pod().revision()));
        return counts;
    }
}
