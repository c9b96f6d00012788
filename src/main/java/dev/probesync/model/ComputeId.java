package dev.probesync.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Names a Compute resource; the region is null for a global one. */
public record ComputeId(@Nullable String region, String name) {
    /** The reverse of {@link #toString}. */
    public static Optional<ComputeId> parse(String text) {
        String[] parts = text.split("/", -1);
        return parts.length == 2
                ? Optional.of(new ComputeId(parts[0].equals("global") ? null : parts[0], parts[1]))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return (region == null ? "global" : region) + "/" + name;
    }
}
