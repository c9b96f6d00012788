package dev.probesync.sync;

import dev.probesync.model.BackendService;
import dev.probesync.model.Check;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.ComputeId;
import dev.probesync.model.EndpointHealth;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Pod;
import dev.probesync.model.ProbeResult;
import dev.probesync.model.Ref;
import dev.probesync.model.Workload;
import dev.probesync.plan.Plan;
import dev.probesync.plan.Planner;
import dev.probesync.plan.observe.Evidence;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** One look at one Service. However often it is planned, each question is asked once. */
final class Observations implements Evidence {
    private record Question(Ref pod, String ip, String endpoint, int port, Check check) {
        static Question of(Target target, Check check) {
            return new Question(
                    target.pod().ref(), target.pod().ip(), target.pod().endpoint(), target.port(), check);
        }
    }

    private final Observer observer;
    private final PodProber podProber;
    private final SampleCache cache;
    private final Ref service;
    private final Map<Question, ProbeResult> answers = new HashMap<>();
    private final Map<List<Question>, Boolean> runs = new HashMap<>();
    private final Map<ComputeId, EndpointHealth> health = new HashMap<>();
    private final Map<ComputeId, EndpointHealth> routine = new HashMap<>();
    private final Map<Pod.Owner, Optional<Workload>> workloads = new HashMap<>();
    private boolean thorough;

    Observations(Observer observer, PodProber podProber, SampleCache cache, Ref service) {
        this.observer = observer;
        this.podProber = podProber;
        this.cache = cache;
        this.service = service;
    }

    Plan plan(List<CheckHistory> records) {
        return Planner.plan(observer.snapshot(service), this, service, records);
    }

    /** From now on, what is asked may lead to a write. */
    void beThorough() {
        thorough = true;
        workloads.clear();
    }

    @Override
    public boolean thorough() {
        return thorough;
    }

    @Override
    public ProbePath probePath() {
        return podProber.probePath();
    }

    @Override
    public List<ProbeResult> ask(Check check, List<Target> targets) {
        List<Target> open = targets.stream()
                .filter(target -> !answers.containsKey(Question.of(target, check)))
                .toList();
        List<ProbeResult> fresh = open.isEmpty() ? List.of() : askAfresh(check, open);
        for (int i = 0; i < open.size(); i++) {
            answers.put(Question.of(open.get(i), check), confirmed(check, open.get(i), fresh.get(i)));
        }
        return asked(check, targets);
    }

    /** A path that passes by chance would otherwise pass in one look and fail in the next, and so would each decision. */
    private ProbeResult confirmed(Check check, Target target, ProbeResult answer) {
        boolean suspect = answer.passed()
                && probePath() == ProbePath.DIRECT
                && lastFailure(check, target.pod()).isPresent();
        return suspect ? firstFailure(check, List.of(target)).orElse(answer) : answer;
    }

    private Optional<ProbeResult> firstFailure(Check check, List<Target> targets) {
        return IntStream.iterate(0, count -> count < STEADY, count -> count + targets.size())
                .mapToObj(count -> askAfresh(check, targets))
                .flatMap(List::stream)
                .filter(ProbeResult::failed)
                .findFirst();
    }

    private List<ProbeResult> askAfresh(Check check, List<Target> targets) {
        List<ProbeResult> fresh = podProber.ask(check, targets);
        for (int i = 0; i < targets.size(); i++) {
            cache.remember(service, targets.get(i), check, fresh.get(i), observer.now());
        }
        return fresh;
    }

    @Override
    public List<ProbeResult> asked(Check check, List<Target> targets) {
        List<ProbeResult> known = new ArrayList<>();
        for (Target target : targets) {
            ProbeResult answer = answers.get(Question.of(target, check));
            if (answer != null) {
                known.add(answer.from(target.pod()));
            }
        }
        return known;
    }

    @Override
    public List<ProbeResult> sample(Check check, List<Target> targets) {
        List<ProbeResult> known = targets.stream()
                .flatMap(target -> cache.sample(service, target, check, observer.now()).stream())
                .toList();
        return known.size() == targets.size() && asked(check, targets).isEmpty() ? known : ask(check, targets);
    }

    @Override
    public boolean keepsPassing(Check check, List<Target> targets) {
        return targets.isEmpty()
                || runs.computeIfAbsent(
                        targets.stream()
                                .map(target -> Question.of(target, check))
                                .toList(),
                        questions -> firstFailure(check, targets.subList(0, Math.min(STEADY, targets.size())))
                                .isEmpty());
    }

    @Override
    public Optional<Instant> lastFailure(Check check, Pod pod) {
        return cache.lastFailure(check, pod);
    }

    @Override
    public void compared(Check check, Pod pod, boolean agreed) {
        cache.compared(service, check, pod, agreed, observer.now());
    }

    @Override
    public boolean faithful(Check check, Pod pod) {
        return cache.faithful(service, check, pod);
    }

    @Override
    public EndpointHealth health(BackendService backendService) {
        ComputeId id = backendService.id();
        Optional<EndpointHealth> recent =
                thorough || health.containsKey(id) ? Optional.empty() : cache.justRead(id, observer.now());
        return recent.orElseGet(() -> health.computeIfAbsent(id, _ -> {
            EndpointHealth read = observer.live().inventory().health(backendService);
            cache.remember(id, read, observer.now());
            return read;
        }));
    }

    @Override
    public EndpointHealth routineHealth(BackendService backendService, boolean reported) {
        return routine.computeIfAbsent(
                backendService.id(),
                id -> cache.unlessDue(id, reported, observer.now()).orElseGet(() -> health(backendService)));
    }

    @Override
    public Duration unhealthyFor(BackendService backendService, String address) {
        return cache.unhealthyFor(backendService.id(), address, observer.now());
    }

    @Override
    public Instant liveSince(HealthCheck check) {
        return cache.liveSince(check, observer.now());
    }

    @Override
    public Network network() {
        return new Network(
                observer.live().inventory().firewalls(), observer.live().sharedVpc());
    }

    @Override
    public List<BackendService> usersOf(ComputeId check) {
        return observer.live().inventory().usersOf(check);
    }

    @Override
    public Optional<Workload> workload(String namespace, Pod.Owner owner) {
        return workloads.computeIfAbsent(
                owner, o -> Optional.ofNullable(observer.origin().workload(namespace, o)));
    }

    @Override
    public Optional<List<Workload>> workloads(String namespace) {
        return observer.origin().workloads(namespace);
    }

    @Override
    public boolean countsEndpoints() {
        return observer.countsEndpoints();
    }
}
