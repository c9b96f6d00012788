package dev.probesync.plan.deliver;

import dev.probesync.model.Write;
import java.util.List;
import java.util.stream.Stream;

/**
 * What takes a check one step toward its target.
 *
 * @param writes to make now, in order
 * @param later those that would be lost unless GKE has applied the others first
 */
public record Next(Action action, List<Write> writes, List<Write> later) {
    public static final Next DONE = of(Action.DONE);

    public enum Action {
        DONE,
        /** Everything is written, and GKE has yet to apply it. */
        WAIT,
        PATCH,
        /** A write to the object, which governs every check of the group. */
        APPLY,

        // The upkeep of generated objects.
        RECREATE,
        TOUCH,
        MAKE_WAY,
        AWAIT_WAY,
        DELETE,
        AWAIT_DELETION,
        WITHDRAW_POLICY,

        // No write would stick, or none is ours to make.
        MALFORMED,
        PATH_UNFIT,
        PINNED_BY_USER,
        CONFIG_IS_USERS,
        ANNOTATION_IS_USERS,
        NAME_TAKEN,
        MODE_FORBIDS,
        CONFIG_SHARED,
        HEADERS_DIFFER,
        WAY_BLOCKED
    }

    static Next of(Action action, Write... writes) {
        return of(action, List.of(writes));
    }

    static Next of(Action action, List<Write> writes) {
        return new Next(action, writes, List.of());
    }

    public boolean refused() {
        return action.compareTo(Action.MALFORMED) >= 0;
    }

    public boolean writesObject() {
        return writes.stream()
                .anyMatch(w -> w instanceof Write.ApplyBackendConfig || w instanceof Write.ApplyHealthCheckPolicy);
    }

    public List<Write> allWrites() {
        return Stream.concat(writes.stream(), later.stream()).toList();
    }
}
