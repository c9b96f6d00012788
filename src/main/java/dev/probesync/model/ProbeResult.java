package dev.probesync.model;

/**
 * What a pod did when asked a check.
 *
 * @param detail completes "the pod …", and never holds a body or a query
 */
public record ProbeResult(Pod pod, Outcome outcome, int status, String detail) {
    /** For a pod that gave no HTTP status. */
    public ProbeResult(Pod pod, Outcome outcome, String detail) {
        this(pod, outcome, 0, detail);
    }

    public enum Outcome {
        PASS,
        /** It answered, but not with 200. */
        STATUS,
        /** It took the connection and then reset it, or spoke another protocol. */
        BROKEN,
        /** Nothing listens on the port. */
        REFUSED,
        /** It kept silent past the timeout. */
        SILENT,
        /** Nothing was learnt: probesync could not ask. */
        UNREACHABLE
    }

    public boolean passed() {
        return outcome == Outcome.PASS;
    }

    public boolean failed() {
        return outcome != Outcome.PASS && outcome != Outcome.UNREACHABLE;
    }

    /** Whether Google's prober is sure to fail too. A 403 is what an allow list that admits only Google gives us. */
    public boolean failsForAll() {
        return failed() && status != 403;
    }

    /** The same answer, taken to hold for another pod. */
    public ProbeResult from(Pod other) {
        return new ProbeResult(other, outcome, status, detail);
    }
}
