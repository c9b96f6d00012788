package dev.probesync.sync;

import static java.util.Objects.requireNonNull;

import dev.probesync.kube.RecordStore;
import dev.probesync.model.Backend;
import dev.probesync.model.BackendService;
import dev.probesync.model.CheckHistory;
import dev.probesync.model.Diagnosis;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.HealthCheck;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.State;
import dev.probesync.model.Step;
import dev.probesync.model.Summary;
import dev.probesync.model.SyncRecord;
import dev.probesync.model.Write;
import dev.probesync.plan.Plan;
import dev.probesync.plan.resolve.Backends;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings one Service's checks into step: plans, reads afresh what the plan rests on, records, writes, and plans again. */
public final class ServiceReconciler implements Reconciler {
    /** Far more than the longest sequence of steps. It bounds a fight with another writer. */
    private static final int MOST_ROUNDS = 40;

    private static final Duration RETRY = Duration.ofSeconds(10);

    private final Observer observer;
    private final Observer.Live live;
    private final RecordStore.RecordWriter recordWriter;
    private final Applier writes;
    private final ChangeBudget budget;
    private final boolean daemon;
    private final Backoff backoff = new Backoff();

    /** A daemon keeps every Service's status current; a command stores only what it has changed. */
    public ServiceReconciler(Observer observer, Applier writes, ChangeBudget budget, boolean daemon) {
        this.observer = observer;
        this.live = observer.live();
        this.recordWriter = live.recordStore().recordWriter();
        this.writes = writes;
        this.budget = budget;
        this.daemon = daemon;
    }

    @Override
    public void begin() {
        observer.origin()
                .store()
                .list(SyncRecord.class)
                .forEach(syncRecord -> budget.settle(syncRecord.ref(), syncRecord.checks()));
    }

    @Override
    public Outcome sync(Ref service) {
        return new Run(service).outcome();
    }

    private final class Run {
        private final Ref service;
        private final Observations look;
        private final List<Step> done = new ArrayList<>();
        /** By backend, what stands in for a step that was not taken. */
        private final Map<String, UnaryOperator<Finding>> stopped = new HashMap<>();
        /** Saved records, and what has become of their writes since. */
        private final Map<CheckHistory, CheckHistory> outcomes = new HashMap<>();

        private @Nullable Failure failure;

        Run(Ref service) {
            this.service = service;
            look = observer.observe(service);
        }

        Outcome outcome() {
            try {
                for (int round = 0; round < MOST_ROUNDS; round++) {
                    Optional<List<Finding>> findings = round();
                    if (findings.isPresent()) {
                        return new Outcome(service, findings.get(), done, failure);
                    }
                }
                throw new Failure(
                        Failure.Kind.CONFLICT, "The objects of " + service + " keep changing under probesync.");
            } catch (Failure e) {
                List<Finding> unknown = observer.unknown(service, e).stream()
                        .map(f -> f.instead(f.state(), f.diagnosis(), e.kind() == Failure.Kind.SETUP ? null : RETRY))
                        .toList();
                showUnknown(unknown);
                return new Outcome(service, unknown, done, e);
            }
        }

        /** A status that went on saying Ready would let a pipeline through on no evidence. */
        private void showUnknown(List<Finding> unknown) {
            if (daemon
                    && !unknown.isEmpty()
                    && Summaries.wanted(service)
                    && live.mirror().failure(service.namespace()) == null) {
                try {
                    RecordStore.Entry entry = live.recordStore().get(service);
                    recordWriter.save(entry, entry.checks(), Summaries.of(unknown), observer.now());
                } catch (Failure alsoFailed) {
                    failure = alsoFailed;
                }
            }
        }

        /** Empty if it has to go round again. */
        private Optional<List<Finding>> round() {
            RecordStore.Entry entry = live.recordStore().get(service);
            Plan plan = look.plan(entry.checks().stream()
                    .map(record -> outcomes.getOrDefault(record, record))
                    .toList());
            Optional<Step> step = plan.steps().stream().filter(this::admitted).findFirst();
            boolean recordsDiffer = !plan.records().equals(entry.checks());
            // Compute has no watch, and a command has none on the cluster either.
            boolean waiting = plan.awaitsGke()
                    || (!daemon
                            && plan.findings().stream().anyMatch(f -> f.recheck() != null && f.healthCheck() != null));
            if (!look.thorough() && (step.isPresent() || recordsDiffer || waiting)) {
                refresh();
                return Optional.empty();
            }
            List<Finding> findings = plan.findings().stream()
                    .map(f -> f.writes().isEmpty()
                            ? f
                            : stopped.getOrDefault(key(f), same -> same).apply(f))
                    .toList();
            try {
                if (step.isEmpty()) {
                    store(entry, plan, findings);
                    return Optional.of(findings);
                }
                take(step.get(), entry, plan.records(), Summaries.of(findings));
            } catch (Failure e) {
                // Someone else wrote first.
                if (e.kind() != Failure.Kind.CONFLICT && e.kind() != Failure.Kind.NOT_FOUND) {
                    throw e;
                }
            }
            refresh();
            return Optional.empty();
        }

