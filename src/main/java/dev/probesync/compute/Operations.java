package dev.probesync.compute;

import com.google.cloud.compute.v1.Operation;
import dev.probesync.model.ComputeId;
import dev.probesync.model.Failure;
import dev.probesync.model.Text;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Sees a write that Compute has accepted through to its end. */
final class Operations {
    private static final Duration LIMIT = Duration.ofMinutes(3);

    /** Compute holds a wait for up to two minutes, which is no failure. */
    private static final Duration WAIT = Duration.ofSeconds(150);

    private final String project;
    private final Stubs stubs;
    private final ComputeCalls guard;

    Operations(String project, Stubs stubs, ComputeCalls guard) {
        this.project = project;
        this.stubs = stubs;
        this.guard = guard;
    }

    /** Returns if the operation on this resource has succeeded. */
    void await(ComputeId id, Operation started) {
        Operation operation = started;
        long deadline = System.nanoTime() + LIMIT.toNanos();
        for (int polls = 0; operation.getStatus() != Operation.Status.DONE; polls++) {
            if (System.nanoTime() > deadline) {
                throw new Failure(
                        Failure.Kind.TRANSIENT,
                        "Compute has not finished operation " + operation.getName() + " after three minutes.");
            }
            // A wait may return before the operation is done.
            LockSupport.parkNanos(
                    Duration.ofMillis(Math.min(2000, polls * 200L)).toNanos());
            try {
                operation = waitFor(id, operation.getName());
            } catch (Failure failure) {
                // Any other kind would say that nothing was written, and the record of the old check would be dropped.
                throw new Failure(
                        Failure.Kind.TRANSIENT,
                        "The patch was sent, but its outcome is unknown. " + failure.getMessage(),
                        failure);
            }
        }
        // The library's own future takes an operation with an error but no HTTP status for a success.
        if (operation.hasError()) {
            throw failure(operation);
        }
    }

    private static Failure failure(Operation operation) {
        boolean busy = operation.getError().getErrorsList().stream()
                .anyMatch(error -> error.getCode().equals("RESOURCE_NOT_READY"));
        String said = operation.getError().getErrorsList().stream()
                .map(error -> error.getCode() + ": " + error.getMessage())
                .collect(Collectors.joining("; "));
        return new Failure(
                busy ? Failure.Kind.TRANSIENT : Errors.kind(operation.getHttpErrorStatusCode()),
                "Compute's operation failed with " + Text.shorten(said, 300));
    }

    private Operation waitFor(ComputeId id, String operation) {
        Rpc<Operation> wait = Rpc.WAIT_FOR_OPERATION;
        return guard.call(
                wait.method(id),
                wait.permission(id),
                project,
                wait.request(stubs, project, id, Map.of("operation", operation), WAIT));
    }
}
