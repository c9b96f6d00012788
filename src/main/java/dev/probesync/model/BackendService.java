package dev.probesync.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Compute backend service.
 *
 * @param service the Service that its description names
 * @param groups the URLs of its NEGs or instance groups
 */
public record BackendService(
        ComputeId id,
        @Nullable Ref service,
        boolean internal,
        List<String> groups,
        @Nullable ComputeId check,
        List<String> responseHeaders,
        int timeoutSec) {}
