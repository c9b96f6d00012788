package dev.probesync.plan.lint;

import dev.probesync.model.Diagnosis;
import dev.probesync.model.Reason;
import java.util.Optional;

/**
 * A mistake in the user's objects.
 *
 * @param curable whether it is in a block that is ours to rewrite
 */
public record Fault(Diagnosis diagnosis, Effect effect, boolean curable) {
    public enum Effect {
        WRONG,
        STOPS_INGRESS,
        /** A host port, or a server that is lenient about paths, can make it work after all. */
        LIKELY_WRONG
    }

    static Optional<Fault> of(Effect effect, Reason reason, String cause, String fix) {
        return Optional.of(new Fault(new Diagnosis(reason, cause, fix), effect, false));
    }

    Fault curableIf(boolean ours) {
        return new Fault(diagnosis, effect, ours);
    }
}
