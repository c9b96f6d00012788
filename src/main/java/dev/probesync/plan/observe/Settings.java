package dev.probesync.plan.observe;

import dev.probesync.model.Timings;
import java.time.Duration;

/**
 * What the user asked of this run.
 *
 * @param writer names this process in the records that it writes
 * @param proberDelay how late Google's probers may take up a changed check or a new endpoint
 * @param surge whether a Deployment's maxSurge may be raised for a rollout that has no bridge
 */
public record Settings(
        Task task,
        Mode mode,
        boolean onlyFailing,
        boolean allowUnverified,
        boolean force,
        String writer,
        Duration proberDelay,
        boolean surge) {
    /** Google does not document it, and other changes to a load balancer take minutes. */
    public static final Duration PROBER_DELAY = Duration.ofMinutes(2);

    public enum Task {
        SYNC,
        /** The same decisions, but every pod and the load balancer are asked. */
        EXPLAIN,
        UNDO
    }

    public enum Mode {
        AUTO,
        BACKENDCONFIG,
        COMPUTE
    }

    public Settings withSurge(boolean other) {
        return new Settings(task, mode, onlyFailing, allowUnverified, force, writer, proberDelay, other);
    }

    /** How long after a check goes live a healthy endpoint proves it. */
    public Duration timeToConfirm(Timings timings) {
        return timings.toFail().plusSeconds(timings.timeout()).plus(proberDelay);
    }

    /** How long an endpoint may be unhealthy only because the probers have yet to find it healthy. */
    public Duration timeToPass(Timings timings) {
        return timings.toPass().plus(proberDelay);
    }
}
