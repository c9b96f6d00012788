package dev.probesync.sync;

import dev.probesync.model.Check;
import dev.probesync.model.Failure;
import dev.probesync.model.Ref;
import dev.probesync.model.Step;
import dev.probesync.model.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a write that failed from being tried again at the watch event of its own record. */
final class Backoff {
    private static final Duration FIRST = Duration.ofSeconds(10);

    /** Only a person can grant a permission, so that wait doubles this many times. */
    private static final int MOST_DOUBLINGS = 5;

    record Wait(Failure failure, int failures, Instant until) {}

    /** Another write for the same Service, such as a restore, may need another permission, and does not wait. */
    private record Attempt(Ref service, Optional<Check> goal, String kind, String target) {
        static Attempt of(Ref service, Step step) {
            Write first = step.due().getFirst();
            return new Attempt(service, step.goal(), first.kind(), first.target());
        }
    }

    private final Map<Attempt, Wait> waits = new ConcurrentHashMap<>();

    Wait failed(Ref service, Step step, Failure failure, Instant now) {
        return waits.compute(Attempt.of(service, step), (key, last) -> {
            int failures = last == null ? 0 : last.failures() + 1;
            int doublings = failure.kind() == Failure.Kind.TRANSIENT ? 0 : Math.min(MOST_DOUBLINGS, failures);
            return new Wait(failure, failures, now.plus(FIRST.multipliedBy(1L << doublings)));
        });
    }

    Optional<Wait> of(Ref service, Step step, Instant now) {
        return Optional.ofNullable(waits.get(Attempt.of(service, step))).filter(wait -> now.isBefore(wait.until()));
    }

    void clear(Ref service) {
        waits.keySet().removeIf(attempt -> attempt.service().equals(service));
    }
}
