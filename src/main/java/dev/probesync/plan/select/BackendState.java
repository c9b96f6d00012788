package dev.probesync.plan.select;

import static java.util.Objects.requireNonNull;

import dev.probesync.model.Backend;
import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.Health;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Names;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.ProbeResults;
import dev.probesync.model.Ref;
import dev.probesync.plan.deliver.Delivery;
import dev.probesync.plan.desired.DesiredCheck;
import dev.probesync.plan.desired.RolloutTarget;
import dev.probesync.plan.observe.Evidence;
import dev.probesync.plan.observe.Settings;
import dev.probesync.plan.observe.Snapshot;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One provisioned backend, with its history and the means to ask about it.
 *
 * @param desired the probe to follow; empty while no pod takes traffic
 */
public record BackendState(
        Snapshot snapshot,
        Evidence evidence,
        Backend backend,
        Delivery delivery,
        CheckHistory history,
        RolloutTarget rollout,
        Optional<DesiredCheck> desired) {
    /** A revision on which the load balancer has not reported by now is not worth asking about every few seconds. */
    private static final Duration LONGEST_WATCH = Duration.ofMinutes(30);

    /** Brings the record up to date with the objects, and reads the probes. */
    static BackendState of(
            Snapshot snapshot, Evidence evidence, Backend backend, List<Backend> siblings, List<CheckHistory> records) {
        HealthCheck check = requireNonNull(backend.healthCheck());
        Optional<CheckHistory> stored = records.stream()
                .filter(record -> record.id().equals(check.id().toString())
                        && record.incarnation().equals(check.incarnation()))
                .findFirst();
        Delivery delivery = Delivery.of(snapshot, backend, siblings, stored.flatMap(CheckHistory::write));
        CheckHistory history = Learning.fromObjects(snapshot, backend, delivery, stored, evidence.liveSince(check));
        // A Host that we wrote for an earlier probe is not the user's, and goes with that probe.
        RolloutTarget rollout = RolloutTarget.of(
                snapshot.cluster(),
                evidence,
                backend,
                backend.live().withHost(history.shadow().host()));
        BackendState state =
                new BackendState(snapshot, evidence, backend, delivery, history, rollout, Optional.empty());
        Optional<DesiredCheck> desired = state.managed()
                ? state.bestDesired()
                : rollout.byWorkload().values().stream().findFirst();
        return new BackendState(
                snapshot, evidence, backend, delivery, Learning.fromProbe(history, desired), rollout, desired);
    }

    /** Where workloads disagree: the check that keeps every passing pod and passes on the most, then the live one. */
    private Optional<DesiredCheck> bestDesired() {
        Function<DesiredCheck, Set<Ref>> passing =
                d -> ask(d.check().orElseThrow()).passing();
        return rollout.usable().stream()
                .max(Comparator.comparing((DesiredCheck d) ->
                                passing.apply(d).containsAll(ask(live()).passing()))
                        .thenComparingInt(d -> passing.apply(d).size())
                        .thenComparing(d -> d.check().equals(Optional.of(live()))))
                .or(() -> rollout.byWorkload().values().stream().findFirst());
    }

    public BackendState with(CheckHistory other) {
        return new BackendState(snapshot, evidence, backend, delivery, other, rollout, desired);
    }

    public Settings settings() {
        return snapshot.settings();
    }

    public Check live() {
        return backend.live();
    }

    public Check declared() {
        return history.seen().declared();
    }

    public Check shadow() {
        return delivery.writable(history.shadow());
    }

    /** As much of the probe's check as can be written. */
    public Optional<Check> wanted() {
        return desired.flatMap(DesiredCheck::check).map(delivery::writable);
    }

    /** What each workload's probe calls for. */
    Stream<Check> probed() {
        return rollout.usable().stream().flatMap(one -> one.check().stream()).map(delivery::writable);
    }

    /** Whether the check is the one that the pod's own probe calls for. */
    boolean probedBy(Pod pod, Check check) {
        return rollout.of(pod)
                .check()
                .filter(own -> own.sameTarget(check) && own.sameHost(check))
                .isPresent();
    }

    /** The last write, if it has yet to be confirmed and was to this check. */
    public Optional<CheckHistory.LastWrite> trialOf(Check check) {
        return history.write().filter(w -> w.open() && w.to().equals(check));
    }

    /** The pods that are meant to get traffic. */
    public List<Pod> pods() {
        return backend.pods().stream().filter(backend::takesTraffic).toList();
    }

    /** Whether the check is probesync's to choose at all. */
    public boolean managed() {
        return !backend.leftOut()
                && !ownedByGke()
                && !requireNonNull(backend.healthCheck()).tuned();
    }

    public boolean ownedByGke() {
        return !backend.gateway()
                && backend.service()
                        .annotations()
                        .getOrDefault(Names.TRANSPARENT_CHECKER, "")
                        .contains("true");
    }

    public ProbeResults ask(Check check) {
        return ask(check, pods());
    }

    ProbeResults ask(Check check, List<Pod> pods) {
        return answers(check, pods, evidence::ask);
    }

    /** The answers that a rule has asked for already. */
    public ProbeResults asked(Check check) {
        return answers(check, pods(), evidence::asked);
    }

    /** Asks the oldest pod of each revision. */
    public ProbeResults sample(Check check) {
        Set<String> seen = new HashSet<>();
        List<Pod> oldest =
                pods().stream().filter(pod -> seen.add(pod.revision())).toList();
        // Under a check of ours, a change in the pods' answers is ours to notice.
        return answers(check, oldest, changed() ? evidence::ask : evidence::sample);
    }

    boolean failedLately(Check check, Pod pod) {
        return evidence.lastFailure(askable(check), pod)
                .filter(at -> snapshot.within(at, Rule.CLEAN))
                .isPresent();
    }

    boolean allowsUnverified() {
        return settings().force() || settings().allowUnverified() || backend.flag("allow-unverified");
    }

    boolean keepsPassing(Check check, List<Pod> pods) {
        return evidence.keepsPassing(askable(check), targets(check, pods));
    }

    private ProbeResults answers(
            Check check, List<Pod> pods, BiFunction<Check, List<Evidence.Target>, List<ProbeResult>> how) {
        return evidence.probePath() == Evidence.ProbePath.NONE || !check.wellFormed()
                ? ProbeResults.NONE
                : new ProbeResults(how.apply(askable(check), targets(check, pods)));
    }

    /** A record that a tenant has edited could otherwise keep a thread waiting for years. */
    private static Check askable(Check check) {
        return check.withTimings(check.timings().legal());
    }

    private List<Evidence.Target> targets(Check check, List<Pod> pods) {
        return pods.stream()
                .flatMap(pod ->
                        Stream.ofNullable(backend.podPort(check, pod)).map(port -> new Evidence.Target(pod, port)))
                .toList();
    }

    /** The answers to the live check, as cheaply as will show whether it fails. */
    public ProbeResults liveResults() {
        boolean closely = settings().task() == Settings.Task.EXPLAIN
                || (evidence.probePath() == Evidence.ProbePath.TUNNEL
                        ? backend.hint() == Health.UNHEALTHY
                                || !routineHealth().unhealthy().isEmpty()
                        : sample(live()).anyFailed());
        ProbeResults asked = asked(live());
        return closely
                ? ask(live())
                : asked.all().isEmpty() && evidence.probePath() == Evidence.ProbePath.DIRECT ? sample(live()) : asked;
    }

    /** Whether the live check is not the one that the backend would have without probesync. */
    public boolean changed() {
        return !live().equals(shadow());
    }

    /** Whether the load balancer has yet to give its word on a check of ours. */
    public boolean watched() {
        Set<String> judged = history.entry(live()).health().keySet();
        Optional<CheckHistory.LastWrite> trial = trialOf(live());
        return trial.filter(CheckHistory.LastWrite::wasWorking).isPresent()
                || (changed()
                        && snapshot.within(
                                history.seen().since(),
                                settings().timeToConfirm(live().timings().legal())))
                || ((changed() || trial.isPresent())
                        && pods().stream().anyMatch(pod -> !judged.contains(pod.revision()) && recent(pod)));
    }

    private boolean recent(Pod pod) {
        return Stream.of(history.seen().since(), pod.meta().created())
                .anyMatch(time -> snapshot.within(time, LONGEST_WATCH));
    }

    /** Each endpoint's health, unless the Ingress's annotation and the pods agree that it would not be worth the quota. */
    Optional<EndpointHealth> endpointHealth() {
        BackendService service = backend.backendService();
        if (service == null || backend.leftOut() || pods().isEmpty()) {
            return Optional.empty();
        }
        boolean explain = settings().task() != Settings.Task.SYNC;
        ProbeResults answers = liveResults();
        if (!explain && !history.worthKeeping() && backend.hint() == Health.UNHEALTHY && answers.allFailForAll()) {
            return Optional.of(
                    new EndpointHealth(Set.of(), pods().stream().map(Pod::ip).collect(Collectors.toSet())));
        }
        boolean needed = explain
                || evidence.thorough()
                || watched()
                || backend.hint() == Health.UNHEALTHY
                || answers.anyFailed()
                || routineFindsTrouble();
        return needed ? Optional.of(evidence.health(service)) : Optional.empty();
    }

    private boolean routineFindsTrouble() {
        EndpointHealth health = routineHealth();
        return health.summary() == Health.UNHEALTHY
                || pods().stream().anyMatch(pod -> health.unhealthy().contains(pod.ip()));
    }

    private EndpointHealth routineHealth() {
        BackendService service = backend.backendService();
        boolean reported = backend.hint() != Health.UNKNOWN;
        // Where there is no other check to choose, an Ingress's annotation says all that matters.
        boolean choice = changed() || history.worthKeeping() || probed().anyMatch(check -> !check.equals(live()));
        return service == null || (reported && !choice && !evidence.countsEndpoints())
                ? EndpointHealth.NONE
                : evidence.countsEndpoints() ? evidence.health(service) : evidence.routineHealth(service, reported);
    }

    /** Each endpoint's health, if the load balancer has just been asked or a person is waiting for it. */
    public Optional<EndpointHealth> endpoints() {
        boolean wanted = evidence.countsEndpoints()
                || (backend.service().selector().isEmpty() && backend.hint() != Health.HEALTHY);
        return endpointHealth()
                .or(() -> Optional.ofNullable(backend.backendService())
                        .filter(_ -> wanted && !backend.leftOut())
                        .map(evidence::health));
    }

    /** Whether the load balancer has a healthy endpoint, for no more quota than it takes to be right. */
    public Health health() {
        if (backend.leftOut()) {
            return backend.hint();
        }
        return (pods().isEmpty() && !backend.service().selector().isEmpty()
                        ? Optional.<EndpointHealth>empty()
                        : endpoints())
                .map(EndpointHealth::summary)
                .orElseGet(() -> pods().isEmpty()
                        ? Health.UNKNOWN
                        : backend.hint() != Health.UNKNOWN
                                ? backend.hint()
                                : routineHealth().summary());
    }

    public boolean failing() {
        return liveResults().revisionFails() || health() == Health.UNHEALTHY;
    }
}