        private void store(RecordStore.Entry entry, Plan plan, List<Finding> findings) {
            if (daemon && findings.isEmpty() && plan.records().isEmpty()) {
                recordWriter.remove(entry);
            } else if (!plan.records().equals(entry.checks()) || (daemon && Summaries.wanted(service))) {
                recordWriter.save(entry, plan.records(), Summaries.of(findings), observer.now());
            }
            budget.settle(service, plan.records());
            if (plan.steps().isEmpty()) {
                backoff.clear(service);
            }
        }

        private boolean admitted(Step step) {
            String key = key(step.finding());
            backoff.of(service, step, observer.now()).ifPresent(wait -> stop(step, wait));
            if (!stopped.containsKey(key) && step.optional() && !budget.take(service, observer.now())) {
                Diagnosis wait = new Diagnosis(
                        Reason.THROTTLED,
                        "The check should be %s. It works as it is, and waits its turn: at most %d working Services are changed at one time."
                                .formatted(step.finding().facts().desired(), budget.most()));
                stopped.put(key, f -> f.instead(State.PENDING, wait, budget.patience()));
            }
            return !stopped.containsKey(key);
        }

        private void stop(Step step, Backoff.Wait wait) {
            boolean refused = wait.failure().kind() == Failure.Kind.REFUSED;
            failure = refused ? failure : wait.failure();
            Diagnosis why = new Diagnosis(
                    refused ? Reason.WRITE_REFUSED : Reason.WRITE_FAILED,
                    wait.failure().getMessage());
            Duration retry = wait.failure().kind() == Failure.Kind.TRANSIENT
                    ? Duration.between(observer.now(), wait.until())
                    : null;
            stopped.put(key(step.finding()), f -> refused ? blocked(f, why) : f.instead(State.DRIFTED, why, retry));
        }

        private void take(Step step, RecordStore.Entry entry, List<CheckHistory> before, Summary summary) {
            if (!backendServicesUnchanged(step)) {
                return;
            }
            Optional<RecordStore.Entry> recorded = Optional.empty();
            int written = 0;
            try {
                writes.rehearse(step.due());
                List<CheckHistory> records = merged(before, step.records());
                if (!records.equals(entry.checks())) {
                    recorded = Optional.of(recordWriter.save(entry, records, summary, observer.now()));
                }
                for (Write write : step.due()) {
                    writes.make(write);
                    written++;
                }
                done.add(step);
                if (step.completes()) {
                    step.records().forEach(record -> outcomes.put(record, record.written()));
                }
            } catch (Failure e) {
                if (e.kind() == Failure.Kind.REFUSED) {
                    // On record until the pods change, so that another check gets its turn.
                    step.records()
                            .forEach(record -> outcomes.put(
                                    record,
                                    record.refused(
                                            e.getMessage(),
                                            requireNonNull(step.finding().backend())
                                                    .revisions())));
                    stop(step, backoff.failed(service, step, e, observer.now()));
                    return;
                }
                // After a timeout the write may yet land, so its record stays.
                if (written == 0 && (step.goal().isEmpty() || e.kind() != Failure.Kind.TRANSIENT)) {
                    recorded.ifPresent(saved -> recordWriter.save(saved, before, summary, observer.now()));
                }
                if (e.kind() != Failure.Kind.CONFLICT && e.kind() != Failure.Kind.NOT_FOUND) {
                    stop(step, backoff.failed(service, step, e, observer.now()));
                }
            }
        }

        /** A new BackendConfig carries the response headers, so those must not be a minute old. */
        private boolean backendServicesUnchanged(Step step) {
            if (step.due().stream().noneMatch(Write.ApplyBackendConfig.class::isInstance)) {
                return true;
            }
            List<BackendService> seen = backendServices();
            seen.forEach(backendService -> live.inventory().refreshService(backendService.id()));
            return seen.equals(backendServices());
        }

        private List<BackendService> backendServices() {
            return Backends.of(observer.snapshot(service), service).stream()
                    .map(Backend::backendService)
                    .filter(Objects::nonNull)
                    .toList();
        }

        /** A health check has no fingerprint, and GKE's own writes can overwrite ours, so it is read before and after. */
        private void refresh() {
            List<Backend> backends = Backends.of(observer.snapshot(service), service);
            backends.stream()
                    .map(Backend::healthCheck)
                    .filter(Objects::nonNull)
                    .forEach(check -> live.inventory().refreshCheck(check.id()));
            live.mirror().refresh(service, backends.stream().anyMatch(Backend::gateway));
            live.recordStore().refresh(service);
            look.beThorough();
        }

        /** A blocked backend has no write ahead of it. */
        private static Finding blocked(Finding f, Diagnosis why) {
            return f.instead(State.BLOCKED, why, null).with(f.cautions(), f.accepted(), List.of());
        }

        private static String key(Finding finding) {
            HealthCheck check = finding.healthCheck();
            return finding.port() + " "
                    + (check == null ? finding.writes().getFirst().target() : check.id());
        }

        private static List<CheckHistory> merged(List<CheckHistory> old, List<CheckHistory> records) {
            Map<String, CheckHistory> byKey = new TreeMap<>();
            Stream.concat(old.stream(), records.stream()).forEach(record -> byKey.put(record.id(), record));
            return List.copyOf(byKey.values());
        }
    }
}
