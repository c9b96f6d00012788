package dev.probesync.daemon;

import dev.probesync.model.Failure;
import dev.probesync.model.Reason;
import dev.probesync.model.Ref;
import dev.probesync.sync.Observer;
import dev.probesync.sync.Outcome;
import dev.probesync.sync.Pass;
import dev.probesync.sync.Reconciler;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the cluster through watches and Compute through a list every minute, and syncs what they touch. */
public final class Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
    private static final Duration EARLY_GAP = Duration.ofSeconds(10);
    /** Every wait inside a sync has a timeout, and all of them together stay under this. */
    private static final Duration STUCK = Duration.ofMinutes(30);

    private final Observer observer;
    private final Reconciler reconciler;
    private final EventRecorder events;
    private final Metrics metrics;
    private final Duration resync;
    private final Executor threads;
    private final ScheduledExecutorService passes;
    private final WorkQueue<Ref> queue;
    private final AtomicBoolean passWanted = new AtomicBoolean();
    private final Set<Ref> unprovisioned = ConcurrentHashMap.newKeySet();
    private final Set<Ref> touched = ConcurrentHashMap.newKeySet();

    private volatile boolean leading;
    private volatile boolean ready;
    private volatile Instant heartbeat;
    private volatile Instant lastPass = Instant.EPOCH;

    /**
     * What the daemon runs on.
     *
     * @param passes one thread, which stopping shuts down
     */
    public record Threads(
            Executor lists, Executor syncs, ScheduledExecutorService passes, ScheduledExecutorService timer) {}

    public Daemon(
            Observer observer,
            Reconciler reconciler,
            EventRecorder events,
            Metrics metrics,
            Duration resync,
            Threads threads) {
        this.observer = observer;
        this.reconciler = reconciler;
        this.events = events;
        this.metrics = metrics;
        this.resync = resync;
        this.threads = threads.lists();
        passes = threads.passes();
        queue = new WorkQueue<>(this::sync, threads.syncs(), threads.timer());
        heartbeat = observer.now();
    }

    /** Call once the watches have started. A setup that cannot work is thrown; an outage at Google is ridden out. */
    public void start() {
        try {
            observer.relist(threads);
            lastPass = observer.now();
        } catch (Failure failure) {
            // The first pass lists again, and says so if that fails too.
            if (failure.kind() != Failure.Kind.TRANSIENT) {
                throw failure;
            }
        }
        observer.origin().store().listen(service -> {
            if (observer.origin().scope().reads(service.namespace())) {
                touched.add(service);
                queue.add(service);
            }
        });
        var _ = passes.scheduleWithFixedDelay(
                () -> pass(true), resync.toMillis(), resync.toMillis(), TimeUnit.MILLISECONDS);
        ready = true;
    }

    public synchronized void lead(boolean leader) {
        if (leader == leading || passes.isShutdown()) {
            return;
        }
        leading = leader;
        metrics.leading(leader);
        LOG.info(leader ? "Syncing" : "Standing by");
        if (leader) {
            // What a standby listed when it started is long out of date.
            passes.execute(() -> pass(observer.now().isAfter(lastPass.plusSeconds(5))));
        } else {
            queue.open(false);
            events.retain(Set.of());
        }
    }

    public boolean leading() {
        return leading;
    }

    /** Asks for a pass before the next is due. Compute is listed at most every ten seconds on this account. */
    public void passSoon() {
        if (ready && !passes.isShutdown() && passWanted.compareAndSet(false, true)) {
            var _ = passes.schedule(
                    () -> pass(true),
                    Duration.between(observer.now(), lastPass.plus(EARLY_GAP)).toMillis(),
                    TimeUnit.MILLISECONDS);
        }
    }

    private void pass(boolean relist) {
        heartbeat = observer.now();
        passWanted.set(false);
        if (!leading) {
            return;
        }
        try {
            if (relist) {
                relist();
            }
            List<Ref> services = Pass.failingFirst(observer);
            reconciler.begin();
            events.retain(Set.copyOf(services));
            events.lints(observer.lints());
            synchronized (this) {
                queue.open(leading);
            }
            queue.addRoutine(services);
            if (observer.live().mirror().failure(null) == null && observer.computeListed()) {
                metrics.goodPass();
            }
        } catch (RuntimeException e) {
            LOG.error("A pass failed", e);
        }
    }

    private void relist() {
        try {
            observer.relist(threads);
        } catch (Failure failure) {
            LOG.warn("Not writing until Compute can be listed again: {}", failure.getMessage());
        }
        lastPass = observer.now();
    }

    private void sync(Ref service) {
        try {
            boolean byEvent = touched.remove(service);
            Outcome outcome =
                    observer.origin().scope().includes(observer.origin().store(), service)
                            ? reconciler.sync(service)
                            : new Outcome(service, List.of(), List.of(), null);
            events.outcome(outcome);
            queue.addAfter(service, outcome.recheck());
            // A change to an Ingress often means that GKE has just created its backend services.
            if (outcome.findings().stream()
                    .noneMatch(f -> f.reason() == Reason.NOT_PROVISIONED || f.reason() == Reason.CHECK_REPLACED)) {
                unprovisioned.remove(service);
            } else if (unprovisioned.add(service) || byEvent) {
                passSoon();
            }
        } catch (RuntimeException e) {
            LOG.error("Syncing {} failed", service, e);
        }
    }

    /** False only if a loop of ours is stuck. A restart would not end an outage at Google or of the API server. */
    public boolean alive() {
        return alive(STUCK);
    }

    boolean alive(Duration stuck) {
        return queue.longestRun().compareTo(stuck) < 0
                && (!ready || observer.now().isBefore(heartbeat.plus(resync).plus(stuck)));
    }

    public boolean ready() {
        return ready && observer.live().mirror().failure(null) == null;
    }

    /** Lets the writes that are under way finish. Their records would let the next process finish them anyway. */
    public void stop(Duration grace) throws InterruptedException {
        synchronized (this) {
            ready = false;
            leading = false;
            passes.shutdownNow();
            queue.open(false);
        }
        queue.awaitIdle(grace);
    }
}
