package dev.probesync.plan.observe;

import dev.probesync.model.Cloud;
import dev.probesync.model.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * The objects that a decision rests on, at one moment.
 *
 * @param cloud empty when manifests are read
 * @param deadline when this process stops watching what it has written
 * @param durable whether its records outlive this process's machine or pod
 */
public record Snapshot(
        Cluster cluster, Optional<Cloud> cloud, Settings settings, Instant now, Instant deadline, boolean durable) {
    public boolean files() {
        return cloud.isEmpty();
    }

    /** A time in the future, as a wrong clock or a forged record may give, is never recent for long. */
    public boolean within(Instant then, Duration span) {
        return Duration.between(then, now).abs().compareTo(span) < 0;
    }

    public boolean mayPatch() {
        return settings.mode() != Settings.Mode.BACKENDCONFIG;
    }

    public boolean mayWriteObjects() {
        return settings.mode() != Settings.Mode.COMPUTE;
    }
}
