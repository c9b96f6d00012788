package dev.probesync.model;

import java.time.Instant;

/**
 * A Compute health check.
 *
 * @param incarnation Compute's id, which is new when the check has been recreated
 * @param tuned whether it expects a response body or sends a PROXY header
 * @param describesConfig whether its description says that a BackendConfig set it
 * @param logs whether it logs changes of health
 */
public record HealthCheck(
        ComputeId id,
        String incarnation,
        Instant created,
        Check check,
        boolean tuned,
        boolean describesConfig,
        boolean logs) {
    public HealthCheck with(Check other) {
        return new HealthCheck(id, incarnation, created, other, tuned, describesConfig, logs);
    }
}
