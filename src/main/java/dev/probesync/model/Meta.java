package dev.probesync.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An object's identity. The version is empty for kinds that are never written, so that their noise is no change. */
public record Meta(
        Ref ref,
        String uid,
        String version,
        Instant created,
        @Nullable Source source) {
    /** Resource versions are decimal numbers that grow with every write to a kind. */
    public boolean olderThan(Meta other) {
        int byLength = Integer.compare(version.length(), other.version.length());
        return (byLength != 0 ? byLength : version.compareTo(other.version)) < 0;
    }
}
