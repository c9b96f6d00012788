package dev.probesync.daemon;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one task per key at a time; what arrives during a run collapses into one more. Urgent keys go first. A run
 * that has been going for a while is waiting on something, and makes room, so a hanging pod delays no other Service.
 */
final class WorkQueue<K> {
    private static final int BUSY_ROUTINE = 3;
    private static final int BUSY_URGENT = 32;
    private static final int MOST_THREADS = 512;
    private static final long SLOW = TimeUnit.MILLISECONDS.toNanos(200);

    private final Consumer<K> task;
    private final Executor threads;
    private final ScheduledExecutorService timer;
    private final Set<K> urgent = new LinkedHashSet<>();
    private final Set<K> routine = new LinkedHashSet<>();
    private final Map<K, Long> running = new HashMap<>();
    private final Map<K, ScheduledFuture<?>> delayed = new HashMap<>();
    private boolean open;
    private boolean nudging;

    WorkQueue(Consumer<K> task, Executor threads, ScheduledExecutorService timer) {
        this.task = task;
        this.threads = threads;
        this.timer = timer;
    }

    synchronized void add(K key) {
        if (open) {
            routine.remove(key);
            urgent.add(key);
            dispatch();
        }
    }

    synchronized void addRoutine(Collection<K> keys) {
        if (open) {
            keys.stream().filter(key -> !urgent.contains(key)).forEach(routine::add);
            dispatch();
        }
    }

    /** Replaces the key's earlier appointment; null cancels it. */
    synchronized void addAfter(K key, @Nullable Duration delay) {
        ScheduledFuture<?> earlier = delay == null || !open
                ? delayed.remove(key)
                : delayed.put(key, timer.schedule(() -> add(key), delay.toMillis(), TimeUnit.MILLISECONDS));
        if (earlier != null) {
            earlier.cancel(false);
        }
    }

    /** A closed queue forgets what is waiting, and lets what is running finish. */
    synchronized void open(boolean opened) {
        open = opened;
        if (!opened) {
            urgent.clear();
            routine.clear();
        }
    }

    synchronized Duration longestRun() {
        long now = System.nanoTime();
        return Duration.ofNanos(
                running.values().stream().mapToLong(start -> now - start).max().orElse(0));
    }

    synchronized void awaitIdle(Duration most) throws InterruptedException {
        long deadline = System.nanoTime() + most.toNanos();
        while (!running.isEmpty() && deadline > System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    private synchronized void dispatch() {
        long now = System.nanoTime();
        long busy =
                running.values().stream().filter(start -> now - start < SLOW).count();
        busy = start(urgent, busy, BUSY_URGENT, now);
        start(routine, busy, BUSY_ROUTINE, now);
        if (!nudging && !(urgent.isEmpty() && routine.isEmpty())) {
            nudging = true;
            var _ = timer.schedule(this::nudge, SLOW / 2, TimeUnit.NANOSECONDS);
        }
    }

    private synchronized void nudge() {
        nudging = false;
        dispatch();
    }

    private long start(Set<K> waiting, long busyBefore, int most, long now) {
        long busy = busyBefore;
        for (Iterator<K> keys = waiting.iterator(); keys.hasNext() && busy < most && running.size() < MOST_THREADS; ) {
            K key = keys.next();
            if (running.putIfAbsent(key, now) == null) {
                keys.remove();
                busy++;
                threads.execute(() -> run(key));
            }
        }
        return busy;
    }

    private void run(K key) {
        try {
            task.accept(key);
        } finally {
            synchronized (this) {
                running.remove(key);
                notifyAll();
                dispatch();
            }
        }
    }
}
