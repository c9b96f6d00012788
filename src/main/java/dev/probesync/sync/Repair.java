package dev.probesync.sync;

import dev.probesync.model.CheckHistory;
import dev.probesync.model.Failure;
import dev.probesync.model.Finding;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.model.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One pass that writes, and then waits for the result of what it wrote. One Service's failure stops no other. */
public final class Repair {
    /** What is worth waiting for even though this run wrote nothing for it. */
    private static final Set<Reason> UNDER_WAY = EnumSet.of(
            Reason.THROTTLED,
            Reason.OTHER_WRITER,
            Reason.CONFIRMING,
            Reason.STARTING,
            Reason.BRIDGING,
            Reason.SURGING,
            Reason.WAITING_FOR_GKE,
            Reason.WRITE_FAILED,
            Reason.READ_FAILED,
            Reason.UNDONE,
            Reason.WITHDRAWING,
            Reason.ANNOTATION_HIDDEN);

    private static final Duration POD_LIFE = Duration.ofSeconds(10);
    private static final int MOST_FAILURES = 3;

    private final Observer observer;
    private final ServiceReconciler reconciler;
    private final ScheduledExecutorService workers;
    private final Executor helpers;

    private final Instant started;
    private final Consumer<Outcome> progress;
    private final List<Job> jobs = new CopyOnWriteArrayList<>();
    private volatile boolean interrupted;
    private Instant listed;

    public Repair(
            Observer observer,
            ServiceReconciler reconciler,
            ScheduledExecutorService workers,
            Executor helpers,
            Duration timeout,
            Consumer<Outcome> progress) {
        this.observer = observer;
        this.reconciler = reconciler;
        this.workers = workers;
        this.helpers = helpers;
        this.progress = progress;
        started = observer.now();
        listed = started;
        observer.stopWatchingAt(started.plus(timeout));
    }

    /** The last outcome of each Service, with every step that was taken for it. */
    public List<Outcome> run() {
        List<Ref> services = Pass.failingFirst(observer);
        reconciler.begin();
        jobs.addAll(services.stream().map(Job::new).toList());
        jobs.forEach(job -> job.in(Duration.ZERO));
        return jobs.stream().map(job -> Failure.join(job.result)).toList();
    }

    /** Ends every wait now, which takes back the changes that are not yet confirmed. */
    public void interrupt() {
        observer.stopWatchingAt(observer.now());
        interrupted = true;
        jobs.forEach(job -> job.in(Duration.ZERO));
    }

    private synchronized void relist() {
        if (observer.now().isAfter(listed.plusSeconds(2))) {
            observer.relist(helpers);
            listed = observer.now();
        }
    }

    private final class Job {
        private final Ref service;
        private final List<Step> done = new ArrayList<>();
        private final CompletableFuture<Outcome> result = new CompletableFuture<>();
        private Instant podsRead = started;
        private boolean unprovisioned;
        private int failures;

        Job(Ref service) {
            this.service = service;
        }

        void in(Duration delay) {
            var _ = workers.schedule(
                    () -> {
                        try {
                            step();
                        } catch (RuntimeException | Error e) {
                            result.completeExceptionally(e);
                        }
                    },
                    delay.toMillis(),
                    TimeUnit.MILLISECONDS);
        }

        private synchronized void step() {
            if (result.isDone()) {
                return;
            }
            boolean last = !observer.now().isBefore(observer.deadline());
            Outcome outcome = attempt();
            done.addAll(outcome.done());
            progress.accept(outcome);
            failures = outcome.failure() == null ? 0 : failures + 1;
            unprovisioned = outcome.findings().stream().anyMatch(f -> f.reason() == Reason.NOT_PROVISIONED);
            Duration left = Duration.between(observer.now(), observer.deadline());
            Duration wait = outcome.findings().stream()
                    .filter(this::awaited)
                    .map(Finding::recheck)
                    .filter(Objects::nonNull)
                    .min(Comparator.naturalOrder())
                    .orElse(null);
            // Giving up would leave a change to a working backend unwatched.
            boolean hopeless = failures >= MOST_FAILURES
                    && done.stream().flatMap(step -> step.records().stream()).noneMatch(CheckHistory::atRisk);
            if (wait == null || last || hopeless) {
                result.complete(new Outcome(service, outcome.findings(), List.copyOf(done), outcome.failure()));
            } else {
                in(Collections.min(List.of(wait, left, unprovisioned || failures > 0 ? Duration.ofSeconds(3) : wait)));
            }
        }

        private Outcome attempt() {
            try {
                // Nothing watches the cluster here, and a verdict on pods that are long gone would be none.
                if (observer.now().isAfter(podsRead.plus(POD_LIFE))
                        && (failures > 0 || !podsRead.equals(started) || !done.isEmpty() || mayWrite())) {
                    observer.live().mirror().refreshPods(service);
                    podsRead = observer.now();
                }
                if (unprovisioned || failures > 0) {
                    relist();
                }
                return interrupted && done.isEmpty()
                        ? new Outcome(service, observer.assess(service), List.of(), null)
                        : reconciler.sync(service);
            } catch (Failure failure) {
                return new Outcome(service, observer.unknown(service, failure), List.of(), failure);
            }
        }

        private boolean mayWrite() {
            return observer.assess(service).stream().anyMatch(f -> !f.state().settled());
        }

        private boolean awaited(Finding finding) {
            boolean ours = !done.isEmpty()
                    && (finding.reason() == Reason.NOT_PROVISIONED || finding.reason() == Reason.ROLLOUT_IN_PROGRESS);
            return (ours || UNDER_WAY.contains(finding.reason()))
                    && !finding.state().settled();
        }
    }
}
